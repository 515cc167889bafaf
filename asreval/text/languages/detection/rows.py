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

_ENOUGH_TO_IDENTIFY = 3  # words
_SPEECH_IN_A_LETTER = {"han": 1, "kana": 1, "latin": 0.2, "other": 0.5}  # roughly, in tokens
_OTHER_SCRIPT_SHARE = 0.25
_PINYIN_SYLLABLE = "(?:[zcs]h|[b-df-hj-np-tw-z])?(?:[iu]?(?:a[io]?|ei?|ou?)|[iuü]|iu|ui|üe)(?:ng?|r)?"
_JAPANESE_GRAMMAR = re.compile("[一-鿿][ぁ-ねは-ん]")  # an ending or a particle; Chinese shop names borrow の
_TONE_MARKS = dict.fromkeys((0x304, 0x301, 0x30C, 0x300))


class _Lists(NamedTuple):
    english: frozenset[str]
    borrowed: frozenset[str]
    fillers: frozenset[str]
    particles: frozenset[str]
    telling: dict[str, frozenset[str]]
    shared: dict[str, frozenset[str]]


@cache
def _lists() -> _Lists:
    data = rule_data.load("languages/detection/words")
    telling, shared = (
        {code: frozenset(words.split()) for code, words in data[table].items()} for table in ("telling", "shared")
    )
    english, borrowed, fillers, particles = (frozenset(data[name].split()) for name in _Lists._fields[:4])
    return _Lists(english, borrowed, fillers, particles | fillers, telling, shared)


@cache
def _listed() -> frozenset[str]:
    return frozenset().union(*_lists().telling.values(), *_lists().shared.values())


def may_be_foreign(texts: pa.Array) -> pa.Array:
    """The distinct texts that `language_of` needs to see: few, in an English or Chinese corpus."""
    settled = pc.match_substring_regex(texts, _any_word(_lists().english))
    rest = texts.filter(pc.invert(settled))
    others = texts.filter(pc.and_not(settled, pc.string_is_ascii(texts)))
    sign = rf"[^\P{{L}}\p{{Han}}a-zA-Z]|\p{{Mn}}|[{_cantonese()}]|{_any_word(_listed())}"
    in_another_script = others.filter(pc.match_substring_regex(others, r"[^\P{L}\p{Han}\p{Latin}]"))
    return pa.concat_arrays([rest.filter(pc.match_substring_regex(rest, sign)), in_another_script]).unique()


def _cantonese() -> str:
    return rule_data.load("languages/detection/words")["cantonese"]


@cache
def _any_word(words: frozenset[str]) -> str:
    # RE2's \b would take the é of "thé" for the end of a word.
    edge = r"[\x00-\x26\x28-\x40\x5b-\x60\x7b-\x7f]"
    return f"(?i:(?:^|{edge})(?:{'|'.join(filter(str.isascii, sorted(words)))})(?:$|{edge}))"


def language_of(text: str) -> str:
    """A code, or `und` for English, Chinese and whatever is too little to tell."""
    text = unicodedata.normalize("NFC", text).replace("’", "'")
    words = re.findall(r"[^\W\d_]+(?:'[^\W\d_]+)?", text)
    is_english = not _lists().english.isdisjoint(map(str.lower, words))
    if text.isascii():
        return UNKNOWN if is_english else _latin_language(words)
    scripts = Counter(map(_script, "".join(words)))
    han, kana, latin, other = (scripts[script] * weight for script, weight in _SPEECH_IN_A_LETTER.items())
    if _JAPANESE_GRAMMAR.search(text):
        return "ja"
    if kana + other >= _OTHER_SCRIPT_SHARE * (han + kana + latin + other) > 0:
        return _language_by_script(text, scripts)
    if han and not is_english and not set(_cantonese()).isdisjoint(text):
        return "yue"
    return UNKNOWN if han or is_english else _latin_language(words)


@lru_cache(maxsize=20_000)
def _script(letter: str) -> str:
    """Signs that Unicode calls letters, such as µ and ℓ, count as Latin."""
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
    """The identifier alone finds Irish in "go ahead", so words of the language must back it up."""
    if all(word.isascii() and word.lower() not in _listed() for word in words):
        return UNKNOWN
    lists, ordinary = _lists(), _ordinary_words(words)
    if all(map(_is_pinyin, ordinary)) and not any(ordinary & telling for telling in lists.telling.values()):
        return UNKNOWN
    accented = {word for word in ordinary if not (word.isascii() or _is_pinyin(word))}

    def telling(code: str) -> set[str]:
        return ordinary & lists.telling.get(code, set())

    def hints(code: str) -> int:
        shared = ordinary & lists.shared.get(code, set())
        return len(shared - lists.particles) + bool(shared & lists.particles)

    text = " ".join(word for word in words if word.lower() not in lists.fillers)
    sure, guessed = _identified(text), _identified(text, guess=True)
    code = max([guessed, *lists.telling], key=lambda code: 2 * len(telling(code)) + hints(code))
    if sure != UNKNOWN and (accented or telling(sure) or (hints(sure) and len(ordinary) >= _ENOUGH_TO_IDENTIFY)):
        return code
    signs = accented | telling(code)
    # In a short row the lists decide. One short word may as well be an acronym, as MIT is.
    weight = sum(2 if len(sign) > 3 or not sign.isascii() else 1 for sign in signs) + hints(code)
    # English would drop this word, so the identifier's guess is enough to back it up.
    weight += code == guessed and bool(ordinary & lists.fillers & lists.shared.get(code, set()))
    needed = 2 + (code != guessed and not signs)
    return code if weight >= max(needed, len(ordinary) * (0.5 if code == guessed else 0.7)) else UNKNOWN


def _ordinary_words(words: list[str]) -> set[str]:
    """In lower case, less names and loanwords."""
    opens_a_sentence = _listed().issuperset(map(str.lower, words[:2])) or not words[:2][-1].istitle()
    lowered = {
        word.lower() for place, word in enumerate(words) if not word.istitle() or (not place and opens_a_sentence)
    }
    return {word for word in lowered if word.removesuffix("'s") not in _lists().borrowed}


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
