"""The inputs of a run as one manifest, with a row for each key and a column for each role."""

from collections import Counter
from dataclasses import dataclass, field

import pyarrow as pa

from asreval.engines.frames import ROW_NUMBER, Engine, Frame, Text, keep
from asreval.inputs.column_types import require_key, require_usable
from asreval.inputs.roles import ROLES, ColumnPath, Side, comparable, find_column, find_roles, type_at
from asreval.metrics.outputs import KEY
from asreval.metrics.rows import VARIANT, slice_column
from asreval.metrics.slicing import ANY_SCALE, LENGTH, WHOLE_SCALE, all_slices
from asreval.run.settings import Settings
from asreval.run.sources import Input, Shard, fitted, open_input
from asreval.support.errors import AsrevalError

DEFAULT_SYSTEM = "default"
_OWN_SLICES = ("lang", "dataset", "system", "utt_id")  # every row has these
_MEASURES = ("duration", "snr")  # sliced by range whatever their type
_SHOWN_IDS = 3


@dataclass
class Manifest:
    name: str  # of the input that holds the references
    frame: Frame
    slice_columns: tuple[str, ...]
    ranges: dict[str, tuple[float, ...]]
    cluster: str | None
    has_dataset: bool
    hypotheses: dict[str, int] = field(default_factory=dict)  # per system, when the sides were joined
    sides: dict[str, Frame] = field(default_factory=dict)
    by: tuple[tuple[str, ...], ...] = ()
    hyp_names_speakers: bool = False

    def has(self, role: str) -> bool:
        return any(name.partition(VARIANT)[0] == role for name in self.frame.names)

    def example_ids(self, side: str) -> str:
        return ", ".join(map(repr, self.sides[side].select(keep("utt_id")).head(_SHOWN_IDS)["utt_id"].to_pylist()))


@dataclass(frozen=True)
class _Source:
    """A shard, the side that it holds and the columns of its roles."""

    shard: Shard
    side: Side
    roles: dict[str, ColumnPath]
    system: str | None = None  # a name that the user gave
    default_system: str = DEFAULT_SYSTEM

    def find(self, name: str) -> ColumnPath | None:
        return self.roles.get(name) or find_column(self.shard.schema, name)


def build_manifest(engine: Engine, settings: Settings) -> Manifest:
    """With references and no hypotheses, the manifest holds just the references."""
    return _Builder(engine, settings).build()


class _Builder:
    def __init__(self, engine: Engine, settings: Settings) -> None:
        self._engine, self._settings = engine, settings
        self._sources: list[_Source] = []
        self._variants: dict[str, list[pa.DataType]] = {}
        self._numbered: Counter[str | None] = Counter()

    def build(self) -> Manifest:
        settings = self._settings
        self._open()
        names = [name for crossed in settings.by for name in crossed] + list(settings.bins)
        slice_columns = tuple(dict.fromkeys(name for name in names if name not in _OWN_SLICES))
        cluster = settings.cluster_by or next(filter(self._holder_of_reference, ("speaker", "recording")), None)
        # Each extra column comes from the first kind of input that has it.
        wanted = {f"by{index}": name for index, name in enumerate(slice_columns) if name != LENGTH}
        wanted |= {slice_column(name): name for name in slice_columns if name != LENGTH}
        wanted |= {"cluster": cluster} if cluster else {}
        wanted |= {f"{side}_offset": name for side in ("ref", "hyp") if (name := getattr(settings, f"{side}_offset"))}
        extras = {role: (name, self._holder(name) or self._missing(name)) for role, name in wanted.items()}
        for role in ("lang", "duration", "keywords"):
            if holder := self._holder(role) if role != "lang" else self._holder_of_reference(role):
                extras[role] = (role, holder)

        frames = {side: self._frame(side, extras) for side in dict.fromkeys(source.side for source in self._sources)}
        manifest = Manifest(
            self._sources[0].shard.name,
            frames.get("paired") or frames["ref"],
            slice_columns,
            {name: edges for name in slice_columns if (edges := self._edges(name))},
            None if cluster == "utt_id" else cluster,
            bool(settings.dataset or self._holder("dataset")),
        )
        manifest.by = all_slices(settings.by, settings.bins, manifest.has_dataset)
        if "hyp" in frames:
            self._pair(manifest, frames["ref"], frames["hyp"])
        elif "paired" in frames:
            self._require_unique(manifest.frame, [key for key in KEY if key in manifest.frame.names], "paired")
        if "metadata" in frames:
            manifest.frame = self._with_metadata(manifest.frame, frames["metadata"])
        final = keep(*manifest.frame.names)
        for role in ("dataset", "lang"):
            final[role] = Text((role,) if role in final else None, getattr(settings, role))
        manifest.frame = manifest.frame.select(final)
        return manifest

    def _open(self) -> None:
        settings, options = self._settings, self._settings.read_options
        for name, data in settings.manifests:
            self._add(open_input(self._engine, data, "paired", options), "paired", name)
        if settings.ref is not None:
            ref = open_input(self._engine, settings.ref, "ref", options)
            hyps = [open_input(self._engine, data, "hyp", options) for _, data in settings.hyp]
            stems = Counter(hyp.stem for hyp in hyps)
            self._add(ref, "ref")
            for (name, data), hyp in zip(settings.hyp, hyps, strict=True):
                default = (
                    DEFAULT_SYSTEM if not isinstance(data, str) else hyp.stem if stems[hyp.stem] == 1 else hyp.name
                )
                self._add(fitted(self._engine, ref, hyp), "hyp", name, default)
        if settings.metadata is not None:
            by_extension = type(options)(encoding=options.encoding, columns=options.columns)
            self._add(open_input(self._engine, settings.metadata, "metadata", by_extension), "metadata")

    def _add(self, source: Input, side: Side, system: str | None = None, default: str = DEFAULT_SYSTEM) -> None:
        for shard in source.shards:
            roles = find_roles(shard.schema, side, self._settings.column, shard.name)
            if side in ("ref", "hyp") and self._settings.hyp and "utt_id" not in roles:
                raise AsrevalError(
                    f"{shard.name}: no id column to join on; columns found: {', '.join(shard.schema.names)}. "
                    "Name it with --column utt_id=NAME"
                )
            self._sources.append(_Source(shard, side, roles, system, default))

    def _holder(self, name: str, sides: tuple[Side, ...] = ("paired", "ref", "metadata", "hyp")) -> Side | None:
        return next((side for side in sides for s in self._sources if s.side == side and s.find(name)), None)

    def _holder_of_reference(self, name: str) -> Side | None:
        """What a system says of the language or the speaker must not change how it is judged."""
        return self._holder(name, ("paired", "ref", "metadata"))

    def _missing(self, name: str) -> Side:
        found = dict.fromkeys(column for source in self._sources for column in source.shard.schema.names)
        raise AsrevalError(f"{self._sources[0].shard.name}: no column {name!r}; columns found: {', '.join(found)}")

    def _edges(self, name: str) -> tuple[float, ...] | None:
        if name in self._settings.bins:
            return self._settings.bins[name]
        if name == LENGTH:
            return WHOLE_SCALE
        paths = [(source.shard.schema, path) for source in self._sources if (path := source.find(name))]
        is_float = all(pa.types.is_floating(type_at(*column)) for column in paths)
        return ANY_SCALE if comparable(name) in _MEASURES or (is_float and name not in ROLES) else None

    def _frame(self, side: Side, extras: dict[str, tuple[str, Side]]) -> Frame:
        wanted = {role: name for role, (name, holder) in extras.items() if holder == side}
        frames = [s.shard.select(self._selection(s, wanted)) for s in self._sources if s.side == side]
        return frames[0].union(frames[1:])

    def _selection(self, source: _Source, extras: dict[str, str]) -> dict[str, ColumnPath | Text]:
        roles, side = source.roles, source.side
        selection: dict[str, ColumnPath | Text] = {}
        if "utt_id" in roles:
            selection["utt_id"] = self._key(source, "utt_id")
        elif side != "metadata":
            self._numbered[source.system] += 1
            selection["utt_id"] = Text((ROW_NUMBER,), prefix=f"{self._numbered[source.system]}:")
        if side in ("paired", "hyp"):
            has_column = "system" in roles and not source.system
            name = source.system or source.default_system
            selection["system"] = self._key(source, "system", name) if has_column else Text(None, name)
        if self._holder("dataset", (side,)):
            default = self._settings.dataset or ""
            selection["dataset"] = self._key(source, "dataset", default) if "dataset" in roles else Text(None, default)
        if side == "ref":
            selection["has_ref"] = Text(None, "y")
        if self._joins_on_recording and side != "hyp" and "recording" in roles:
            selection["recording"] = self._key(source, "recording", "")
        texts = {role: roles[role] for role in ("ref", "hyp", "ref_words", "hyp_words") if role in roles}
        for role, path in (
            texts | {role: path for role, name in extras.items() if (path := source.find(name))}
        ).items():
            kind = type_at(source.shard.schema, path)
            require_usable(source.shard.name, role, path, kind)
            if role == "lang":
                selection[role] = Text(path)
            elif not pa.types.is_null(kind):
                kinds = self._variants.setdefault(role, [])
                kinds += [kind] * (kind not in kinds)
                selection[f"{role}{VARIANT}{kinds.index(kind)}"] = path
        return selection

    def _key(self, source: _Source, role: str, default: str | None = None) -> Text:
        path = source.roles[role]
        require_key(source.shard.name, role, path, type_at(source.shard.schema, path))
        return Text(path, default)

    @property
    def _joins_on_recording(self) -> bool:
        return any(source.side == "metadata" and "utt_id" not in source.roles for source in self._sources)

    def _pair(self, manifest: Manifest, ref: Frame, hyp: Frame) -> None:
        keys = ["dataset", "utt_id"] if "dataset" in ref.names and "dataset" in hyp.names else ["utt_id"]
        self._require_unique(ref, keys, "ref")
        self._require_unique(hyp, ["system", *keys], "hyp")
        manifest.hypotheses, manifest.sides = hyp.counted("system"), {"ref": ref, "hyp": hyp}
        expected = [ref.select(keep(*ref.names) | {"system": Text(None, system)}) for system in manifest.hypotheses]
        manifest.frame = expected[0].union(expected[1:]).join(hyp, ["system", *keys], "full")

    def _with_metadata(self, rows: Frame, metadata: Frame) -> Frame:
        key = "utt_id" if "utt_id" in metadata.names else "recording"
        name = next(source.shard.name for source in self._sources if source.side == "metadata")
        if key not in metadata.names:
            raise AsrevalError(f"{name}: no id or recording column to join on. Name it with --column utt_id=NAME")
        keys = [key, *(["dataset"] if "dataset" in metadata.names and "dataset" in rows.names else [])]
        self._require_unique(metadata, keys, "metadata")
        if key not in rows.names:  # whole recordings are the utterances
            rows = rows.select(keep(*rows.names) | {key: ("utt_id",)})
        if not rows.select(keep(*keys)).join(metadata.select(keep(*keys)), keys, "inner").count():
            theirs, ours = (frame.select(keep(key)).head(1)[key][0].as_py() for frame in (metadata, rows))
            raise AsrevalError(f"{name}: no {key} in common with the utterances: it has {theirs!r}, they have {ours!r}")
        return rows.join(metadata, keys, "left")

    def _require_unique(self, frame: Frame, keys: list[str], side: Side) -> None:
        if not (bad := frame.bad_keys(keys)):
            return
        files = list(dict.fromkeys(source.shard.name for source in self._sources if source.side == side))
        where = ", ".join(files[:_SHOWN_IDS]) + ", ..." * (len(files) > _SHOWN_IDS)
        if any(None in key.values() for key in bad):
            raise AsrevalError(f"{where}: some rows have no id")
        shown = "; ".join(", ".join(f"{name}={value!r}" for name, value in key.items()) for key in bad)
        hint = ". If the files hold different systems, name them: NAME=PATH" * (side == "paired" and len(files) > 1)
        raise AsrevalError(f"{where}: duplicate ids: {shown}{hint}")
