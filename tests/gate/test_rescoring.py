"""Neither a reference fix nor other rules block or blind the gate."""

import shutil

import pyarrow as pa
import pytest
from gate.small_runs import RELEASED, night, text, timed, usual
from runs import DEMO

import asreval
from asreval.gate.nights import baseline_utterances
from asreval.support.storage import locate
from asreval.tables.store import list_runs

LIMITS = {"max_regression": 0.002, "max_timing_regression": 10}


def overall(result, *names):
    return result.comparisons.query("slice == 'all'")[list(names)].values.tolist()


@pytest.mark.parametrize(
    ("tonight", "said"),
    [
        ({"ref": lambda row: text(row < 20)}, "references changed in 20 of 60"),
        ({"options": {"profile": "none"}}, "rules differ"),
    ],
)
@pytest.mark.parametrize(
    ("change", "failure"),
    [({}, None), ({"errors": lambda row: usual(row) + 1}, "wer is 0.10"), ({"delay": lambda row: 0.05}, "is 50.0")],
)
def test_only_the_system_decides(tmp_path, tonight, said, change, failure):
    night(tmp_path, "monday")
    night(tmp_path, "tuesday", **tonight, **change)
    result = asreval.compare(tmp_path, **LIMITS)
    assert said in result.notes[0]
    assert failure in result.failures[0] if failure else overall(result, "delta", "mae_delta") == [[0, 0]]


@pytest.mark.parametrize(("moved", "failure"), [(40, "under half"), (10, "wer is 0.2500")])
def test_ids_that_pass_to_other_speech_lend_the_baseline_no_errors(tmp_path, moved, failure):
    said = [" ".join(f"{word}{'x' * row}" for word in ("ba", "de", "fi", "go")) for row in range(40)]
    reordered = said[:moved][::-1] + said[moved:]
    for ref, hyp in ((said, said), (reordered, [words.rpartition(" ")[0] for words in reordered])):
        asreval.evaluate(pa.table({"ref": ref, "hyp": hyp}), out=tmp_path, profile="none")
    assert failure in asreval.compare(tmp_path, max_regression=0.01).failures[0]


def test_a_wholly_wrong_reference_that_is_mended_is_compared(tmp_path):
    for ref, hyp in (("something else", text(0)), (text(0), text(2))):
        asreval.evaluate(pa.table({"ref": [ref], "hyp": [hyp]}), out=tmp_path)
    assert overall(asreval.compare(tmp_path), "baseline_errors", "errors") == [[0, 2]]


def test_times_are_judged_against_the_new_reference_times(tmp_path):
    for said, heard in ((0.0, 0.1), (0.3, 0.2)):
        rows = {"ref_words": [timed(text(0), said)], "hyp_words": [timed(text(0), heard)]}
        asreval.evaluate(pa.table(rows), out=tmp_path)
    assert overall(asreval.compare(tmp_path), "mae_delta") == [[-100]]


def test_a_baseline_without_times_fails_only_a_timing_gate(tmp_path):
    night(tmp_path, "monday", {"ignore_times": True})
    night(tmp_path, "tuesday")
    assert asreval.compare(tmp_path, max_regression=0).passed
    result = asreval.compare(tmp_path, **LIMITS)
    assert not result.passed and "word times of 60 rows cannot be judged again" in result.notes[0]


def test_the_baseline_gets_what_a_run_by_the_new_rules_would(tmp_path):
    """With NIST's alternatives, which `utterances` holds as plain text."""
    (tmp_path / "ref.trn").write_text("i paid { ten / twenty / @ } dollars (uh) and/or more (a)\n")
    for heard, profile in (("I paid $20 and/or more.", "none"), ("i paid dollars uh and/or less", "standard")):
        (tmp_path / "hyp.trn").write_text(f"{heard} (a)\n")
        asreval.evaluate(ref=tmp_path / "ref.trn", hyp=tmp_path / "hyp.trn", profile=profile, out=tmp_path / "out")
    assert overall(asreval.compare(tmp_path / "out"), "baseline_errors", "errors") == [[0, 1]]


def test_the_baselines_rows_come_in_the_order_asked_for(tmp_path):
    night(tmp_path, "monday")
    night(tmp_path, "tuesday", ref=lambda row: text(2), rows=[61, 1, 0])
    monday, tuesday = list_runs(locate(str(tmp_path)))
    rows = tuesday.read("utterances").sort_by([("utt_id", "descending")])
    found = baseline_utterances(tuesday, monday, rows, monday.read("utterances"))
    assert (found["utt_id"].to_pylist(), found["errors"].to_pylist()) == ([None, "u1", "u0"], [None, 0, 1])


def test_a_run_of_the_first_release_is_a_baseline(tmp_path):
    out = shutil.copytree(RELEASED, tmp_path / "out")
    tonight = asreval.evaluate(DEMO, out=out).summary
    result = asreval.compare(out, **LIMITS)
    assert result.passed and "rules differ" in result.notes[0]
    assert overall(result, "baseline_errors", "mae_delta") == [[errors, 0] for errors in tonight.errors]
    assert not asreval.compare(out, system="baseline", baseline="candidate", **LIMITS).passed
