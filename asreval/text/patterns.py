"""Patterns: a compact notation for all the readings of one written form.

A pattern is a token (`str`), a sequence of patterns (`tuple`) or a `Choice` between patterns. Taking the
first option of every choice gives the default reading. Readings are never listed out.
"""

from collections.abc import Callable
from typing import TypeAlias


class Choice:
    __slots__ = ("options",)

    def __init__(self, *options: "Pattern") -> None:
        self.options = options

    def __repr__(self) -> str:
        return f"Choice{self.options!r}"


Pattern: TypeAlias = "str | tuple[Pattern, ...] | Choice"

NOTHING: Pattern = ()


def either(*options: Pattern) -> Pattern:
    return options[0] if len(options) == 1 else Choice(*options)


def optional(pattern: Pattern) -> Choice:
    """Said by default, and may be left out."""
    return Choice(pattern, NOTHING)


def allowed(pattern: Pattern) -> Choice:
    """Left out by default, and may be said."""
    return Choice(NOTHING, pattern)


def default_reading(pattern: Pattern) -> tuple[str, ...]:
    if isinstance(pattern, str):
        return (pattern,)
    if isinstance(pattern, Choice):
        return default_reading(pattern.options[0])
    tokens: tuple[str, ...] = ()
    for part in pattern:
        tokens += (part,) if isinstance(part, str) else default_reading(part)
    return tokens


def with_tokens(pattern: Pattern, change: Callable[[str], str]) -> Pattern:
    if isinstance(pattern, str):
        return change(pattern)
    if isinstance(pattern, Choice):
        return Choice(*(with_tokens(option, change) for option in pattern.options))
    return tuple(with_tokens(part, change) for part in pattern)
