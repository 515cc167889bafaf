import json
import random
import re

import pytest
from cn2an import an2cn
from hypothesis import given, settings
from hypothesis import strategies as st

from asreval.text.languages.registry import language_for
from asreval.text.patterns import Choice, default_reading
from asreval.text.profiles import load_profile

HAN = "\u3400-\u9fff"
HALF_WIDTH = {code + 0xFEE0: code for code in range(0x21, 0x7F)} | {ord("￥"): "¥"}
MIXED = language_for("", load_profile("standard"))
LANGUAGES = {member.code: member for member in MIXED.members}


def find_numbers(text, language):
    return LANGUAGES[language].find_numbers(text)


def words(text):
    return tuple(re.findall(rf"[{HAN}]|[^\W_{HAN}]+(?:'[a-z]+)?", text.lower()))


def pattern_of(text, language, reading_language=None):
    parts, position = [], 0
    for number in find_numbers(text, language):
        parts += [words(text[position : number.start]), LANGUAGES[reading_language or language].read_number(number)]
        position = number.end
    return (*parts, words(text[position:]))


def ends(pattern, tokens, starts):
    """Where `pattern` can end. One of its tokens may be several spoken letters."""
    if isinstance(pattern, str):
        spelled = tuple(pattern)
        whole = {i + 1 for i in starts if tokens[i : i + 1] == (pattern,)}
        return whole | {i + len(spelled) for i in starts if tokens[i : i + len(spelled)] == spelled}
    if isinstance(pattern, Choice):
        return set().union(*(ends(option, tokens, starts) for option in pattern.options))
    for part in pattern:
        starts = starts and ends(part, tokens, starts)
    return starts


def language_of(text):
    return "zh" if re.search(f"[{HAN}]", text) else "en"


def can_be_said(written, spoken, language=None):
    tokens = words(spoken)
    return len(tokens) in ends(pattern_of(written, language or language_of(spoken)), tokens, {0})


def default_of(text, language):
    tokens, position = (), 0
    for number in find_numbers(text, language):
        tokens += words(text[position : number.start]) + number.tokens
        position = number.end
    return tokens + words(text[position:])


def one_digit_changes(written):
    for index, character in enumerate(written):
        if "0" <= character <= "9":
            yield from (written[:index] + d + written[index + 1 :] for d in "0123456789" if d != character)


def table(text):
    return [tuple(cell.strip() for cell in line.split(" | ")) for line in text.strip().splitlines()]


# The written form, its default reading, and other readings.
READINGS = table("""
105 | one hundred and five | a hundred five | one oh five | one zero five
1,200 | one thousand two hundred | twelve hundred
2008 | two thousand and eight | twenty oh eight | two thousand eight
2020 | twenty twenty | two thousand twenty
2,500,000 | two million five hundred thousand | two and a half million | two point five million
007 | zero zero seven | double oh seven
-0.5 | minus zero point five | negative point five | minus a half
3.250 | three point two five zero | three point two five | three and a quarter
10% | ten percent | ten per cent
0.5% | zero point five percent | half a percent
$10 | ten dollars | ten bucks
$1.50 | one dollar and fifty cents | a dollar fifty | one fifty | one point five dollars
$0.07 | seven cents
-$3 | minus three dollars
$2.5 million | two point five million dollars | two and a half million dollars
$4 million dollars | four million dollars
€1.5bn | one point five billion euros | one billion five hundred million euros
1 million | one million | a million
40 EUR | forty euros | forty e u r
$9/month | nine dollars per month | nine dollars a month
$3-5 million | three to five million dollars | three million to five million dollars
3%-5% | three percent to five percent | three to five percent
2019-2021 | twenty nineteen to twenty twenty one
21st | twenty first
100th | one hundredth | hundredth
1/100 | one one hundredth | one hundredth
2/3 | two thirds | two over three
2½ | two and a half
1 3/4 lb | one and three quarters pounds
24/7 | twenty four over seven | twenty four seven
1990s | nineteen nineties
the '70s | the seventies
March 3, 2021 | march third twenty twenty one | the third of march two thousand twenty one
9 Oct. | ninth of october | the ninth of october | october ninth
5 may be | five may be
2021-03-09 | march ninth twenty twenty one | the ninth of march twenty twenty one
9:00 AM | nine a m | nine am | nine o'clock in the morning
9.05 a.m. | nine oh five a m | five past nine am
3:30 | three thirty | half past three
3:45 | three forty five | a quarter to four
19:30 | nineteen hours thirty | nineteen thirty | seven thirty pm
9am-5pm | nine a m to five p m
555-0142 | five five five zero one four two | triple five oh one forty two
(212) 555-0100 | two one two five five five zero one zero zero
10.0.0.12 | ten dot zero dot zero dot twelve | one zero dot oh dot oh dot one two
3:2 | three to two | three two
6×7=42 | six times seven equals forty two
60 km/h | sixty kilometers per hour | sixty kilometers an hour
1 ft | one foot | a foot
-4°F | minus four degrees fahrenheit | four degrees below zero
30 m² | thirty square meters
5G | 5g | five g
Q4's | q4's | q four's
B2B | b2b | b to b | b two b
10k | 10k | ten k | ten thousand
2.5D | two point five d
No. 5 | number five
50+ | fifty plus
2019/20 | twenty nineteen slash twenty | twenty nineteen twenty
PM2.5 | pm 二点五
8月2日 | 八月二日 | 八月二号
2008-2009赛季 | 二零零八到二零零九赛季
COVID-19 | covid nineteen
2008年 | 二零零八年 | 两千零八年
300年 | 三百年
2000个 | 两千个 | 二千个
第2名 | 第二名
2 个 | 两个
02月 | 二月 | 零二月
15000 | 一万五千 | 一万五 | 一点五万
205600 | 二十万五千六百 | 二十万零五千六百
3.5万 | 三点五万 | 三万五 | 三万五千
10.1% | 百分之十点一
100% | 百分之一百 | 百分之百
3-5% | 百分之三到五 | 百分之三至百分之五
3月-5月 | 三月到五月
2008-2010年 | 二零零八到二零一零年
$10 | 十美元 | 十美金
¥3.50 | 三点五零元 | 三块五 | 三元五角
-5℃ | 零下五度 | 负五摄氏度
80km/h | 每小时八十公里 | 八十千米每小时
3:30 | 三点三十分 | 三点半
2:05pm | 下午两点零五分 | 两点零五pm
2021/3/9 | 二零二一年三月九日 | 二零二一年三月九号
13912345678 | 幺三九幺二三四五六七八 | 一三九一二三四五六七八
90后 | 九零后
3:2 | 三比二
3/4 | 四分之三
100,200 | 十万零二百 | 一百两百
≥18岁 | 大于等于十八岁
""")

NOT_READINGS = table("""
4 | fourth
2 | to
15 | fifty
1 | a
-5 | five
5% | five
$15 | fifteen
$15 | fifteen euros
5 kg | five
3.5% | thirty five percent
$20.01 | twenty one
5 | 百分之五
34天 | 三四天
105 | 一百五
3:05 | 三点五
¥10 | 十美元
""")


@pytest.mark.parametrize("row", READINGS, ids=lambda row: row[0])
def test_default_and_other_readings(row):
    written, default, *others = row
    assert default_of(written, language_of(default)) == words(default)
    for spoken in (default, *others):
        assert can_be_said(written, spoken), spoken
        assert not [changed for changed in one_digit_changes(written) if can_be_said(changed, spoken)]


@pytest.mark.parametrize(("written", "spoken"), NOT_READINGS)
def test_what_was_said_counts(written, spoken):
    assert not can_be_said(written, spoken)


def test_a_name_is_read_in_both_languages():
    assert 2 in ends(pattern_of("5G", "en", "zh"), ("五", "g"), {0})


def identity(text):
    (number,) = find_numbers(text, language_of(text))
    return number.value, number.currency


@pytest.mark.parametrize(
    "forms",
    table("""
    1,200 | 1200
    1.50 | 1.5
    $1.5 billion | $1,500,000,000 | $1.5bn | 1.5 billion dollars
    9:00 AM | 9 am | 9
    9.05 a.m. | 9:05
    1/2 | ½ | 0.5
    555-0142 | 5550142
    3%-5% | 3-5%
    15000 | 1.5万 | 15k
    PM2.5 | PM 2.5
    July 25, 2012 | 25 Jul 2012 | 2012-07-25 | 7/25/2012
    """),
)
def test_equal_things_have_equal_values(forms):
    assert len({identity(form) for form in forms}) == 1


@pytest.mark.parametrize("forms", [("3:30", "330"), ("$1.50", "150"), ("$5", "€5"), ("-5", "5"), ("007", "7")])
def test_different_things_have_different_values(forms):
    assert identity(forms[0]) != identity(forms[1])


@pytest.mark.parametrize("language", ["en", "zh"])
def test_different_values_have_different_defaults(language):
    forms = [shape.format(n) for n in range(2200) for shape in ("{}", "{}th", "1/{}", "0{}")]
    fields = [(a, b) for a in (*range(25), 100, 120) for b in range(61)]
    forms += [s.format(*pair) for pair in fields for s in ("{}:{:02}", "{}.{:02}", "{}/{}", "{}-{}", "${}.{:02}")]
    values = {}
    for form in forms:
        numbers = list(find_numbers(form, language))
        if len(numbers) == 1:
            earlier, value = values.setdefault(numbers[0].tokens, (form, numbers[0].value))
            assert value == numbers[0].value, (earlier, form)


@pytest.mark.parametrize(
    ("text", "covered"),
    [("2008年", "2008"), ("5 million people", "5"), ("10 dollars", "10"), ("a 5 kg bag", "5 kg"), ("3万人", "3")],
)
def test_neighbours_said_in_place_stay_outside(text, covered):
    assert [text[n.start : n.end] for n in find_numbers(text, language_of(text))] == [covered]


def test_context_words_and_numerals():
    needed = ["million,", "a.m.", "sept.", "%", "$", "-", "usd", "kg", "km/h", "°c", "年", "万", "个"]
    assert all(map(MIXED.is_number_context, needed))
    assert not any(map(MIXED.is_number_context, ["the", "to", "of", "in", "a", "and", "的", ""]))
    assert all(map(MIXED.is_numeral, ["zero", "ninety", "million", "third", "point", "幺", "亿"]))
    assert not any(map(MIXED.is_numeral, ["to", "个"]))


FRAGMENTS = [
    *"0012359 ,.:/-~+%$¥'()½²°xXskmMé年万元到第月日",
    "00",
    "2020",
    "000",
    " million",
    "am",
    "th",
    "Jan ",
    "USD",
    "kg",
]


@settings(max_examples=1500)
@given(st.lists(st.sampled_from(FRAGMENTS) | st.characters(), max_size=10), st.sampled_from(["en", "zh"]))
def test_any_text_is_covered(fragments, language):
    text, position = "".join(fragments), 0
    for number in find_numbers(text, language):
        assert position <= number.start < number.end <= len(text)
        assert not re.search("[0-9]", text[position : number.start])
        for edge in (number.start, number.end):
            assert not re.fullmatch("[A-Za-z]{2}", text[max(edge - 1, 0) : edge + 1])
        assert number.tokens == default_reading(LANGUAGES[language].read_number(number))
        assert number.value
        assert all(number.tokens)
        for other in ("en", "zh"):
            assert default_reading(LANGUAGES[other].read_number(number))
        position = number.end
    assert not re.search("[0-9]", text[position:])


@pytest.mark.parametrize("language", ["en", "zh"])
@pytest.mark.parametrize("piece", ["7", "12 ", "1-", "1.", "1,", ",000", "1:", "1/", "a1", "$1-", "1+", "1.5-"])
def test_very_long_input_is_read(piece, language):
    for number in find_numbers("1" + piece * 10_000, language):
        assert number.value and LANGUAGES[language].read_number(number)


def test_chinese_cardinals_are_those_of_cn2an():
    for number in [*range(1200), *random.Random(1).sample(range(10**4), 300), 10_500, 20_030, 100_000_001]:
        assert can_be_said(str(number), an2cn(number)), number


@pytest.mark.parametrize("language", ["en", "zh"])
def test_public_readings(corpora, language):
    rows = map(json.loads, (corpora / "readings.jsonl").read_text(encoding="utf-8").splitlines())
    pairs = [(row["written"].translate(HALF_WIDTH), row["spoken"]) for row in rows if row["lang"] == language]
    missed = [pair for pair in pairs if not can_be_said(*pair, language)]
    assert len(missed) <= 0.02 * len(pairs), missed
    for written, spoken in pairs:
        assert not [changed for changed in one_digit_changes(written) if can_be_said(changed, spoken, language)]


@settings(max_examples=600)
@given(st.lists(st.sampled_from([*FRAGMENTS, *"个我尾号。"]), max_size=7), st.sampled_from(["en", "zh"]))
def test_what_lies_outside_the_bounds_changes_no_number(fragments, language):
    def found(start, end):
        numbers = find_numbers(text[start:end], language)
        return [(start + n.start, start + n.end, n.parsed, n.tokens, n.currency) for n in numbers]

    text = "".join(fragments)
    assert found(*LANGUAGES[language].number_bounds(text, 0, len(text))) == found(0, len(text))
