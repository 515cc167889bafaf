"""Errors in the names, amounts and other entities of the reference, by their label."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from asreval.metrics.columns import Sums
from asreval.metrics.labelled import Entries, LabelledMetric, label_tables
from asreval.metrics.metric import Ratio, Report
from asreval.metrics.scored import Scored
from asreval.metrics.slicing import Coded
from asreval.metrics.written import Written
from asreval.support.arrays import Array, is_valid, numeric_columns, ratio, strings, to_arrow, to_numpy
from asreval.support.errors import AsrevalError
from asreval.support.values import filled
from asreval.text.number_spans import number_spans

_COUNTS = ("entities", "exact", "ref_tokens", "errors")
_MARKED_NAME = "NAME"


class _Stretches(NamedTuple):
    """Of reference tokens, each with a label."""

    starts: Array
    ends: Array
    labels: pa.Array


class Entities(LabelledMetric):
    name, label_column, label_counts = "entities", "label", _COUNTS
    report_tables = label_tables(
        ("entities", "entity_slices"), "label", _COUNTS, ("wer", "wer_low", "wer_high", "accuracy")
    )

    def entries(self, scored: Scored) -> Entries:
        alignment, given = scored.compared.alignment, scored.rows.entities()
        found = [_marked_names(scored)]
        if given is not None:
            found.append(_given(scored, given))
        if given is None or given.null_count:
            found.append(_numbers(scored, np.ones(scored.rows.size, bool) if given is None else ~is_valid(given)))
        starts, ends = (np.concatenate(edges) for edges in list(zip(*found, strict=True))[:2])
        kept = (ends > starts).nonzero()[0]  # a filler or a mark has no token to judge
        starts, ends, labels = starts[kept], ends[kept], pa.concat_arrays([part.labels for part in found])

        hits = alignment.ref_hits.searchsorted(ends) - alignment.ref_hits.searchsorted(starts)
        # Insertions close their gap, so they stand just before its next hit.
        before = alignment.ref_hits[alignment.gaps.next_hit].repeat(alignment.gaps.insertions)
        errors = ends - starts - hits + before.searchsorted(ends) - before.searchsorted(starts, "right")
        counts = {
            "entities": np.ones(len(kept), bool),
            "exact": errors == 0,
            "ref_tokens": ends - starts,
            "errors": errors,
        }
        return Entries(alignment.ref_ends.searchsorted(starts), Coded.of(labels.take(to_arrow(kept))), counts)

    def headline(self, counts: Sums) -> Ratio:
        return Ratio(self.name, counts["errors"], counts["ref_tokens"])

    def label_figures(self, totals: pa.Table, interval: tuple[Array, Array]) -> Report:
        sums = numeric_columns(totals)
        rates = {"wer": ratio(sums["errors"], sums["ref_tokens"]), "accuracy": ratio(sums["exact"], sums["entities"])}
        notes = ["No entity was found: no span, {name} mark or number covers a token under this profile."] * (
            not len(totals)
        )
        return Report(rates | {"wer_low": interval[0], "wer_high": interval[1]}, notes=notes)


def _marked_names(scored: Scored) -> _Stretches:
    starts, ends = scored.marked_names()
    return _Stretches(starts, ends, pa.repeat(strings([_MARKED_NAME])[0], len(starts)))


def _numbers(scored: Scored, wanted_rows: Array) -> _Stretches:
    starts, ends, kinds = number_spans(scored.compared.ref)
    wanted = wanted_rows[scored.compared.alignment.ref_ends.searchsorted(starts)]
    return _Stretches(starts[wanted], ends[wanted], strings(kinds).filter(to_arrow(wanted)))


def _given(scored: Scored, given: pa.Array) -> _Stretches:
    """A span takes in every written form that it touches."""
    ref, spans = scored.written("ref"), given.flatten()
    rows = np.arange(len(given)).repeat(to_numpy(given.value_lengths(), np.int32))
    start, end, label = spans.flatten()
    starts, ends, labels = to_numpy(start, np.int64, -1), to_numpy(end, np.int64, -1), filled(label)
    characters = _character_places(ref)
    row_starts = characters.searchsorted(ref.row_starts)
    lengths = np.diff(row_starts)[rows]
    is_bad = (starts < 0) | (ends <= starts) | (ends > lengths) | (to_numpy(pc.binary_length(labels), np.int32) == 0)
    if is_bad.any():
        bad = int(is_bad.argmax())
        raise AsrevalError(
            f"utterance {scored.labels.key['utt_id'][rows[bad]].as_py()!r}: the entity {spans[bad].as_py()} is out of "
            f"range or has no label; `start` and `end` count the reference's {lengths[bad]:,} characters from 0"
        )
    first = ref.forms_ended(rows, characters[row_starts[rows] + starts])
    stop = ref.forms_begun(rows, characters[row_starts[rows] + ends])
    return _Stretches(ref.side.form_offsets[first], ref.side.form_offsets[stop], labels)


def _character_places(text: Written) -> Array:
    """The byte at which each character starts, and then the end."""
    return np.append(((text.data & 0xC0) != 0x80).nonzero()[0], len(text.data))
