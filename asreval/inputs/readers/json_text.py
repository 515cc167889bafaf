"""JSON text as Python values. A fraction stays the text that spelled it, so `1.50` as an id or a transcript holds."""

import json
import re
from collections.abc import Iterator
from typing import Any

import msgspec

from asreval.inputs.readers.source import RowError

# msgspec is six times as fast, but knows only strict JSON and places a fault by its byte. Python's own decoder
# takes over where it gives up: on the NaN that Python writes, a bare tab in a text, half a surrogate pair, or a fault.
_STRICT = msgspec.json.Decoder(float_hook=str)
_LENIENT = json.JSONDecoder(parse_float=str, parse_constant=lambda _: None, strict=False)
_VISIBLE = re.compile(r"\S")
_LINE_BEFORE_NEXT_RECORD = re.compile(r'\{".*(?=\n\s*(\{"|\Z))')


def values_in(text: str) -> list[Any]:
    """The values that follow one another in a text: one document, JSON Lines, or what jq writes.

    Raises RowError, which counts the lines of `text` from 0.
    """
    try:
        return _STRICT.decode_lines(text)
    except (msgspec.DecodeError, RecursionError):
        return [value for _, value in _numbered_values(text)]


def line_of(text: str, index: int) -> int:
    """The line, counted from 0, on which one of the `values_in` a text starts."""
    return next(line for found, (line, _) in enumerate(_numbered_values(text)) if found == index)


def _numbered_values(text: str) -> Iterator[tuple[int, Any]]:
    line = counted = end = 0
    while found := _VISIBLE.search(text, end):
        line += text.count("\n", counted, found.start())
        counted = found.start()
        try:
            value, end = _LENIENT.raw_decode(text, found.start())
        except json.JSONDecodeError as error:
            raise _placed(error, text, found.start(), line) from None
        except RecursionError:
            raise RowError(line, "JSON nested deeper than the limit of about 900 levels") from None
        except ValueError:
            raise RowError(line, "a number with more digits than the limit of 4,300") from None
        yield line, value


def _placed(error: json.JSONDecodeError, text: str, start: int, line: int) -> RowError:
    """A line of JSON Lines that is cut short shows only in the next line, but is the one to name."""
    found = _LINE_BEFORE_NEXT_RECORD.match(text, start)
    if found and error.lineno == line + 2:
        return RowError(line, f"not valid JSON: the line breaks off after column {len(found[0])}")
    return RowError(error.lineno - 1, f"not valid JSON: {error.msg} at column {error.colno}")
