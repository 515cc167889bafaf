"""The inputs of a run as one manifest, with a row for each key and a column for each role."""

from dataclasses import dataclass

from asreval.engines.frames import Engine, Frame, keep
from asreval.inputs.roles import Side
from asreval.metrics.columns import KEY
from asreval.metrics.slicing import all_slices
from asreval.run.manifest import finishing, pairing
from asreval.run.manifest.holders import Holders, Source, open_sources
from asreval.run.manifest.loading import Loader, Transcripts, has_any
from asreval.run.settings import Settings
from asreval.run.sources import Input
from asreval.support.errors import AsrevalError
from asreval.support.storage import InputFile

_SHOWN_IDS = 3


@dataclass
class Manifest:
    name: str  # of the input that holds the references
    frame: Frame
    files: list[InputFile]
    rows: int  # references that must be scored or rejected, over all systems
    by: tuple[tuple[str, ...], ...]
    slice_columns: tuple[str, ...]
    ranges: dict[str, tuple[float, ...]]
    cluster: str | None
    hyp_names_speakers: bool
    hypotheses: dict[str, int]  # rows of each system, where the sides came apart
    sides: dict[Side, list[Transcripts]]

    def has(self, role: str) -> bool:
        return role in self.frame.names

    def example_ids(self, side: Side) -> str:
        ids = self.sides[side][0].keys.select(keep("utt_id")).head(_SHOWN_IDS)["utt_id"]
        return ", ".join(map(repr, ids.to_pylist()))


def build_manifest(engine: Engine, settings: Settings) -> Manifest:
    """With references and no hypotheses, the manifest holds just the references."""
    opened = open_sources(engine, settings)
    _require_as_many_lines([data for data, sources in opened if sources[0].side != "metadata"])
    inputs = _with_chunks_told_apart(settings, [sources for _, sources in opened])
    holders = Holders(settings, [source for sources in inputs for source in sources])
    loader = Loader(holders)
    sides: dict[Side, list[Transcripts]] = {}
    for sources in inputs:
        sides.setdefault(sources[0].side, []).append(loader.read(sources))

    first, *others = sides.get("paired") or sides["ref"]
    ref = first.union(others)
    if "metadata" in sides:
        ref = finishing.with_metadata(ref, sides["metadata"][0])
    named = [(hyp, _names_speakers(hyp)) for hyp in sides.get("hyp") or sides.get("paired", [])]
    if settings.speakers:
        _require_speakers(ref, [hyp for hyp, has_speakers in named if not has_speakers])
    paired = pairing.pair(ref, sides["hyp"], settings) if "hyp" in sides else pairing.as_given(ref, settings)
    may_recur = holders.cluster == "speaker" and not settings.cluster_by
    nameless_in = finishing.datasets_with_nameless_speakers(ref, settings.dataset) if may_recur else []
    return Manifest(
        name=first.files[0],
        frame=finishing.finished(paired.frame, settings, nameless_in),
        files=[file for data, _ in opened for file in data.files],
        rows=paired.rows,
        by=all_slices(holders.by, settings.bins, bool(settings.dataset or holders.sides_with_dataset)),
        slice_columns=holders.slice_columns,
        ranges=holders.ranges,
        cluster=None if holders.cluster == "utt_id" else holders.cluster,
        hyp_names_speakers=any(has_speakers for _, has_speakers in named),
        hypotheses=paired.hypotheses,
        sides=sides,
    )


def _require_as_many_lines(inputs: list[Input]) -> None:
    if inputs[0].format != "lines":
        return
    ref, *hyps = (data.count() for data in inputs if data.format == "lines")
    if other := set(hyps) - {ref}:
        raise AsrevalError(
            f"--format lines pairs by line number, but the reference has {ref:,} lines "
            f"and the hypothesis has {min(other):,}"
        )


def _with_chunks_told_apart(settings: Settings, inputs: list[list[Source]]) -> list[list[Source]]:
    """Where rows of one audio file differ only by their offsets, as NeMo's may, every such id gets its offset."""
    loader = Loader(Holders(settings, [source for sources in inputs for source in sources]))

    def repeats(sources: list[Source]) -> bool:
        first, *others = (source.shard.select(loader.keys(source)) for source in sources)
        keys = first.union(others)
        return bool(keys.bad_keys([key for key in KEY if key in keys.names]))

    if not any(repeats(sources) for sources in inputs if all(source.may_be_chunked for source in sources)):
        return inputs
    return [[source.chunked() if source.may_be_chunked else source for source in sources] for sources in inputs]


def _names_speakers(hyp: Transcripts) -> bool:
    in_rows = hyp.has("hyp_speaker") and has_any(hyp.frame, lambda rows: rows.present("hyp_speaker"))
    return in_rows or hyp.words_name_speakers("hyp_words", "hyp_cues")


def _require_speakers(ref: Transcripts, without_speakers: list[Transcripts]) -> None:
    for role in ("speaker", "recording"):
        if not ref.has(role):
            raise AsrevalError(
                f"{ref.name}: --speakers needs the {role} of each reference segment, as STM and SegLST have it. "
                f"Name its column with --column {role}=NAME"
            )
    if without_speakers:
        raise AsrevalError(
            f"{without_speakers[0].name}: --speakers needs a hypothesis whose segments or words name speakers, "
            "and this one names none. Name their column with --column hyp_speaker=NAME"
        )
