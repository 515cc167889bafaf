import random

import pyarrow as pa
import pytest
from rapidfuzz.distance import Levenshtein

import asreval
from asreval.align import closest

WORDS = ["revenue", "growth", "margin", "cash", "flow", "strong", "quarter", "year"]


def test_the_example_of_the_windows():
    score = asreval.score(
        "we paid twenty twenty for the pickup on that cat", "we paid 2020 then for the pick up on that hat"
    )
    assert (score.insertions, score.substitutions, score.deletions) == (1, 1, 0)


def test_the_example_of_respelling():
    score = asreval.score("in * two thousand twenty we paid a hundred and five", "in fact 2020 we paid 106")
    assert score.utterances["hyp_norm"][0] == "in two thousand twenty we paid a hundred and six"


@pytest.mark.parametrize(("heard_at", "ops"), [(1.0, "CCDC"), (1.4, "CDCC")])
def test_the_example_of_ties(heard_at, ops):
    def words(*timed):
        return [[{"word": word, "start": start, "end": start + 0.3} for word, start in timed]]

    rows = {
        "ref_words": words(("so", 0.5), ("the", 1.0), ("the", 1.4), ("plan", 2.0)),
        "hyp_words": words(("so", 0.5), ("the", heard_at), ("plan", 2.0)),
    }
    [row] = asreval.evaluate(pa.table(rows)).table("utterances").to_pylist()
    assert (row["ops"], row["mae_ms"]) == (ops, 0)


def test_every_third_word_may_be_unclear_in_a_long_row():
    heard = random.Random(0).choices(WORDS, k=3_000)
    said = ["*" if place % 3 == 2 else word for place, word in enumerate(heard)]
    score = asreval.score(" ".join(said), " ".join(heard))
    assert (score.ref_tokens, score.errors) == (2_000, 0)


def test_a_loop_on_digits_is_all_insertions_and_is_not_searched_number_by_number():
    closest._closest.cache_clear()
    score = asreval.score("cash flow", "cash flow " + "100 " * 2_000)
    said, heard = (score.utterances[side][0].split() for side in ("ref_norm", "hyp_norm"))
    assert score.insertions == Levenshtein.distance(said, heard) >= 2_000
    assert closest._closest.cache_info().misses < 10


@pytest.mark.parametrize(
    ("ref", "hyp", "lang", "errors"),
    [
        ("할수 있다", "할 수있다", "ko", 0),
        ("나는 할수 있다고 생각해", "너는 할 수있다 고생각해", "ko", 1),
        ("할수 있다", "할 수없다", "ko", 2),
        ("wach stube", "wachs tube", "de", 2),
        ("car pets", "carp ets", "en", 2),
    ],
)
def test_spaces_may_cross_only_where_spacing_is_free(ref, hyp, lang, errors):
    assert asreval.score(ref, hyp, lang=lang).errors == errors
    assert asreval.score([ref] * 100, [hyp] * 100, lang=lang).errors == 100 * errors
