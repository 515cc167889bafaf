"""Timed words, from the many shapes in which tools write them."""

from typing import Any

import pyarrow as pa

Word = tuple[str, float | None, float | None]
WORD = pa.struct([("word", pa.string()), ("start", pa.float64()), ("end", pa.float64())])
WORDS = pa.list_(WORD)

_TEXT_KEYS = ("word", "text", "symbol", "token")
_START_KEYS = ("start", "start_time", "starttime", "start_s", "begin")
_END_KEYS = ("end", "end_time", "endtime", "end_s")
_NO_TIME = ("", "na", "n/a", "none", "null")


def to_word(item: Any) -> Word:
    """One item of a list of words. Raises ValueError for what is none."""
    if isinstance(item, dict):
        return _from_object(item)
    if isinstance(item, str):
        return item, None, None
    if isinstance(item, list | tuple) and len(item) == 3:
        try:
            return str(item[0]), seconds(item[1]), seconds(item[2])
        except ValueError:
            return str(item[2]), seconds(item[0]), seconds(item[1])
    raise ValueError(f"{item!r} is not a word with a start and an end")


def _from_object(item: dict[str, Any]) -> Word:
    if "word" in item and "start" in item and "end" in item:
        return str(item["word"] or ""), seconds(item["start"]), seconds(item["end"])
    item = {str(key).lower(): value for key, value in item.items()}
    text_key = next((key for key in _TEXT_KEYS if key in item), None)
    if text_key is None:
        raise ValueError(f"an item has no 'word' or 'text', only {', '.join(item) or 'empty braces'}")
    start, end = _edge(item, _START_KEYS, "start_ms"), _edge(item, _END_KEYS, "end_ms")
    if isinstance(pair := item.get("timestamp"), list | tuple) and len(pair) == 2:
        start, end = seconds(pair[0]), seconds(pair[1])
    if end is None and start is not None and (duration := seconds(item.get("duration"))) is not None:
        end = round(start + duration, 9)
    return str(item[text_key] or ""), start, end


def _edge(item: dict[str, Any], keys: tuple[str, ...], milliseconds_key: str) -> float | None:
    for key in keys:
        if key in item:
            return seconds(item[key])
    return from_milliseconds(item.get(milliseconds_key))


def from_milliseconds(value: Any) -> float | None:
    time = seconds(value)
    return None if time is None else time / 1000


def seconds(value: Any) -> float | None:
    """A time given as a number, or as text such as `1.5`, `1.500s` or `00:00:01,500`."""
    if value is None:
        return None
    try:
        return float(value)
    except (TypeError, ValueError):
        text = str(value).strip().lower()
    if text in _NO_TIME:
        return None
    try:
        parts = text.replace(",", ".").split(":") if ":" in text else [text.removesuffix("s")]
        return sum(float(part) * 60**place for place, part in enumerate(reversed(parts)))
    except ValueError:
        raise ValueError(f"{value!r} is not a time in seconds") from None
