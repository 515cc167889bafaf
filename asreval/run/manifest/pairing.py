"""Give each reference its hypotheses: by id, or by recording where the two sides are cut differently."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

from asreval.engines.frames import Frame, Text, keep
from asreval.inputs import segments
from asreval.inputs.matching.names import Name, counterparts
from asreval.metrics.columns import KEY
from asreval.metrics.rows import SPOKEN, TIMED_WORDS, Rows
from asreval.run.manifest.finishing import settled
from asreval.run.manifest.loading import Transcripts, by_recording, has_any
from asreval.run.settings import Settings
from asreval.support.arrays import Array, text_array
from asreval.support.errors import AsrevalError
from asreval.support.values import is_true

_MOST_NAMES = 200_000  # that the driver looks through for other spellings
# What places a hypothesis in its recording, and is of no use once it has its reference.
_HYP_PLACES = ("hyp_channel", "hyp_start", "hyp_end", "hyp_position", "hyp_speaker", "hyp_cues")


@dataclass(frozen=True)
class Paired:
    frame: Frame
    hypotheses: dict[str, int]  # rows of each system
    rows: int  # references that must be scored or rejected, over all systems


def pair(ref: Transcripts, hyps: list[Transcripts], settings: Settings) -> Paired:
    ref.require_unique(_id_keys(ref, hyps[0]))
    scored = _without_ignored(ref)
    groups: dict[bool, list[Transcripts]] = {}
    for is_dealt, hyp in (_fitted(ref, hyp) for hyp in hyps):
        groups.setdefault(is_dealt, []).append(hyp)
    frames: list[Frame] = []
    hypotheses: dict[str, int] = {}
    for is_dealt, (first, *others) in groups.items():
        hyp = first.union(others)
        if hyp.has_own_ids or others:
            hyp.require_unique(["system", *_id_keys(ref, hyp)])
        systems = hyp.keys.counted("system")
        if both := systems.keys() & hypotheses.keys():
            raise AsrevalError(f"{hyp.name}: system {min(both)!r} is given both by id and by recording")
        hypotheses |= systems
        match, references = (_dealt, ref.frame) if is_dealt else (_joined, scored.frame)
        each = [references.select(keep(*references.names) | {"system": Text(None, name)}) for name in systems]
        frames.append(match(_union(each), hyp.frame, settings))
    return Paired(_union(frames), hypotheses, scored.keys.count() * len(hypotheses))


def _union(frames: list[Frame]) -> Frame:
    return frames[0].union(frames[1:]) if frames[1:] else frames[0]


def as_given(rows: Transcripts, settings: Settings) -> Paired:
    """For a manifest that holds both sides, or just references."""
    if not rows.has("system"):
        rows = _without_ignored(rows)
    else:
        rows.require_unique(KEY, ". If the files hold different systems, name them: NAME=PATH" * (len(rows.files) > 1))
    return Paired(_with_spoken(settled(rows.frame, settings), settings), {}, rows.keys.count())


def _without_ignored(ref: Transcripts) -> Transcripts:
    if not ref.has("start", "ref"):
        return ref
    return ref.with_frame(ref.frame.map(segments.without_ignored, ref.frame.schema))


def _with_spoken(frame: Frame, settings: Settings) -> Frame:
    """For rows that hold their own hypotheses."""
    if not settings.speakers:
        return frame
    from asreval.inputs.matching import dealing

    schema = _without_places(frame.schema).append(pa.field("spoken", SPOKEN))
    return by_recording(frame).map(partial(dealing.with_spoken, schema), schema)


def _without_places(schema: pa.Schema) -> pa.Schema:
    return pa.schema([field for field in schema if field.name not in _HYP_PLACES])


def _id_keys(ref: Transcripts, hyp: Transcripts) -> list[str]:
    return ["dataset", "utt_id"] if "dataset" in ref.keys.names and hyp.has("dataset") else ["utt_id"]


def _joined(ref: Frame, hyp: Frame, settings: Settings) -> Frame:
    keys = [key for key in ("system", "dataset", "utt_id") if key in ref.names and key in hyp.names]
    unused = {"recording", "source_file", *_HYP_PLACES * (not settings.speakers)}
    rows = ref.join(hyp.select(keep(*(name for name in hyp.names if name not in unused))), keys, "full")
    return _with_spoken(settled(rows, settings), settings)


def _dealt(ref: Frame, hyp: Frame, settings: Settings) -> Frame:
    from asreval.inputs.matching.dealing import Dealer

    ref = _with_recording(ref)
    shared = [key for key in segments.GROUP if key in ref.names and key in hyp.names]
    rows = ref.union([settled(hyp.select(keep(*(name for name in hyp.names if name != "duration"))), settings)])
    found = {"hyp": pa.string(), "hyp_words": TIMED_WORDS} | ({"spoken": SPOKEN} if settings.speakers else {})
    schema = pa.schema({field.name: field.type for field in _without_places(rows.schema)} | found)
    inherited = frozenset(schema.names) - {*ref.names, *found}
    dealer = Dealer(schema, tuple(shared), inherited, settings.profile, settings.lang)
    return settled(rows.together(shared).map(dealer, schema), settings)


def _with_recording(frame: Frame) -> Frame:
    """A row that names no recording is one."""
    return frame.select({"recording": ("utt_id",)} | keep(*frame.names))


def _fitted(ref: Transcripts, hyp: Transcripts) -> tuple[bool, Transcripts]:
    """Whether the hypothesis must be dealt out by recording, and the hypothesis with the reference's names."""
    is_named_by_place = not hyp.has_own_ids or (
        hyp.has("recording", "hyp_start") and has_any(hyp.keys, _has_made_up_id)
    )
    if is_named_by_place and ref.has("recording"):
        return True, _with_ref_recordings(ref, hyp)
    ids = _id_keys(ref, hyp)
    strays = _names(hyp.keys.join(ref.keys.select(keep(*ids)), ids, "anti"), "utt_id")
    unclaimed = _names(ref.keys.join(hyp.keys.select(keep(*ids)), ids, "anti"), "utt_id") if strays else []
    renames = _counterparts(ref, unclaimed, hyp, strays)
    by_id, strays = _renamed(hyp, "utt_id", renames), [name for name in strays if name not in renames]
    if is_named_by_place:  # and so are the references, unless they are whole recordings
        is_dealt = bool(strays)
    elif hyp.has("recording") and (hyp.has("hyp_start") or not hyp.has("hyp_channel")):
        is_dealt = _is_cut_otherwise(ref, by_id)
    else:  # a row that has no reference may be a whole recording, or one channel of it
        wholes = [Name(name.recording or name.text) for name in strays if ref.has("recording") or name.recording]
        is_dealt = bool(wholes and _counterparts(ref, _recordings(ref), hyp, wholes))
    return is_dealt, _with_ref_recordings(ref, hyp) if is_dealt else by_id


def _has_made_up_id(rows: Rows) -> Array:
    """As `asreval convert` leaves them."""
    return is_true(pc.match_substring_regex(rows.label("utt_id"), segments.MADE_UP_ID))


def _is_cut_otherwise(ref: Transcripts, hyp: Transcripts) -> bool:
    """For segments with ids of their own. Equal ids on other stretches of time are mere numbering."""
    ids = _id_keys(ref, hyp)
    shared = hyp.keys.select(keep(*ids)).join(ref.keys.select(keep(*ids)), ids, "inner").count()
    if not shared or not (ref.has("recording", "start") and hyp.has("hyp_start")):
        return not shared
    edges = ["start", "end"] if ref.has("end") and hyp.has("hyp_end") else ["start"]
    theirs = hyp.frame.select(keep(*ids) | {edge: (f"hyp_{edge}",) for edge in edges})
    return theirs.join(ref.frame.select(keep(*ids, *edges)), [*ids, *edges], "inner").count() < shared


def _with_ref_recordings(ref: Transcripts, hyp: Transcripts) -> Transcripts:
    hyp = replace(hyp, frame=_with_recording(hyp.frame), keys=_with_recording(hyp.keys))
    theirs = [Name(name.text) for name in _recordings(ref)]
    return _renamed(hyp, "recording", _counterparts(ref, theirs, hyp, _recordings(hyp)))


def _recordings(side: Transcripts) -> list[Name]:
    return _names(side.keys if "recording" in side.keys.names else _with_recording(side.frame), "recording")


def _names(frame: Frame, column: str) -> list[Name]:
    columns = [name for name in (column, "recording", "channel", "hyp_channel") if name in frame.names]
    names = _names_in(Rows(frame.select(keep(*columns)).distinct().head(_MOST_NAMES)), column)
    return [name for name in names if name.text is not None]


def _names_in(rows: Rows, column: str) -> list[Name]:
    channels = pc.coalesce(rows.label("channel"), rows.label("hyp_channel"))
    return list(map(Name, rows.label(column).to_pylist(), rows.label("recording").to_pylist(), channels.to_pylist()))


def _counterparts(ref: Transcripts, theirs: list[Name], hyp: Transcripts, ours: list[Name]) -> dict[Name, str]:
    """Two single files belong together whatever their names."""
    is_one_each = len({name.text for name in theirs}) == len({name.text for name in ours}) == 1
    if is_one_each and all(
        side.has("source_file") and len(side.keys.counted("source_file")) == 1 for side in (ref, hyp)
    ):
        return dict.fromkeys(ours, theirs[0].text)
    names_files = any(side.has(role) for side in (ref, hyp) for role in ("source_file", "recording", "audio"))
    return counterparts(theirs, ours, names_files)


def _renamed(hyp: Transcripts, column: str, names: dict[Name, str]) -> Transcripts:
    names = {name: new for name, new in names.items() if name.text != new}

    def rename(batch: pa.RecordBatch) -> Iterator[pa.Table]:
        texts = text_array([names.get(name, name.text) for name in _names_in(Rows(batch), column)])
        yield pa.Table.from_batches([batch]).set_column(batch.schema.get_field_index(column), column, texts)

    return hyp.with_frame(hyp.frame.map(rename, hyp.frame.schema)) if names else hyp
