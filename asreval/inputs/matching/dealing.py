"""Deal out each recording's hypothesis among the segments of its reference."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from asreval.align.limits import require_within_limits
from asreval.align.scorer import scorer_for
from asreval.inputs.matching.neighbours import NOBODY, nearest_marked
from asreval.inputs.matching.placing import Segments, by_clock, by_text
from asreval.inputs.matching.spoken import Spoken, finite, spoken_words
from asreval.inputs.matching.twins import uncrossed
from asreval.inputs.segments import GROUP, is_ignored, recordings_of
from asreval.inputs.transcripts import columns_of, table_of
from asreval.metrics.rows import Rows
from asreval.support.arrays import Array, null_unless, offsets_of, ranges, to_arrow
from asreval.support.errors import AsrevalError
from asreval.support.garbage import collector_paused
from asreval.support.values import codes, filled, is_true, ranks
from asreval.text.alternatives import BEGIN, END
from asreval.text.languages.codes import language_tag
from asreval.text.languages.registry import family_of
from asreval.text.profiles import Profile

_LONGEST_WORD = 20.0  # seconds; where most words seem longer, the times are in another unit
_RELATIVE_SLACK = 1.0  # seconds

Track = tuple[list[int], list[int]]  # rows of the reference, and the rows of the hypothesis that go with them


@dataclass(frozen=True)
class Dealer:
    """Takes whole recordings, with the rows of both sides, and gives manifest rows.

    Those are the reference's scored segments with their words, and any hypothesis that has no reference.
    """

    schema: pa.Schema
    keys: tuple[str, ...]  # of a recording
    hyp_columns: frozenset[str]  # what a segment inherits from the hypothesis, such as a column to slice by
    profile: Profile
    lang: str | None

    def __call__(self, batch: pa.RecordBatch) -> Iterator[pa.Table]:
        batch = _in_order(batch, self.keys)
        rows = Rows(batch)
        is_ref, recording = rows.present("has_ref"), recordings_of(rows, self.keys)
        texts = filled(rows.transcripts("ref"))
        for side in (texts, rows.transcripts("hyp")):
            require_within_limits(side, lambda row: f"utterance {rows.label('utt_id')[row].as_py()!r}")
        segments = Segments(texts, finite(rows.numbers("start")), finite(rows.numbers("end")), is_ignored(rows))
        words = spoken_words(rows, _starts(rows, "hyp_", recording), rows.numbers("hyp_end"))
        # A hypothesis can mark a stretch as ignored too, and then says nothing.
        words = words.take((~is_ignored(rows, "hyp")[words.row]).nonzero()[0])
        turns, counts = words.turn_times(), np.bincount(words.row, minlength=rows.size)
        firsts, speakers, is_judged = offsets_of(counts), codes(rows.label("speaker")), "spoken" in self.schema.names

        # For each word, its row in the manifest and the word that `spoken` shows for it; for each row, its hypothesis.
        owners, shown = words.row.copy(), np.arange(len(words))
        donors, kept = np.full(rows.size, NOBODY), ~segments.ignored
        for said, heard in _tracks(rows, recording, is_ref):
            members = ranges(firsts[heard], counts[heard])
            members = members[turns[members].argsort(kind="stable")]
            donors[said], kept[heard], owners[members] = heard[0], False, said[0]
            if len(said) > 1 and len(members) and not segments.ignored[said].all():
                track, own = segments.take(np.array(said)), words.take(members)
                places = self._places(rows, said[0], heard[0], track, own)
                owners[members] = np.take(said, places)
                shown[members] = members[uncrossed(own, places, track, speakers[said])] if is_judged else members

        dealt = np.lexsort((turns, owners))
        found = words.take(dealt).as_rows(owners[dealt], rows.size)
        if is_judged:
            order, shown = _order(words, rows, recording), shown[dealt]
            found["spoken"] = words.take(shown).as_spoken(order[shown], owners[dealt], rows.size)
        columns = columns_of(batch) | {name: null_unless(donors != NOBODY, values) for name, values in found.items()}
        donors = np.where(is_ref, donors, np.arange(rows.size))
        columns |= {name: columns[name].take(to_arrow(donors, donors != NOBODY)) for name in self.hyp_columns}
        yield table_of(columns, self.schema).filter(to_arrow(kept))

    @collector_paused()
    def _places(self, rows: Rows, first_said: int, first_heard: int, segments: Segments, words: Spoken) -> Array:
        """Each word's place among the segments of its track."""
        _require_seconds(rows.label("recording")[first_heard].as_py(), segments, words)
        is_stm = rows.present("channel")[first_said] and not np.isnan(segments.end).any()
        is_ctm = rows.present("hyp_channel")[first_heard] and not rows.present("hyp_start")[first_heard]
        if self.profile.name == "none" and is_stm and is_ctm and not np.isnan(words.middle).any():
            places = by_clock(segments, words)
        else:
            language = language_tag(rows.label("lang")[first_said].as_py() or self.lang)
            places = by_text(segments, words, scorer_for(self.profile, family_of(language)), language)
        begins, ends = (is_true(pc.starts_with(words.text, marker)).nonzero()[0] for marker in (BEGIN, END))
        for first, last in zip(begins, ends, strict=False):  # alternatives move as one
            places[first : last + 1] = places[first + 1 : last].max(initial=0)
        return places


def with_spoken(schema: pa.Schema, batch: pa.RecordBatch) -> Iterator[pa.Table]:
    """Whole recordings whose rows already hold their own hypotheses, with the words of those as `spoken`."""
    batch = _in_order(batch)
    rows = Rows(batch)
    is_timed = ~np.isnan(rows.numbers("hyp_start") + rows.numbers("hyp_end"))
    start, end = (np.where(is_timed, rows.numbers(f"hyp_{edge}"), rows.numbers(edge)) for edge in ("start", "end"))
    words = spoken_words(rows, finite(start), end)
    before_its_row = words.middle < (start - _RELATIVE_SLACK)[words.row]
    if (before_its_row & (words.middle <= (end - start + _RELATIVE_SLACK)[words.row])).sum() > len(words) / 2:
        raise AsrevalError(
            "the hypothesis's word times seem to count from each segment's start, and --speakers needs them to count "
            "from the recording's. Name the column with each segment's start in --hyp-offset COLUMN"
        )
    columns = columns_of(batch)
    spoken = words.as_spoken(_order(words, rows, recordings_of(rows)), words.row, rows.size)
    columns["spoken"] = null_unless(rows.present("hyp") | rows.present("hyp_words"), spoken)
    yield table_of(columns, schema)


def _in_order(batch: pa.RecordBatch, keys: tuple[str, ...] = GROUP) -> pa.RecordBatch:
    """Each recording's rows by time, then as they were written. Engines hand them over in any order."""
    rows = Rows(batch)
    recording, places = recordings_of(rows, keys), (rows.numbers("hyp_position"), rows.numbers("position"))
    as_written = np.lexsort((ranks(rows.label("utt_id")), *places, recording))
    rows, recording = Rows(batch.take(to_arrow(as_written))), recording[as_written]
    times = [edge for side in ("hyp_", "") for edge in (rows.numbers(f"{side}end"), _starts(rows, side, recording))]
    by_time = np.lexsort((*times, recording))
    return batch.take(to_arrow(as_written[by_time]))


def _starts(rows: Rows, prefix: str, recording: Array) -> Array:
    """Among segments with times, one without begins where the one before it ends."""
    start, end = finite(rows.numbers(f"{prefix}start")), finite(rows.numbers(f"{prefix}end"))
    lender = nearest_marked(~np.isnan(start), 2 * recording + rows.present("has_ref"))
    lent = np.where(lender < np.arange(rows.size), np.fmax(start, end)[lender], start[lender])
    return np.where(lender != NOBODY, lent, np.nan)


def _order(words: Spoken, rows: Rows, recording_of_row: Array) -> Array:
    """Each word's place in its recording's hypothesis. As in meeteval, segments that start together stay as written."""
    recording, as_written = recording_of_row[words.row], rows.numbers("hyp_position")[words.row]
    order = np.empty(len(words), np.int64)
    order[np.lexsort((as_written, words.turn_times(), recording))] = np.arange(len(words))
    return order - recording.searchsorted(recording)


def _tracks(rows: Rows, recording: Array, is_ref: Array) -> Iterator[Track]:
    """Channels go by name. Where no name is shared and either side has just one, they are all one track."""
    channels = pc.utf8_lower(filled(pc.coalesce(rows.label("channel"), rows.label("hyp_channel")))).to_pylist()
    recordings: dict[int, tuple[dict[str, list[int]], dict[str, list[int]]]] = defaultdict(lambda: ({}, {}))
    numbers, sides = recording.tolist(), (~is_ref).astype(int).tolist()
    for row in rows.present("recording").nonzero()[0].tolist():
        recordings[numbers[row]][sides[row]].setdefault(channels[row], []).append(row)
    for said, heard in recordings.values():
        if shared := [channel for channel in said if channel in heard]:
            yield from ((said[channel], heard[channel]) for channel in shared)
        elif said and heard and (len(said) == 1 or list(heard) == [""]):
            yield sorted(chain(*said.values())), sorted(chain(*heard.values()))


def _require_seconds(recording: str, segments: Segments, words: Spoken) -> None:
    too_long = np.maximum(words.end - words.start, np.abs(np.diff(words.start, prepend=words.start[0]))) > _LONGEST_WORD
    if too_long.mean() > 0.5 and words.end.max() > 10 * segments.end.max():
        raise AsrevalError(
            f"recording {recording!r}: the hypothesis's times look like milliseconds, not seconds. "
            "Give the unit with --hyp-time-unit ms"
        )
