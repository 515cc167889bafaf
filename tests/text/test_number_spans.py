import pytest

from asreval.align.explaining import tokenized
from asreval.text.number_spans import number_spans
from asreval.text.profiles import load_profile


def found(*texts, lang=None):
    side = tokenized(list(texts), load_profile("standard"), lang)
    words = [side.lexicon.tokens.words[token] for token in side.tokens]
    return [(kind, "".join(words[start:end])) for start, end, kind in zip(*number_spans(side), strict=True)]


NUMBERS = {
    "MONEY": "$2.5 million|5 million dollars|ten dollars and five cents|三块五|3.5块|¥30|3万美元|两千多元",
    "PERCENT": "3-5%|10 percent|four point five per cent|百分之十点一|30多%",
    "DATE": "March 3, 2021|2020|twenty twenty one|the 1990s|june fifth|2008年3月5日|二零零八年|十月一号",
    "TIME": "9:30|9 am|nine thirty p m|six o'clock|half past three|三点半|3点20分",
    "PHONE": "555-0142|five five five oh one four two|13912345678|幺三九幺二三四五六七八",
    "ORDINAL": "21st|twenty first|third|第二十|第2",
    "QUANTITY": "5 kg|five kilograms|30 days|1.5小时|三十公里",
    "CARDINAL": "1|1,200|3 million|one hundred and five|two and a half|三千五百|3万",
}


@pytest.mark.parametrize(("kind", "text"), [(kind, text) for kind in NUMBERS for text in NUMBERS[kind].split("|")])
def test_a_number_is_found_whole_with_its_kind(kind, text):
    sentence = f"say {text} now" if text.isascii() else f"说{text}吧"
    side = tokenized([sentence], load_profile("standard"), None)
    assert found(sentence) == [(kind, "".join(side.rows()[0][1:-1]).removeprefix("the"))]


def test_words_that_only_hold_a_numeral_are_no_numbers():
    assert found("no one may wait a second for 5G", "统一的意见十分重要，万一有一点问题千万别说", "") == []


def test_a_number_ends_with_its_row_and_before_the_next_written_one():
    assert found("twenty", "five dollars", "3, 4") == [
        ("CARDINAL", "twenty"),
        ("MONEY", "fivedollars"),
        ("CARDINAL", "three"),
        ("CARDINAL", "four"),
    ]


def test_other_languages_have_their_written_numbers():
    assert found("etwa 21 Leute", lang="de") == [("CARDINAL", "einundzwanzig")]
