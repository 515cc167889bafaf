"""Languages that are read from CLDR and a small data file."""

import random
import re
from importlib.resources import files
from statistics import mean

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from runs import ROOT, by_key, tables_of
from text.world.shares import lines_of, own_readings, public_readings, shares
from unicode_rbnf import RbnfEngine

import asreval
from asreval.text.languages.codes import language_code, language_tag

CASES = lines_of("cases.txt")
WITH_A_FILE = sorted(
    {file.name[:-5] for file in files("asreval.text.languages.generic").joinpath("data").iterdir()} - {"common"}
)
IN_CLDR = [name for name in RbnfEngine.get_supported_languages() if language_code(name) not in ("en", "zh", "yue")]
SHAPES = "7; -3,5; 0.25; 1.234,50 €; $5; 12 %; 5 km/h; 3 mg/l; "
SHAPES += "2 1/2; ¾; 1/0; 14:05:09; 0:00; 3.5.2021; 2.; 1999; 007; 5-7; A4; 4x"


@pytest.mark.parametrize(("lang", "ref", "hyp", "errors"), CASES)
def test_cases_either_way_round(lang, ref, hyp, errors):
    found = [asreval.score(one, other, lang=lang).errors for one, other in ((ref, hyp), (hyp, ref))]
    assert min(found) > 0 if errors == "+" else found == [int(errors)] * 2


@pytest.mark.parametrize(
    ("label", "tag"),
    [
        ("pt_br", "pt-BR"),
        ("es_419", "es-419"),
        ("sr-latn-rs", "sr-Latn-RS"),
        ("deu", "de"),
        ("German", "de"),
        ("Brazilian Portuguese", "pt-BR"),
        ("Swahili", "sw"),
        ("fil", "fil"),
        ("est", "et"),
        ("dex", "dex"),
        ("en-GB", "en"),
        ("cmn_hans_cn", "zh"),
        ("zh-HK", "yue"),
    ],
)
def test_labels(label, tag):
    assert (language_tag(label), language_code(label)) == (tag, tag.partition("-")[0])


def assert_documented(found):
    page = (ROOT / "docs" / "languages.md").read_text(encoding="utf-8")
    for lang, share in found.items():
        assert share.missed == []
        figures = re.search(rf"^\|[^|]*`{lang}`.*\| (\d+)\*? \| (\d+%) \| (\d+%) \|$", page, re.M)
        assert figures and figures.groups() == (str(share.pairs), f"{share.plain:.0%}", f"{share.all_kinds:.0%}"), lang


def test_the_shares_of_public_readings(corpora):
    found = shares(public_readings(corpora / "readings_world.jsonl"))
    assert mean(share.plain for share in found.values()) >= 0.85
    assert mean(share.all_kinds for share in found.values()) >= 0.65
    assert_documented(found)


def test_the_shares_of_our_own_readings():
    assert_documented(shares(own_readings()))


@pytest.mark.parametrize(
    "lang", [*WITH_A_FILE, "xx", *(pytest.param(lang, marks=pytest.mark.slow) for lang in IN_CLDR)]
)
def test_every_shape_is_read_and_no_two_numbers_pass_for_each_other(lang):
    written = SHAPES.split("; ")
    assert asreval.score([f"x {text}" for text in written], written[1:] + written[:1], lang=lang).counts("errors").all()
    numbers = [str(number) for number in sorted(random.Random(0).sample(range(3000), 40))]
    spoken = [" ".join(asreval.normalize(number, lang=lang)) for number in numbers]
    assert asreval.score(spoken, numbers, lang=lang).errors == 0
    assert asreval.score(spoken[1:], numbers[:-1], lang=lang).counts("errors").all()


NUMBER_LIKE = st.lists(
    st.sampled_from([*"0123459.,:/-+%€$°'½ hme万٫", "000", " km", " Mio", "er", "٣", "9" * 20]), max_size=9
).map("".join)


@given(NUMBER_LIKE, NUMBER_LIKE, st.sampled_from(["de", "fr", "ru", "ar", "ja", "xx"]))
def test_any_text_is_scored_and_matches_itself(ref, hyp, lang):
    scored = asreval.score([ref, ref], [hyp, ref], lang=lang)
    assert scored.counts("errors")[1] == 0
    assert scored.counts("ref_tokens")[0] == scored.counts("ref_tokens")[1] >= any(map(str.isdecimal, ref))


def test_the_profile_none_changes_nothing_but_case():
    assert asreval.normalize("Ещё 2 ۱۲ œ äh", profile="none", lang="ru") == ["ещё", "2", "۱۲", "œ", "äh"]


def test_verbatim_keeps_fillers():
    assert asreval.score("äh ja", "ja", profile="verbatim", lang="de").errors == 1


def many_languages():
    rows = [
        {"utt_id": str(index), "lang": lang, "ref": ref, "hyp": hyp} for index, (lang, ref, hyp, _) in enumerate(CASES)
    ]
    return pa.Table.from_pylist(rows)


def test_a_run_scores_each_row_by_its_own_language_and_region():
    results = asreval.evaluate(many_languages())
    rows = by_key(results, "utterances", "utt_id")
    assert [rows[str(index)]["errors"] for index in range(len(CASES))] == [
        asreval.score(ref, hyp, lang=lang).errors for lang, ref, hyp, _ in CASES
    ]
    slices = by_key(results, "slices", "value")
    assert [slices[lang]["unit"] for lang in ("th", "ja", "ko", "pt")] == ["char", "char", "word", "word"]


def test_spark_gives_the_same_tables_for_many_languages(spark):
    local, on_spark = (asreval.evaluate(many_languages(), engine=engine) for engine in ("local", "spark"))
    assert tables_of(on_spark) == tables_of(local)
