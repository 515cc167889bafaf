"""`run --baseline`."""

import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from gate.small_runs import manifest, text, usual
from runs import DEMO

import asreval
from asreval.cli import main


def gated(new, **options):
    return asreval.evaluate({"old": manifest(), "new": new}, baseline="old", **{"max_regression": 0.002} | options)


def test_both_rates_are_over_the_common_rows_and_the_gate_counts_the_rest():
    results = gated(manifest(rows=range(1, 60, 2)))
    overall = results.comparisons.query("slice == 'all'").iloc[0]
    assert overall[["wer", "baseline_wer", "delta", "utterances", "left_out"]].tolist() == [0.2, 0.2, 0, 30, 30]
    assert results.regressions[0] == "new, overall: wer is 0.4500 above the baseline's (limit 0.002)"


def test_a_system_gains_nothing_from_references_of_its_own():
    results = gated(manifest(lambda row: 5, ref=lambda row: text(5 * (row >= 40))))
    assert results.comparisons.query("slice == 'all'").utterances.tolist() == [40]
    flattered = manifest(lambda row: 5 if row >= 40 else usual(row), ref=lambda row: text(5 * (row >= 40)))
    assert "overall: wer" in gated(flattered).regressions[0]


def test_times_against_other_reference_times_fail_a_timing_gate():
    shifted = manifest()
    shifted = shifted.set_column(3, "ref_words", manifest(lambda row: 0)["hyp_words"])
    assert gated(shifted).regressions == []
    assert "cannot be compared" in gated(shifted, max_timing_regression=10).regressions[0]


def test_a_baseline_alone_fails():
    results = asreval.evaluate({"old": manifest()}, baseline="old", max_regression=0.002)
    assert results.regressions == ["no system stands beside the baseline, old"]


def test_a_system_cannot_move_its_rows_to_another_slice():
    worse = manifest(lambda row: 5 if row >= 50 else usual(row)).set_column(2, "channel", pa.repeat("studio", 60))
    assert "channel phone" in gated(worse, max_regression=0.1, gate_by="channel").regressions[0]


def test_the_verdict_is_stored_and_written(tmp_path, capsys):
    options = ["--baseline=candidate", "--max-regression=0.002", f"--json={tmp_path}/v.json", f"--out={tmp_path}/out"]
    assert main(["run", str(DEMO), *options]) == 3
    written, [stored] = (
        json.loads((tmp_path / "v.json").read_text()),
        pq.read_table(tmp_path / "out/verdicts").to_pylist(),
    )
    assert (stored["passed"], stored["baseline_system"], stored["max_regression"]) == (False, "candidate", 0.002)
    assert json.loads(stored["failures"]) == written["failures"] and written["changes"]
    assert written["failures"][0] in capsys.readouterr().out


@pytest.mark.parametrize("option", ["--max-regression=0.1", "--junit=v.xml"])
def test_a_gate_needs_a_baseline(option):
    assert main(["run", str(DEMO), option]) == 2
