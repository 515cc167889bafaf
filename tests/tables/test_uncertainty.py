import numpy as np
import pyarrow as pa
import pytest

import asreval
from asreval.cli import main
from asreval.tables.intervals import Estimate

WORDS = ["p", "q", "r", "s", "t", "u", "v", "w", "x", "y"]


def text(errors, length=10):
    return " ".join(["z"] * errors + WORDS[errors:length])


def trials(count, speakers, systems):
    """Test sets in which speakers differ in size and in difficulty, for each system too. The true rate is 0.15."""
    rng = np.random.default_rng(speakers)
    sizes = rng.integers(2, 9, count * speakers)
    speaker = np.arange(count * speakers).repeat(sizes)
    length, difficulty = rng.integers(4, 11, len(speaker)), rng.beta(3, 17, len(sizes))
    tables = []
    for system in systems:
        errors = rng.binomial(length, (difficulty * rng.uniform(0.6, 1.4, len(sizes)))[speaker])
        columns = {"utt_id": np.arange(len(speaker)), "speaker": speaker, "trial": speaker // speakers}
        columns |= {"ref": [text(0, n) for n in length], "hyp": list(map(text, errors, length))}
        tables.append(pa.table(columns | {"system": [system] * len(speaker)}))
    return pa.concat_tables(tables)


@pytest.mark.parametrize("speakers", [12, 40])
def test_intervals_cover_the_truth_and_equal_systems_rarely_differ(speakers):
    results = asreval.evaluate(trials(1000, speakers, "ab"), profile="none", by="trial", baseline="a")
    slices, comparisons = (table[table.slice == "trial"] for table in (results.slices, results.comparisons))
    assert 0.93 <= ((slices.wer_low <= 0.15) & (slices.wer_high >= 0.15)).mean() <= 0.97
    assert 0.03 <= (comparisons.p_value < 0.05).mean() <= 0.07
    assert ((comparisons.p_value < 0.05) == (comparisons.delta_low * comparisons.delta_high > 0)).all()


def test_a_system_never_differs_from_itself():
    table = trials(5, 12, "a").drop_columns("system")
    comparisons = asreval.evaluate({"a": table, "b": table}, by="trial", baseline="a").comparisons
    assert (set(comparisons.delta), set(comparisons.p_value)) == ({0}, {1})


def test_too_few_units_give_no_interval():
    table = trials(1, 4, "a")
    results = asreval.evaluate(table)
    assert results.table("summary").select(["wer_low", "clusters"]).to_pylist() == [{"wer_low": None, "clusters": 4}]
    assert "too few units" in repr(results)
    assert asreval.evaluate(table, cluster_by="utt_id").summary.wer_low[0] > 0


@pytest.mark.parametrize(("degrees", "quantile"), [(4, 2.776), (10, 2.228), (1000, 1.962)])
def test_the_margin_is_students(degrees, quantile):
    estimate = Estimate(*np.array([[0.0], [1.0], [degrees], [degrees + 1]]))
    assert estimate.margin[0] == pytest.approx(quantile, rel=0.01)


def night(out, run_id, errors, delay=0.0, ref=None, rows=range(60), untimed=(), **options):
    def timed(sentence, shift):
        return [
            {"word": word, "start": at + shift, "end": at + 0.5 + shift} for at, word in enumerate(sentence.split())
        ]

    manifest = [
        {
            "utt_id": f"u{row}",
            "dataset": "small" if row < 10 else "large",
            "ref_words": timed(ref(row) if ref else text(0), 0),
            "hyp": text(errors(row)),
            "hyp_words": None if row in untimed else timed(text(errors(row)), delay + row / 1000),
        }
        for row in rows
    ]
    asreval.evaluate(pa.Table.from_pylist(manifest), out=out, run_id=run_id, **options)


@pytest.fixture
def out(tmp_path):
    night(tmp_path, "monday", lambda row: 1 + row % 2)
    return tmp_path


def compare(out, *options):
    return main(["compare", str(out), "--baseline-run", "previous", *options])


GATE = ("--max-regression", "0.002", "--max-timing-regression", "10")


@pytest.mark.parametrize(
    ("change", "status", "said"),
    [
        ({}, 0, "No regression"),
        ({"errors": lambda row: 1}, 0, "No regression"),
        ({"errors": lambda row: 1 + row % 2 + (row == 30)}, 0, "u30"),
        ({"errors": lambda row: 3}, 3, "overall: wer"),
        ({"errors": lambda row: 4 if row < 10 else 0}, 3, "dataset small: wer"),
        ({"delay": 0.05}, 3, "mae_ms is 50.0"),
        ({"rows": range(10, 60)}, 3, "count"),
        ({"untimed": range(30, 60)}, 3, "lack times"),
        ({"untimed": [59]}, 3, "lack times"),
        ({"untimed": range(60)}, 3, "lack times"),
        ({"ignore_times": True}, 3, "lack times"),
        ({"ref": lambda row: text(row < 20)}, 0, "references changed in 20 of 60"),
    ],
)
def test_the_gate_across_runs(out, capsys, change, status, said):
    night(out, "tuesday", **{"errors": lambda row: 1 + row % 2, **change})
    assert compare(out, *GATE) == status
    assert said in capsys.readouterr().out


@pytest.mark.parametrize("how", ["absent", "null"])
def test_leaving_out_one_speaker_does_not_hide_a_regression_in_the_spread(how):
    old = pa.table({"utt_id": range(80), "speaker": np.arange(80) // 8, "ref": [text(0)] * 80, "hyp": [text(0)] * 80})
    new = old.set_column(3, "hyp", pa.array([None] * 8 + [text(row % 8 == 0) for row in range(72)]))
    systems = {"old": old, "new": new.slice(8) if how == "absent" else new}
    assert asreval.evaluate(systems, baseline="old", max_regression=0.002).regressions


def test_a_regression_within_the_limit_passes(out):
    night(out, "tuesday", lambda row: 2)
    assert (compare(out, "--max-regression", "0.06"), compare(out, "--max-regression", "0.04")) == (0, 3)


def test_runs_with_different_signatures_are_not_compared(out, capsys):
    night(out, "tuesday", lambda row: 1, profile="lenient")
    assert compare(out) == 1
    assert "signatures differ" in capsys.readouterr().err


def test_previous_goes_by_the_day_that_a_run_stands_for(out, capsys):
    night(out, "backfill", lambda row: 1, date="2020-01-01")
    assert compare(out) == 1
    assert compare(out, "--run-id", "monday") == 0
    assert "monday against backfill" in capsys.readouterr().out


def test_the_gate_within_a_run_counts_what_a_system_left_out():
    table = trials(1, 40, "a").drop_columns("system")
    results = asreval.evaluate({"old": table, "new": table.slice(0, 100)}, baseline="old", max_regression=0.002)
    assert set(results.comparisons.delta) == {0}
    assert "overall: wer" in results.regressions[0]
