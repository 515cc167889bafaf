"""The numbers of a tokenized text, in digits or in words, each with its kind.

Each token becomes one character, its sign, and a regular expression for each kind runs over those. A written number
is a capital followed by a + for each further token. The other signs and the expressions are the language's.
"""

import re
from typing import NamedTuple

import numpy as np

from asreval.support.arrays import Array, code_points, ranges
from asreval.text.characters import stands_alone
from asreval.text.forms import Kind
from asreval.text.numbers import Number
from asreval.text.numbers.shapes import Amount, AnyOf, Clock, Code, Date, Decade, Ordinal, Range, Shape, Signed
from asreval.text.tokenizer import Tokenized

# In the order in which they are tried, with the signs of the written numbers that are of that kind by themselves.
_KINDS = {
    "MONEY": "M",
    "PERCENT": "P",
    "DATE": "DY",  # Y is a year
    "TIME": "T",
    "PHONE": "F",
    "ORDINAL": "O",
    "QUANTITY": "Q",
    "CARDINAL": "N",
}
_SHORTEST_PHONE = 7


class NumberSpans(NamedTuple):
    """In order, and never across rows."""

    starts: Array  # places in `Tokenized.tokens`
    ends: Array
    kinds: list[str]


def number_spans(side: Tokenized) -> NumberSpans:
    """A span takes in the number's currency or unit. Names such as 5G are no numbers."""
    spoken = side.lexicon.normalizer.language.spoken_numbers
    kinds = (f"(?P<{kind}>{'|'.join([*spoken.get(kind, ()), f'[{signs}][+]*'])})" for kind, signs in _KINDS.items())
    found = list(re.finditer(f"(?=[^ ])(?:{'|'.join(kinds)})", _signs(side)))
    starts, ends = np.array([match.span() for match in found], np.int64).reshape(-1, 2).T
    return NumberSpans(starts, ends, [str(match.lastgroup) for match in found])


def _signs(side: Tokenized) -> str:
    lexicon = side.lexicon
    words, language = lexicon.tokens.words, lexicon.normalizer.language
    by_token = np.zeros(len(words), np.int32)
    present = np.bincount(side.tokens).nonzero()[0]
    by_token[present] = [ord(language.number_sign(words[token])) for token in present.tolist()]
    signs = by_token.take(side.tokens)

    written = (side.kinds == Kind.NUMBER).nonzero()[0]
    distinct, which = np.unique(side.forms[written], return_inverse=True)
    numbers = [lexicon.form_by_id[form].number for form in distinct.tolist()]
    described = np.array([_described(number) for number in numbers if number], np.int32).reshape(-1, 2)
    firsts, sizes = described[which].T
    signs[ranges(side.form_offsets[written], sizes)] = ord("+")
    signs[side.form_offsets[written]] = firsts
    return code_points(signs)


def _described(number: Number) -> tuple[int, int]:
    """A written number's sign, and how many tokens it covers."""
    shape, size = number.parsed, len(number.tokens)
    # A unit that is written as it is said keeps its own signs, and the language tells money from a measure.
    unit = shape.unit if isinstance(shape, Amount) and not shape.per and shape.role != "label" else ""
    if unit and stands_alone(unit[-1]) and number.tokens[-len(unit) :] == tuple(unit):
        return ord("N"), size - len(unit)
    return ord(_written_sign(shape)), size


def _written_sign(shape: Shape) -> str:
    match shape:
        case AnyOf():
            return _written_sign(shape.forms[0])
        case Signed():
            return _written_sign(shape.form)
        case Range():
            return _written_sign(shape.high)
        case Amount():
            return _amount_sign(shape)
        case Code():
            return "F" if shape.separator == "-" and sum(map(len, shape.groups)) >= _SHORTEST_PHONE else "N"
    return {Date: "D", Decade: "D", Clock: "T", Ordinal: "O"}.get(type(shape), " ")


def _amount_sign(amount: Amount) -> str:
    if amount.currency:
        return "M"
    if amount.role == "year":
        return "Y"
    if amount.role == "code" and len(amount.whole) >= _SHORTEST_PHONE:
        return "F"
    if not amount.unit:
        return "Q" if amount.per else "N"
    if amount.role == "label":  # the day of a month
        return "D"
    return "P" if amount.unit.endswith(("%", "percent", "pct")) else "Q"
