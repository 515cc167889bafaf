"""References with no language."""

import doctest

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

import asreval
from asreval import AsrevalError
from asreval.support.arrays import strings
from asreval.text.languages.detection import seen_languages
from asreval.text.languages.detection.rows import language_of
from asreval.text.profiles import load_profile

STANDARD = load_profile("standard")
FOREIGN = {
    "er kommt um acht": "de",
    "tôi bán cá": "vi",
    "año": "es",
    "Guten Morgen": "de",
    "機械を買った": "ja",
    "у меня 5 книг": "ru",
    "C’est très bien": "fr",
    "el perro come carne": "es",
    "IK GA NAAR HUIS": "nl",
    "saya tidak tahu": "id",
    "วันนี้อากาศดี": "th",
    "할 수 있습니다": "ko",
    "ذهب الولد": "ar",
}
OURS = [
    *("", "um yeah okay", "er um uh", "I see.", "come on", "MIT", "a b c", "lorem ipsum dolor sit amet"),
    *("café", "crème brûlée", "José García", "play beyoncé songs", "los angeles", "van der waals forces"),
    *("Neuf-Brisach has", "Cinque Terre", "buenos aires"),
    *("she said guten morgen und danke", "α β γ", "5 μm", "x² ½"),
    *("ni hao wo shi xue sheng", "wǒ shì xué shēng", "xièxiè", "奈雪の茶", "我喜欢 café", "今天天气很好"),
]


def corpus(english, german, **more):
    refs = ["thanks for the call"] * english + ["er kommt um acht"] * german
    return pa.table({"utt_id": list(map(str, range(len(refs)))), "ref": refs, "hyp": refs} | more)


def test_each_row_is_told_by_itself():
    seen = seen_languages(pa.array([*FOREIGN, *OURS, None]), STANDARD).to_pylist()
    assert seen == [*FOREIGN.values(), *["und"] * (len(OURS) + 1)]


@given(
    st.lists(st.sampled_from([*" ".join([*FOREIGN, *OURS]).split(), "the", "thé", "it's", *" ,’'-5é"])).map("".join)
    | st.text()
)
def test_rows_are_told_alike_alone_and_in_bulk(text):
    assert seen_languages(strings([text]), STANDARD).to_pylist() == [language_of(text)]


@pytest.mark.parametrize(
    ("ref", "hyp", "naming"),
    [
        ("er kommt um acht", "kommt acht", "German"),
        ("tôi bán cá", "tôi bàn cà", "Vietnamese"),
        ("año", "ano", "Spanish"),
        ("у меня 5 книг", "у меня пять книг", "Russian"),
        ("у меня пять книг", "у меня 5 книг", "Russian"),
    ],
)
def test_one_pair_stops(ref, hyp, naming):
    for pair in ((ref, hyp), ([ref], [hyp])):
        with pytest.raises(AsrevalError, match=f"{naming}.*--lang"):
            asreval.score(*pair)
    assert asreval.score(ref, hyp, profile="none").errors > 0


@pytest.mark.parametrize(("ref", "hyp", "errors"), [("機械を買った", "机械を买った", 2), ("ещё раз", "еще раз", 0)])
def test_one_pair_without_numbers_goes_by_its_script(ref, hyp, errors):
    assert asreval.score(ref, hyp).errors == errors


def test_the_hypotheses_have_no_say():
    assert asreval.score(["good morning"], ["er kommt um acht"]).errors == 2


def test_a_minority_stops_a_run_and_leaves_no_tables(tmp_path):
    with pytest.raises(AsrevalError, match=r"5 of 100 references.*German.*--lang de"):
        asreval.evaluate(corpus(95, 5), out=tmp_path)
    assert not list(tmp_path.rglob("*.parquet"))


def test_labelled_rows_are_not_judged():
    assert asreval.evaluate(corpus(5, 5, lang=[None] * 5 + ["de"] * 5)).summary["ref_tokens"][0] == 40
    assert asreval.evaluate(corpus(5, 5), lang="en").summary["ref_tokens"][0] == 30


def test_a_stray_row_is_only_noted():
    assert "1 of 21 references" in asreval.evaluate(corpus(20, 1)).runs["notes"][0]
    with pytest.warns(UserWarning, match="German"):
        asreval.score(corpus(20, 1)["ref"], corpus(20, 1)["hyp"])


@pytest.mark.parametrize(
    "name", ["librispeech_clean", "aishell1", "earnings21_sentences", "earnings21_calls", "passages"]
)
def test_no_row_of_the_public_corpora_looks_foreign(corpora, name):
    refs = pq.read_table(corpora / f"{name}.parquet")["ref"].combine_chunks()
    assert seen_languages(refs, STANDARD).unique().to_pylist() == ["und"]


def test_spark_stops_alike(spark):
    from asreval import udfs

    with pytest.raises(AsrevalError, match=r"5 of 100 references.*German"):
        asreval.evaluate(corpus(95, 5), engine="spark")
    frame = spark.createDataFrame([("er kommt um acht", "kommt acht")], ["ref", "hyp"])
    with pytest.raises(Exception, match="looks like German"):
        frame.select(udfs.score_udf()("ref", "hyp")).collect()


def test_the_examples_of_the_spark_column_functions(spark):
    from asreval import udfs

    assert doctest.testmod(udfs, extraglobs={"spark": spark}) == (0, 6)
