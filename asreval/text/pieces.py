"""The flags of a piece of text."""

import re
from collections.abc import Iterable
from functools import cache

from asreval.text import alternatives
from asreval.text.flags import Flag
from asreval.text.markup import CLOSING_BRACKETS, LEFTOVER_START, OPENING_BRACKETS, compiled
from asreval.text.normalizer import DIGIT, Normalizer

WORD_FLAGS = Flag.TEXT | Flag.LETTERS
_DEPENDS_ON_MORE = (
    Flag.DIGIT | Flag.LETTERS | Flag.OPENS_TAG | Flag.COLON | Flag.LEFTOVER
)  # than one character having it
AFTER_A_WORD = ",.?!"
_VISIBLE_ASCII = re.compile(b"[!-~]+")


def plain_words(normalizer: Normalizer, pieces: Iterable[bytes]) -> list[str]:
    """Those pieces that no rule touches, once they have lost the case and the punctuation that the profile ignores."""
    if not normalizer.language.lowers_ascii:
        return []
    endings, listed, is_plain = AFTER_A_WORD.encode(), normalizer.listed_words, normalizer.language.is_plain
    if normalizer.steps <= {"case"}:
        return [piece.decode() for piece in filter(_VISIBLE_ASCII.fullmatch, pieces) if piece not in listed]
    return [
        piece.decode()
        for piece in pieces
        if (word := piece.rstrip(endings).lower()).isalpha() and word not in listed and is_plain(word.decode())
    ]


def word_flags(normalizer: Normalizer, word: str) -> int:
    """Of a piece that is just one word."""
    word = normalizer.language.fold_case(word)
    if "numbers" not in normalizer.steps:
        return WORD_FLAGS
    if normalizer.language.is_number_context(word):
        return WORD_FLAGS | Flag.NUMBER_CONTEXT
    return WORD_FLAGS | Flag.LINK if normalizer.language.is_link(word) else WORD_FLAGS


def piece_flags(normalizer: Normalizer, piece: str) -> int:
    language = normalizer.language
    reads_numbers = "numbers" in normalizer.steps
    text = normalizer.fold(piece).strip()
    if text.isascii() and (word := text.rstrip(AFTER_A_WORD)).isalpha():
        return word_flags(normalizer, word)
    has = 0
    for character in text:
        has |= _character_flags(character) | Flag.ALONE * language.stands_alone(character)
    flags = has & ~_DEPENDS_ON_MORE | Flag.TEXT
    if has & Flag.ALONE:
        flags |= Flag.ONE_CHARACTER * (len(text) == 1)
    else:
        flags |= has & Flag.LETTERS
    if reads_numbers:
        flags |= has & Flag.DIGIT
        if text.startswith(".") and DIGIT.match(text, 1):
            flags |= Flag.LEADING_POINT
        if language.is_number_context(word := language.fold_case(text)):
            flags |= Flag.NUMBER_CONTEXT
        elif language.is_link(word):
            flags |= Flag.LINK
    if not language.ambiguous.isdisjoint(text):
        flags |= Flag.AMBIGUOUS_CHARACTER
    if not normalizer.respelled_characters.isdisjoint(text):
        flags |= Flag.OTHER_SPELLING
    if "tags" in normalizer.steps:
        flags |= has & Flag.COLON
        if has & Flag.OPENS_TAG:
            last_opening, last_closing = (max(map(text.rfind, kind)) for kind in (OPENING_BRACKETS, CLOSING_BRACKETS))
            flags |= Flag.OPENS_TAG * (last_opening > last_closing)
        if has & Flag.LEFTOVER and compiled(LEFTOVER_START).search(text):
            flags |= Flag.LEFTOVER
    return flags


@cache
def _character_flags(character: str) -> int:
    tests = (
        (Flag.DIGIT, DIGIT.match(character)),
        (Flag.LETTERS, character.isalpha()),
        (Flag.COLON, character in ":："),
        (Flag.LEFTOVER, character in "<&[{"),
        (Flag.OPENS_TAG, character in OPENING_BRACKETS),
        (Flag.CLOSES_TAG, character in CLOSING_BRACKETS),
        (Flag.OPENS_ALTERNATIVES, character == alternatives.BEGIN),
        (Flag.CLOSES_ALTERNATIVES, character == alternatives.END),
    )
    return sum([flag for flag, holds in tests if holds])
