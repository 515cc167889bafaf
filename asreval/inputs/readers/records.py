"""Rows of JSON values or of cells as an Arrow table.

Every scalar is kept as the text that spelled it, so no id is reformatted and no two rows disagree on a type.
"""

import ast
import json
from collections.abc import Callable, Sequence
from typing import Any

import pyarrow as pa

from asreval.inputs.options import ReadOptions
from asreval.inputs.readers.building import flags, text_lists, word_lists
from asreval.inputs.readers.reading import roles_if_clear, without_null_types
from asreval.inputs.readers.source import RowError
from asreval.inputs.roles import ColumnPath, Side, comparable
from asreval.inputs.words import WORDS, to_word
from asreval.support.arrays import text_array

Record = dict[str, Any]

JSON = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False)
_STRINGS = pa.list_(pa.string())
_LIST_ROLES = {"ref_words": WORDS, "hyp_words": WORDS, "keywords": _STRINGS}
# An object with more keys than this is a lookup table, not a set of columns.
_MAX_NESTED_FIELDS = 200


def table_of(records: list[Record], side: Side, options: ReadOptions, schema: pa.Schema | None = None) -> pa.Table:
    """The records in `schema`, or else in the one that they suggest. Raises RowError."""
    if schema is None:
        schema = schema_of(records, side, options)
    return pa.table([_array(_values(records, field.name), field.type) for field in schema], schema=schema)


def schema_of(records: list[Record], side: Side, options: ReadOptions) -> pa.Schema:
    schema = pa.schema(_fields(records, (), options))
    roles = roles_if_clear(without_null_types(schema), side, options.columns)
    for role in roles.keys() & {"utt_id", "ref", "hyp"}:
        values: list[Any] = records
        for name in roles[role]:
            values = _values(values, name)
        if {list, dict} & set(map(type, values)):
            row = next(row for row, value in enumerate(values) if isinstance(value, list | dict))
            name = ".".join(roles[role])
            raise RowError(row, f"{name!r} holds a list or an object, not text; see --column {role}=NAME")
    return schema


def with_lists(table: pa.Table, options: ReadOptions, schema: pa.Schema | None = None) -> pa.Table:
    """A table of cells, with the JSON text in its columns of words or keywords turned into lists."""
    for index, name in enumerate(table.column_names):
        if _list_type((name,), options):
            values = table.column(index).to_pylist()
            kind = _type(values, (name,), options) if schema is None else schema.field(name).type
            table = table.set_column(index, name, _array(values, kind))
    return table


def _values(records: Sequence[Any], name: str) -> list[Any]:
    return [record.get(name) if type(record) is dict else None for record in records]


def _fields(records: list[Record], parent: ColumnPath, options: ReadOptions) -> list[pa.Field]:
    return [pa.field(name, _type(_values(records, name), (*parent, name), options)) for name in _keys(records)]


def _keys(records: list[Record]) -> list[str]:
    return list(dict.fromkeys(key for keys in dict.fromkeys(map(tuple, records)) for key in keys))


def _list_type(path: ColumnPath, options: ReadOptions) -> pa.DataType | None:
    """The type of list that a column is meant to hold, going by its name."""
    name = comparable(".".join(path))
    for role, kind in _LIST_ROLES.items():
        if name in (role, comparable(options.columns.get(role, role))):
            return kind
    return WORDS if name == "words" else None


def _type(values: list[Any], path: ColumnPath, options: ReadOptions) -> pa.DataType:
    kinds = set(map(type, values)) - {type(None)}
    if list_type := _list_type(path, options):
        if list in kinds or any(_is_list_text(value) for value in values):
            return list_type
        if not any(values):
            return pa.string() if path == ("words",) and kinds else pa.null()
    if not kinds:
        return pa.null()
    if dict in kinds:
        objects = [value for value in values if type(value) is dict]
        prefix = ".".join(path).lower() + "."
        is_named = any(name.lower().startswith(prefix) for name in options.columns.values())
        if is_named or (kinds == {dict} and len(_keys(objects)) <= _MAX_NESTED_FIELDS):
            fields = _fields(objects, path, options)
            return pa.struct(fields) if fields else pa.null()
    return pa.string()


def _array(values: list[Any], kind: pa.DataType) -> pa.Array:
    if pa.types.is_null(kind):
        return pa.nulls(len(values))
    if pa.types.is_struct(kind):
        children = [_array(_values(values, field.name), field.type) for field in kind]
        absent = flags([type(value) is not dict for value in values])
        return pa.StructArray.from_arrays(children, fields=list(kind), mask=absent)
    if kind == WORDS:
        return word_lists(_lists(values, to_word))
    if kind == _STRINGS:
        return text_lists(_lists(values, _as_text))
    is_text = set(map(type, values)) <= {str, type(None)}
    return text_array(values if is_text else list(map(_as_text, values)))


def _lists(values: list[Any], to_item: Callable[[Any], Any]) -> list[list[Any] | None]:
    lists: list[list[Any] | None] = []
    for row, value in enumerate(values):
        try:
            if _is_list_text(value):
                value = _parse_list(value)
            elif value and not isinstance(value, list):
                value = [value]
            lists.append([to_item(item) for item in value] if isinstance(value, list) else None)
        except ValueError as error:
            raise RowError(row, str(error)) from None
    return lists


def _is_list_text(value: Any) -> bool:
    """Whether a cell is written as a list, and not as words that start with a tag such as `[noise]`."""
    if not isinstance(value, str) or not value.lstrip().startswith("["):
        return False
    return value.lstrip()[1:].lstrip().startswith(tuple("[{(\"']"))


def _parse_list(text: str) -> list[Any]:
    try:
        return JSON.decode(text)
    except ValueError:
        pass
    # pandas writes a list into a cell as Python spells it.
    try:
        return list(ast.literal_eval(text.strip()))
    except (ValueError, SyntaxError, TypeError):
        raise ValueError(f"not a JSON list: {text[:80]!r}") from None


def _as_text(value: Any) -> str | None:
    return value if value is None or isinstance(value, str) else json.dumps(value, ensure_ascii=False)
