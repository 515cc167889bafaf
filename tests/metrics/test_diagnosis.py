import pyarrow as pa
import pytest

import asreval


def evaluate(refs, hyps, columns=None, **options):
    return asreval.evaluate(pa.table({"ref": refs, "hyp": hyps, **(columns or {})}), **options)


def keyword_counts(results):
    rows = results.table("keywords").to_pylist()
    return {row["keyword"]: (row["ref_count"], row["hyp_count"], row["hits"], row["sound_hits"]) for row in rows}


def test_confusions_add_up_to_the_summary(corpora):
    results = asreval.evaluate(corpora / "passages.parquet", max_confusions=0)
    counts = results.confusions.pivot_table("count", "system", "op", "sum")
    for op in ("substitution", "deletion", "insertion"):
        assert counts[op].tolist() == results.summary[f"{op}s"].tolist()


def test_confusions_keep_the_most_frequent():
    results = evaluate(["p q", "p", "r", ""], ["x", "x", "y", "w"], max_confusions=1)
    assert [tuple(row.values())[1:] for row in results.table("confusions").to_pylist()] == [
        ("substitution", "p", "x", 2),
        ("deletion", "q", None, 1),
        ("insertion", None, "w", 1),
    ]


def test_homophones_and_the_two_scripts():
    row = evaluate(["天气很好 ok then", "买书"], ["天汽很好 ok than 吧", "看书"]).table("summary").to_pylist()[0]
    assert (row["unit"], row["homophone_share"]) == ("mixed", 0.5)
    assert (row["han_error_rate"], row["non_han_error_rate"]) == (3 / 6, 1 / 2)


def test_keywords_from_a_list_from_rows_and_from_marks(tmp_path):
    listed = tmp_path / "terms.txt"
    listed.write_text("\ufeffGoldman Sachs & Co\r\n\r\n5%\r\n", encoding="utf-8")
    refs = [
        "goldman sachs and co rose five percent",
        "我找{李山}和{王五}",
        "aspirin helps",
        "aspirin",
        "goldman sachs and co",
    ]
    hyps = ["Goldman Sachs & Co. rose 5%", "我找李珊和王五", "aspirin aspirin helps", "x", "goldman sachs big and co"]
    results = evaluate(refs, hyps, {"keywords": [None, None, ["Aspirin"], [], None]}, keywords=listed)
    assert keyword_counts(results) == {
        "Goldman Sachs & Co": (2, 1, 1, 1),
        "5%": (1, 1, 1, 1),
        "李山": (1, 0, 0, 1),
        "王五": (1, 1, 1, 1),
        "Aspirin": (1, 2, 1, 1),
    }
    row = results.keywords.set_index("keyword").loc["Aspirin"]
    assert (row.precision, row.recall) == (0.5, 1)


def test_a_term_is_counted_once_however_it_is_tracked():
    results = evaluate(["{Ann Lee} ha ha ha"], ["ann lee"], {"keywords": ["ANN LEE; ha ha"]}, keywords=["Ann Lee"])
    assert keyword_counts(results) == {"Ann Lee": (1, 1, 1, 1), "ha ha": (1, 0, 0, 0)}


@pytest.mark.parametrize(
    ("ref", "hyp", "flagged"),
    [
        ("", "thanks for watching", ["hallucination"]),
        ("[noise]", "um", []),
        ("好的", "好的" + "嗯" * 9, ["loop"]),
        ("so we left", "so we left " + "thank you all " * 4, ["loop"]),
        ("no " * 9, "no " * 9 + "p q r s", []),
        ("I I I see", "I I I I see", []),
        ("a b c d e f g h i j k l", "a l", ["long_deletion"]),
    ],
)
def test_flags(ref, hyp, flagged):
    results = evaluate([ref], [hyp])
    row, summary = results.table("utterances").to_pylist()[0], results.table("summary").to_pylist()[0]
    names = ("hallucination", "loop", "long_deletion")
    assert [name for name in names if row[name]] == [name for name in names if summary[f"{name}s"]] == flagged


def test_slices_by_range_by_length_and_crossed():
    columns = {
        "duration": [1.0, 7.5, None],
        "snr": ["-3", "１２", "30"],
        "accent": ["a,b", "us", None],
        "rate": [8, 16, 16],
    }
    by = ["duration", "ref_tokens", "accent,rate"]
    slices = evaluate(["p", "p q r", "p q"], ["p", "p q x", ""], columns, by=by, bins={"snr": [0, 20]}).slices
    assert {(row.slice, row.value): row.errors for row in slices.itertuples() if row.slice != "lang"} == {
        ("duration", "[1, 2)"): 0,
        ("duration", "[5, 10)"): 1,
        ("duration", "(none)"): 2,
        ("ref_tokens", "[1, 2)"): 0,
        ("ref_tokens", "[2, 5)"): 3,
        ("snr", "[-inf, 0)"): 0,
        ("snr", "[0, 20)"): 1,
        ("snr", "[20, inf)"): 2,
        ("accent,rate", "a\\,b,8"): 0,
        ("accent,rate", "us,16"): 1,
        ("accent,rate", "(none),16"): 2,
    }


def test_a_few_latin_letters_leave_a_chinese_corpus_in_characters(corpora):
    assert set(asreval.evaluate(corpora / "aishell1.parquet").summary.unit) == {"char"}


def test_a_notebook_shows_tables_and_keeps_text_as_text():
    results = evaluate(["p"], ["q"], {"system": ["<script>"]})
    assert "<table>" in results._repr_html_() and "<script>" not in results._repr_html_()
    assert "<table" in asreval.score("p", "q")._repr_html_()
