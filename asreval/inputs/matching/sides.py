"""One side of a run, seen through the roles of its columns."""

from functools import cached_property
from typing import Any, Literal

import pyarrow as pa
import pyarrow.compute as pc

from asreval.inputs.readers.reading import notes_of, roles_if_clear
from asreval.inputs.words import seconds
from asreval.support.arrays import text_array
from asreval.support.errors import AsrevalError


class SideTable:
    """Goes by columns where it can, so that a file converted to Parquet behaves as the original did."""

    def __init__(self, table: pa.Table, side: Literal["ref", "hyp"]) -> None:
        self.table = table
        self.side = side
        self.notes = notes_of(table)
        self.format = self.notes.get("format")
        roles = roles_if_clear(table.schema, side, self.notes.get("columns", {}))
        plain = {name: (name,) for name in ("channel", "start", "end") if name in table.column_names}
        self._paths = plain | roles
        self.is_usable = len(table) > 0 and len(roles.get("utt_id", ())) == 1

    def has(self, role: str) -> bool:
        return role in self._paths

    def name(self, role: str) -> str:
        return self._paths[role][0]

    def column(self, role: str) -> pa.ChunkedArray:
        name, *nested = self._paths[role]
        return pc.struct_field(self.table[name], nested) if nested else self.table[name]

    def values(self, role: str) -> list[Any]:
        return self.column(role).to_pylist() if self.has(role) else [None] * len(self.table)

    @cached_property
    def ids(self) -> pa.ChunkedArray:
        return self.column("utt_id").cast(pa.string())

    @property
    def is_segments(self) -> bool:
        """Whether each row is a stretch of a recording, as in an STM or Lhotse's supervisions."""
        return self.has("recording") and self.has("start") and (self.has("end") or self.has("duration"))

    @property
    def ids_are_times(self) -> bool:
        return self.is_segments and bool(self.notes.get("ids_are_times"))

    def tracks(self) -> list[tuple[str, str]]:
        """Each row's recording and channel. A row with neither times nor a channel is a recording itself."""
        is_part = self.has("recording") and (self.has("channel") or self.is_segments)
        recordings = self.values("recording") if is_part else self.ids.to_pylist()
        pairs = zip(recordings, self.values("channel"), strict=True)
        return [(str(recording), "" if channel is None else str(channel)) for recording, channel in pairs]

    def spans(self) -> list[tuple[float, float]]:
        spans = []
        columns = [self.values(role) for role in ("utt_id", "start", "end", "duration")]
        for id, *times in zip(*columns, strict=True):
            try:
                start, end, duration = map(seconds, times)
            except ValueError as error:
                raise AsrevalError(f"segment {id!r}: {error}") from None
            if start is None or (end is None and duration is None):
                raise AsrevalError(f"segment {id!r} lacks a start or an end, so it can be given no words")
            spans.append((start, round(start + (duration or 0), 9) if end is None else end))
        return spans

    def filter(self, mask: pa.ChunkedArray) -> "SideTable":
        return SideTable(self.table.filter(mask), self.side)

    def with_ids(self, ids: list[str]) -> pa.Table:
        return _replaced(self.table, self.name("utt_id"), ids)

    def regrouped(self, rows: list[int], ids: list[str], role: str, transcripts: pa.Array) -> pa.Table:
        """New utterances, each with the other columns (such as `system`) of the row that it came from."""
        stale = [self.side, f"{self.side}_words", "duration", "start", "end", "speaker"]
        table = self.table.drop_columns(list({self.name(old) for old in stale if self.has(old)}))
        table = _replaced(table.take(pa.array(rows, pa.int64())), self.name("utt_id"), ids)
        return table.append_column(self.notes.get("columns", {}).get(role, role), transcripts)


def _replaced(table: pa.Table, name: str, texts: list[str]) -> pa.Table:
    return table.set_column(table.column_names.index(name), name, text_array(texts))
