"""Inputs as frames in the transcript schema."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pyarrow as pa

from asreval.engines.frames import ROW_NUMBER, Frame, Text, keep
from asreval.inputs import segments
from asreval.inputs.roles import ColumnPath, type_at
from asreval.inputs.transcripts import TYPES, Conversion, require_convertible, require_key
from asreval.inputs.words import may_name_speakers
from asreval.metrics.columns import KEY
from asreval.metrics.rows import Rows
from asreval.run.manifest.holders import Holders, Source
from asreval.run.settings import MS_PER_UNIT
from asreval.support.arrays import Array, is_valid, to_arrow
from asreval.support.errors import AsrevalError

_SHOWN_FILES = 3
_KEYS = ("dataset", "system", "utt_id", "recording", "channel", "hyp_channel", "source_file", "cluster")
_SPENT = ("length", "hyp_length", "id_offset")  # used up by the conversion
_Selection = dict[str, ColumnPath | Text]


@dataclass(frozen=True)
class Transcripts:
    """`keys` are those of the same rows. They are kept apart since an engine can read them without the rest."""

    frame: Frame
    keys: Frame
    files: tuple[str, ...]
    has_own_ids: bool = True
    may_name_speakers: bool = False  # in lists of words

    def has(self, *columns: str) -> bool:
        return set(self.frame.names) >= set(columns)

    @property
    def name(self) -> str:
        return ", ".join(self.files[:_SHOWN_FILES]) + ", ..." * (len(self.files) > _SHOWN_FILES)

    def with_frame(self, frame: Frame) -> "Transcripts":
        return replace(self, frame=frame, keys=_keys(frame))

    def union(self, others: Sequence["Transcripts"]) -> "Transcripts":
        if not others:
            return self
        members = [self, *others]
        return Transcripts(
            self.frame.union([other.frame for other in others]),
            self.keys.union([other.keys for other in others]),
            tuple(dict.fromkeys(name for member in members for name in member.files)),
            all(member.has_own_ids for member in members),
            any(member.may_name_speakers for member in members),
        )

    def require_unique(self, keys: Sequence[str], hint: str = "") -> None:
        if not (bad := self.keys.bad_keys([key for key in keys if key in self.keys.names])):
            return
        if any(None in key.values() for key in bad):
            raise AsrevalError(f"{self.name}: some rows have no id")
        shown = "; ".join(", ".join(f"{name}={value!r}" for name, value in key.items()) for key in bad)
        raise AsrevalError(f"{self.name}: duplicate ids: {shown}{hint}")

    def words_name_speakers(self, *columns: str) -> bool:
        def names_one(rows: Rows) -> Array:
            return np.concatenate(
                [is_valid(rows.column(name, TYPES[name]).flatten().field("speaker")) for name in columns]
            )

        return self.may_name_speakers and has_any(self.frame, names_one)


def has_any(frame: Frame, test: Callable[[Rows], Array]) -> bool:
    schema = pa.schema([("found", pa.bool_())])

    def found(batch: pa.RecordBatch) -> Iterator[pa.Table]:
        if (flags := test(Rows(batch))).any():
            yield pa.Table.from_arrays([to_arrow(flags[flags][:1])], schema=schema)

    return len(frame.map(found, schema).head(1)) > 0


def by_recording(frame: Frame) -> Frame:
    return frame.together([name for name in segments.GROUP if name in frame.names])


def _keys(frame: Frame) -> Frame:
    return frame.select(keep(*(name for name in _KEYS if name in frame.names)))


class Loader:
    def __init__(self, holders: Holders) -> None:
        self._holders, self._settings = holders, holders.settings
        self._numbered: Counter[str | None] = Counter()

    def read(self, sources: list[Source]) -> Transcripts:
        """The shards of one input. Segments without ids get them from their places."""
        first, *others = map(self._shard, sources)
        rows, side = first.union(others), sources[0].side
        if side == "ref" and self._settings.speakers and not self._holders.side_of_role("speaker", ("ref", "metadata")):
            rows = _in_turns(rows)
        if side in ("ref", "hyp") and _restarts_ids(rows):
            rows = rows.with_frame(rows.frame.select(keep(*(name for name in rows.frame.names if name != "utt_id"))))
        if side == "metadata" or rows.has("utt_id"):
            return rows
        naming = partial(segments.with_ids, rows.name, "hyp_" * (side == "hyp"))
        named = by_recording(rows.frame).map(naming, rows.frame.schema.append(pa.field("utt_id", pa.string())))
        return replace(rows.with_frame(named), has_own_ids=False)

    def keys(self, source: Source) -> _Selection:
        roles, side = source.roles, source.side
        keys: _Selection = {}
        if "utt_id" in roles:
            keys["utt_id"] = _key(source, "utt_id")
        elif side == "paired" or (side == "ref" and "recording" not in roles):
            self._numbered[source.system] += 1
            keys["utt_id"] = Text((ROW_NUMBER,), prefix=f"{self._numbered[source.system]}:")
        if side in ("paired", "hyp"):
            name = source.system or source.default_system
            keys["system"] = (
                _key(source, "system", name) if "system" in roles and not source.system else Text(None, name)
            )
        if side in self._holders.sides_with_dataset:
            default = self._settings.dataset or ""
            keys["dataset"] = _key(source, "dataset", default) if "dataset" in roles else Text(None, default)
        return keys

    def _shard(self, source: Source) -> Transcripts:
        shard, extras = source.shard, self._holders.extras
        wanted = {column: extra for column, extra in extras.items() if extra.side == source.side}
        paths = {column: path for column, extra in wanted.items() if (path := source.find(extra.name))}
        paths |= self._own_columns(source, paths)
        types = {
            column: wanted[column].kind if column in wanted else TYPES.get(column, pa.string()) for column in paths
        }
        selection = self.keys(source) | ({"has_ref": Text(None, "y")} if source.side == "ref" else {})
        speakers = False
        for column, path in paths.items():
            kind = pa.int64() if path == (ROW_NUMBER,) else type_at(shard.schema, path)
            require_convertible(shard.name, ".".join(path), kind, types[column])
            speakers |= may_name_speakers(kind)
            # Keys must have their type before any conversion, and both engines spell whole numbers alike.
            is_key = column in ("lang", "recording", "channel", "hyp_channel", "source_file")
            if is_key or (types[column] == pa.string() and pa.types.is_integer(kind)):
                selection[column] = Text(path)
            elif not pa.types.is_null(kind):
                selection[column] = path
        frame = shard.select(selection)
        lengths = tuple(column for column, extra in wanted.items() if column not in paths and source.holds(extra.name))
        conversion = self._conversion(source, [*selection], types, lengths)
        typed = frame.map(conversion, conversion.schema) if conversion.is_needed(frame.schema) else frame
        plain = {name: wanted for name, wanted in selection.items() if frame.schema.field(name).type == pa.string()}
        keys = _keys(typed if source.is_chunked else frame.select(keep(*plain)))
        return Transcripts(typed, keys, (shard.name,), may_name_speakers=speakers)

    def _own_columns(self, source: Source, extras: dict[str, ColumnPath]) -> dict[str, ColumnPath]:
        """The transcripts, and what places them in a recording."""
        roles, side = source.roles, source.side
        prefix = "hyp_" * (side == "hyp")
        columns = {role: role for role in ("ref", "hyp", "ref_words", "hyp_words")}
        if side in ("ref", "hyp"):
            columns["source_file"] = "source_file"
            if "recording" in roles:
                columns |= {"recording": "recording"} | {prefix + role: role for role in ("channel", "start", "end")}
        elif self._holders.joins_on_recording:
            columns["recording"] = "recording"
        if self._holders.has_recordings and side in ("hyp", "paired"):
            columns["hyp_speaker"] = "hyp_speaker" if "hyp_speaker" in roles or side == "paired" else "speaker"
            columns["hyp_cues"] = "cues"
        if self._settings.speakers and side == "ref":
            columns["ref_cues"] = "cues"
        columns |= {"id_offset": "offset"} if source.is_chunked else {}
        paths = {column: roles[role] for column, role in columns.items() if role in roles}
        if prefix + "start" in paths | extras and "duration" in roles:
            paths[prefix + "length"] = roles["duration"]
        if side in ("ref", "hyp") and "recording" in roles:
            paths[prefix + "position"] = (ROW_NUMBER,)
        return paths

    def _conversion(
        self, source: Source, names: list[str], types: dict[str, pa.DataType], lengths: tuple[str, ...]
    ) -> Conversion:
        per_second: dict[str, float] = {}
        for side, unit in (("ref", self._settings.ref_time_unit), ("hyp", self._settings.hyp_time_unit)):
            # An input without word times can only mean those of its segments.
            times = [("hyp_" * (side == "hyp")) + edge for edge in ("start", "end", "length") if side == source.side]
            times = [f"{side}_words"] if f"{side}_words" in names else times
            per_second |= {name: 1000 / MS_PER_UNIT[unit] for name in times if name in names and unit != "s"}
        spent = {*_SPENT, *(f"{side}_offset" for side in ("ref", "hyp") if f"{side}_words" in names)}
        fields = {name: types.get(name, pa.string()) for name in names if name not in spent}
        ends = [name.replace("length", "end") for name in names if name in ("length", "hyp_length")]
        schema = pa.schema(fields | dict.fromkeys([*ends, *lengths], pa.float64()))
        return Conversion(source.shard.name, schema, per_second, lengths)


def _key(source: Source, role: str, default: str | None = None) -> Text:
    path = source.roles[role]
    require_key(source.shard.name, role, ".".join(path), type_at(source.shard.schema, path))
    return Text(path, default)


def _restarts_ids(rows: Transcripts) -> bool:
    """Whether timed segments are merely numbered, anew in each recording."""
    if not rows.has("utt_id", "recording") or not (rows.has("start") or rows.has("hyp_start")):
        return False
    key = [name for name in KEY if name in rows.keys.names]
    return bool(rows.keys.bad_keys(key)) and not rows.keys.bad_keys([*key, "recording"])


def _in_turns(ref: Transcripts) -> Transcripts:
    column = next(filter(ref.words_name_speakers, ("ref_words", "ref_cues")), None)
    if column is None:
        return ref
    fields = {field.name: field.type for field in ref.frame.schema if field.name not in ("utt_id", "entities")}
    added = ("ref", "recording", "speaker", "start", "end", "duration", "position")
    schema = pa.schema(fields | {name: TYPES.get(name, pa.string()) for name in added})
    return ref.with_frame(ref.frame.map(partial(segments.turns, column, schema), schema))
