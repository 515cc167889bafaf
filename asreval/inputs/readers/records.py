"""Rows of JSON values or of cells as an Arrow table.

Every scalar is kept as the text that spelled it, so no id is reformatted and no two rows disagree on a type.
"""

import ast
import json
from typing import Any, TypeGuard

import pyarrow as pa

from asreval.inputs.options import ReadOptions
from asreval.inputs.readers.reading import roles_if_clear
from asreval.inputs.readers.source import RowError
from asreval.inputs.roles import ColumnPath, Side, comparable
from asreval.inputs.words import TIMED_WORDS, WordError, word_lists
from asreval.support.arrays import is_unicode, text_array

Record = dict[str, Any]

_TERMS = pa.list_(pa.string())
_LIST_ROLES = {"ref_words": TIMED_WORDS, "hyp_words": TIMED_WORDS, "cues": TIMED_WORDS, "keywords": _TERMS}
_MAX_COLUMNS = 1000
# An object with more keys than this is a lookup table, not a set of columns; one that lies deeper is JSON text too.
_MAX_NESTED_FIELDS = 200
_MAX_DEPTH = 12


def table_of(records: list[Record], side: Side, options: ReadOptions) -> pa.Table:
    """The records as a table. Raises RowError."""
    names = _keys(records)
    if records and not names:
        raise RowError(0, "an empty object is no utterance")
    if len(names) > _MAX_COLUMNS:
        row = next(row for row, record in enumerate(records) if names[_MAX_COLUMNS] in record)
        raise RowError(row, f"more different keys than the limit of {_MAX_COLUMNS:,}; a key names a column, not a row")
    columns = {name: _values(records, name) for name in names}
    table = pa.table({name: _column(values, (name,), options) for name, values in columns.items()})
    roles = roles_if_clear(table.schema, side, options.columns)
    for role in roles.keys() & {"utt_id", "ref", "hyp"}:
        _require_text(columns[roles[role][0]], role, roles[role])
    return table


def with_lists(table: pa.Table, options: ReadOptions) -> pa.Table:
    """A table of cells, with the JSON text in its columns of words or keywords turned into lists."""
    for index, name in enumerate(table.column_names):
        if _list_type((name,), options):
            table = table.set_column(index, name, _column(table.column(index).to_pylist(), (name,), options))
    return table


def _keys(records: list[Record]) -> list[str]:
    return list(dict.fromkeys(key for keys in dict.fromkeys(map(tuple, records)) for key in keys if is_unicode(key)))


def is_objects(value: Any) -> TypeGuard[list[Record]]:
    return isinstance(value, list) and all(type(item) is dict for item in value)


def array_of(values: list[Any], kind: pa.DataType) -> pa.Array:
    """Values as text, as lists, or as structs of those. Raises RowError."""
    if pa.types.is_struct(kind):
        objects = [value if type(value) is dict else {} for value in values]
        return _structs(values, {field.name: array_of(_values(objects, field.name), field.type) for field in kind})
    if kind == TIMED_WORDS:
        try:
            return word_lists(_lists(values))
        except WordError as error:
            raise RowError(error.row, str(error)) from None
    if kind == _TERMS:
        lists = [
            terms and [term for term in map(_as_text, terms) if is_unicode(term or "")] for terms in _lists(values)
        ]
        return pa.array(lists, kind)
    return _texts(list(map(_as_text, values)))


def _values(records: list[Record], name: str) -> list[Any]:
    return [record.get(name) for record in records]


def _require_text(values: list[Any], role: str, path: ColumnPath) -> None:
    for name in path[1:]:
        values = [value.get(name) if type(value) is dict else None for value in values]
    if {list, dict} & set(map(type, values)):
        row = next(row for row, value in enumerate(values) if isinstance(value, list | dict))
        raise RowError(row, f"{'.'.join(path)!r} holds a list or an object, not text; see --column {role}=NAME")


def _column(values: list[Any], path: ColumnPath, options: ReadOptions) -> pa.Array:
    """The values in the type that they and their name suggest."""
    kinds = set(map(type, values)) - {type(None)}
    if not kinds:
        return pa.nulls(len(values))
    if list_type := _list_type(path, options):
        if list in kinds or _hold_list_text(values, path):
            return array_of(values, list_type)
        if not any(values) and path != ("words",):
            return pa.nulls(len(values))
    if dict in kinds and len(path) <= _MAX_DEPTH:
        objects = [value if type(value) is dict else {} for value in values]
        names, prefix = _keys(objects), ".".join(path).lower() + "."
        is_named = any(name.lower().startswith(prefix) for name in options.columns.values())
        if is_named or len(names) <= _MAX_NESTED_FIELDS:
            return _structs(values, {name: _column(_values(objects, name), (*path, name), options) for name in names})
    return _texts(values if kinds == {str} else list(map(_as_text, values)))


def _texts(values: list[str | None]) -> pa.Array:
    try:
        return pa.array(values, pa.string())
    except UnicodeError:  # half a surrogate pair
        return text_array(values)


def _structs(values: list[Any], fields: dict[str, pa.Array]) -> pa.Array:
    if not fields:
        return pa.nulls(len(values))
    absent = pa.array([type(value) is not dict for value in values], pa.bool_())
    return pa.StructArray.from_arrays(list(fields.values()), list(fields), mask=absent)


def _list_type(path: ColumnPath, options: ReadOptions) -> pa.DataType | None:
    """The type of list that a column is meant to hold, going by its name."""
    name = comparable(".".join(path))
    for role, kind in _LIST_ROLES.items():
        if name in (role, comparable(options.columns.get(role, role))):
            return kind
    return TIMED_WORDS if name in ("words", "word") else None


def _lists(values: list[Any]) -> list[list[Any] | None]:
    return [value if isinstance(value, list) else _as_list(value, row) for row, value in enumerate(values)]


def _as_list(value: Any, row: int) -> list[Any] | None:
    if not _is_list_text(value):
        return [value] if value else None
    from asreval.inputs.readers.json_text import values_in

    try:
        [items] = values_in(value)
        return items
    except (RowError, ValueError):
        pass
    # pandas writes a list into a cell as Python spells it.
    try:
        return list(ast.literal_eval(value.strip()))
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        raise RowError(row, f"not a JSON list: {value[:80]!r}") from None


def _hold_list_text(values: list[Any], path: ColumnPath) -> bool:
    """Where plain text is at home too, as in SegLST, one transcript that looks like a list does not decide."""
    looks = map(_is_list_text, filter(None, values))
    return any(values) and (all(looks) if path == ("words",) else any(looks))


def _is_list_text(value: Any) -> bool:
    """Whether a cell is written as a list, and not as words that start with a tag such as `[noise]`."""
    if not isinstance(value, str) or not value.lstrip().startswith("["):
        return False
    return value.lstrip()[1:].lstrip().startswith(tuple("[{(\"']"))


def _as_text(value: Any) -> str | None:
    if value is None or isinstance(value, str):
        return value
    return str(value) if type(value) is int else json.dumps(value, ensure_ascii=False)
