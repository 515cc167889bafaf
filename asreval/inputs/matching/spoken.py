"""A hypothesis as single words, each with a time and a speaker, and those words as rows again."""

from dataclasses import dataclass, fields

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from asreval.inputs.matching.neighbours import NOBODY, nearest_marked
from asreval.inputs.matching.spelling import after_spaces, as_in_text, split_words
from asreval.inputs.words import listed
from asreval.metrics.rows import SPOKEN, Rows
from asreval.support.arrays import Array, null_unless, offsets_of, run_starts, to_arrow, to_numpy
from asreval.support.values import filled, joined, valid_utf8

_SECONDS_A_BYTE = 0.07  # of speech written in UTF-8, in most scripts


@dataclass
class Spoken:
    """An item is what the hypothesis gave times to: a word, a chunk or a cue. Times are NaN where none is known."""

    text: pa.Array
    speaker: pa.Array
    spaced: Array  # whether a space stands before the word
    row: Array
    item: Array  # NOBODY for the words of a row's plain text
    item_start: pa.Array
    item_end: pa.Array
    span: Array  # the same for words that share the time of one item or row, by their characters
    start: Array
    end: Array
    middle: Array
    earliest: Array  # the bounds of when a word can have been said
    latest: Array
    place: Array  # among the words of all rows, as they were written

    def __len__(self) -> int:
        return len(self.row)

    def take(self, indices: Array) -> "Spoken":
        columns = (getattr(self, column.name) for column in fields(self))
        return Spoken(*(c[indices] if isinstance(c, np.ndarray) else c.take(to_arrow(indices)) for c in columns))

    def turn_times(self) -> Array:
        """What to sort words by: the start of their span. A row's own order always holds."""
        times = np.nan_to_num(np.where(self.earliest < self.latest, self.earliest, self.start))
        values, ranks = np.unique(times, return_inverse=True)
        lift = self.row * len(values)
        return values[np.maximum.accumulate(ranks + lift) - lift]

    def with_spaces(self, opens_row: Array | None = None) -> pa.Array:
        """Each word with the space that belongs before it. Words that were not neighbours get one."""
        spaced = self.spaced | run_starts(self.place - np.arange(len(self)))
        return after_spaces(self.text, spaced if opens_row is None else spaced & ~opens_row)

    def as_rows(self, owners: Array, size: int) -> dict[str, pa.Array]:
        """The text and the timed words of `size` rows. `owners` is sorted, and holds each word's row."""
        texts = self.with_spaces(run_starts(owners))
        counts = np.bincount(owners, minlength=size)
        first = run_starts(owners, self.item).nonzero()[0]
        starts, ends, speakers = (part.take(to_arrow(first)) for part in (self.item_start, self.item_end, self.speaker))
        parts = [joined(texts, np.append(first, len(self))), starts, ends, speakers]
        has_items = np.bincount(owners[self.item != NOBODY], minlength=size) > 0
        items = listed(parts, np.bincount(owners[first], minlength=size), np.ones(size, bool))
        return {"hyp": joined(texts, offsets_of(counts)), "hyp_words": null_unless(has_items | (counts == 0), items)}

    def as_spoken(self, order: Array, owners: Array, size: int) -> pa.Array:
        start, end = (to_arrow(times, ~np.isnan(times)) for times in (self.start, self.end))
        parts = [self.text, start, end, self.speaker, to_arrow(order)]
        return listed(parts, np.bincount(owners, minlength=size), np.ones(size, bool), SPOKEN)


def spoken_words(rows: Rows, row_start: Array, row_end: Array) -> Spoken:
    """The words of each row's hypothesis, row after row."""
    texts, starts, ends, speakers, item_row, is_item = _items(rows)
    text, item, spaced = split_words(texts, item_row)
    row = item_row[item]
    sizes = to_numpy(pc.binary_length(texts), np.int32)
    start = finite(to_numpy(starts, np.float64, np.nan))
    end, is_timed = _ends(start, to_numpy(ends, np.float64, np.nan), sizes), ~np.isnan(start)
    row_end = _ends(row_start, row_end, np.bincount(item_row, sizes, rows.size))
    # An item without times takes those of the one before it. Where a row has none at all, its words share the row's.
    lender = nearest_marked(is_timed, item_row)
    in_items = (lender != NOBODY)[item]
    edge = np.where(lender < np.arange(len(lender)), end[lender], start[lender])
    opens = np.where(in_items, np.where(is_timed, start, edge)[item], row_start[row])
    closes = np.where(in_items, np.where(is_timed, end, edge)[item], row_end[row])
    span = run_starts(row, np.where(in_items, item, NOBODY)).cumsum() - 1

    letters = to_numpy(pc.utf8_length(text), np.int32).astype(np.int64)
    passed, totals = letters.cumsum(), np.bincount(span, letters)
    passed -= offsets_of(totals.astype(np.int64))[span]
    length, is_shared = np.round(closes - opens, 9), ~in_items | (letters < totals[span])
    start, end = (opens + length * (share / totals[span]) for share in (passed - letters, passed))
    middle = np.where(is_shared, (start + end) / 2, opens + length / 2)
    index = to_arrow(item)
    return Spoken(
        text=text,
        speaker=pc.coalesce(speakers.take(index), rows.label("hyp_speaker").take(to_arrow(row))),
        spaced=spaced,
        row=row,
        item=np.where(is_item[item], item, NOBODY),
        item_start=null_unless(is_item[item], starts.take(index)),
        item_end=null_unless(is_item[item], ends.take(index)),
        span=span,
        start=start,
        end=end,
        middle=middle,
        earliest=np.where(is_shared, opens, middle),
        latest=np.where(is_shared, closes, middle),
        place=np.arange(len(row)),
    )


def finite(times: Array) -> Array:
    return np.where(np.isfinite(times), times, np.nan)


def _ends(starts: Array, ends: Array, sizes: Array) -> Array:
    """Recognizers often leave out the last end. Such a text takes as long as it would to say."""
    return np.where(np.isfinite(ends), np.maximum(ends, starts), starts + sizes * _SECONDS_A_BYTE)


def _items(rows: Rows) -> tuple[pa.Array, pa.Array, pa.Array, pa.Array, Array, Array]:
    """Each row's words, or else its cues, or else its text as one item; their rows; and which are words."""
    size, text = rows.size, rows.text("hyp")[0]
    nothing = pa.nulls(size, pa.float64())
    lists = listed([text, nothing, nothing, pa.nulls(size, pa.string())], np.ones(size, int), np.ones(size, bool))
    for name in ("hyp_cues", "hyp_words"):
        given = as_in_text(rows.column(name, lists.type), text)
        has_items = to_numpy(given.value_lengths(), np.int32) > 0
        lists = pc.if_else(to_arrow(has_items), given, lists) if has_items.any() else lists
    texts, starts, ends, speakers = lists.flatten().flatten()
    item_row = np.arange(size).repeat(to_numpy(lists.value_lengths(), np.int32))
    return filled(valid_utf8(texts)[0]), starts, ends, speakers, item_row, has_items[item_row]
