"""Written numbers: finding them, their values, and the ways they are said."""

from asreval.text.numbers.number import (
    Number,
    find_numbers,
    is_link,
    is_number_context,
    is_numeral,
    number_bounds,
    number_words,
)

__all__ = ["Number", "find_numbers", "is_link", "is_number_context", "is_numeral", "number_bounds", "number_words"]
