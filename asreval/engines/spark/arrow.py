"""Arrow's types and tables, as Spark can hold them."""

import pyarrow as pa
from pyspark.sql.pandas.types import from_arrow_schema, to_arrow_type
from pyspark.sql.types import DataType, StructType

from asreval.engines.ipc import pack
from asreval.support.values import as_text

CELLS = pa.schema([("label", pa.string()), ("cell", pa.binary())])
_CELL_BYTES = 2_000_000  # before packing

# What Spark makes of these Parquet types.
_NEAREST = {
    pa.null(): pa.int32(),
    pa.uint8(): pa.int16(),
    pa.uint16(): pa.int32(),
    pa.uint32(): pa.int64(),
    pa.uint64(): pa.decimal128(20, 0),
    pa.float16(): pa.float32(),
    pa.large_string(): pa.string(),
    pa.string_view(): pa.string(),
    pa.large_binary(): pa.binary(),
    pa.binary_view(): pa.binary(),
    pa.date64(): pa.date32(),
}


def _portable_type(kind: pa.DataType) -> pa.DataType:
    if pa.types.is_dictionary(kind):
        return _portable_type(kind.value_type)
    if pa.types.is_struct(kind):
        return pa.struct([(field.name, _portable_type(field.type)) for field in kind])
    if pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind):
        return pa.list_(_portable_type(kind.value_type))
    if pa.types.is_timestamp(kind):
        return pa.timestamp("us", kind.tz and "UTC")
    if pa.types.is_duration(kind):
        return pa.duration("us")
    if pa.types.is_time(kind) or isinstance(kind, pa.BaseExtensionType):
        return pa.string()
    if pa.types.is_fixed_size_binary(kind):
        return pa.binary()
    return _NEAREST.get(kind, kind)


def portable(schema: pa.Schema) -> pa.Schema:
    return pa.schema([(field.name, _portable_type(field.type)) for field in schema])


def as_portable(table: pa.Table) -> pa.Table:
    for index, field in enumerate(table.schema):
        if isinstance(field.type, pa.BaseExtensionType):
            texts = pa.chunked_array(map(as_text, table.column(index).chunks), pa.string())
            table = table.set_column(index, field.name, texts)
    return table.cast(portable(table.schema), safe=False)


def spark_schema(schema: pa.Schema) -> StructType:
    return from_arrow_schema(portable(schema), prefer_timestamp_ntz=True)


def arrow_schema(schema: StructType) -> pa.Schema:
    def arrow_type(kind: DataType) -> pa.DataType:
        try:
            return to_arrow_type(kind)
        except Exception:  # a type that Arrow lacks; it matters only if the column is used
            return pa.binary()

    return pa.schema([(field.name, arrow_type(field.dataType)) for field in schema])


def cells_of(table: pa.Table, label: str = "") -> pa.Table:
    """A table packed into a few binary cells, in which any table can pass through Spark 3.5 and Spark Connect."""
    rows = max(_CELL_BYTES * len(table) // max(table.nbytes, 1), 1)
    parts = (table[start : start + rows].combine_chunks() for start in range(0, len(table), rows))
    cells = [pack(part, "zstd").to_pybytes() for part in parts]
    return pa.table([[label] * len(cells), cells], schema=CELLS)
