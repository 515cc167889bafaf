"""`compare` and `accept`."""

import doctest
import shutil
import subprocess
import sys

import pytest
from gate.small_runs import manifest, night, text, usual
from runs import ROOT
from servers import spark_environment, submit_command

import asreval
from asreval.cli import main
from asreval.run import comparing

GATE = ("--max-regression", "0.002", "--max-timing-regression", "10")


@pytest.fixture
def out(tmp_path):
    night(tmp_path, "monday")
    return tmp_path


def compare(out, *options):
    return main(["compare", str(out), *options])


@pytest.mark.parametrize(
    ("change", "status", "said"),
    [
        ({}, 0, "No regression. Gated overall and by dataset and lang: wer within 0.002 of the baseline; mae_ms"),
        ({"errors": lambda row: 1}, 0, "No regression"),
        ({"errors": lambda row: usual(row) + (row == 30)}, 0, "u30"),
        ({"errors": lambda row: 3}, 3, "overall: wer"),
        ({"errors": lambda row: 300 if row == 30 else 3}, 3, "overall: wer"),
        ({"errors": lambda row: 4 if row < 10 else 0}, 3, "dataset small: wer"),
        ({"delay": lambda row: 0.05}, 3, "mae_ms is 50.0"),
        ({"rows": range(10, 60)}, 3, "lacks 10 of the baseline's rows"),
        ({"rows": range(70)}, 0, "10 rows that the baseline lacks"),
        ({"rows": range(121)}, 3, "under half"),
        ({"rows": range(60, 70)}, 3, "under half"),
        ({"untimed": [59]}, 3, "lack times"),
        ({"untimed": range(60)}, 3, "lack times"),
        ({"options": {"ignore_times": True}}, 3, "lack times"),
    ],
)
def test_the_gate(out, capsys, change, status, said):
    night(out, "tuesday", **change)
    assert compare(out, *GATE) == status
    assert said in capsys.readouterr().out


def test_only_a_gate_leaves_a_verdict(out):
    night(out, "tuesday", errors=lambda row: 3)
    assert compare(out) == 0 and not (out / "verdicts").exists()


def test_a_chosen_slice_is_gated_and_another_is_named(out, capsys):
    night(out, "tuesday", {"by": "channel"}, errors=lambda row: 5 if row >= 50 else usual(row))
    assert compare(out, "--max-regression=0.1") == 0
    assert "Much worse, but not gated: default, channel phone (+35.00%)" in capsys.readouterr().out
    assert compare(out, "--max-regression=0.1", "--gate-by=channel") == 3
    assert compare(out, "--max-regression=0.1", "--gate-by=accent") == 1
    assert compare(out, "--gate-by=channel") == 2


def test_a_system_that_is_dropped_fails(tmp_path):
    for names in ("ab", "ac"):
        asreval.evaluate(dict.fromkeys(names, manifest()), out=tmp_path)
    assert asreval.compare(tmp_path, max_regression=0).failures[0].startswith("b was not scored")
    assert asreval.compare(tmp_path, max_regression=0, system="a").passed
    assert not asreval.compare(tmp_path, max_regression=0, system="c").passed


def test_previous_goes_by_the_day_that_a_run_stands_for(out, capsys):
    night(out, "backfill", {"date": "2020-01-01"})
    assert compare(out) == 1
    assert compare(out, "--run-id", "monday") == 0
    assert "monday against backfill" in capsys.readouterr().out


def test_a_failed_run_is_no_baseline_until_it_is_accepted(out):
    def worse(run_id):
        night(out, run_id, errors=lambda row: 3)
        result = asreval.compare(out, max_regression=0.002)
        return result.baseline_run, result.passed

    assert worse("tuesday") == ("monday", False)
    assert compare(out, "--max-regression=0.5") == 0  # a looser gate undoes no failure
    assert worse("wednesday") == ("monday", False)
    assert main(["accept", str(out)]) == 0
    assert compare(out, "--max-regression=0.002") == 3  # and a retried job no accept
    assert worse("thursday") == ("wednesday", True)


def test_an_overwritten_run_loses_its_verdicts(out):
    night(out, "tuesday", errors=lambda row: 3)
    assert compare(out, *GATE) == 3
    night(out, "tuesday", {"overwrite": True})
    night(out, "wednesday")
    assert asreval.compare(out).baseline_run == "tuesday"


@pytest.mark.parametrize("reference", [text(0), text(0) + " and more"], ids=["same", "edited"])
def test_drift_counts_from_the_best_run_since_the_last_accept(out, reference):
    def judged(run_id, extra, ref=reference):
        night(out, run_id, errors=lambda row: usual(row) + (row < extra), ref=lambda row: ref)
        return asreval.compare(out, max_regression=0.01, max_drift=0.012).failures

    assert judged("tuesday", 5, text(0)) == []
    [failure] = judged("wednesday", 10)
    assert "above its best, in monday (limit 0.012)" in failure
    assert main(["accept", str(out)]) == 0
    assert judged("thursday", 15) == []


def test_a_baseline_without_its_utterances_is_a_clear_error(out, capsys):
    night(out, "tuesday")
    shutil.rmtree(out / "utterances" / "run_id=monday")
    assert compare(out, *GATE) == 1
    assert "files of the table 'utterances' of the run 'monday' are gone" in capsys.readouterr().err


def test_a_verdict_that_cannot_be_stored_is_still_given(out):
    night(out, "tuesday", errors=lambda row: 3)
    (out / "verdicts" / "run_id=monday").mkdir(parents=True)
    (out / "verdicts" / "run_id=tuesday").write_text("in the way")
    result = asreval.compare(out, max_regression=0.002)
    assert not result.passed and "not stored" in result.notes[0]


def test_settings_come_from_a_config_and_flags_win(out):
    night(out, "tuesday", errors=lambda row: 3)
    (config := out / "nightly.toml").write_text("out = 'elsewhere'\n[compare]\nmax-regression = 0.1\n")
    assert (compare(out, f"--config={config}"), compare(out, f"--config={config}", "--max-regression=0.2")) == (3, 0)
    assert compare(out, "--max-drift=-1") == 2
    with pytest.raises(asreval.AsrevalError, match="no setting 'max_regresion'"):
        asreval.compare(out, max_regresion=0.1)


def test_the_example_in_the_docstring():
    assert doctest.testmod(comparing) == (0, 4)


@pytest.mark.slow
def test_spark_submit_runs_the_gate(out):
    night(out, "tuesday", {"profile": "none"}, errors=lambda row: 3)
    command = [*submit_command("local[2]"), ROOT / "jobs" / "evaluate.py", "compare", out, *GATE]
    environment = spark_environment(PYSPARK_PYTHON=sys.executable, PYTHONPATH=str(ROOT))
    job = subprocess.run(command, env=environment, cwd=out, capture_output=True, text=True)
    assert job.returncode == 3 and "scored again" in job.stdout, job.stderr[-3000:]
    assert len(list((out / "verdicts").rglob("part-*"))) == 1


def test_spark_gives_the_same(out, spark):
    night(
        out, "tuesday", {"by": "channel"}, errors=lambda row: row % 5, ref=lambda row: text(row < 9), rows=range(3, 64)
    )
    limits = {"max_regression": 0.002, "max_timing_regression": 10}
    local, on_spark = (asreval.compare(out, engine=engine, **limits) for engine in ("local", "spark"))
    assert repr(local) == repr(on_spark) and local.failures
    assert all(local.table(name).equals(on_spark.table(name)) for name in ("comparisons", "changes", "worst"))


def test_leaving_out_the_old_rows_does_not_escape_the_drift_limit(out):
    night(out, "tuesday", rows=range(100))
    night(out, "wednesday", rows=range(55, 100))
    assert any("its best, in monday" in failure for failure in asreval.compare(out, max_drift=0.01).failures)
