"""Finding utterances in a run of any size: narrow columns say where they are, then their text is read."""

from collections.abc import Sequence
from threading import Lock
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from asreval.support.arrays import Array, strings
from asreval.tables.store import Run
from asreval.views.row_groups import RowGroup, in_parallel, row_groups
from asreval.views.selection import FLAG_COLUMNS, RowFilter, as_mask

Row = dict[str, Any]
Key = tuple[str | None, str]  # dataset and id

ALIGNMENT_COLUMNS = (
    "dataset", "system", "utt_id", "lang", "slices", "ref_norm", "hyp_norm", "ops",
    "ref_tokens", "substitutions", "deletions", "insertions", "errors", "wer", "mae_ms", *FLAG_COLUMNS,
)  # fmt: skip
TIME_COLUMNS = ("ref_times", "hyp_times")


class RowAddress(NamedTuple):
    row: int
    group: RowGroup
    key: Key


class Finder:
    """An utterance is given as the places of its rows, one for each of the systems."""

    def __init__(self, run: Run, systems: Sequence[str]) -> None:
        self._groups, self._systems = row_groups(run), tuple(systems)

    def worst(self, selection: RowFilter, measure: str, limit: int) -> list[Key]:
        """The utterances in which a selected row has the highest value of a column; earlier rows win ties."""
        leaders = _Leaders(limit * len(selection.systems or self._systems))
        names = list(dict.fromkeys([measure, "dataset", "utt_id", *selection.columns]))

        def scan(group: RowGroup) -> None:
            for start, batch in group.batches(names):
                scores = batch[measure].to_numpy(zero_copy_only=False)
                rows = selection.among(batch, leaders.contenders(scores, start))
                rows = rows[np.argsort(-scores[rows], kind="stable")[: leaders.size]]
                leaders.add(scores[rows].tolist(), (start + rows).tolist(), _keys(batch, rows))

        in_parallel(scan, self._groups)
        return list(dict.fromkeys(key for _, _, key in leaders.entries))[:limit]

    def places(self, ids: Sequence[str], selection: RowFilter) -> dict[Key, list[RowAddress]]:
        """The selected rows with these ids, in any dataset."""
        wanted, names = strings(ids), list(dict.fromkeys(["dataset", "utt_id", *selection.columns]))

        def scan(group: RowGroup) -> list[RowAddress]:
            places: list[RowAddress] = []
            for start, batch in group.batches(names):
                rows = selection.among(batch, as_mask(pc.is_in(batch["utt_id"], wanted)).nonzero()[0])
                keys = zip((start + rows).tolist(), _keys(batch, rows), strict=True)
                places += [RowAddress(row, group, key) for row, key in keys]
            return places

        found: dict[Key, list[RowAddress]] = {}
        for places in in_parallel(scan, self._groups):
            for place in places:
                found.setdefault(place.key, []).append(place)
        return found

    def locate(self, keys: Sequence[Key]) -> list[list[RowAddress]]:
        found = self.places([utt_id for _, utt_id in keys], RowFilter(self._systems))
        return [found[key] for key in keys]

    def read(self, utterances: Sequence[Sequence[RowAddress]], names: Sequence[str]) -> list[list[Row]]:
        """The rows of each utterance, in the order of the systems."""
        wanted: dict[RowGroup, list[int]] = {}
        for places in utterances:
            for place in places:
                wanted.setdefault(place.group, []).append(place.row)
        rows: dict[int, Row] = {}
        for found in in_parallel(lambda group: group.rows(wanted[group], names), list(wanted)):
            rows |= found
        return [
            sorted((rows[place.row] for place in places), key=lambda row: self._systems.index(row["system"]))
            for places in utterances
        ]


def _keys(batch: pa.RecordBatch, rows: Array) -> list[Key]:
    return list(zip(*(batch[name].take(rows).to_pylist() for name in ("dataset", "utt_id")), strict=True))


class _Leaders:
    """The highest scores so far. Threads share it, so that most rows are passed over on their score alone."""

    def __init__(self, size: int) -> None:
        self.size = size
        self.entries: list[tuple[float, int, Key]] = []  # minus the score, the place and the key; sorted
        self._lock = Lock()

    def contenders(self, scores: Array, start: int) -> Array:
        entries = self.entries
        if len(entries) < self.size:
            return (scores >= 0).nonzero()[0]  # a null is NaN
        floor, place = -entries[-1][0], entries[-1][1]
        return (scores > floor if start > place else scores >= floor).nonzero()[0]

    def add(self, scores: list[float], places: list[int], keys: list[Key]) -> None:
        new = [(-score, place, key) for score, place, key in zip(scores, places, keys, strict=True)]
        with self._lock:
            self.entries = sorted(self.entries + new)[: self.size]
