"""Entities and formatting."""

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from runs import DAY, by_key, demo_table, tables_of, values

import asreval

BOTH = ["entities", "formatting"]
PIECES = (
    "Anna Berg paid, $10 ten dollars um, Dr. U.S. it's Wi-Fi. 2008? twenty oh eight! * 今天 好， 5% 吗？ {李山}".split()
)
texts = st.lists(st.sampled_from(PIECES), max_size=10).map(" ".join)
pairs = st.lists(st.tuples(texts, texts), min_size=1, max_size=6)


def evaluate(rows, **options):
    columns = dict(zip(("ref", "hyp", "entities"), map(list, zip(*rows, strict=True)), strict=False))
    return asreval.evaluate(pa.table({"utt_id": list(range(len(rows))), **columns}), **options)


def spans(ref, **labels):
    return [
        {"start": ref.index(text), "end": ref.index(text) + len(text), "label": label} for label, text in labels.items()
    ]


def entity_counts(rows, **options):
    found = by_key(evaluate(rows, measure="entities", **options), "entities", "label")
    return {label: values(row, "entities", "exact", "ref_tokens", "errors") for label, row in found.items()}


def formatting_counts(ref, hyp, **options):
    found = by_key(evaluate([(ref, hyp)], measure="formatting", **options), "formatting", "kind")
    counts = {kind: values(row, "ref_count", "hyp_count", "hits") for kind, row in found.items()}
    return {kind: count for kind, count in counts.items() if any(count)}


def test_an_entity_has_its_tokens_errors_and_the_insertions_between_them():
    ref = "Zoë Berg sent $25 to 北京 Acme Labs"
    entities = spans(ref, PERSON="Zoë Berg", MONEY="$25", CITY="北京", ORG="北京 Acme Labs", EDGE="erg se")
    hyp = "so zoe the berg sent twenty five dollars to 北经 acme labs too"
    assert entity_counts([(ref, hyp, entities)]) == {
        "PERSON": (1, 0, 2, 1), "MONEY": (1, 1, 3, 0), "CITY": (1, 0, 2, 1), "ORG": (1, 0, 4, 1), "EDGE": (1, 1, 2, 0),
    }  # fmt: skip


def test_names_and_numbers_are_entities_where_a_row_has_no_spans():
    rows = [
        ("{Anna} paid ten dollars", "anna paid $11", None),
        ("涨了5%", "涨了百分之五", None),
        ("$3 for {Bo}", "$4 for bo", []),
    ]
    assert entity_counts(rows) == {"NAME": (2, 2, 2, 0), "MONEY": (1, 0, 2, 1), "PERCENT": (1, 1, 4, 0)}


@pytest.mark.parametrize(("start", "end"), [(0, 5), (-1, 2), (3, 1), (None, 2)])
def test_a_span_out_of_range_is_named(start, end):
    with pytest.raises(asreval.AsrevalError, match=r"utterance '1'.*out of range.*4 characters"):
        entity_counts([("go", "go", []), ("今天开会", "今天", [{"start": start, "end": end, "label": "X"}])])


@pytest.mark.parametrize(
    ("ref", "hyp", "expected"),
    [
        ("yes, we can.", "yes we, can!", {"comma": (1, 1, 0), "period": (1, 1, 1)}),
        ("yes, big dog", "yes, dog", {"comma": (1, 1, 1)}),
        ("so... why?", "so。why？", {"period": (1, 1, 1), "question": (1, 1, 1)}),
        ("你好，世界、再见", "你好,世界再见", {"comma": (2, 1, 1)}),
        ("see example.com, e.g. the u.s. one", "see example.com e.g. the us one", {"comma": (1, 0, 0)}),
        (
            "in twenty oh eight, um, we left.",
            "in 2008, we left.",
            {"comma": (2, 1, 1), "period": (1, 1, 1), "number": (0, 1, 0)},
        ),
        ("pay 1,200.50 or 3.5% or 7", "pay 1200.50 or 3.5% or 8", {"number": (3, 3, 1)}),
        ("McAdam Saw Wi-Fi I'm Émile", "Mcadam Sat WiFi I am Émile", {"capital": (4, 4, 3)}),
        ("the ASR team", "The A S R team", {"capital": (1, 2, 1)}),
    ],
)
def test_formatting(ref, hyp, expected):
    assert formatting_counts(ref, hyp) == expected


def test_a_number_is_judged_without_the_mark_that_a_profile_leaves_on_it():
    assert formatting_counts("pay $5, now", "pay $5 now", profile="none")["number"] == (1, 1, 1)


def test_a_mark_stays_in_its_row():
    results = evaluate([("one.", "one"), ("two", ". two"), ("5,", "5,"), ("6", "6")], measure="formatting")
    counts = by_key(results, "formatting", "kind")
    assert [values(counts[kind], "ref_count", "hyp_count", "hits") for kind in ("period", "comma")] == [
        (1, 1, 0),
        (1, 1, 1),
    ]


def test_a_system_that_never_punctuates_gets_a_note_and_no_zero():
    results = evaluate([("Yes, we can.", "Yes we can")], measure="formatting")
    f1 = {kind: row["f1"] for kind, row in by_key(results, "formatting", "kind").items()}
    assert (f1["comma"], f1["period"], f1["capital"]) == (None, None, 1)
    assert "default writes no punctuation" in results.runs["notes"][0]


@settings(max_examples=20)
@given(pairs)
def test_measures_change_no_other_figure(rows):
    plain, measured = (tables_of(evaluate(rows, measure=names, lang="zh", date=DAY)) for names in ([], BOTH))
    assert plain == {name: measured[name] for name in plain}


@settings(max_examples=20)
@given(texts, st.sampled_from(["none", "verbatim", "standard"]))
def test_a_text_against_itself_is_formatted_perfectly(text, profile):
    text = text.replace("*", "")  # which a hypothesis cannot say
    assert all(len(set(counts)) == 1 for counts in formatting_counts(text, text, profile=profile, lang="en").values())


@settings(max_examples=20)
@given(texts.filter(bool), texts)
def test_a_span_over_the_row_has_its_substitutions_and_deletions(ref, hyp):
    results = evaluate([(ref, hyp, spans(ref, ROW=ref))], measure="entities", lang="en")
    [row], whole = results.table("utterances").to_pylist(), by_key(results, "entities", "label").get("ROW", {})
    assert (whole.get("ref_tokens", 0), whole.get("errors", 0)) == (
        row["ref_tokens"],
        len(row["ops"].strip("I").replace("C", "")),
    )


def test_both_engines_give_the_same_slices_and_intervals(spark):
    local, on_spark = (
        tables_of(
            asreval.evaluate(demo_table(), measure=BOTH, by="accent", baseline="baseline", engine=engine, date=DAY)
        )
        for engine in ("local", "spark")
    )
    assert local == on_spark
    assert any(row["wer_low"] < row["wer"] < row["wer_high"] for row in local["entities"] if row["wer_low"])
    by_accent = sum(row["errors"] for row in local["entity_slices"] if row["slice"] == "accent")
    assert by_accent == sum(row["errors"] for row in local["entities"]) > 0


def test_names_in_real_calls_are_near_the_published_rate(corpora):
    calls = pq.read_table(corpora / "earnings21_calls.parquet", filters=[("system", "=", "google")])
    results = asreval.evaluate(
        calls, metadata=corpora / "earnings21_entities.parquet", measure="entities", profile="verbatim"
    )
    assert by_key(results, "entities", "label")["PERSON"]["wer"] == pytest.approx(0.482, abs=0.06)
