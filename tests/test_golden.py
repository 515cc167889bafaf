"""A score may change only together with the rules version, which tells the gate to score its baseline again.

After a change that is meant, raise `RULES_VERSION` and run `make golden`.
"""

import hashlib
import json
from pathlib import Path

import pytest
from runs import DEMO, ROOT

import asreval
from asreval.text.rules_version import RULES_VERSION

GOLDEN = Path(__file__).with_name("golden.json")
CORPORA = ROOT.parent / "shared" / "data"
BOTH = ["entities", "formatting"]
SCORES = {
    "utterances": [
        "system", "utt_id", "ref_norm", "hyp_norm", "ops", "char_errors", "on_time", "start_absolute_ms",
        "end_absolute_ms", "cp_errors", "tcp_errors", "speaker_errors",
    ],
    "utterance_measures": ["system", "utt_id", "measure", "label", "numerator", "denominator"],
}  # fmt: skip


def sides(folder, ref, hyp, **options):
    return {"ref": CORPORA / folder / ref, "hyp": CORPORA / folder / hyp, **options}


CASES = {
    **{
        f"demo, {name}": {"data": DEMO, "profile": name, "measure": BOTH}
        for name in ("none", "verbatim", "standard", "lenient")
    },
    **{name: {"data": CORPORA / f"{name}.parquet"} for name in ("librispeech_clean", "aishell1", "earnings21_timed")},
    **{name: {"data": CORPORA / f"{name}.parquet", "measure": BOTH} for name in ("earnings21_sentences", "passages")},
    **{
        name: {"data": CORPORA / f"{name}.jsonl", "column": {"ref": "written", "hyp": "spoken"}}
        for name in ("readings", "readings_world")
    },
    "passages, lenient": {"data": CORPORA / "passages.parquet", "profile": "lenient"},
    "words into segments": sides("formats/nist", "lvc_ref.stm", "lvc_hyp.ctm"),
    "words into segments, none": sides("formats/nist", "lvc_ref.stm", "lvc_hyp.ctm", profile="none"),
    "alternatives": sides("formats/nist", "csrnab.ref", "csrnab.hyp"),
    "meetings": sides("meetings", "overlapped_ref.seglst.json.gz", "overlapped_hyp.seglst.json.gz", speakers=True),
}


def digest(options):
    results, scores = asreval.evaluate(**options), hashlib.sha256()
    for name in sorted(SCORES.keys() & set(results.keys())):
        rows = zip(*results.table(name).select(SCORES[name]).to_pydict().values(), strict=True)
        scores.update("\n".join(sorted(map(repr, rows))).encode())
    return scores.hexdigest()[:16]


@pytest.mark.parametrize("case", CASES)
def test_scores_are_those_of_the_rules_version(case, request):
    if CASES[case].get("data") != DEMO:
        request.getfixturevalue("corpora")
    golden = json.loads(GOLDEN.read_text())
    assert golden["rules"] == RULES_VERSION, "the rules version has moved: run `make golden`"
    assert digest(CASES[case]) == golden["digests"][case], (
        "a score has changed: raise RULES_VERSION, then `make golden`"
    )


if __name__ == "__main__":
    old, digests = json.loads(GOLDEN.read_text()), {case: digest(options) for case, options in CASES.items()}
    changed = [case for case, value in old["digests"].items() if digests.get(case, value) != value]
    if changed and old["rules"] == RULES_VERSION:
        raise SystemExit(f"Raise RULES_VERSION first, since scores have changed: {'; '.join(changed)}")
    GOLDEN.write_text(json.dumps({"rules": RULES_VERSION, "digests": digests}, indent=2) + "\n")
