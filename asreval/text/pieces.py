"""What a piece of text, a word or a Han character, needs from its neighbours."""

import re
from collections.abc import Iterable
from functools import cache

from asreval.text import alternatives
from asreval.text.characters import is_han
from asreval.text.languages.english.words import is_drawn_out
from asreval.text.normalizer import CLOSING_BRACKETS, DIGIT, OPENING_BRACKETS, Normalizer
from asreval.text.numbers import is_link, is_number_context


class Flag:
    """Plain integers, which are quicker than an enumeration's members."""

    DIGIT = 1
    NUMBER_CONTEXT = 2
    HAN = 4
    LETTERS = 8
    AMBIGUOUS_HAN = 16
    AMBIGUOUS_WORD = 32
    OPENS_TAG = 64
    CLOSES_TAG = 128
    OPENS_ALTERNATIVES = 256
    CLOSES_ALTERNATIVES = 512
    LINK = 1024
    ONE_HAN = 2048
    TEXT = 4096  # anything but a row's end
    LEADING_POINT = 8192  # .5, whose point is a full stop if it follows a Han character


WORD_FLAGS = Flag.TEXT | Flag.LETTERS
_DEPENDS_ON_MORE = Flag.DIGIT | Flag.LETTERS | Flag.OPENS_TAG  # than one character having it
AFTER_A_WORD = ",.?!"
_VISIBLE_ASCII = re.compile(b"[!-~]+")


def plain_words(normalizer: Normalizer, pieces: Iterable[bytes]) -> list[str]:
    """Those pieces that no rule touches, once they have lost the case and the punctuation that the profile ignores."""
    if "lemmas" in normalizer.steps:
        return []
    endings, listed = AFTER_A_WORD.encode(), normalizer.listed_words
    if normalizer.steps <= {"case"}:
        return [piece.decode() for piece in filter(_VISIBLE_ASCII.fullmatch, pieces) if piece not in listed]
    return [
        piece.decode()
        for piece in pieces
        if (word := piece.rstrip(endings).lower()).isalpha() and word not in listed and not is_drawn_out(word)
    ]


def word_flags(normalizer: Normalizer, word: str) -> int:
    """Of a piece that is just ASCII letters."""
    word = word.lower()
    if "numbers" not in normalizer.steps:
        return WORD_FLAGS
    if is_number_context(word):
        return WORD_FLAGS | Flag.NUMBER_CONTEXT
    return WORD_FLAGS | Flag.LINK if is_link(word) else WORD_FLAGS


def piece_flags(normalizer: Normalizer, piece: str) -> int:
    reads_numbers = "numbers" in normalizer.steps
    text = normalizer.fold(piece).strip()
    if text.isascii() and (word := text.rstrip(AFTER_A_WORD)).isalpha():
        return word_flags(normalizer, word)
    has = 0
    for character in text:
        has |= _character_flags(character)
    flags = has & ~_DEPENDS_ON_MORE | Flag.TEXT
    if has & Flag.HAN:
        flags |= Flag.ONE_HAN * (len(text) == 1)
    else:
        flags |= has & Flag.LETTERS
    if reads_numbers:
        flags |= has & Flag.DIGIT
        if text.startswith(".") and DIGIT.match(text, 1):
            flags |= Flag.LEADING_POINT
        if is_number_context(text.casefold()):
            flags |= Flag.NUMBER_CONTEXT
    if normalizer.chinese and not normalizer.chinese.ambiguous.isdisjoint(text):
        flags |= Flag.AMBIGUOUS_HAN
    if has & Flag.OPENS_TAG and "tags" in normalizer.steps:
        last_opening, last_closing = (max(map(text.rfind, kind)) for kind in (OPENING_BRACKETS, CLOSING_BRACKETS))
        flags |= Flag.OPENS_TAG * (last_opening > last_closing)
    return flags


@cache
def _character_flags(character: str) -> int:
    tests = (
        (Flag.DIGIT, DIGIT.match(character)),
        (Flag.HAN, is_han(character)),
        (Flag.LETTERS, character.isalpha()),
        (Flag.OPENS_TAG, character in OPENING_BRACKETS),
        (Flag.CLOSES_TAG, character in CLOSING_BRACKETS),
        (Flag.OPENS_ALTERNATIVES, character == alternatives.BEGIN),
        (Flag.CLOSES_ALTERNATIVES, character == alternatives.END),
    )
    return sum([flag for flag, holds in tests if holds])
