import importlib
import itertools
import random
import re
import sys
from pathlib import Path

import jiwer
import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import Levenshtein

import asreval
from asreval.align import alignment, scorer
from asreval.align.explaining import normalize_texts
from asreval.run.pairs import score_pairs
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
    """Random characters can look like any language, so that is not checked."""
    refs, hyps = map(list, zip(*pairs, strict=True))
    return score_pairs(refs, hyps, load_profile(profile), lang, check_language=False).table().to_pylist()


def rule_words():
    data = "".join(path.read_text("utf-8") for path in sorted((Path(asreval.__file__).parent / "text/data").iterdir()))
    return sorted(set(re.findall("[a-z]+", data)))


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
    assert not any(row["errors"] for row in scored(zip(sample, sample, strict=True), profile, lang))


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
    assert scored(pairs, profile) == [
        score_pairs(*pair, load_profile(profile), None, check_language=False).table().to_pylist()[0] for pair in pairs
    ]


@pytest.mark.parametrize("lang", [None, "de"])
@pytest.mark.parametrize(
    "profile",
    [
        "none",
        "standard",
        {"steps": {"case": False}},
        {"steps": {"punctuation": False}},
        {"fillers": ["basically"], "equivalences": [["okay then", "alright"]]},
    ],
)
def test_words_added_in_bulk_are_read_as_they_are_alone(profile, lang):
    rng = random.Random(0)
    words = [*rule_words(), "ummmm", "hmmm", "colour", "basically", "alright"]
    written = [rng.choice([word, word, word.title()]) + rng.choice(["", "", ",", "."]) for word in words]
    pairs = [(f"5 {a} {b} 6 okay then", f"five {b} {a} six alright") for a, b in zip(written, words[1:], strict=False)]
    pairs += [("basically " + "plain " * 9, "(plain) plain, " * 5)]
    results = []
    for size in (len(pairs), 20):
        vars(scorer._local).clear()
        parts = [pairs[start : start + size] for start in range(0, len(pairs), size)]
        results.append([row for part in parts for row in scored(part, profile, lang)])
    assert results[0] == results[1]


@pytest.mark.parametrize("size", [10, 10_000], ids=["alone", "in bulk"])
def test_none_only_splits_and_folds_case(size):
    words = [word for word in [*rule_words(), *WORDS.split()] if word.isascii() and word.isprintable()]
    words += [changed for word in words for changed in (word + 2 * word[-1], word.upper() + "'s", f"({word}),")]
    vars(scorer._local).clear()
    for start in range(0, len(words), size):
        text = " ".join(words[start : start + size])
        assert asreval.normalize(text, profile="none") == text.lower().split()


def test_a_list_from_a_pandas_column_may_have_gaps():
    hyps = importlib.import_module("pandas").Series(["a", None, "nan"], dtype="string").tolist()
    assert asreval.score(["a", "a", "nan"], hyps).counts("errors").tolist() == [0, 1, 0]


def test_one_word_loops_however_it_was_first_met():
    vars(scorer._local).clear()
    many = ["".join(letters) for letters in itertools.permutations("bcdfgh")]
    rows = pa.table({"ref": [" ".join(many), "no"], "hyp": [" ".join(many), 'bcdfgh "bcdfgh" (bcdfgh) ' * 3]})
    assert asreval.evaluate(rows).table("utterances")["loop"].to_pylist() == [False, True]


@given(st.lists(st.tuples(letters, letters), min_size=1, max_size=8))
def test_counts_without_an_alignment_are_the_alignments(pairs):
    refs, hyps = map(list, zip(*pairs, strict=True))
    score = asreval.score(refs, hyps, profile="none")
    counts = [score.counts(name).tolist() for name in ("hits", "substitutions", "deletions", "insertions")]
    assert counts == [[ops.count(op) for ops in score.table()["ops"].to_pylist()] for op in "CSDI"]


def test_many_parts_keep_their_order_and_name_a_bad_row():
    refs, hyps = [f"{row} " + "word " * 200 for row in range(12_000)], ["word " * (row % 200) for row in range(12_000)]
    assert asreval.score(refs, hyps, profile="none").counts("hits").tolist() == [row % 200 for row in range(12_000)]
    refs[7_000] = "a " * 500_001
    with pytest.raises(asreval.AsrevalError, match="reference 7000 "):
        asreval.score(refs, hyps, profile="none")


@pytest.mark.parametrize("with_pandas", [True, False])
def test_odd_items_in_a_list(with_pandas, monkeypatch):
    if with_pandas:
        importlib.import_module("pandas")
    else:
        monkeypatch.delitem(sys.modules, "pandas", raising=False)
    score = asreval.score(["a b"] * 4, ["a b", None, float("nan"), "a \ud800"])
    assert (score.missing, score.counts("errors").tolist()) == (3, [0, 2, 2, 2])
    assert asreval.score("a b", "a b\udcff").missing == 1
    with pytest.raises(asreval.AsrevalError, match="reference 0 is null or not valid UTF-8"):
        asreval.score("a b\udcff", "a b")
    assert asreval.score(["a b"] * 2, ["a", None]).missing == 1
    for item in (b"a", 1, 2**70, ["a"], object()):
        with pytest.raises(asreval.AsrevalError, match="expected strings"):
            asreval.score(["a", "b"], ["a", item])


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
    assert [count.tolist() for count in alignment.edit_counts(ref, hyp)] == [[3], [1], [0], [0]]


def test_a_hypothesis_beyond_the_limit_is_aligned_up_to_there():
    score = asreval.score("p q", "p " + "x " * 500_000 + "q", profile="none")
    assert (score.hits, score.substitutions, score.insertions) == (1, 1, 500_000)
    assert score.char_errors == 500_001


@pytest.mark.parametrize("text", ["7" * 5000, "{", "}{*", "\0\x1b[31m\x7f", "1," * 3000, "嗯" * 1000, "a'" * 2000])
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
        results = asreval.evaluate(
            rows, profile=profile, lang="en", word_table=True, keywords=["two thousand"], **options
        )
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
