"""The language of one unlabelled row. Names, loanwords, fillers and pinyin are no sign of another language."""

import re
import unicodedata
from collections import Counter
from functools import cache, lru_cache
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from asreval.text import rule_data
from asreval.text.languages.codes import UNKNOWN, language_code

_ENOUGH_TO_IDENTIFY = 4  # words
_PINYIN_SYLLABLE = "(?:[zcs]h|[b-df-hj-np-tw-z])?(?:[iu]?(?:a[io]?|ei?|ou?)|[iuü]|iu|ui|üe)(?:ng?|r)?"
_TONE_MARKS = dict.fromkeys((0x304, 0x301, 0x30C, 0x300))


class _Lists(NamedTuple):
    english: frozenset[str]
    borrowed: frozenset[str]
    telling: dict[str, frozenset[str]]
    shared: dict[str, frozenset[str]]


@cache
def _lists() -> _Lists:
    data = rule_data.load("languages/detection/words")
    telling, shared = (
        {code: frozenset(words.split()) for code, words in data[table].items()} for table in ("telling", "shared")
    )
    return _Lists(frozenset(data["english"].split()), frozenset(data["borrowed"].split()), telling, shared)


@cache
def _listed() -> frozenset[str]:
    return frozenset().union(*_lists().telling.values(), *_lists().shared.values())


def may_be_foreign(texts: pa.Array) -> pa.Array:
    """The distinct texts that `language_of` needs to see: few, in an English or Chinese corpus."""
    settled = pc.match_substring_regex(texts, _any_word(_lists().english))
    rest = texts.filter(pc.invert(settled))
    sign = rf"[^\P{{L}}\p{{Han}}a-zA-Z]|\p{{Mn}}|{_any_word(_listed())}"  # another letter, an accent or a listed word
    return rest.filter(pc.match_substring_regex(rest, sign)).unique()


@cache
def _any_word(words: frozenset[str]) -> str:
    # RE2's \b would take the é of "thé" for the end of a word.
    edge = r"[\x00-\x26\x28-\x40\x5b-\x60\x7b-\x7f]"
    return f"(?i:(?:^|{edge})(?:{'|'.join(filter(str.isascii, sorted(words)))})(?:$|{edge}))"


def language_of(text: str) -> str:
    """A code, or `und` for English, Chinese and whatever is too little to tell."""
    text = unicodedata.normalize("NFC", text).replace("’", "'")
    words = re.findall(r"[^\W\d_]+(?:'[^\W\d_]+)?", text)
    if not _lists().english.isdisjoint(map(str.lower, words)):
        return UNKNOWN
    if text.isascii():
        return _latin_language(words)
    scripts = Counter(map(_script, "".join(words)))
    # A word counts as much as a Han character does, whatever its length.
    other = scripts["kana"] + scripts["other"] / 2
    if other and 3 * other >= scripts["han"] + scripts["latin"] / 5:
        return _language_by_script(text, scripts)
    return UNKNOWN if 5 * scripts["han"] > scripts["latin"] / 5 else _latin_language(words)


@lru_cache(maxsize=20_000)
def _script(letter: str) -> str:
    name = unicodedata.name(letter, "").removeprefix("FULLWIDTH ").removeprefix("HALFWIDTH ")
    if name.startswith(("HIRAGANA", "KATAKANA")):
        return "kana"
    if name.startswith(("CJK", "IDEOGRAPHIC", "BOPOMOFO")):
        return "han"
    is_sign = (
        not letter.isalpha() or unicodedata.category(letter) == "Lm" or unicodedata.decomposition(letter)[:1] == "<"
    )
    return "latin" if name.startswith("LATIN") or (is_sign and not name.startswith("ARABIC")) else "other"


def _language_by_script(text: str, scripts: Counter[str]) -> str:
    if scripts["kana"] > scripts["other"]:
        # Chinese shop names borrow の.
        return UNKNOWN if scripts["kana"] == text.count("の") else "ja"
    letters = "".join(c if _script(c) == "other" or unicodedata.category(c)[0] == "M" else " " for c in text)
    script = unicodedata.name(letters.strip()[0], "").partition(" ")[0]
    if script == "GREEK" and max(map(len, letters.split())) == 1:  # a formula
        return UNKNOWN
    return sure if (sure := _identified(letters)) != UNKNOWN else _likeliest_language(script)


@cache
def _likeliest_language(script: str) -> str:
    """By CLDR: Russian for CYRILLIC."""
    from babel import Locale
    from babel.core import get_global

    code = next((code for code, name in Locale("en").scripts.items() if name.upper() == script), "")
    return get_global("likely_subtags").get(f"und_{code}", UNKNOWN).partition("_")[0]


def _latin_language(words: list[str]) -> str:
    lists, lowered = _lists(), [word.lower() for word in words]
    if _listed().isdisjoint(lowered) and all(map(str.isascii, words)):
        return UNKNOWN
    opens_a_sentence = len(words) > 1 and not words[1].istitle()
    common = [
        word.lower()
        for place, word in enumerate(words)
        if not word.istitle() or (place == 0 and (opens_a_sentence or word.lower() in _listed()))
    ]
    common = [word for word in common if word.removesuffix("'s") not in lists.borrowed]
    accented = {word for word in common if not (word.isascii() or _is_pinyin(word))}
    votes = Counter({code: len(telling.intersection(common)) for code, telling in lists.telling.items()})
    voted, most = votes.most_common(1)[0]
    text = " ".join(words)
    signs = accented | lists.telling[voted].intersection(common)
    may_be_backed = len(common) >= _ENOUGH_TO_IDENTIFY and not all(map(_is_pinyin, lowered))
    if (signs or may_be_backed) and (sure := _identified(text)) != UNKNOWN:
        is_backed = may_be_backed and not lists.shared.get(sure, frozenset()).isdisjoint(common)
        if votes[sure] or accented or is_backed:
            return sure
    if not signs:
        return UNKNOWN
    guessed = _identified(text, guess=True)
    if len(signs) == 1:
        # One short word may as well be an acronym, as MIT is.
        is_enough = (len(min(signs)) > 3 or not min(signs).isascii()) and len(common) <= (3 if votes[guessed] else 2)
    else:
        is_enough = 4 * len(signs) >= len(common)
    return UNKNOWN if not is_enough else guessed if votes[guessed] == most else voted


def _is_pinyin(word: str) -> bool:
    """One syllable, or several with a letter or a tone mark that European words seldom have."""
    toneless = unicodedata.normalize("NFC", unicodedata.normalize("NFD", word).translate(_TONE_MARKS))
    most = 4 if re.search("[āēīōūǎǐǒǔǖǘǚǜ]|^[xz]|^q[iī-ǐíì]", word) else 1
    return bool(re.fullmatch(f"(?:{_PINYIN_SYLLABLE}){{1,{most}}}", toneless))


def _identified(text: str, guess: bool = False) -> str:
    """CLD2's answer. Unless told to guess, it gives none on a text that is too short to be sure of."""
    import pycld2

    code = pycld2.detect(text, isPlainText=True, bestEffort=guess)[2][0][1]
    return UNKNOWN if code.partition("-")[0] in ("un", "xx", "en", "sco", "zh") else language_code(code)
