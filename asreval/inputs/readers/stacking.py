"""Give the pieces of one input the same columns, so that they can stand one below the other."""

from collections.abc import Iterable, Sequence

import pyarrow as pa

from asreval.inputs.readers.records import array_of


def common_schema(schemas: Sequence[pa.Schema]) -> pa.Schema:
    """Every column that any piece has, and the notes that they share."""
    return pa.schema(_common_fields(schemas), schemas[0].metadata)


def conformed(piece: pa.Table, schema: pa.Schema) -> pa.Table:
    """The piece in the common schema; a column that it lacks is null."""
    if piece.schema.equals(schema):
        return piece.replace_schema_metadata(schema.metadata)
    own = dict(zip(piece.column_names, piece.columns, strict=True))
    columns = [_as_type(own.get(field.name, pa.nulls(len(piece))), field.type) for field in schema]
    return pa.table(columns, schema=schema)


def _as_type(column: pa.ChunkedArray, kind: pa.DataType) -> pa.ChunkedArray:
    if column.type == kind:
        return column
    return pa.nulls(len(column), kind) if column.null_count == len(column) else array_of(column.to_pylist(), kind)


def _common_fields(groups: Iterable[Iterable[pa.Field]]) -> list[pa.Field]:
    kinds: dict[str, list[pa.DataType]] = {}
    for fields in groups:
        for field in fields:
            kinds.setdefault(field.name, []).append(field.type)
    return [pa.field(name, _common_type(found)) for name, found in kinds.items()]


def _common_type(kinds: list[pa.DataType]) -> pa.DataType:
    """A list or an object wins over text, as it does among the rows of one piece.

    A column that never held a value is text, since neither Spark nor a manifest can type it otherwise.
    """
    known = {kind for kind in kinds if not pa.types.is_null(kind)}
    if lists := [kind for kind in known if pa.types.is_list(kind)]:
        return lists[0]
    if structs := [kind for kind in kinds if pa.types.is_struct(kind)]:
        return pa.struct(_common_fields(structs))
    return known.pop() if len(known) == 1 else pa.string()
