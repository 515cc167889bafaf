"""The transcript schema: the one type that each role has, whatever held it, with every time in seconds."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from asreval.inputs.words import holds_words, is_list, shifted, timed_words
from asreval.metrics.rows import ENTITIES, TERMS, TIMED_WORDS
from asreval.support.arrays import is_valid, strings, to_arrow, to_numpy
from asreval.support.errors import AsrevalError
from asreval.support.values import as_floats, as_text, decoded, rescaled, valid_utf8

# Every other column is text. Where both sides can have a role, the hypothesis's column starts with `hyp_`.
TYPES: dict[str, pa.DataType] = {
    **dict.fromkeys(["ref_words", "hyp_words", "ref_cues", "hyp_cues"], TIMED_WORDS),
    **dict.fromkeys(["start", "end", "length", "hyp_start", "hyp_end", "hyp_length"], pa.float64()),
    **dict.fromkeys(["duration", "audio_offset", "id_offset", "ref_offset", "hyp_offset"], pa.float64()),
    **dict.fromkeys(["position", "hyp_position"], pa.int64()),
    "keywords": TERMS,
    "entities": ENTITIES,
}
_SHORTEST_WORD = 0.005  # seconds
_LARGEST_BATCH = 2**30  # bytes; a string column holds twice that


@dataclass(frozen=True)
class Conversion:
    """Turns batches of one shard, whose columns have the names of their roles, into `schema`."""

    source: str
    schema: pa.Schema
    per_second: dict[str, float]  # for the columns of times that are not in seconds
    lengths: tuple[str, ...] = ()  # columns that the shard lacks, and that take each segment's length

    def is_needed(self, given: pa.Schema) -> bool:
        return bool(self.per_second) or given != self.schema

    def __call__(self, batch: pa.RecordBatch) -> Iterator[pa.Table]:
        if batch.num_rows > 1 and batch.nbytes > _LARGEST_BATCH:
            yield from (table for half in (batch[: len(batch) // 2], batch[len(batch) // 2 :]) for table in self(half))
            return
        columns = with_offsets({name: self._typed(name, decoded(batch[name])) for name in batch.schema.names})
        for prefix in ("", "hyp_"):
            if f"{prefix}length" in columns:
                ends = _rounded(pc.add(columns[f"{prefix}start"], columns[f"{prefix}length"]))
                columns[f"{prefix}end"] = pc.coalesce(columns.get(f"{prefix}end", ends), ends)
        for name in self.lengths:
            columns[name] = _rounded(pc.subtract(columns["end"], columns["start"]))
        if "id_offset" in columns:
            offsets = as_text(to_arrow(to_numpy(columns["id_offset"], np.float64)))
            columns["utt_id"] = pc.binary_join_element_wise(columns["utt_id"], offsets, strings(["@"])[0])
        yield table_of(columns, self.schema)

    def _typed(self, name: str, values: pa.Array) -> pa.Array:
        kind = self.schema.field(name).type if name in self.schema.names else TYPES[name]
        if values.null_count == len(values):
            return pa.nulls(len(values), kind)
        if kind == TIMED_WORDS:
            if not is_list(values.type):
                raise _wrong_type(self.source, name, values.type)
            words = timed_words(values, self.per_second.get(name, 1))
            if name in self.per_second:
                _require_unit(self.source, name.removesuffix("_words"), words)
            return words
        if kind == pa.float64():
            return rescaled(as_floats(values), self.per_second.get(name, 1))
        if kind == ENTITIES and values.type != kind:
            return _entities(self.source, values)
        if kind == TERMS and not is_list(values.type):
            return pc.split_pattern_regex(valid_utf8(as_text(values))[0], "[,;|，；、\n]")
        return as_text(values) if kind == pa.string() else values.cast(kind)


def columns_of(batch: pa.RecordBatch) -> dict[str, pa.Array]:
    return dict(zip(batch.schema.names, batch.columns, strict=True))


def table_of(columns: dict[str, pa.Array], schema: pa.Schema) -> pa.Table:
    return pa.Table.from_arrays([columns[name] for name in schema.names], schema=schema)


def with_offsets(columns: dict[str, pa.Array]) -> dict[str, pa.Array]:
    columns = dict(columns)
    for side in ("ref", "hyp"):
        if f"{side}_offset" in columns and f"{side}_words" in columns:
            offsets = columns[f"{side}_offset"].cast(pa.float64())
            columns[f"{side}_words"] = shifted(columns[f"{side}_words"].cast(TIMED_WORDS), offsets)
    return columns


def require_key(source: str, role: str, name: str, kind: pa.DataType) -> None:
    is_time = pa.types.is_temporal(kind) and not pa.types.is_date(kind)  # engines write these differently
    is_fraction = pa.types.is_floating(kind) or (pa.types.is_decimal(kind) and kind.scale > 0)
    if pa.types.is_nested(kind) or is_time or (is_fraction and role == "utt_id"):
        raise AsrevalError(f"{source}: {role} must be text or a whole number, but {name!r} is {kind}")


def require_convertible(source: str, name: str, kind: pa.DataType, target: pa.DataType) -> None:
    if target == TIMED_WORDS:
        # A shard in which every value is null can have any plain type.
        may_be_null = pa.types.is_null(kind) or pa.types.is_integer(kind) or pa.types.is_floating(kind)
        if not (holds_words(kind) or may_be_null):
            raise _wrong_type(source, name, kind)
    elif target != ENTITIES and pa.types.is_nested(kind.value_type if target == TERMS and is_list(kind) else kind):
        raise _wrong_type(source, name, kind, "a list of terms" if target == TERMS else "plain values")


def _require_unit(source: str, side: str, words: pa.Array) -> None:
    _, start, end, _ = words.flatten().flatten()
    lengths = to_numpy(pc.subtract(end, start), np.float64)
    if (lengths > 0).any() and lengths.max() < _SHORTEST_WORD:
        raise AsrevalError(f"{source}: the word times are read as seconds already; leave out --{side}-time-unit")


def _wrong_type(
    source: str, name: str, kind: pa.DataType, expected: str = "a list of struct(word, start, end)"
) -> AsrevalError:
    return AsrevalError(f"{source}: column {name!r} must hold {expected}, but is {kind}")


def _rounded(seconds: pa.Array) -> pa.Array:
    return to_arrow(to_numpy(seconds, np.float64).round(9), is_valid(seconds))


def _entities(source: str, values: pa.Array) -> pa.Array:
    """From objects or spaCy's triples, which text formats hold as JSON."""

    def span(item: Any) -> dict[str, Any]:
        start, end, label = (item["start"], item["end"], item["label"]) if isinstance(item, dict) else item
        return {"start": start and int(start), "end": end and int(end), "label": label and str(label)}

    rows = []
    for value in values.to_pylist():
        try:
            items = json.loads(value or "null") if isinstance(value, str) else value
            rows.append(None if items is None else list(map(span, items)))
        except (ValueError, TypeError, KeyError, OverflowError):
            raise AsrevalError(
                f"{source}: entities must be a list of start, end and label, not {value!r:.120}"
            ) from None
    return pa.array(rows, ENTITIES)
