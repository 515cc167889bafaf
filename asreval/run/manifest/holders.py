"""The inputs of a run, and which of them gives each column that the run needs."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import pyarrow as pa

from asreval.engines.frames import Engine
from asreval.inputs.readers.reading import notes_of
from asreval.inputs.roles import ROLES, ColumnPath, Side, comparable, find_column, find_roles, type_at
from asreval.inputs.transcripts import TYPES
from asreval.metrics.rows import slice_column
from asreval.metrics.slicing import ALL, ANY_SCALE, LENGTH, WHOLE_SCALE
from asreval.run.settings import Settings
from asreval.run.sources import Input, Shard, open_input
from asreval.support.errors import AsrevalError, UsageError

DEFAULT_SYSTEM = "default"
_OWN_SLICES = ("lang", "dataset", "system", "utt_id")  # every row has these
_MEASURES = ("duration", "snr")  # sliced by range whatever their type
# What a system says of the language or the speaker must not change how it is judged.
_REFERENCE: tuple[Side, ...] = ("paired", "ref", "metadata")
_ANY: tuple[Side, ...] = (*_REFERENCE, "hyp")


@dataclass(frozen=True)
class Source:
    """A shard, the side that it holds and the columns of its roles."""

    shard: Shard
    side: Side
    roles: dict[str, ColumnPath]
    system: str | None = None  # a name that the user gave
    default_system: str = DEFAULT_SYSTEM
    is_chunked: bool = False  # its ids need the offsets to tell them apart

    def find(self, name: str) -> ColumnPath | None:
        return self.roles.get(name) or (None if name == "audio" else find_column(self.shard.schema, name))

    def holds(self, name: str) -> bool:
        """Segments have a duration whether or not a column holds it."""
        is_timed = self.side == "ref" and self.roles.keys() >= {"recording", "start", "end"}
        return bool(self.find(name)) or (is_timed and comparable(name) == "duration")

    def chunked(self) -> "Source":
        places = {"recording": self.roles["audio"], "start": self.roles["offset"]}
        return replace(self, roles=places | self.roles, is_chunked=True)

    @property
    def may_be_chunked(self) -> bool:
        return self.roles.keys() >= {"utt_id", "audio", "offset"}


class Extra(NamedTuple):
    """A column of the manifest beyond the keys and the transcripts."""

    name: str  # a role, or the user's name for the column
    side: Side
    kind: pa.DataType


def open_sources(engine: Engine, settings: Settings) -> list[tuple[Input, list[Source]]]:
    options = settings.read_options

    def sources(data: Input, side: Side, *names: Any) -> tuple[Input, list[Source]]:
        found = [Source(s, side, find_roles(s.schema, side, settings.column, s.name), *names) for s in data.shards]
        for source in found:
            if notes_of(source.shard.schema).get("ids_are_stems"):  # as `convert` once kept it
                source.roles.setdefault("source_file", source.roles["utt_id"])
        for source in found if settings.hyp and side in ("ref", "hyp") else ():
            if not source.roles.keys() & {"utt_id", "recording"}:
                raise AsrevalError(
                    f"{source.shard.name}: no id column to join on; columns found: "
                    f"{', '.join(source.shard.schema.names)}. Name it with --column utt_id=NAME"
                )
        return data, found

    opened = [sources(open_input(engine, data, "paired", options), "paired", name) for name, data in settings.manifests]
    if settings.ref is not None:
        opened.append(sources(open_input(engine, settings.ref, "ref", options), "ref"))
    hyps = [open_input(engine, data, "hyp", options) for _, data in settings.hyp]
    stems = Counter(hyp.stem for hyp in hyps)
    for (name, data), hyp in zip(settings.hyp, hyps, strict=True):
        default = DEFAULT_SYSTEM if not isinstance(data, str) else hyp.stem if stems[hyp.stem] == 1 else hyp.name
        opened.append(sources(hyp, "hyp", name, default))
    if settings.metadata is not None:
        by_extension = replace(options, format=None, tier=None)
        opened.append(sources(open_input(engine, settings.metadata, "metadata", by_extension), "metadata"))
    return opened


class Holders:
    """Each column comes from the first kind of input that has it."""

    def __init__(self, settings: Settings, sources: list[Source]) -> None:
        self.settings, self._sources = settings, sources
        self.by = (*settings.by, *((name,) for name in settings.gate_by))
        names = [name for crossed in self.by for name in crossed] + list(settings.bins)
        if (ALL,) in self.by or ALL in settings.bins:
            raise UsageError(f"cannot slice by a column called {ALL!r}, the name of the whole corpus; rename it")
        self.slice_columns = tuple(dict.fromkeys(name for name in names if name not in _OWN_SLICES))
        self.ranges = {name: edges for name in self.slice_columns if (edges := self._edges(name))}
        self.cluster = settings.cluster_by or next(
            (r for r in ("speaker", "recording") if self.side_of(r, _REFERENCE)), None
        )

    def side_of(self, name: str, sides: tuple[Side, ...] = _ANY) -> Side | None:
        return next((side for side in sides for s in self._sources if s.side == side and s.holds(name)), None)

    def side_of_role(self, role: str, sides: tuple[Side, ...] = _ANY) -> Side | None:
        return next((side for side in sides for s in self._sources if s.side == side and role in s.roles), None)

    @cached_property
    def sides_with_dataset(self) -> set[Side]:
        return {source.side for source in self._sources if "dataset" in source.roles}

    @cached_property
    def has_recordings(self) -> bool:
        return self.settings.speakers or bool(self.side_of_role("recording"))

    @cached_property
    def joins_on_recording(self) -> bool:
        return any(source.side == "metadata" and "utt_id" not in source.roles for source in self._sources)

    @cached_property
    def extras(self) -> dict[str, Extra]:
        settings, extras = self.settings, {}
        for name in self.slice_columns:
            if name != LENGTH:
                extras[slice_column(name)] = self._required(name, pa.float64() if name in self.ranges else pa.string())
        if self.cluster and (self.cluster != "utt_id" or self.side_of("utt_id", _REFERENCE)):
            extras["cluster"] = self._required(self.cluster, pa.string())
        for side, offset in (("ref", settings.ref_offset), ("hyp", settings.hyp_offset)):
            if offset:
                extras[f"{side}_offset"] = self._required(offset, pa.float64(), (side, *_ANY))
        has_audio = bool(self.side_of_role("audio"))
        may_recur = self.cluster == "speaker" and not settings.cluster_by
        roles = {  # and the sides that may give each; none where the run has no use for it
            "lang": _REFERENCE,
            "keywords": _ANY,
            "audio": _ANY,
            "offset": _ANY * has_audio,
            "entities": _REFERENCE * ("entities" in settings.measure),
            "speaker": _REFERENCE * settings.speakers,
            "recording": _REFERENCE * (settings.speakers or has_audio or may_recur),
            "start": _REFERENCE * (settings.speakers or has_audio),
            "end": _REFERENCE * settings.speakers,
        }
        holders = {role: self.side_of_role(role, sides) for role, sides in roles.items()}
        for role, holder in (holders | {"duration": self.side_of("duration")}).items():
            column = "audio_offset" if role == "offset" else role
            extras |= {column: Extra(role, holder, TYPES.get(column, pa.string()))} if holder else {}
        return extras

    def _required(self, name: str, kind: pa.DataType, sides: tuple[Any, ...] = _ANY) -> Extra:
        if side := self.side_of(name, sides):
            return Extra(name, side, kind)
        found = dict.fromkeys(column for source in self._sources for column in source.shard.schema.names)
        raise AsrevalError(f"{self._sources[0].shard.name}: no column {name!r}; columns found: {', '.join(found)}")

    def _edges(self, name: str) -> tuple[float, ...] | None:
        if name in self.settings.bins:
            return self.settings.bins[name]
        if name == LENGTH:
            return WHOLE_SCALE
        paths = [(source.shard.schema, path) for source in self._sources if (path := source.find(name))]
        is_float = all(pa.types.is_floating(type_at(*column)) for column in paths)
        is_label = name in ROLES and name not in ("start", "end", "offset")
        return ANY_SCALE if comparable(name) in _MEASURES or (is_float and not is_label) else None
