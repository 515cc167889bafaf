"""The values of options, from text or from Python. Each function raises ValueError for one that will not do."""

import datetime
import os
import re
from collections.abc import Callable, Mapping
from typing import Any

_RUN_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,127}")


def as_text(value: Any) -> str:
    if not isinstance(value, str | os.PathLike) or not os.fspath(value):
        raise ValueError("expected text")
    return os.fspath(value)


def as_flag(value: Any) -> bool:
    if not isinstance(value, bool):
        raise ValueError("expected true or false")
    return value


def as_number(kind: type, highest: float = float("inf")) -> Callable[[Any], Any]:
    def parse(value: Any) -> Any:
        number = float(value)
        if isinstance(value, bool) or not 0 <= number <= highest or kind(number) != number:
            limit = f"from 0 to {highest}" if highest < float("inf") else "of 0 or more"
            raise ValueError(f"expected a {'whole ' * (kind is int)}number {limit}")
        return kind(number)

    return parse


def one_of(*choices: str) -> Callable[[Any], str]:
    def parse(value: Any) -> str:
        if value not in choices:
            raise ValueError(f"choose from {', '.join(choices)}")
        return value

    return parse


def each(parse: Callable[[Any], Any]) -> Callable[[Any], tuple]:
    return lambda value: tuple(map(parse, value if isinstance(value, list | tuple) else [value]))


def as_pairs(parse: Callable[[Any], Any], keys: tuple[str, ...] = ()) -> Callable[[Any], dict]:
    def parse_all(value: Any) -> dict:
        pairs = (
            list(value.items()) if isinstance(value, Mapping) else [text.split("=", 1) for text in each(as_text)(value)]
        )
        if any(len(pair) != 2 or not pair[0] for pair in pairs):
            raise ValueError("expected KEY=VALUE")
        if clashing := [key for key, item in pairs if dict(pairs)[key] != item]:
            raise ValueError(f"{clashing[0]} is given twice")
        return {one_of(*keys)(key) if keys else key: parse(item) for key, item in pairs}

    return parse_all


def as_inputs(value: Any) -> tuple[tuple[str | None, Any], ...]:
    """Pairs of a system's name and its data. `a=b` names a system unless a file or folder is called that."""

    def named(source: Any) -> tuple[str | None, Any]:
        if not isinstance(source, str):
            return None, os.fspath(source) if isinstance(source, os.PathLike) else source
        name, equals, path = source.partition("=")
        is_path = os.path.exists(source) or os.path.exists(f"{name}={path.partition('/')[0]}")
        in_folder = "/" in name and (os.path.isdir(os.path.dirname(name)) or re.search(r":/|[*?]", name))
        return (name, path) if name and equals and not (is_path or in_folder) else (None, source)

    if isinstance(value, Mapping):
        return tuple(
            (str(name), os.fspath(data) if isinstance(data, os.PathLike) else data) for name, data in value.items()
        )
    are_rows = isinstance(value, list) and isinstance(value[0], Mapping)
    return ((None, value),) if are_rows else each(named)(value)


def as_data(value: Any) -> Any:
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def as_date(value: Any) -> datetime.date:
    day = datetime.date.fromisoformat(value) if isinstance(value, str) else value
    return datetime.date(day.year, day.month, day.day)


def parse_run_id(value: Any) -> str:
    if not _RUN_ID.fullmatch(str(value)):
        raise ValueError("use up to 128 letters, digits, dots, hyphens and underscores, the first a letter or digit")
    return str(value)


def as_crossed(value: Any) -> tuple[str, ...]:
    return tuple(as_text(name.strip()) for name in (value.split(",") if isinstance(value, str) else value))


def as_edges(value: Any) -> tuple[float, ...]:
    return tuple(sorted({float(edge) for edge in (value.split(",") if isinstance(value, str) else value)}))


def as_terms(value: Any) -> str | tuple[str, ...]:
    return each(as_text)(value) if isinstance(value, list | tuple) else as_text(value)
