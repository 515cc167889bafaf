"""The stretches with errors that another reading might mend."""

from itertools import pairwise

import numpy as np

from asreval.align.alignment import MAX_TOKENS, Alignment
from asreval.align.lattice import MOST_JOINED
from asreval.support.arrays import Array, is_among, offsets_of, ranges, run_starts
from asreval.text.forms import Kind
from asreval.text.lexicon import Lexicon
from asreval.text.tokenizer import Tokenized
from asreval.text.tokens import HASH_MODULUS

_AROUND_UNCLEAR = np.arange(-6, 7)  # a `*` can shift the alignment of the forms this near it


def may_hold_promise(ref: Tokenized, hyp: Tokenized, with_joins: bool) -> bool:
    """False only if no window can be promising, however the sides align. This is for a few forms: it loops."""
    forms, words = ref.lexicon.forms, ref.lexicon.tokens.words
    for one, other in ((ref, hyp), (hyp, ref)):
        wants = np.bitwise_or.reduce(forms["wants"].take(one.forms))
        if wants and wants & np.bitwise_or.reduce(forms["offers"].take(other.forms)):
            return True
    if not with_joins:
        return False
    said, heard = ([word for token in side.tokens.tolist() if (word := words[token])] for side in (ref, hyp))
    return _begins_a_word(said, heard) or _begins_a_word(heard, said)


def _begins_a_word(parts: list[str], words: list[str]) -> bool:
    """Whether any two neighbouring parts, run together, begin one of the words."""
    text = " " + " ".join(words)
    return any(f" {first}{second}" in text for first, second in pairwise(parts))


def promising_windows(ref: Tokenized, hyp: Tokenized, alignment: Alignment, with_joins: bool) -> Array:
    """Rows of (ref from, hyp from, ref to, hyp to), in forms."""
    lexicon = ref.lexicon
    windows = _windows(ref, hyp, alignment)
    # From here on a part is one side of a window: part 2w is the reference's and 2w + 1 the hypothesis's.
    # Each takes in its closing hit, since `reduceat` needs that none is empty.
    sizes = (windows[:, 2:] - windows[:, :2] + 1).ravel()
    starts = (windows[:, :2] + (0, len(ref.forms))).ravel()
    forms, offsets = np.concatenate([ref.forms, hyp.forms]).take(ranges(starts, sizes)), offsets_of(sizes)
    wants, offers = (
        np.bitwise_or.reduceat(lexicon.forms[column].take(forms), offsets[:-1]) for column in ("wants", "offers")
    )
    promising = ((wants[::2] & offers[1::2]) | (wants[1::2] & offers[::2])) > 0
    if with_joins:
        counts = lexicon.forms["count"].take(forms)
        counts[offsets[1:] - 1] = 0
        tokens = lexicon.form_tokens["token"].take(ranges(lexicon.forms["first"].take(forms), counts))
        _mark_joins(promising, lexicon, tokens, np.arange(len(sizes)).repeat(sizes).repeat(counts))
    if len(hyp.tokens) > MAX_TOKENS:
        promising &= hyp.form_offsets[windows[:, 3]] - hyp.form_offsets[windows[:, 1]] <= MAX_TOKENS
    return windows[promising]


def _windows(ref: Tokenized, hyp: Tokenized, alignment: Alignment) -> Array:
    """Every stretch with errors, from one hit that can be trusted to the next."""
    soft = ref.lexicon.forms["soft"]
    ref_soft = soft.take(ref.forms)
    if len(unclear := (ref.kinds == Kind.UNCLEAR).nonzero()[0]):
        row_ends = np.append(-1, ref.row_end_forms)
        row = row_ends.searchsorted(unclear)[:, None]
        ref_soft[np.clip(unclear[:, None] + _AROUND_UNCLEAR, row_ends[row - 1] + 1, row_ends[row] - 1)] = True
    ref_hits, hyp_hits = ref.token_forms.take(alignment.ref_hits), hyp.token_forms.take(alignment.hyp_hits)
    trusted = (~(ref_soft.take(ref_hits) | soft.take(hyp.forms).take(hyp_hits))).nonzero()[0]
    closing = trusted.searchsorted(alignment.gaps.next_hit)
    closing = closing[run_starts(closing)]
    before, after = trusted[closing - 1], trusted[closing]
    windows = np.array([ref_hits[before] + 1, hyp_hits[before] + 1, ref_hits[after], hyp_hits[after]], np.int64).T
    if closing[0] == 0:
        windows[0, :2] = 0
    return windows


def _mark_joins(promising: Array, lexicon: Lexicon, tokens: Array, parts: Array) -> None:
    """Mark the windows in which tokens of one side, run together, have the hash of a token of the other."""
    shifts = lexicon.tokens["shift"].take(tokens)
    latin = shifts.nonzero()[0]
    tokens, parts, shifts = tokens.take(latin), parts.take(latin), shifts.take(latin)
    hashes, lengths = lexicon.tokens["hash"].take(tokens), lexicon.tokens["length"].take(tokens)
    longest = np.zeros(2 * len(promising), np.int32)
    np.maximum.at(longest, parts, lengths)
    # The length that the next token would add; no room is enough for one beyond the part's end.
    following = np.full(len(tokens), 2**30, np.int32)
    np.copyto(following[:-1], lengths[1:], where=parts[1:] == parts[:-1])
    last, joined, room, wanted = np.arange(len(tokens)), hashes, longest.take(parts ^ 1) - lengths, None
    for _ in range(MOST_JOINED - 1):
        room = room - following.take(last)
        fits = (room >= 0).nonzero()[0]
        if not len(fits):
            return
        wanted = np.sort(parts * HASH_MODULUS + hashes) if wanted is None else wanted
        last, room = last.take(fits) + 1, room.take(fits)
        joined = (joined.take(fits) * shifts.take(last) + hashes.take(last)) % HASH_MODULUS
        opposite = parts.take(last) ^ 1
        promising[opposite[is_among(opposite * HASH_MODULUS + joined, wanted)] >> 1] = True
