"""Speakers, entities and formatting, compared."""

import pyarrow as pa
import pytest
from gate.small_runs import SAID, meetings

import asreval


@pytest.fixture
def night(tmp_path):
    def run(swapped, texts=SAID, **options):
        ref, hyp = meetings(tmp_path / "ref.json", texts=texts), meetings(tmp_path / "hyp.json", swapped)
        return asreval.evaluate(ref=ref, hyp=hyp, out=tmp_path / "out", **{"speakers": True} | options).summary.iloc[0]

    return run


def test_wrong_speakers_fail_the_gate_of_a_run(tmp_path):
    hyp = {name: meetings(tmp_path / f"{name}.json", swapped) for name, swapped in (("old", 0), ("new", 3))}
    results = asreval.evaluate(ref=hyp["old"], hyp=hyp, speakers=True, baseline="old", max_regression=0.01)
    new, overall = results.summary.set_index("system").loc["new"], results.comparisons.iloc[0]
    assert (overall.delta, overall.cpwer_delta, overall.speaker_delta) == (0, new.cpwer, new.speaker_error_rate)
    assert overall.tcpwer_delta_low < overall.tcpwer_delta == new.tcpwer == 24 / 102
    assert [failure.split()[2] for failure in results.regressions] == ["cpwer", "tcpwer"]


@pytest.mark.parametrize("change", [{}, {"profile": "none"}, {"collar": 1}, {"texts": ["we must begin", *SAID[1:]]}])
def test_speakers_are_judged_again_with_the_baseline(tmp_path, night, change):
    night(1, run_id="first")
    same = night(1, **change)
    assert asreval.compare(tmp_path / "out", max_regression=0).passed
    worse = night(3, **change)
    result = asreval.compare(tmp_path / "out", max_regression=0.01, baseline_run="first")
    assert not result.passed and result.comparisons.cpwer_delta[0] == pytest.approx(worse.cpwer - same.cpwer)


def test_a_run_that_stops_judging_speakers_fails(tmp_path, night):
    night(0, speakers=False)
    night(0)
    result = asreval.compare(tmp_path / "out", max_regression=0.01)
    assert result.passed and "Only one of the runs judged speakers" in result.notes[-1]
    night(6, speakers=False)
    assert "run it with --speakers" in asreval.compare(tmp_path / "out", max_regression=0.01).failures[0]


def written(*heard):
    rows = range(12)
    hyp = [heard[row % len(heard)] for row in rows]
    return pa.table({"utt_id": rows, "dataset": ["a", "b"] * 6, "ref": ["Ask {Anna Berg}, please."] * 12, "hyp": hyp})


OLD, NEW = written("Ask Anna Berg, please."), written("Ask Anna Berg, please.", "Ask, Hannah Berg, please?")
MEASURES = {"measure": ["entities", "formatting"]}


def deltas(table):
    rows = table.query("slice != 'lang'").itertuples()
    return {(row.label, row.value): round(row.delta, 4) for row in rows if row.label != "capital"}


@pytest.mark.parametrize("engine", ["local", "spark"], indirect=True)
def test_entities_and_formatting_are_compared_by_slice_in_a_run_and_across_runs(tmp_path, engine):
    within = asreval.evaluate({"old": OLD, "new": NEW}, baseline="old", engine=engine, **MEASURES).measure_comparisons
    expected = {"NAME": (0.25, 0.5), "comma": (-0.2, -0.3333), "period": (-0.3333, -1)}
    assert deltas(within) == {
        (label, value): delta
        for label, (overall, second) in expected.items()
        for value, delta in (("all", overall), ("a", 0), ("b", second))
    }
    for rows in (OLD, NEW):
        asreval.evaluate(rows, out=tmp_path, **MEASURES)
    across = asreval.compare(tmp_path, engine=engine).measure_comparisons
    assert across.iloc[:, 2:].equals(within.iloc[:, 2:])


def test_a_system_that_writes_no_punctuation_is_not_compared_on_it():
    results = asreval.evaluate({"old": OLD, "new": written("Ask Anna Berg please")}, baseline="old", **MEASURES)
    assert set(results.measure_comparisons.label) == {"NAME", "capital"}


def test_a_system_that_stops_punctuating_is_named(tmp_path):
    for rows in (OLD, written("Ask Anna Berg please")):
        asreval.evaluate(rows, out=tmp_path, **MEASURES)
    assert asreval.compare(tmp_path).notes == [
        "default no longer writes these at all, so they are not compared: comma, period."
    ]
