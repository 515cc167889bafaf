import random

import jiwer
import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import Levenshtein

import asreval
from asreval.scoring import alignment, scorer
from asreval.scoring.explaining import normalize_texts
from asreval.text import alternatives
from asreval.text.profiles import load_profile

WORDS = """
    2020 twenty two thousand and oh five 5 $1.50 3:30 330 % - . , ' * { } [ ] < > ( ) a s r asr way away
    he's has um ER mm uh-huh the touch tone touchtone Q4 $5 to 5% million March 1st & + / ½ ² ’s <unk> [noise]
    二 两 千 零 幺 点 年 金 额 嗯 什 么 哈 儿 陆 拾 著 乾 語 １ ， 𠮷 が \u0301 \u200d \0 ß İ 😊
"""
PIECES = [*WORDS.split(), "\n", alternatives.BEGIN, alternatives.OR, alternatives.END]
tricky = st.lists(st.tuples(st.sampled_from(PIECES), st.sampled_from(["", " ", " "])), max_size=12).map(
    lambda pairs: "".join(piece + space for piece, space in pairs)
)
texts = st.one_of(tricky, tricky, st.text(max_size=30))
rows = st.lists(st.tuples(texts, texts), min_size=1, max_size=8)
profiles = st.sampled_from(["none", "verbatim", "standard", "lenient"])
letters = st.lists(st.sampled_from("abcd"), max_size=12).map(" ".join)


def scored(pairs, profile="standard", lang=None):
    refs, hyps = map(list, zip(*pairs, strict=True))
    return asreval.score(refs, hyps, profile=profile, lang=lang).table().to_pylist()


def best_path(ref, hyp):
    """The fewest errors and, with those, the fewest substitutions. A * takes one token or none."""
    above = [(j, 0) for j in range(len(hyp) + 1)]
    for token in ref:
        row = [(above[0][0] + (token != "*"), 0)]
        for j, heard in enumerate(hyp):
            wrong = token not in (heard, "*")
            deleted, inserted = ((above[j + 1][0] + (token != "*"), above[j + 1][1]), (row[j][0] + 1, row[j][1]))
            row.append(min((above[j][0] + wrong, above[j][1] + wrong), deleted, inserted))
        above = row
    return above[-1]


@given(st.lists(texts, min_size=1, max_size=8), profiles, st.sampled_from([None, "en", "zh", "de"]))
def test_a_text_against_itself_has_no_errors(sample, profile, lang):
    assert asreval.score(sample, sample, profile=profile, lang=lang).errors == 0


@given(rows, profiles)
def test_the_counts_the_tokens_and_the_ops_agree(pairs, profile):
    for (ref, hyp), row in zip(pairs, scored(pairs, profile), strict=True):
        said, heard = normalize_texts([ref, hyp], load_profile(profile), None)
        respelled = row["hyp_norm"].split(" ") if row["hyp_norm"] else []
        assert row["ref_norm"] == " ".join(said)
        assert row["hits"] + row["substitutions"] + row["deletions"] == row["ref_tokens"] == len(said)
        assert row["hits"] + row["substitutions"] + row["insertions"] == row["hyp_tokens"] == len(respelled)
        assert row["errors"] == Levenshtein.distance(said, respelled) <= Levenshtein.distance(said, heard)
        assert row["char_errors"] == Levenshtein.distance("".join(said), "".join(respelled))
        left, right = iter(said), iter(respelled)
        for op in row["ops"]:
            a, b = next(left) if op != "I" else None, next(right) if op != "D" else None
            assert (a == b) == (op == "C")
        assert [*left, *right] == []


@given(rows)
def test_a_row_does_not_depend_on_its_batch_or_on_what_was_scored_before(pairs):
    together = scored(pairs)
    vars(scorer._local).clear()
    assert together == [scored([pair])[0] for pair in reversed(pairs)][::-1]


@pytest.mark.parametrize("profile", ["none", "standard", "lenient"])
def test_a_large_batch_scores_as_its_rows_do_alone(profile):
    rng = random.Random(profile)

    def text():
        pieces = [rng.choice([piece, piece, piece.upper()]) for piece in rng.choices(PIECES, k=rng.randrange(9))]
        return "".join(piece + rng.choice(["", " ", " ", ", ", "?! "]) for piece in pieces)

    pairs = [(text(), text()) for _ in range(1500)]
    assert scored(pairs, profile) == [scored([pair], profile)[0] for pair in pairs]


@given(st.lists(st.tuples(letters.filter(bool), letters), min_size=1, max_size=8))
def test_errors_equal_jiwers_and_ties_go_to_the_most_hits(pairs):
    for (ref, hyp), row in zip(pairs, scored(pairs, "none"), strict=True):
        peer = jiwer.process_words(ref, hyp)
        assert row["errors"] == peer.substitutions + peer.deletions + peer.insertions
        assert (row["errors"], row["substitutions"]) == best_path(ref.split(), hyp.split())


@given(st.lists(st.sampled_from("pqr**"), max_size=7), st.lists(st.sampled_from("pqrx"), max_size=9))
def test_unclear_tokens_take_what_helps_most(ref, hyp):
    assert asreval.score(" ".join(ref), " ".join(hyp)).errors == best_path(ref, hyp)[0]


@pytest.mark.parametrize("size", [1_000, 3_000, 70_000])
def test_long_rows_have_the_exact_total(size):
    rng = random.Random(size)
    ref = [f"w{rng.randrange(size)}" for _ in range(size)]
    hyp = [word if rng.random() < 0.9 else rng.choice(ref) for word in ref if rng.random() < 0.95]
    score = asreval.score(" ".join(ref), " ".join(hyp), profile="none")
    assert score.errors == Levenshtein.distance(ref, hyp, score_hint=size // 5)
    assert score.hits + score.substitutions + score.deletions == size


def test_more_distinct_tokens_than_code_points():
    ref, hyp = np.array([2_000_000, 5, 7, 1]), np.array([2_000_000, 3_000_000, 7, 1])
    assert alignment.align(ref, hyp).match.tolist() == [0, -1, 2, 3]


def test_a_hypothesis_beyond_the_limit_is_aligned_up_to_there():
    score = asreval.score("p q", "p " + "x " * 500_000 + "q", profile="none")
    assert (score.hits, score.substitutions, score.insertions) == (1, 1, 500_000)
    assert score.char_errors == 500_001


@pytest.mark.parametrize(
    "text", ["7" * 5000, "{", "}{*", "\0\x1b[31m\x7f", "1," * 3000, "嗯" * 1000, "a'" * 2000, "\ud800"]
)
@pytest.mark.parametrize("profile", ["standard", "lenient", "whisper"])
def test_no_input_raises(text, profile):
    score = asreval.score([text, text, "seven 好"], [text, "seven 好", text], profile=profile)
    assert score.counts("errors")[0] == 0


@pytest.mark.parametrize("profile", ["none", "standard", "lenient", "whisper"])
def test_untidy_times_change_no_text_figure_and_no_other_row(profile):
    rng = random.Random(profile)

    def time(at):
        return rng.choice([at / 10] * 8 + [None, -1.0, float("nan")])

    def side(name):
        pieces = [rng.choice(["", "", " "]) + piece for piece in rng.choices([*PIECES[:60], ""], k=rng.randrange(7))]
        words = [{"word": piece, "start": time(at), "end": time(at + 1)} for at, piece in enumerate(pieces)]
        text = rng.choice([None, None, " ".join(pieces), " ".join(rng.choices(PIECES, k=3))])
        return {name: text, f"{name}_words": words if text is None or rng.random() < 0.8 else None}

    table = pa.Table.from_pylist([{"utt_id": row, **side("ref"), **side("hyp")} for row in range(600)])

    def utterances(rows, **options):
        results = asreval.evaluate(rows, profile=profile, word_table=True, keywords=["two thousand"], **options)
        return {row["utt_id"]: row for row in results.table("utterances").to_pylist()}

    timed, plain = utterances(table), utterances(table, ignore_times=True)
    counts = ("ref_tokens", "hyp_tokens", "hits", "errors", "char_errors")
    assert [[row[name] for name in counts] for row in timed.values()] == [
        [row[name] for name in counts] for row in plain.values()
    ]
    assert all(row["on_time"] <= row["timed_hits"] <= row["timed_ref_tokens"] for row in timed.values())
    for start in range(0, 90, 3):
        for key, row in utterances(table.slice(start, 3)).items():
            assert row == timed[key]
