"""Seeded corpora with a Zipfian vocabulary, numbers, fillers and recognition errors. No row repeats."""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

_COMMON_ENGLISH = (
    "the and to of we in that a our uh is you for on as I um it this so are with have be at we're but from was "
    "it's will think about or not more there that's some very what an they which been just were also would can "
    "like all well our these over their has by year see going if up out don't I'm than okay year-over-year"
)
_COMMON_CHINESE = "的 了 是 我 在 你 不 有 这个 我们 就 也 什么 一个 嗯 他 都 啊 没有 那么 和 说 可以 怎么"
_SPEAKER_ROWS = 200
CHUNK_ROWS = 100_000


@dataclass
class Language:
    """Item i is written `written[i]` in a reference, and heard right as `heard[i]`."""

    written: pa.Array
    heard: pa.Array
    word_count: int  # the items after these are numbers
    number_share: float
    separator: str
    mean_length: int
    error_rate: float


def _english_number(rng: random.Random) -> tuple[str, str]:
    from num2words import num2words

    def words(number: float, **options: str) -> str:
        said = num2words(number, **options).replace(",", "").replace("-", " ")
        return said.replace(" and ", " ") if rng.random() < 0.5 else said

    whole, tenths = int(10 ** rng.uniform(0, 3.3)), rng.randrange(1, 1000) / 10
    year, quarter = rng.randrange(2005, 2030), rng.randrange(1, 5)
    return rng.choice(
        [
            (f"{whole:,}", words(whole)),
            (str(year), words(year, to=rng.choice(["year", "cardinal"]))),
            (f"{tenths:g}%", f"{words(tenths)} percent"),
            (f"${tenths:g} million", f"{words(tenths)} million dollars"),
            (f"Q{quarter}", f"q {words(quarter)}"),
        ]
    )


def _chinese_number(rng: random.Random) -> tuple[str, str]:
    from cn2an import an2cn

    whole, tenths, year = (int(10 ** rng.uniform(0, 4.5)), rng.randrange(1, 1000) / 10, rng.randrange(1950, 2030))
    return rng.choice(
        [
            (f"{whole}个", an2cn(whole).replace("二千", "两千") + "个"),
            (f"{year}年", an2cn(year, "direct") + "年"),
            (f"{tenths:g}%", "百分之" + an2cn(f"{tenths:g}")),
            (f"{whole}元", an2cn(whole) + "元"),
        ]
    )


def _other_number(code: str, rng: random.Random) -> tuple[str, str]:
    from num2words import num2words

    whole = int(10 ** rng.uniform(0, 3.3))
    sign = rng.choice(["", "", " %", " €"])
    return f"{whole}{sign}", num2words(whole, lang=code) + sign


def _vocabulary(code: str, rng: random.Random) -> list[str]:
    """The commonest first."""
    if code == "zh":
        from pypinyin.constants import PHRASES_DICT

        return _COMMON_CHINESE.split() + rng.sample(sorted(word for word in PHRASES_DICT if len(word) == 2), 15_000)
    from simplemma.strategies.dictionaries import DefaultDictionaryFactory

    known = sorted(
        word for word in DefaultDictionaryFactory().get_dictionary(code) if word.isalpha() and word.islower()
    )
    rare = sorted(rng.sample(known, 30_000), key=lambda word: len(word) + rng.uniform(0, 12))
    return _COMMON_ENGLISH.split() + rare if code == "en" else rare


@cache
def language(code: str) -> Language:
    rng = random.Random(code)
    words = _vocabulary(code, rng)
    number = {"en": _english_number, "zh": _chinese_number}.get(code, partial(_other_number, code))
    numbers = [number(rng) for _ in range(20_000)]
    # Half the recognizers write digits, and half write words.
    written = pa.array(words + [digits for digits, _ in numbers])
    heard = pa.array([word.lower() for word in words] + [rng.choice(pair) for pair in numbers])
    if code == "zh":
        return Language(written, heard, len(words), 0.025, "", 9, 0.06)
    return Language(written, heard, len(words), 0.02, " ", 18, 0.13)


def _items(rng: np.random.Generator, spec: Language, count: int) -> np.ndarray:
    weights = np.cumsum(1 / (np.arange(spec.word_count) + 2.7) ** 1.1)
    words = weights.searchsorted(rng.random(count) * weights[-1])
    return np.where(
        rng.random(count) < spec.number_share, rng.integers(spec.word_count, len(spec.written), count), words
    )


def labels(first: int, rows: int) -> dict[str, pa.Array]:
    numbers = np.arange(first, first + rows)
    return {
        "utt_id": pa.array(numbers).cast(pa.string()),
        "speaker": pa.array(numbers // _SPEAKER_ROWS).cast(pa.string()),
    }


def _chunk(code: str, first: int, rows: int, length: int, timed: bool) -> pa.Table:
    rng, spec = np.random.default_rng([first, rows, length]), language(code)
    evenness = max(3, length // 100)  # sentences vary more than whole calls do
    lengths = 5 + rng.negative_binomial(evenness, evenness / (evenness + length - 5), rows)
    offsets = np.r_[0, lengths.cumsum()]
    said = _items(rng, spec, offsets[-1])
    # Of the errors, half are substitutions, three tenths deletions and the rest insertions.
    fate = rng.random(len(said)) / (spec.error_rate * rng.gamma(evenness, 1 / evenness, rows).repeat(lengths))
    copies = np.where((fate >= 0.5) & (fate < 0.8), 0, np.where((fate >= 0.8) & (fate < 1), 2, 1))
    source = np.arange(len(said)).repeat(copies)
    is_wrong = (fate[source] < 0.5) | np.r_[False, source[1:] == source[:-1]]
    heard = np.where(is_wrong, _items(rng, spec, len(source)), said[source])
    marks = np.where(rng.random(len(said)) < 0.08, 1, 0)
    marks[offsets[1:] - 1] = 2
    punctuation = pa.array(["", "，", "。"] if code == "zh" else ["", ",", "."]).take(marks)
    ref = pc.binary_join_element_wise(spec.written.take(said), punctuation, "")
    if code != "zh":
        ref = pc.if_else(np.roll(marks, 1) == 2, pc.utf8_capitalize(ref), ref)
    sides = {
        "ref": (ref, offsets, np.arange(len(said))),
        "hyp": (spec.heard.take(heard), np.r_[0, copies.cumsum()][offsets], source),
    }
    columns = labels(first, rows)
    clock = 0.38 * (np.arange(len(said)) - offsets[:-1].repeat(lengths))
    for side, (texts, cuts, places) in sides.items():
        if timed:
            start = np.abs(clock[places] + rng.normal(0, 0.03, len(places))).round(2)
            items = pa.StructArray.from_arrays(
                [texts, pa.array(start), pa.array(start + 0.3)], ["word", "start", "end"]
            )
            columns[f"{side}_words"] = pa.ListArray.from_arrays(cuts, items)
        else:
            columns[side] = pc.binary_join(pa.ListArray.from_arrays(cuts, texts), spec.separator)
    return pa.table(columns | {"duration": lengths * 0.4})


def chunks(code: str, rows: int, length: int | None = None, timed: bool = False) -> Iterator[pa.Table]:
    """The same rows whether `timed` or not."""
    for first in range(0, rows, CHUNK_ROWS):
        yield _chunk(code, first, min(CHUNK_ROWS, rows - first), length or language(code).mean_length, timed)
