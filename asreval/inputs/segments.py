"""Rows that are stretches of a recording: their ids, those that are not scored, and turns of speakers."""

import math
from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from asreval.inputs.transcripts import columns_of, table_of
from asreval.inputs.words import listed
from asreval.metrics.rows import TIMED_WORDS, Rows
from asreval.support.arrays import Array, run_starts, strings, to_arrow, to_numpy
from asreval.support.errors import AsrevalError
from asreval.support.values import codes, is_true, ranks

GROUP = ("dataset", "system", "recording")
MADE_UP_ID = r"_\d{4,}\.\d{3}_\d{4,}\.\d{3}(_\d+)?$"
_IGNORED = "ignore_time_segment_in_scoring"


def is_ignored(rows: Rows, side: str = "ref") -> Array:
    """Segments that bear NIST's mark for a stretch of time in which nothing is scored."""
    has_mark = is_true(pc.match_substring(rows.text(side)[0], _IGNORED, ignore_case=True))
    return has_mark & rows.present("start" if side == "ref" else "hyp_start")


def ignored_rows(spans: list[list[Any]]) -> pa.Table:
    """Segments from each one's recording, channel, start and end."""
    rows = [(f"{_IGNORED}_{number}", *span, _IGNORED) for number, span in enumerate(spans)]
    return pa.table(list(zip(*rows, strict=True)), ["utt_id", "recording", "channel", "start", "end", "text"])


def without_ignored(batch: pa.RecordBatch) -> Iterator[pa.Table]:
    yield pa.Table.from_batches([batch.filter(to_arrow(~is_ignored(Rows(batch))))])


def recordings_of(rows: Rows, keys: tuple[str, ...] = GROUP) -> Array:
    """A number for each row's recording, which differs between systems and between datasets."""
    numbers = np.zeros(rows.size, np.int64)
    for name in keys:
        numbers = codes(to_arrow(numbers * rows.size + codes(rows.label(name)))).astype(np.int64)
    return numbers


def with_ids(source: str, prefix: str, batch: pa.RecordBatch) -> Iterator[pa.Table]:
    yield pa.Table.from_batches([batch]).append_column("utt_id", segment_ids(source, prefix, Rows(batch)))


def segment_ids(source: str, prefix: str, rows: Rows) -> pa.Array:
    """For whole recordings, ids made of each segment's place. `prefix` is `hyp_` for a hypothesis's columns."""
    if "recording" not in rows or rows.label("recording").null_count:
        raise AsrevalError(f"{source}: some rows have neither an id nor a recording")
    groups, start, end = recordings_of(rows), rows.numbers(f"{prefix}start"), rows.numbers(f"{prefix}end")
    recordings, channels = (rows.label(name).to_pylist() for name in ("recording", f"{prefix}channel"))
    text_ranks = ranks(rows.text("hyp" if prefix else "ref")[0])
    sizes, times = np.bincount(groups)[groups].tolist(), np.stack([start, end], axis=1).tolist()
    ids, group_of = [""] * rows.size, groups.tolist()
    seen: Counter[tuple[int, str]] = Counter()
    for row in np.lexsort((text_ranks, rows.numbers(f"{prefix}position"))).tolist():
        first, last = times[row]
        is_timed = math.isfinite(first + last)
        place = [channels[row], f"{first:08.3f}", f"{last:08.3f}"] if is_timed else []
        name = "_".join(filter(None, [recordings[row], *place])) if sizes[row] > 1 else recordings[row]
        seen[group_of[row], name] += 1
        number = seen[group_of[row], name]
        if sizes[row] > 1 and not is_timed:
            ids[row] = f"{name}_{number:06}"
        else:
            ids[row] = name if number == 1 else f"{name}_{number}"
    return strings(ids)


def turns(column: str, schema: pa.Schema, batch: pa.RecordBatch) -> Iterator[pa.Table]:
    """References whose words or cues name speakers, as a segment for each run of one speaker's words."""
    rows = Rows(batch)
    lists = rows.column(column, TIMED_WORDS)
    parts, counts = lists.flatten().flatten(), to_numpy(lists.value_lengths(), np.int32)
    if not counts.all():
        raise AsrevalError(f"reference {rows.label('utt_id')[counts.argmin()].as_py()!r} has no words with speakers")
    row = np.arange(rows.size).repeat(counts)
    first = run_starts(row, codes(parts[3])).nonzero()[0]
    start, end = (
        edge.reduceat(to_numpy(times, np.float64, np.nan), first)
        for edge, times in ((np.fmin, parts[1]), (np.fmax, parts[2]))
    )
    columns = columns_of(batch.take(to_arrow(row[first])))
    columns |= {
        "recording": pc.coalesce(rows.label("recording"), rows.label("utt_id")).take(to_arrow(row[first])),
        "speaker": parts[3].take(to_arrow(first)),
        "ref_words": listed(parts, np.diff(first, append=len(row)), np.ones(len(first), bool)),
        "position": to_arrow(first - row.searchsorted(row[first])),
    }
    columns["ref"] = Rows(pa.table({"ref_words": columns["ref_words"]})).transcripts("ref")
    times = {"start": start, "end": end, "duration": end - start}
    columns |= {name: to_arrow(values, ~np.isnan(values)) for name, values in times.items()}
    yield table_of(columns, schema)
