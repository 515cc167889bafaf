"""Generated cases of the worst kind: different things that were said, scored as the same."""

import random
from itertools import combinations, product

import pytest
from cn2an import an2cn
from num2words import num2words
from pypinyin.phrases_dict import phrases_dict

import asreval
from asreval.text import rule_data
from asreval.text.profiles import STEPS

SMALL = [*range(1, 13), 15, 20, 25, 30, 40, 50, 90, 100, 200, 1000]
FRAMES = {
    "en": ["{}-{}", "{}–{} mg", "{}:{}", "{}/{}", "${}-{}", "{}-{}%", "{}~{}", "{}.{:02}", "${}.{:02}", "{}'{}"],
    "zh": ["{}-{}", "{}-{}天", "{}—{}mg", "{}:{}", "{}/{}", "{}-{}%", "{}~{}万", "{}.{:02}元", "{}-{}-5"],
}


def passing(pairs, **options):
    """The pairs that have no error, one way round or the other."""
    one, other = map(list, zip(*pairs, strict=True))
    errors = asreval.score(one + other, other + one, **options).counts("errors").reshape(2, -1).min(axis=0)
    return [pair for pair, count in zip(pairs, errors, strict=True) if not count]


def in_words(number, lang):
    return num2words(number) if lang == "en" else an2cn(number)


def run_together(low, high):
    """The values that two numbers may sound like with nothing between them."""
    values = {low + high, low * high, int(f"{low}{high}"), low * 10 + high % 10, low * high + 5} - {low, high}
    return values - set(range(1900, 2100))  # a year is said as two numbers


@pytest.mark.parametrize(("lang", "frame"), [(lang, frame) for lang in FRAMES for frame in FRAMES[lang]])
def test_two_numbers_with_a_sign_between_are_no_third(lang, frame):
    # The same frame around one number, as "thirty" would be said in the place of "3-10".
    alone = frame.replace("-5", "")
    alone = alone[: alone.index("{")] + "{}" + alone[alone.rindex("}") + 1 :]
    pairs = []
    for low, high in random.Random(frame).sample(list(product(SMALL, SMALL)), 120):
        for value in run_together(low, high):
            said = (
                " ".join(asreval.normalize(alone.format(value), lang=lang)) if alone != "{}" else in_words(value, lang)
            )
            pairs += [(frame.format(low, high), other) for other in (said, alone.format(value))]
    assert passing(pairs, lang=lang) == []


@pytest.mark.parametrize("lang", ["en", "zh", "yue"])
def test_no_written_number_passes_for_another(lang):
    shapes = ["{}{}", "{}.{}", "{}:{}", "{}-{}", "{}/{}", "-{}{}", "${}.{}", "€{}.{}", "{}.{}%", "{}{}th", "0.{}{}"]
    fields = [("3", "10"), ("1", "50"), ("20", "1"), ("12", "45"), ("100", "25")]
    # Scores and dates are written in several ways, and "one fifty" may be a price.
    alike = [{"{}:{}", "{}-{}", "{}/{}"}, {"{}.{}", "${}.{}"}, {"{}.{}", "€{}.{}"}]
    pairs = [
        (one.format(*field), other.format(*field))
        for one, other in combinations(shapes, 2)
        for field in fields
        if not any({one, other} <= group for group in alike)
    ]
    assert passing(pairs, lang=lang) == []


def test_no_choice_of_steps_makes_two_numbers_equal():
    written = ["$1.50", "$150", "€1.50", "150", "-150", ".150", "1:50", "15.0", "150%", "150s"]
    pairs = [(f"it is {one} now", f"it is {other} now") for one, other in combinations(written, 2)]
    pairs += [
        ("是１．５０", "是１５０"),
        ("是－５", "是５"),
        ("是－5", "是5"),
        ("−8", "8"),
        ("是3：5", "是35"),
        ("PM2.5", "PM25"),
        ("1.5x", "15x"),
    ]
    chance = random.Random(1)
    optional = [step for step in STEPS if step != "whisper"]
    choices = [{step: False} for step in optional] + [
        {step: chance.random() < 0.5 for step in optional} for _ in range(24)
    ]
    for steps in choices:
        assert passing(pairs, profile={"steps": steps}, lang="en") == [], steps


@pytest.mark.parametrize("lang", ["zh", "yue"])
@pytest.mark.parametrize("sentence", ["{}", "我说的是{}", "{}不是这个", "他看到{}就走了"])
def test_no_word_of_a_dictionary_loses_a_character(lang, sentence):
    lists = rule_data.load("languages/chinese/words")["fillers"]
    interjections = lists["always"] + lists["anywhere"] + "哟呦"
    fillers = set(
        "".join(lists[place] for place in ("always", "anywhere", "closing", "after_word", "between", "alone"))
    )
    words = [word for word in phrases_dict if fillers & set(word) and word.strip(interjections + "哈嗨天")]
    texts = [sentence.format(word) for word in words]
    lengths = asreval.score(texts, texts, lang=lang).counts("ref_tokens")
    assert len(words) > 100
    assert [word for word, text, length in zip(words, texts, lengths, strict=True) if length != len(text)] == []
