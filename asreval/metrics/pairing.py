"""Pairing the speakers of each recording for the fewest errors."""

import json
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pyarrow as pa

from asreval.metrics.columns import RECORDING_KEY
from asreval.metrics.scored import Scored
from asreval.metrics.slicing import NO_VALUE, Coded, Groups
from asreval.metrics.streams import NOBODY, Pairs, Streams, spoken_words
from asreval.support.arrays import Array, offsets_of, ranges, to_numpy
from asreval.support.values import filled


class _Cast:
    """The speakers of one side, numbered recording by recording in the order of their names."""

    def __init__(self, recordings: Array, names: pa.Array, recording_count: int) -> None:
        coded = Coded.of(filled(names, NO_VALUE))
        distinct, ranks = np.unique(np.array(coded.values.to_pylist(), object), return_inverse=True)
        keys, self.of_entries = np.unique(recordings * len(distinct) + ranks[coded.codes], return_inverse=True)
        self.recordings, name_ranks = np.divmod(keys, max(len(distinct), 1))
        self.names = [*distinct[name_ranks], None]  # the last is nobody's
        self.offsets = self.recordings.searchsorted(np.arange(recording_count + 1))


class Meetings:
    """Whole recordings, whose rows may be in several languages. A word pairs only within its language."""

    def __init__(self, parts: Sequence[Scored]) -> None:
        self.parts, spoken = parts, list(map(spoken_words, parts))
        labels = [part.labels.key | {"recording": part.rows.label("recording")} for part in parts]
        self.key = {name: pa.concat_arrays([own[name] for own in labels]) for name in RECORDING_KEY}
        self.groups = Groups(*(Coded.of(column).codes for column in self.key.values()))
        self._recordings, count = self.groups.of_entries, len(self.groups.first)
        words_in_rows = np.concatenate([to_numpy(words.value_lengths(), np.int32) for words in spoken])
        self.ref = _Cast(self._recordings, pa.concat_arrays([part.rows.label("speaker") for part in parts]), count)
        named = pa.concat_arrays([words.flatten().field("speaker") for words in spoken])
        self.hyp = _Cast(self._recordings.repeat(words_in_rows), named, count)
        row_offsets, word_offsets = offsets_of(np.array([part.rows.size for part in parts])), offsets_of(words_in_rows)
        self.rows_of_parts = [slice(*bounds) for bounds in pairwise(row_offsets)]
        sizes = len(self.ref.recordings), len(self.hyp.recordings)
        self._streams = [
            Streams(
                part,
                self.ref.of_entries[rows],
                self.hyp.of_entries[word_offsets[rows.start] : word_offsets[rows.stop]],
                sizes,
            )
            for part, rows in zip(parts, self.rows_of_parts, strict=True)
        ]
        # Each speaker of a recording's reference with each of its hypothesis, in order.
        choices = np.diff(self.hyp.offsets)[self.ref.recordings]
        self._candidates = Pairs(
            np.arange(sizes[0]).repeat(choices), ranges(self.hyp.offsets[self.ref.recordings], choices)
        )
        self._first_candidates = offsets_of(choices)

    def judged(self) -> tuple[dict[str, Array], list[str]]:
        """The counts of each row, and the pairing of each recording."""
        savings = [streams.savings(self._candidates) for streams in self._streams]
        attributed = [streams.attributed() for streams in self._streams]
        candidate = np.concatenate([self._candidate_of(pairs) for _, pairs in attributed])
        # Among pairings with the fewest errors, the one that gives the most words to the right speaker.
        agreement = np.bincount(candidate, minlength=len(self._candidates.ref))
        chosen = self._best_pairing(sum(savings) * (len(candidate) + 1) + agreement)
        pairs = self._with_the_unpaired(self._candidates.take(chosen))
        unpaired = (0, len(pairs.ref) - len(chosen))
        errors = [
            streams.errors(pairs, np.pad(own[chosen], unpaired))
            for streams, own in zip(self._streams, savings, strict=True)
        ]
        misplaced = [rows[~np.isin(self._candidate_of(pairs), chosen)] for rows, pairs in attributed]
        counts = {"cp_errors": self._per_row([rows for _, rows in errors]), "speaker_errors": self._per_row(misplaced)}
        of_pairs = np.bincount(np.concatenate([pair for pair, _ in errors]), minlength=len(pairs.ref))
        return counts | self._timed_counts(), self._described(pairs, of_pairs)

    def _timed_counts(self) -> dict[str, Array]:
        lacking = self._per_row([streams.rows_without_times() for streams in self._streams])
        is_timed = np.bincount(self._recordings, lacking) == 0
        searched = is_timed[self.ref.recordings[self._candidates.ref]].nonzero()[0]
        searches = [streams.collar_search(self._candidates.take(searched)) for streams in self._streams]
        savings = np.zeros(len(self._candidates.ref), np.int64)
        savings[searched] = sum(search.savings for search in searches)
        chosen = searched.searchsorted(self._best_pairing(savings))
        wrong = [
            streams.rows_of_timed_errors(*search.chains(chosen))
            for streams, search in zip(self._streams, searches, strict=True)
        ]
        return {"tcp_errors": self._per_row(wrong), "rows_without_times": ~is_timed[self._recordings]}

    def _candidate_of(self, pairs: Pairs) -> Array:
        return self._first_candidates[pairs.ref] + pairs.hyp - self.hyp.offsets[self.ref.recordings[pairs.ref]]

    def _best_pairing(self, gains: Array) -> Array:
        """The candidates, no two with a speaker in common, that gain most. One that gains nothing is left out."""
        from scipy.optimize import linear_sum_assignment

        chosen = []
        for speakers, (first, end) in zip(
            np.diff(self.ref.offsets), pairwise(self._first_candidates[self.ref.offsets]), strict=True
        ):
            table = gains[first:end].reshape(speakers, -1)
            chosen.append(
                first
                + np.ravel_multi_index(linear_sum_assignment(table, maximize=True), (speakers, max(table.shape[1], 1)))
            )
        best = np.concatenate(chosen)
        return best[gains[best] > 0]

    def _with_the_unpaired(self, pairs: Pairs) -> Pairs:
        said, heard = (
            np.delete(np.arange(len(self.ref.recordings)), pairs.ref),
            np.delete(np.arange(len(self.hyp.recordings)), pairs.hyp),
        )
        return Pairs(
            np.r_[pairs.ref, said, np.full(len(heard), NOBODY)], np.r_[pairs.hyp, np.full(len(said), NOBODY), heard]
        )

    def _per_row(self, rows_by_part: Sequence[Array]) -> Array:
        each = zip(rows_by_part, self.parts, strict=True)
        return np.concatenate([np.bincount(rows, minlength=part.rows.size) for rows, part in each])

    def _described(self, pairs: Pairs, errors: Array) -> list[str]:
        said = np.sum([streams.ref.sizes for streams in self._streams], axis=0)
        heard = np.sum([streams.hyp.sizes for streams in self._streams], axis=0)
        pairings: list[list[dict]] = [[] for _ in self.groups.first]
        for ref, hyp, count in zip(pairs.ref.tolist(), pairs.hyp.tolist(), errors.tolist(), strict=True):
            recording = self.hyp.recordings[hyp] if ref == NOBODY else self.ref.recordings[ref]
            sizes = {"ref_tokens": int(said[ref]), "hyp_tokens": int(heard[hyp]), "errors": count}
            pairings[recording].append({"ref": self.ref.names[ref], "hyp": self.hyp.names[hyp], **sizes})
        return [json.dumps(pairing, ensure_ascii=False) for pairing in pairings]
