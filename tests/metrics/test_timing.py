import math
import random

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import asreval
from asreval.support.errors import AsrevalError

TOLERANCES = (20, 50, 100, 200)


def words(*items):
    return [dict(zip(("word", "start", "end"), item, strict=True)) for item in items]


def run(ref_words, hyp_words, columns=None, **options):
    row = {"utt_id": "u", "ref_words": ref_words, "hyp_words": hyp_words, **(columns or {})}
    return asreval.evaluate(pa.Table.from_pylist([row]), **options)


def figures(*arguments, **options):
    return run(*arguments, **options).table("summary").to_pylist()[0]


def f1_by_tolerance(results):
    return {row["tolerance_ms"]: row["f1"] for row in results.table("timing").to_pylist() if row["slice"] == "all"}


def test_the_worked_example():
    results = run(words(("go", 1.0, 2.0)), words(("go", 1.3, 2.1)), tolerance_ms=[200, 300], word_table=True)
    row = results.table("summary").to_pylist()[0]
    assert (row["start_bias_ms"], row["end_bias_ms"], row["mae_ms"]) == (300, 100, 200)
    assert (round(row["mean_iou"], 3), round(row["rmse_ms"], 1)) == (0.636, 223.6)
    assert (row["median_error_ms"], row["p99_error_ms"]) == (100, 300)
    assert f1_by_tolerance(results) == {200: 0, 300: 1}
    assert results.table("timing_histogram").select(["error_ms", "count"]).to_pydict() == {
        "error_ms": [100, 300],
        "count": [1, 1],
    }
    pair = results.table("words").to_pylist()[0]
    assert (pair["op"], pair["hyp_start_ms"], pair["start_error_ms"], pair["end_error_ms"]) == ("C", 1300, 300, 100)


@pytest.mark.parametrize(
    ("ref", "hyp"),
    [
        ([("百", 0, 0.1), ("分", 0.1, 0.2), ("之", 0.2, 0.3), ("五", 0.3, 0.8)], [("5%", 0, 0.8)]),
        ([("I", 0, 0.1), ("am", 0.1, 0.5)], [("I'm", 0, 0.5)]),
        ([("I'm", 0, 0.5)], [("I", 0, 0.1), ("am", 0.1, 0.5)]),
        ([("今天", 0, 1)], [("今", 0, 0.2), ("天", 0.2, 1)]),
        ([("um", 0, 0.4), ("go", 0.5, 1)], [("go", 0.5, 1), (".", 1, 1.4)]),
        ([("go", 0.5, 1)], [(" uh", 0, 0.2), (" go", 0.5, 1), (",", 1, 1.4)]),
        ([("twelve", 0, 0.2), ("fifty", 0.2, 1)], [(" $12", 0, 0.7), (".50", 0.7, 1)]),
        ([("touch", 0, 0.2), ("tone", 0.2, 1)], [("touchtone", 0, 1)]),
        ([("金", 0, 0.2), ("额", 0.2, 1)], [("金", 0, 0.2), ("额", 0.2, 1)]),
        ([("go", 1, 1)], [("go", 1, 1)]),
        ([("go", "1.5", "2")], [("go", "1.50", "2,0")]),
    ],
)
def test_times_survive_normalization(ref, hyp):
    results = run(words(*ref), words(*hyp))
    row = results.table("summary").to_pylist()[0]
    assert (row["errors"], row["mean_iou"], row["mae_ms"], row["timed_share"]) == (0, 1, 0, 1)
    assert set(f1_by_tolerance(results).values()) == {1}


@pytest.mark.parametrize("kept", [0, 1])
def test_a_repeated_word_matches_the_one_at_its_time(kept):
    both = [("我", 0, 0.2), ("我", 0.5, 0.7), ("好", 0.7, 0.9)]
    one = [both[kept], both[2]]
    assert figures(words(*both), words(*one))["mae_ms"] == figures(words(*one), words(*both))["mae_ms"] == 0


def test_coarse_times_are_divided_evenly():
    assert figures(words(("今", 0, 0.2), ("天", 0.2, 1)), words(("今天", 0, 1)))["mae_ms"] == 150


def test_a_constant_delay():
    ref = [(word, index, index + 0.5) for index, word in enumerate(["we", "shall", "see"])]
    results = run(words(*ref), words(*[(word, start + 0.08, end + 0.08) for word, start, end in ref]))
    row = results.table("summary").to_pylist()[0]
    assert (row["bias_ms"], row["mae_ms"], f1_by_tolerance(results)) == (80, 80, {20: 0, 50: 0, 100: 1, 200: 1})


def test_guessed_reference_edges_stay_out_of_the_errors():
    row = figures(words(("今天", 0, 1)), words(("今", 0.1, 0.25), ("年", 0.25, 1)))
    assert (row["start_edges"], row["end_edges"], row["mae_ms"], row["mean_iou"]) == (1, 0, 100, 0.3)


def test_missing_and_impossible_times():
    ref = words(("p", 0.0, 1.0), ("q", 1.0, None), ("r", None, None), ("s", 3.0, 4.0), ("t", 4.0, 5.0))
    hyp = words(("p", None, None), ("q", 1.01, 9.0), ("r", 2.0, 3.0), ("s", math.nan, 4.0), ("t", 5.0, 4.0))
    row = figures(ref, hyp)
    assert (row["timed_ref_tokens"], row["timed_hyp_tokens"], row["on_time"], row["bad_times"]) == (4, 4, 1, 2)
    assert (row["mean_iou"], row["mae_ms"], row["timed_share"], row["wer"]) == (0, 5, 0.2, 0)


def test_the_text_is_scored_and_the_words_lend_it_times():
    timed = words(("in", 0, 1), ("two", 1, 1.2), ("thousand", 1.2, 2), ("twenty", 2, 3), ("extra", 3, 4))
    row = figures(words(("in", 0, 1), ("2020", 1, 3)), timed, {"ref": "In 2020.", "hyp": "in 2020"})
    assert (row["errors"], row["mae_ms"], row["on_time_f1"]) == (0, 0, 1)


def test_a_filler_that_is_put_back_keeps_its_time():
    ref, hyp = (words((first, 0, 1), ("额", 1, 2)) for first in "金今")
    assert figures(ref, [*hyp, *words(("好", 2, 3))], {"hyp": "今额"})["on_time"] == 1


@pytest.mark.parametrize(
    ("scale", "shift", "has_ends", "option", "cure"),
    [
        (1000, 0, True, "--hyp-time-unit ms", {"hyp_time_unit": "ms"}),
        (1000, 0, False, "--hyp-time-unit ms", {"hyp_time_unit": "ms"}),
        (1, 600, True, "--ref-offset", {"ref_offset": "start"}),
    ],
)
def test_another_unit_or_clock_is_refused(scale, shift, has_ends, option, cure):
    ref = [("we", 0.2, 0.5), ("see", 0.5, 1.0)]
    hyp = words(*[(word, start * scale + shift, end * scale + shift if has_ends else None) for word, start, end in ref])
    with pytest.raises(AsrevalError, match=option):
        run(words(*ref), hyp)
    assert figures(words(*ref), hyp, {"start": shift}, **cure)["mae_ms"] == 0
    assert figures(words(*ref), hyp, ignore_times=True)["mae_ms"] is None


def by_definition(rows):
    """The figures for words that are one token each, from a full search of every alignment."""
    errors, ious, worst, ref_tokens, hyp_tokens = [], [], [], 0, 0
    for row in rows:
        ref, hyp = (
            [(word["word"].casefold(), round(word["start"] * 1000), round(word["end"] * 1000)) for word in row[side]]
            for side in ("ref_words", "hyp_words")
        )
        ref_tokens, hyp_tokens = ref_tokens + len(ref), hyp_tokens + len(hyp)
        # A cell holds the errors, minus the hits, the time errors (absolute, squared, signed) and the hits.
        above = [(j, 0, (0, 0, 0), ()) for j in range(len(hyp) + 1)]
        for said in ref:
            cells = [(above[0][0] + 1, 0, (0, 0, 0), ())]
            for j, heard in enumerate(hyp):
                cost, *rest = (
                    min(above[j + 1], cells[j], above[j]) if said[0] != heard[0] else min(above[j + 1], cells[j])
                )
                best = (cost + 1, *rest)
                if said[0] == heard[0]:
                    cost, hits, time, pairs = above[j]
                    a, b = heard[1] - said[1], heard[2] - said[2]
                    time = (time[0] + abs(a) + abs(b), time[1] + a * a + b * b, time[2] + a + b)
                    best = min(best, (cost, hits - 1, time, (*pairs, (said, heard))))
                cells.append(best)
            above = cells
        for (_, start, end), (_, heard_start, heard_end) in above[-1][3]:
            errors += [heard_start - start, heard_end - end]
            worst.append(max(map(abs, errors[-2:])))
            overlap = max(min(end, heard_end) - max(start, heard_start), 0)
            ious.append(1 if not worst[-1] else overlap and overlap / (max(end, heard_end) - min(start, heard_start)))
    ordered = sorted(map(abs, errors))
    return {
        "hits": len(ious),
        "mae_ms": sum(ordered) / len(errors),
        "rmse_ms": math.sqrt(sum(error**2 for error in errors) / len(errors)),
        "start_bias_ms": sum(errors[::2]) / len(ious),
        "end_bias_ms": sum(errors[1::2]) / len(ious),
        "mean_iou": sum(ious) / len(ious),
        "median_error_ms": ordered[math.ceil(len(ordered) / 2) - 1],
    }, {limit: 2 * sum(error <= limit for error in worst) / (ref_tokens + hyp_tokens) for limit in TOLERANCES}


def assert_as_defined(table):
    results = asreval.evaluate(table, profile="none")
    expected, f1 = by_definition(table.to_pylist())
    row = results.table("summary").to_pylist()[0]
    assert {name: row[name] for name in expected} == pytest.approx(expected)
    assert f1_by_tolerance(results) == pytest.approx(f1)


def test_random_rows_with_many_ties_follow_the_definitions():
    rng = random.Random(4)

    def side():
        starts = sorted(rng.uniform(0, 0.3) for _ in range(rng.randint(1, 9)))
        return words(*[(rng.choice("pqr"), start, start + rng.uniform(0, 0.3)) for start in starts])

    assert_as_defined(pa.Table.from_pylist([{"ref_words": side(), "hyp_words": side()} for _ in range(2000)]))


def test_earnings_calls_follow_the_definitions(corpora):
    assert_as_defined(pq.read_table(corpora / "earnings21_timed.parquet", columns=["ref_words", "hyp_words"]))


def test_times_never_change_the_text_figures(corpora):
    path = corpora / "earnings21_timed.parquet"
    timed, plain = (asreval.evaluate(path, ignore_times=ignore).table("summary") for ignore in (False, True))
    counts = ["wer", "cer", "hits", "substitutions", "deletions", "insertions"]
    assert timed.select(counts) == plain.select(counts)


def timed(*times):
    return [{"word": word, "start": start, "end": end} for word, (start, end) in zip(["go", "on"], times, strict=True)]


def test_a_system_with_no_times_gets_a_note_and_no_zero():
    results = asreval.evaluate([{"ref_words": timed((0, 1), (1, 2)), "hyp": "go on"}])
    assert results.table("summary").select(["wer", "on_time_f1", "mean_iou"]).to_pylist() == [
        {"wer": 0, "on_time_f1": None, "mean_iou": None}
    ]
    assert results.timing["f1"].isna().all() and "no word of default has one" in repr(results)
