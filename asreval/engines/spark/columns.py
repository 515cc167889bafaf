"""A selection as Spark's columns, with the values that the local engine gives."""

from functools import reduce
from typing import Any, cast

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as sql
from pyspark.sql.types import DoubleType, FloatType

from asreval.engines.frames import Selection, Text
from asreval.inputs.roles import ColumnPath


def selected(frame: DataFrame, selection: Selection) -> DataFrame:
    columns = [
        (_text(frame, wanted) if isinstance(wanted, Text) else _at(wanted)).alias(name)
        for name, wanted in selection.items()
    ]
    return frame.select(columns)


def _at(path: ColumnPath) -> Column:
    """Quoted, since a name may hold a dot or a space."""
    return sql.col(".".join("`" + name.replace("`", "``") + "`" for name in path))


def _type_at(frame: DataFrame, path: ColumnPath) -> Any:
    return reduce(lambda kind, name: kind[name].dataType, path, cast(Any, frame.schema))


def _text(frame: DataFrame, wanted: Text) -> Column:
    default = sql.lit(wanted.default).cast("string")
    if wanted.path is None:
        return default
    source = _at(wanted.path)
    value = source.cast("string")
    if isinstance(_type_at(frame, wanted.path), FloatType | DoubleType):  # Arrow writes 2.0 as 2
        is_whole = (source % 1 == 0) & (sql.abs(source) < 1e15)
        value = sql.when(is_whole, source.cast("long").cast("string")).otherwise(value)
    return sql.when(value != "", sql.concat(sql.lit(wanted.prefix), value)).otherwise(default)
