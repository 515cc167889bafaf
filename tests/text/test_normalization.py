import json
import random
import re
from pathlib import Path

import pyarrow.parquet as pq
import pytest

import asreval
from asreval.support.errors import UsageError
from asreval.text import profiles, rule_data
from asreval.text.languages.codes import language_code


def cases(name):
    text = (Path(__file__).parent / "data" / name).read_text(encoding="utf-8")
    lines = [line.replace("\\n", "\n").replace("\\e", "\x1b") for line in text.splitlines() if line[0] != "#"]
    rows = [[cell.strip() for cell in line.split(" |")] for line in lines]
    return [pytest.param(*row[1:5], row[5:], id=f"{row[0]}-{index}") for index, row in enumerate(rows)]


@pytest.mark.parametrize(("label", "one", "other", "errors", "_"), cases("speech.txt") + cases("wild.txt"))
def test_speech_in_the_wild(label, one, other, errors, _):
    lang, _, profile = label.partition("@")
    refs, hyps = ([one], [other]) if "*" in one else ([one, other], [other, one])
    found = asreval.score(refs, hyps, lang=lang or None, profile=profile or "standard").counts("errors")
    assert found.all() if errors == "+" else set(found) == {int(errors)}


@pytest.mark.parametrize("lang", ["en", "zh", "yue"])
def test_a_real_error_counts_and_another_spelling_does_not(lang):
    current, rows = "", []
    for line in (Path(__file__).parent / "data/sentences.txt").read_text(encoding="utf-8").splitlines()[2:]:
        if "{" not in line:
            current = line
        elif current == lang:
            before, choices, after = re.split("[{}]", line.lstrip("?"))
            rows.append((*(before + choice + after for choice in choices.split("|")), line[0] == "?"))
    assert len(rows) > 150
    for text, same, wrong, is_known in rows:
        errors = asreval.score([text, same, text, wrong], [same, text, wrong, text], lang=lang).counts("errors")
        assert errors[2:].all(), wrong
        assert errors[:2].any() == is_known, same


@pytest.mark.parametrize(("profile", "ref", "hyp", "errors", "ref_tokens"), cases("scoring.txt"))
def test_scoring_cases(profile, ref, hyp, errors, ref_tokens):
    lang = "hi" if re.search("[क-ह]", ref) else "ru" if re.search("[а-я]", ref) else None
    score = asreval.score(ref, hyp, profile=profile, lang=lang)
    assert score.errors > 0 if errors == "+" else score.errors == int(errors)
    assert ref_tokens in ([], [str(score.ref_tokens)])


@pytest.mark.parametrize(("profile", "one", "other", "errors", "_"), cases("either_way.txt"))
def test_cases_that_hold_either_way_round(profile, one, other, errors, _):
    found = asreval.score([one, other], [other, one], profile=profile).counts("errors")
    assert found.all() if errors == "+" else not found.any()


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("2008年", "二 零 零 八 年"),
        ("花$10", "花 十 美 元"),
        ("涨10.1%", "涨 百 分 之 十 点 一"),
        ("2008", "two thousand and eight"),
        ("$10 or 10%", "ten dollars or ten percent"),
        ("5G", "5g"),
        ("Anna's dog's", "anna's dog's"),
        ("[not a tag] [noise]", "not a tag"),
        ("实行馀额管理", "实 行 余 额 管 理"),
    ],
)
def test_default_readings(text, tokens):
    assert asreval.normalize(text) == tokens.split()


def test_other_languages_get_no_english_or_chinese_lists():
    assert asreval.normalize("Er kommt um 3, café!", lang="de") == ["er", "kommt", "um", "drei", "café"]
    assert asreval.normalize("東京です", lang="Japanese") == list("東京です")
    assert asreval.score("zu sammen", "zusammen", lang="de", profile="none").errors == 2


@pytest.mark.parametrize(
    ("label", "code"),
    [
        ("zh-CN", "zh"),
        ("cmn", "zh"),
        ("en_US", "en"),
        ("English", "en"),
        ("zh-en", "und"),
        (None, "und"),
    ],
)
def test_language_labels(label, code):
    assert language_code(label) == code


def test_a_custom_profile_switches_steps_and_adds_lists(tmp_path):
    path = tmp_path / "own.toml"
    path.write_text(
        'base = "standard"\nfillers = ["you know", "那个"]\nequivalences = [["U K", "United Kingdom"]]\n'
        "[steps]\ncase = false\n",
        encoding="utf-8",
    )
    refs = ["Paris", "so, you know, we left", "in the United Kingdom now", "我那个走了", "you do know"]
    hyps = ["paris", "so we left", "in the U K now", "我走了", "do"]
    assert asreval.score(refs, hyps, profile=path).counts("errors").tolist() == [1, 0, 0, 0, 2]


def test_the_example_profile_loads():
    assert (
        asreval.score("the wifi", "the wireless", profile=Path(__file__).parents[2] / "conf/profile.toml").errors == 0
    )


@pytest.mark.parametrize("settings", ["nope", {"step": {}}, {"steps": {"cases": False}}, {"equivalences": [["one"]]}])
def test_a_bad_profile_is_refused(settings):
    with pytest.raises(UsageError):
        asreval.normalize("a", profile=settings)


def test_the_signature_follows_steps_lists_rules_and_libraries(monkeypatch):
    variants = ["standard", "lenient", {}, {"fillers": ["like"]}, {"equivalences": [["a", "b"]]}]
    signatures = {profiles.load_profile(variant).signature() for variant in variants}
    monkeypatch.setattr(profiles, "RULES_VERSION", 0)
    signatures.add(profiles.load_profile("standard").signature())
    assert len(signatures) == len(variants) + 1
    assert all("num2words:" in signature and "rapidfuzz:" in signature for signature in signatures)


def test_the_whisper_profile_agrees_with_the_usual_stack():
    import jiwer
    from whisper_normalizer.english import EnglishTextNormalizer

    refs = ["It's 9:00 AM (I think), Mr. Lee", "we grew twenty percent"]
    hyps = ["it is nine am mister li", "we grew 20% um"]
    expected = jiwer.wer(*(list(map(EnglishTextNormalizer(), side)) for side in (refs, hyps)))
    assert asreval.score(refs, hyps, profile="whisper").wer == pytest.approx(expected)


def test_explain_shows_steps_and_other_readings():
    explanation = asreval.normalize("Um, it's 2008", explain=True)
    assert dict(explanation.steps)["numbers"][-4:] == ["two", "thousand", "and", "eight"]
    assert explanation.tokens == asreval.normalize("Um, it's 2008")
    assert "twenty oh eight" in dict(explanation.readings)["2008"]


@pytest.mark.parametrize(("written", "spoken"), [("{}00", "{} hundred"), ("20{}", "two thousand {}")])
def test_a_row_full_of_numbers(written, spoken):
    numbers = random.Random(1).choices(range(11, 100), k=600)
    numbers = [number for number in numbers if number % 10]
    digits = ", ".join(written.format(number) for number in numbers)
    words = " ".join(spoken.format(" ".join(asreval.normalize(str(number)))) for number in numbers)
    assert asreval.score([digits, words], [words, digits]).errors == 0


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_public_readings(corpora, lang):
    rows = [json.loads(line) for line in (corpora / "readings.jsonl").read_text(encoding="utf-8").splitlines()]
    written, spoken = ([row[key] for row in rows if row["lang"] == lang] for key in ("written", "spoken"))
    errors = asreval.score(written, spoken).counts("errors") + asreval.score(spoken, written).counts("errors")
    assert (errors == 0).mean() >= 0.99

    changed = [
        (text[: digit.start()] + str((int(digit[0]) + step) % 10) + text[digit.end() :], said)
        for text, said in zip(written, spoken, strict=True)
        for digit in re.finditer("[0-9]", text)
        for step in range(1, 10)
    ]
    one, other = map(list, zip(*changed, strict=True))
    errors = asreval.score(one, other).counts("errors") * asreval.score(other, one).counts("errors")
    assert [pair for pair, count in zip(changed, errors, strict=True) if not count] == []


def test_more_earnings_sentences_are_clean_than_under_whispers_normalizer(corpora):
    table = pq.read_table(corpora / "earnings21_sentences.parquet")
    assert (asreval.score(table["ref"], table["hyp"]).counts("errors") == 0).sum() > 18_494


@pytest.mark.parametrize("profile", ["standard", "lenient"])
@pytest.mark.parametrize("following", ["金额", "额度", "的大陆", "乾隆", ".5个"])
def test_a_protected_word_is_kept_beside_another_that_needs_context(profile, following):
    words = rule_data.load("languages/chinese/words")["protected_words"]
    assert [word for word in words if asreval.normalize(word + following, profile)[:2] != list(word)] == []


def test_a_school_grade_is_no_count_of_years():
    assert [asreval.normalize(text)[0] for text in ("2年级", "2 年 级", "2年")] == ["二", "二", "两"]
