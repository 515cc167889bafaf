import pickle

import pandas as pd
import pyarrow as pa
import pytest

import asreval

REFS = {"a": "red fox ran", "b": "yes", "c": "good night"}


@pytest.mark.parametrize("wrap", [dict, pd.Series])
def test_texts_with_ids_pair_by_id_and_an_absent_hypothesis_is_all_deletions(wrap):
    score = asreval.score(wrap(REFS), wrap({"b": "yes", "a": "blue hen ran"}))
    assert score.utterances[["utt_id", "ops"]].to_numpy().tolist() == [["a", "SSC"], ["b", "C"], ["c", "DD"]]
    assert (score.errors, score.missing) == (4, 1)


def test_a_fresh_series_pairs_by_position_with_a_filtered_one():
    refs = pd.Series(["no", "red fox", "no", "yes"])[[False, True, False, True]]
    assert asreval.score(refs, pd.Series(["red fox", "yes"])).errors == 0


@pytest.mark.parametrize(
    ("refs", "hyps", "message"),
    [
        (REFS, {"z": "yes"}, "no reference has the id 'z'"),
        (REFS, list(REFS.values()), "cannot pair a dict with a list"),
        ("yes", {"b": "yes"}, "cannot pair a dict with a str"),
        ({"a": None}, {"a": "yes"}, "reference 'a' is null"),
        ({"red", "fox"}, ["red", "fox"], "a set has no order"),
        (pd.DataFrame({"text": ["a"]}), pd.DataFrame({"text": ["b"]}), "whole DataFrame"),
        (pa.table({"text": ["a"]}), ["b"], "whole Table"),
        (pd.Series(["a", "b"]), pd.Series(["b", "a"], [1, 0]), "same index in different orders"),
        (pd.Series(["a", "b"], ["x", "x"]), pd.Series(["a", "b"], ["x", "y"]), "repeats a label"),
        (1, 2, "expected strings"),
    ],
)
def test_what_cannot_be_paired_is_refused(refs, hyps, message):
    with pytest.raises(asreval.AsrevalError, match=message):
        asreval.score(refs, hyps)


@pytest.mark.parametrize("empty", [[], {}, pa.array([], pa.string())])
def test_an_empty_batch_scores_nothing(empty):
    score = pickle.loads(pickle.dumps(asreval.score(empty, empty)))
    assert (score.errors, score.missing, score.wer, score.cer, score.ser) == (0, 0, None, None, None)
    assert score.utterances.empty


def test_scores_add_and_pickle():
    refs, hyps = ["red fox", "ten dollars", "yes sir"], ["red box", "$10", None]
    whole = asreval.score(refs, hyps)
    parts = [asreval.score([], [], "none"), *map(asreval.score, refs, hyps)]
    for total in (sum(parts), pickle.loads(pickle.dumps(sum(parts))), sum(pickle.loads(pickle.dumps(parts)))):
        assert total.table().equals(whole.table())
        assert (repr(total), total.missing, total.signature) == (repr(whole), 1, whole.signature)


def test_scores_of_different_profiles_do_not_add():
    with pytest.raises(asreval.AsrevalError, match="different profiles"):
        asreval.score("a", "b") + asreval.score("a", "b", "none")


@pytest.mark.parametrize("side", ["reference", "hypothesis"])
@pytest.mark.parametrize(
    ("part", "times", "message"),
    [
        ("x", 100_001, "a word of 100,001 bytes"),
        ("7", 100_001, "a word of 100,001 bytes"),
        ("ab ", 3_400_000, "10,200,000 bytes"),
    ],
)
def test_text_past_a_limit_is_refused(side, part, times, message):
    pair = (part * times, "yes") if side == "reference" else ("yes", part * times)
    with pytest.raises(asreval.AsrevalError, match=f"{side} 0 has {message}"):
        asreval.score(*pair)


def test_text_without_spaces_is_not_one_word():
    assert asreval.score("好", "好" * 40_000).insertions == 39_999
