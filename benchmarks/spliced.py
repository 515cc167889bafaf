"""Any number of rows from a real corpus, none of them twice.

The real rows come first. Each later row joins the first half of one row to the second half of another by the same
recognizer, cut between two words that it got right. So the words and the errors are real, but they do come again
once in each round, and a corpus of many rounds flatters a scorer that remembers them.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from string import punctuation

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from rapidfuzz.distance import Levenshtein

from asreval.support.arrays import Array, offsets_of, ranges
from benchmarks import generated

SIDES = ("ref", "hyp")
_WITH_DIGITS = 0.2  # of Chinese rows. AISHELL-1 spells its numbers out, so generated ones are put in at the cut
_SECONDS_A_WORD = 0.4


@dataclass
class _Side:
    """All the words of one side, and where each row starts, is cut and ends among them."""

    words: pa.Array
    starts: Array
    cuts: Array
    ends: Array
    times: dict[str, Array]

    def halves(self, heads: Array, tails: Array, between: Array) -> tuple[Array, Array]:
        """For each new row, the first word and the size of its head, of the word `between` or -1, and of its tail."""
        firsts = np.stack([self.starts[heads], between, self.cuts[tails]], axis=1)
        sizes = np.stack([(self.cuts - self.starts)[heads], between >= 0, (self.ends - self.cuts)[tails]], axis=1)
        return firsts, sizes


def _cut(ref: list[str], hyp: list[str]) -> tuple[int, int]:
    """Inside the run of hits that is nearest the middle, or at the end if there is none."""
    bare = ([word.strip(punctuation).lower() for word in side] for side in (ref, hyp))
    middle = len(ref) // 2
    cuts = [
        (run.a + step, run.b + step)
        for run in Levenshtein.editops(*bare).as_matching_blocks()
        if run.size > 1
        for step in [min(max(middle - run.a, 1), run.size - 1)]
    ]
    return min(cuts, key=lambda cut: abs(cut[0] - middle), default=(len(ref), len(hyp)))


def _read(table: pa.Table, code: str) -> tuple[list[_Side], Array, Array]:
    """The two sides, and numbers that are equal for rows with equal heads and with equal tails."""
    has_times = "ref_words" in table.column_names
    if has_times:
        rows = [[[word["word"] for word in row] for row in table[f"{side}_words"].to_pylist()] for side in SIDES]
    else:
        rows = [[list(row) if code == "zh" else row.split() for row in table[side].to_pylist()] for side in SIDES]
    cuts = [_cut(*pair) for pair in zip(*rows, strict=True)]
    sides = []
    for name, texts, places in zip(SIDES, rows, np.array(cuts).T, strict=True):
        lists, times = pa.array(texts), {}
        if has_times:
            words = pc.list_flatten(table[f"{name}_words"])
            times = {edge: pc.struct_field(words, edge).to_numpy() for edge in ("start", "end")}
        offsets = lists.offsets.to_numpy()
        sides.append(_Side(lists.flatten(), offsets[:-1], offsets[:-1] + places, offsets[1:], times))
    halves = [(str((ref[:i], hyp[:j])), str((ref[i:], hyp[j:]))) for ref, hyp, (i, j) in zip(*rows, cuts, strict=True)]
    heads, tails = (pa.array(half).dictionary_encode().indices.to_numpy() for half in zip(*halves, strict=True))
    return sides, heads.astype(np.int64), tails


def _pairings(systems: Array, head_texts: Array, tail_texts: Array, rows: int) -> tuple[Array, Array]:
    """The rows that give each new row its head and its tail."""
    rng, size = np.random.default_rng(0), len(systems)
    rounds = [np.arange(size)]
    for _ in range(2 * rows // size + 1):
        tails = np.empty(size, np.int64)
        tails[systems.argsort(kind="stable")] = np.lexsort((rng.random(size), systems))
        rounds.append(tails)
    heads, tails = np.tile(rounds[0], len(rounds)), np.concatenate(rounds)
    new = np.sort(np.unique(head_texts[heads] * size + tail_texts[tails], return_index=True)[1])
    if len(new) < rows:
        raise SystemExit(f"{size:,} rows are too few to splice {rows:,} different ones from")
    return heads[new[:rows]], tails[new[:rows]]


def chunks(source: Path, code: str, rows: int, timed: bool = False) -> Iterator[pa.Table]:
    """The same rows whether `timed` or not, which needs a source with word times."""
    table = pq.read_table(source)
    sides, *texts = _read(table, code)
    all_heads, all_tails = _pairings(
        pc.dictionary_encode(table["system"].combine_chunks()).indices.to_numpy(), *texts, rows
    )
    numbers = np.full(rows, -1)
    if code == "zh":
        spec, rng = generated.language(code), np.random.default_rng(0)
        numbers = np.where(rng.random(rows) < _WITH_DIGITS, rng.integers(spec.word_count, len(spec.written), rows), -1)
        for side, items in zip(sides, (spec.written, spec.heard), strict=True):
            side.words = pa.concat_arrays([side.words, items])
    for first in range(0, rows, generated.CHUNK_ROWS):
        heads, tails, number = (column[first:][: generated.CHUNK_ROWS] for column in (all_heads, all_tails, numbers))
        columns = generated.labels(first, len(heads))
        for name, side in zip(SIDES, sides, strict=True):
            firsts, sizes = side.halves(heads, tails, np.where(number < 0, -1, side.ends[-1] + number))
            places, offsets = ranges(firsts.ravel(), sizes.ravel()), offsets_of(sizes.sum(axis=1))
            words = side.words.take(places)
            if timed:
                shifts = np.outer(_tail_shifts(sides[0], heads, tails), [0, 0, 1]).ravel().repeat(sizes.ravel())
                times = {edge: (values[places] + shifts).round(3) for edge, values in side.times.items()}
                items = pa.StructArray.from_arrays([words, *times.values()], ["word", *times])
                columns[f"{name}_words"] = pa.ListArray.from_arrays(offsets, items)
            else:
                columns[name] = pc.binary_join(pa.ListArray.from_arrays(offsets, words), "" if code == "zh" else " ")
            columns.setdefault("duration", np.diff(offsets) * _SECONDS_A_WORD)
        yield pa.table(columns)


def _tail_shifts(ref: _Side, heads: Array, tails: Array) -> Array:
    """The seconds that move each tail to just after its new head."""
    cut_at = ref.times["end"][ref.cuts - 1]
    return cut_at[heads] - cut_at[tails]
