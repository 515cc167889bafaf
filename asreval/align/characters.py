"""Edit distance over the characters of aligned rows."""

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cpdist

from asreval.align.alignment import MAX_TOKENS, Alignment
from asreval.support.arrays import Array, offsets_of, ranges, slices_of, value_offsets
from asreval.text.lexicon import Lexicon

_SHORT_TOKENS = 400


def character_errors(lexicon: Lexicon, alignment: Alignment, rows: Array) -> Array:
    """For rows that have errors."""
    gaps = alignment.gaps
    # Equal beginnings and endings add nothing, so only the part from the first gap to the last is compared.
    first, last = gaps.row.searchsorted(rows), gaps.row.searchsorted(rows, "right") - 1
    ref_starts, ref_ends = gaps.ref_start[first], alignment.ref_hits[gaps.next_hit[last]]
    hyp_starts, hyp_ends = gaps.hyp_start[first], alignment.hyp_hits[gaps.next_hit[last]]
    unaligned = 0
    if len(alignment.hyp) > MAX_TOKENS:
        cut = np.clip(alignment.hyp_starts[rows] + MAX_TOKENS, hyp_starts, hyp_ends)
        lengths = offsets_of(lexicon.tokens["length"].take(alignment.hyp))
        unaligned, hyp_ends = lengths[hyp_ends] - lengths[cut], cut
    said = _joined(lexicon, alignment.ref, ref_starts, ref_ends - ref_starts)
    heard = _joined(lexicon, alignment.hyp, hyp_starts, hyp_ends - hyp_starts)
    if (ref_ends - ref_starts).max() <= _SHORT_TOKENS:
        return cpdist(said, heard, scorer=Levenshtein.distance, dtype=np.int64) + unaligned
    # On long rows the search is several times quicker when told a little more than the answer.
    pairs = zip(said, heard, alignment.row_sums(_gap_estimates(lexicon, alignment))[rows].tolist(), strict=True)
    return np.array([Levenshtein.distance(a, b, score_hint=hint) for a, b, hint in pairs]) + unaligned


def _gap_estimates(lexicon: Lexicon, alignment: Alignment) -> Array:
    """Each gap's own distance. Of a very long gap only the start is compared, and the result scaled up."""
    gaps = alignment.gaps
    ref_sizes, hyp_sizes = gaps.substitutions + gaps.deletions, gaps.substitutions + gaps.insertions
    parts = np.maximum(ref_sizes, hyp_sizes) // _SHORT_TOKENS + 1
    said = _joined(lexicon, alignment.ref, gaps.ref_start, ref_sizes // parts)
    heard = _joined(lexicon, alignment.hyp, gaps.hyp_start, hyp_sizes // parts)
    return cpdist(said, heard, scorer=Levenshtein.distance, dtype=np.int64) * np.where(
        parts > 1, 1.2 * parts, 1
    ).astype(int)


def _joined(lexicon: Lexicon, tokens: Array, starts: Array, sizes: Array) -> list[str]:
    texts = lexicon.tokens.texts(tokens.take(ranges(starts, sizes)))
    return slices_of(texts.buffers()[2], value_offsets(texts)[offsets_of(sizes)]).to_pylist()
