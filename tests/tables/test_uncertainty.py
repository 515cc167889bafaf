import numpy as np
import pyarrow as pa
import pytest
from gate.small_runs import text

import asreval
from asreval.engines.local.frame import LocalFrame
from asreval.gate.differences import differences, unit_sums
from asreval.gate.measures import Ratios
from asreval.metrics.moments import moments
from asreval.metrics.slicing import slices_of_rows
from asreval.tables.intervals import Estimate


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
    estimate = Estimate(*np.array([[0.0], [1.0], [degrees], [degrees + 1], [100]]))
    assert estimate.margin[0] == pytest.approx(quantile, rel=0.01)


def interval(errors):
    rows = {"ref": [text(0)] * len(errors), "hyp": list(map(text, errors))}
    return asreval.evaluate(pa.table(rows), profile="none").summary.loc[0, ["wer_low", "wer_high"]].tolist()


def test_no_errors_is_surer_than_one():
    (low, none), (_, one) = (interval([errors] + [0] * 1999) for errors in (0, 1))
    assert low == 0 and none == pytest.approx(3.84 / 20_000, rel=0.01) and none < one


def test_equal_errors_in_every_unit_leave_the_doubt_of_so_many_tokens():
    assert interval([1] * 10) == pytest.approx([0.0543, 0.1841], abs=1e-4)


@pytest.mark.parametrize("hits", [[10] * 8, [10] * 7 + [3], [0] * 8])
def test_a_share_stays_within_bounds(hits):
    sums = {name: values.sum(keepdims=True) for name, values in moments(np.array(hits), np.full(8, 10)).items()}
    [low], [high] = Estimate.of(sums).rate_interval(bounded=True)
    assert 0 <= low <= sum(hits) / 80 <= high <= 1 and high - low > 0.04


@pytest.mark.parametrize("worse", [1, 4])
def test_five_rows_that_are_each_worse_prove_little(worse):
    systems = {name: {"ref": [text(0)] * 5, "hyp": [text(errors)] * 5} for name, errors in (("a", 0), ("b", worse))}
    row = asreval.evaluate(systems, baseline="a").comparisons.iloc[0]
    assert row.p_value > 0.05 and row.delta_low < row.delta < row.delta_high


def test_ratios_with_denominators_of_their_own_rarely_differ_by_chance():
    """As an F1 does, where the two systems give different numbers of false marks."""
    rng, trial = np.random.default_rng(0), np.arange(1000).repeat(30)
    hits = rng.integers(1, 20, len(trial))
    ratios = Ratios(hits, hits + rng.poisson(5, len(trial)), hits, hits + rng.poisson(5, len(trial)))
    slices = list(slices_of_rows(pa.repeat("b", len(trial)), {"trial": pa.array(trial.astype(str))}, [("trial",)]))
    sums = unit_sums(slices[1:], pa.nulls(len(trial), pa.string()), np.arange(len(trial)), ratios, {})
    p_values = differences(LocalFrame(pa.concat_tables(sums)))["p_value"].to_numpy()
    assert 0.03 <= (p_values < 0.05).mean() <= 0.07
