"""The last step to a manifest: what needs the columns of several inputs side by side."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import pyarrow as pa

from asreval.engines.frames import Frame, Text, keep
from asreval.inputs import speaker_labels
from asreval.inputs.audio import audio_columns
from asreval.inputs.hedges import without_hedges
from asreval.inputs.transcripts import columns_of, table_of, with_offsets
from asreval.metrics.rows import Rows
from asreval.run.manifest.loading import Transcripts
from asreval.run.settings import Settings
from asreval.support.errors import AsrevalError
from asreval.support.values import filled, null_if_empty

_RECURRING_SHARE = 0.75  # of a dataset's recordings
_NEVER_SCORED = ("channel", "position", "source_file", "hyp_speaker", "ref_cues", "hyp_cues")
_FOR_SPEAKERS = ("recording", "start", "end")


@dataclass(frozen=True)
class _Finish:
    schema: pa.Schema
    defaults: dict[str, str | None]
    nameless_in: list[str]

    def __call__(self, batch: pa.RecordBatch) -> Iterator[pa.Table]:
        rows, columns = Rows(batch), columns_of(batch)
        for role, default in self.defaults.items():
            given = null_if_empty(rows.column(role, pa.string()))
            columns[role] = given if default is None else filled(given, default)
        if "audio" in rows:
            columns |= audio_columns(rows)
        if self.nameless_in:
            columns["cluster"] = speaker_labels.within_recordings(rows, filled(columns["dataset"]), self.nameless_in)
        if "speaker" in rows:
            _require_speakers(rows)
        yield table_of(columns, self.schema)


def finished(frame: Frame, settings: Settings, nameless_in: list[str]) -> Frame:
    defaults = {"dataset": settings.dataset, "lang": settings.lang}
    unused = {*_NEVER_SCORED, *_FOR_SPEAKERS * (not settings.speakers)}
    types = {field.name: field.type for field in frame.schema if field.name not in unused}
    schema = pa.schema(
        types | dict.fromkeys(defaults, pa.string()) | ({"audio_offset": pa.float64()} if "audio" in types else {})
    )
    return frame.map(_Finish(schema, defaults, nameless_in), schema)


def settled(frame: Frame, settings: Settings) -> Frame:
    """With the offsets that came from another input applied, and without hedges unless sclite is to be matched."""
    schema = pa.schema([field for field in frame.schema if field.name not in ("ref_offset", "hyp_offset")])
    may_hedge = settings.profile.name == "none"

    def settle(batch: pa.RecordBatch) -> Iterator[pa.Table]:
        columns = with_offsets(columns_of(batch))
        yield table_of(columns if may_hedge else without_hedges(columns), schema)

    return frame.map(settle, schema)


def with_metadata(rows: Transcripts, metadata: Transcripts) -> Transcripts:
    key = "utt_id" if metadata.has("utt_id") else "recording"
    if not metadata.has(key):
        raise AsrevalError(f"{metadata.name}: no id or recording column to join on. Name it with --column utt_id=NAME")
    keys = [key, *["dataset"] * (metadata.has("dataset") and rows.has("dataset"))]
    metadata.require_unique(keys)
    # Where the rows name no recordings, they are whole ones.
    own_keys = {name: (name if rows.has(name) else "utt_id",) for name in keys}
    theirs, ours = metadata.keys.select(keep(*keys)), rows.keys.select(own_keys)
    if not ours.join(theirs, keys, "inner").count():
        first, second = (frame.head(1)[key][0].as_py() for frame in (theirs, ours))
        raise AsrevalError(
            f"{metadata.name}: no {key} in common with the utterances: it has {first!r}, they have {second!r}"
        )
    added = metadata.frame.select(keep(*keys, *(name for name in metadata.frame.names if not rows.has(name))))
    joined = rows.with_frame(rows.frame.select(keep(*rows.frame.names) | own_keys).join(added, keys, "left"))
    return joined if joined.has("recording") and not rows.has("recording") else replace(joined, keys=rows.keys)


def datasets_with_nameless_speakers(rows: Transcripts, default: str | None) -> list[str]:
    """Those in which one label such as A or spk0 recurs in nearly every recording."""
    if not rows.has("cluster", "recording"):
        return []
    frame = rows.keys if {"cluster", "recording"} <= set(rows.keys.names) else rows.frame
    dataset = Text(("dataset",) if "dataset" in frame.names else None, default or "")
    speakers = frame.select(keep("recording", "cluster") | {"dataset": dataset}).distinct()
    counts = speakers.map(speaker_labels.count_nameless, speaker_labels.LABEL_COUNTS).summed().collect().to_pylist()
    if not (recurring := [row for row in counts if row["recordings"] > 1]):
        return []
    totals = speakers.select(keep("dataset", "recording")).distinct().counted("dataset")
    return sorted(
        {row["dataset"] for row in recurring if row["recordings"] > _RECURRING_SHARE * totals[row["dataset"]]}
    )


def _require_speakers(rows: Rows) -> None:
    is_ref = rows.present("ref") | rows.present("ref_words")
    for role in ("speaker", "recording"):
        if (lacks := is_ref & ~rows.present(role)).any():
            raise AsrevalError(f"--speakers: reference {rows.label('utt_id')[lacks.argmax()].as_py()!r} has no {role}")
