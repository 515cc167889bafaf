"""What single characters are, and their plain forms."""

import unicodedata
from collections.abc import Callable
from functools import lru_cache

_HAN_AND_KANA = (
    (0x3005, 0x3007),  # 々 〆 〇
    (0x3041, 0x3096),  # hiragana
    (0x309D, 0x309F),
    (0x30A1, 0x30FA),  # katakana
    (0x30FC, 0x30FF),
    (0x31F0, 0x31FF),
    (0x3400, 0x4DBF),  # Han
    (0x4E00, 0x9FFF),
    (0xF900, 0xFAFF),
    (0xFF66, 0xFF9D),  # half-width katakana
    (0x20000, 0x3FFFF),
)
_OTHERS_WITHOUT_SPACES = (
    (0x0E00, 0x109F),  # Thai, Lao, Tibetan, Myanmar
    (0x1780, 0x17FF),  # Khmer
)
_PLAIN = {"’": "'", "‘": "'", "ʼ": "'", "´": "'", "`": "'", "−": "-", "‐": "-", "‑": "-", "⁄": "/", "〜": "~"}
_SAME_CHARACTER = ("<wide>", "<narrow>", "<small>", "<font>", "<noBreak>", "<square>", "<vertical>")
_LETTERS_WITHOUT_MARKS = str.maketrans({"ø": "o", "Ø": "O", "ł": "l", "Ł": "L", "æ": "ae", "œ": "oe", "đ": "d"})


class CharacterMap(dict[int, str]):
    """A table for `str.translate` that works out each character when it is first met."""

    def __init__(self, convert: Callable[[str], str]) -> None:
        self._convert = convert

    def __missing__(self, code: int) -> str:
        converted = self[code] = self._convert(chr(code))
        return converted


def is_han(character: str) -> bool:
    """True for Han and kana."""
    code = ord(character)
    return 0x4E00 <= code <= 0x9FFF or (code >= 0x3005 and any(low <= code <= high for low, high in _HAN_AND_KANA))


@lru_cache(maxsize=1 << 14)
def stands_alone(character: str) -> bool:
    """True for the letters and marks of the scripts that write no spaces between words. Each is a token."""
    if character >= "\u3005":
        return is_han(character)
    code = ord(character)
    is_unspaced = code >= 0x0E00 and any(low <= code <= high for low, high in _OTHERS_WITHOUT_SPACES)
    return is_unspaced and unicodedata.category(character)[0] in "LM"


def is_invisible(character: str) -> bool:
    """Format characters, variation selectors and emoji modifiers, which never split a word."""
    code = ord(character)
    is_selector = 0xFE00 <= code <= 0xFE0F or 0xE0100 <= code <= 0xE01EF or code == 0x20E3
    return is_selector or (unicodedata.category(character) == "Cf" and code != 0x200B)


def half_width(character: str) -> str:
    """The plain form of a character. Unlike NFKC it leaves ², ½ and ™, whose plain forms mean something else."""
    decomposition = unicodedata.decomposition(character)
    category = unicodedata.category(character)
    is_radical = 0x2F00 <= ord(character) <= 0x2FDF
    is_letter_variant = category in ("Ll", "Lu", "Lt", "Lo", "Nl") or character in "ﾞﾟ"
    if character not in "ำຳ" and (decomposition.startswith(_SAME_CHARACTER) or is_letter_variant or is_radical):
        character = unicodedata.normalize("NFKC", character)
    return _PLAIN.get(character, character)


def shape(character: str) -> str:
    """One letter for the role of a character: Letter or digit, Mark, space, ', -, [ or `.` for the rest."""
    if character.isspace() or character <= " ":
        return " "
    if character in "'-":
        return character
    if character in "[]":
        return "["
    category = unicodedata.category(character)
    if category[0] == "M":
        return "M"
    return "L" if category[0] in "LN" and character != "ℹ" else "."


def without_accents(word: str) -> str:
    """A Latin word less its accents; a word in any other script as it is."""
    letters = unicodedata.normalize("NFD", word).translate(_LETTERS_WITHOUT_MARKS)
    plain = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return plain if plain and plain.isascii() else word
