"""A system that is made worse never passes a gate that it failed, and equal systems rarely fail."""

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from gate.small_runs import manifest, text, usual
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import asreval
from asreval.engines.local.engine import LocalEngine
from asreval.engines.local.frame import LocalFrame
from asreval.gate.comparisons import ComparisonPlan, compare_rows
from asreval.gate.rules import Gate

ROWS = st.integers(0, 59)


def failures(new, old=None, **options):
    systems = {"old": manifest() if old is None else old, "new": new}
    return asreval.evaluate(systems, baseline="old", profile="none", **options).regressions


def places(found):
    return {failure.partition(":")[0] for failure in found}


@settings(max_examples=25)
@given(
    st.lists(st.integers(-1, 5), min_size=10, max_size=10),
    st.dictionaries(st.integers(10, 59), st.integers(-1, 3)),
    st.dictionaries(ROWS, st.sampled_from([1, 2, 9, 300]), min_size=1),
    st.sets(ROWS, max_size=20),
)
def test_more_errors_or_fewer_rows_rescue_no_slice(small, large, added, dropped):
    def failing(row):
        return usual(row) + (small[row] if row < 10 else large.get(row, 0))

    before = failures(manifest(failing), max_regression=0.01)
    assume(before)
    worse = manifest(lambda row: failing(row) + added.get(row, 0), rows=set(range(60)) - dropped)
    assert places(before) <= places(failures(worse, max_regression=0.01))


@settings(max_examples=25)
@given(
    st.dictionaries(st.integers(0, 19), st.sampled_from([0.05, 0.2, 0.9]), min_size=2),
    st.dictionaries(st.integers(20, 59), st.sampled_from([0.1, 30.0]), max_size=2),
    st.dictionaries(st.integers(0, 19), st.integers(1, 8)),
    st.sets(ROWS, max_size=5),
    st.sets(ROWS, max_size=5),
)
def test_later_wrong_or_untimed_words_rescue_no_timing_gate(late, later, errors, untimed, dropped):
    before = failures(manifest(delay=lambda row: late.get(row, 0)), max_timing_regression=15)
    assume(before)
    worse = manifest(
        lambda row: usual(row) + errors.get(row, 0),
        lambda row: (late | later).get(row, 0),
        rows=set(range(60)) - dropped,
        untimed=untimed,
    )
    assert places(before) <= places(failures(worse, max_timing_regression=15))


def test_misrecognizing_the_late_words_does_not_mend_their_times():
    [failure, *_] = failures(manifest(lambda row: 10 if row < 5 else usual(row)), max_timing_regression=10)
    assert failure.startswith("new, overall: 86 fewer word edges are timed, which counts as mae_ms 86.6 higher")


def test_fewer_errors_do_not_pay_for_later_times():
    found = failures(manifest(lambda row: 0, lambda row: 0.02), max_timing_regression=10)
    assert found[0].startswith("new, overall: mae_ms is 20.0")


@pytest.mark.parametrize(("limit", "fails"), [(0.005, False), (0.0049, True)])
def test_overall_any_rise_above_the_limit_fails(limit, fails):
    assert bool(failures(manifest(lambda row: usual(row) + 3 * (row == 30)), max_regression=limit)) == fails


@pytest.mark.parametrize(("added", "found"), [(16, set()), (17, {"new, dataset small"})])
def test_a_slice_fails_beyond_chance(added, found):
    worse = manifest(lambda row: usual(row) + added * (row == 0))
    assert places(failures(worse, max_regression=0.05)) == found


def test_a_mended_loop_excuses_little_else_in_its_slice():
    old = manifest(lambda row: 300 if row == 0 else 0)
    new = manifest(lambda row: 100 * (0 < row < 10))
    assert places(failures(new, old, max_regression=2)) == {"new, dataset small"}


def test_speech_heard_in_a_dataset_of_silence_is_gated():
    def with_silence(heard):
        return {"utt_id": range(40), "dataset": ["noise", "talk"] * 20, "ref": ["", text(0)] * 20, "hyp": heard * 20}

    found = failures(with_silence(["thanks", text(0)]), with_silence(["", text(1)]), max_regression=0.01)
    assert "new, dataset noise" in places(found)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("corpus", "systems"),
    [
        ("librispeech_clean", ("rnnt", "rnnt_lm")),
        ("aishell1", ("attention_rescoring", "ctc_greedy_search")),
        ("earnings21_sentences", ("rev_kaldi", "amazon")),
    ],
)
def test_equal_systems_rarely_fail(corpora, corpus, systems):
    rows = asreval.evaluate(pq.read_table(corpora / f"{corpus}.parquet", filters=[("system", "in", systems)]))
    rows = rows.table("utterances").sort_by([("system", "ascending"), ("utt_id", "ascending")])
    size, rng, failed = len(rows) // 2, np.random.default_rng(0), 0
    datasets = pa.array((np.arange(size) * 8 // size).astype(str))

    def drawn():
        chosen = rows.take(np.arange(size) + size * rng.integers(0, 2, size))
        return LocalFrame(chosen.set_column(0, "dataset", datasets).set_column(1, "system", pa.repeat("asr", size)))

    for _ in range(100):
        comparison = compare_rows(LocalEngine(), drawn(), drawn(), ComparisonPlan({"asr": "asr"}, (("dataset",),)))
        failed += any(check.failure for check in Gate(0.005).checks(comparison.charges))
    print(corpus, failed)
    assert failed <= 5
