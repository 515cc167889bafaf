"""What a piece of text, a word or a Han character, needs from its neighbours."""

from collections.abc import Iterable
from enum import IntEnum

from asreval.text import alternatives
from asreval.text.characters import is_han
from asreval.text.english import is_drawn_out
from asreval.text.normalizer import CLOSING_BRACKETS, DIGIT, OPENING_BRACKETS, Normalizer
from asreval.text.numbers import is_link, is_number_context


class Flag(IntEnum):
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


WORD_FLAGS = int(Flag.TEXT | Flag.LETTERS)
AFTER_A_WORD = ",.?!"


def plain_words(normalizer: Normalizer, pieces: Iterable[bytes]) -> list[str]:
    """Those pieces that no rule touches, once they have lost the case and the punctuation that the profile ignores."""
    if "lemmas" in normalizer.steps:
        return []
    endings, listed = AFTER_A_WORD.encode(), normalizer.listed_words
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
    flags = Flag.NUMBER_CONTEXT * (reads_numbers and is_number_context(text.casefold()))
    last_opening, last_closing = (max(map(text.rfind, kind)) for kind in (OPENING_BRACKETS, CLOSING_BRACKETS))
    has_han = any(map(is_han, text))
    for flag, holds in (
        (Flag.DIGIT, reads_numbers and DIGIT.search(text)),
        (Flag.HAN, has_han),
        (Flag.ONE_HAN, has_han and len(text) == 1),
        (Flag.LETTERS, not has_han and any(map(str.isalpha, text))),
        (Flag.AMBIGUOUS_HAN, normalizer.chinese and not normalizer.chinese.ambiguous.isdisjoint(text)),
        (Flag.OPENS_TAG, "tags" in normalizer.steps and last_opening > last_closing),
        (Flag.CLOSES_TAG, last_closing >= 0),
        (Flag.OPENS_ALTERNATIVES, alternatives.BEGIN in text),
        (Flag.CLOSES_ALTERNATIVES, alternatives.END in text),
    ):
        if holds:
            flags |= flag
    return flags | Flag.TEXT
