"""The stretches with errors that another reading might mend, found for a whole batch at once.

    reference    we paid  twenty twenty  for the  pickup   on that  cat
    hypothesis   we paid  2020 then      for the  pick up  on that  hat

1. `_windows` cuts at the hits that can be trusted. Hits on "twenty" cannot, since 2020 has other readings. That
   leaves three windows with errors.
2. `_offers_what_is_wanted` keeps the first: a form with other readings wants a cue from the other side, and for a
   number any will do.
3. `_may_join` keeps the second: "pick" and "up", run together, have the hash of "pickup".

Nothing can mend the third, so it never reaches the search in `respelling`, which is slow. A test here may keep too
many windows, but must never drop one that the search could mend.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from asreval.align.alignment import MAX_TOKENS, Alignment
from asreval.align.lattice import MOST_JOINED
from asreval.support.arrays import Array, is_among, offsets_of, ranges, run_starts
from asreval.text.forms import Kind
from asreval.text.lexicon import Lexicon
from asreval.text.tokenizer import Tokenized
from asreval.text.tokens import HASH_MODULUS

_AROUND_UNCLEAR = np.arange(-6, 7)  # a `*` can shift the alignment of the forms this near it
_NEVER_FITS = 2**30


class _Halves(NamedTuple):
    """The forms of all the windows. Half 2w is the reference's side of window w, and 2w + 1 the hypothesis's.

    Each takes in the hit that closes it, since `reduceat` needs that none is empty.
    """

    forms: Array
    offsets: Array


def promising_windows(ref: Tokenized, hyp: Tokenized, alignment: Alignment) -> Array:
    """Rows of (ref from, hyp from, ref to, hyp to), in forms."""
    lexicon, windows = ref.lexicon, _windows(ref, hyp, alignment)
    starts, sizes = (windows[:, :2] + (0, len(ref.forms))).ravel(), (windows[:, 2:] - windows[:, :2] + 1).ravel()
    halves = _Halves(np.concatenate([ref.forms, hyp.forms]).take(ranges(starts, sizes)), offsets_of(sizes))
    promising = _offers_what_is_wanted(lexicon, halves)
    if lexicon.normalizer.language.joins:
        promising |= _may_join(lexicon, halves)
    if lexicon.normalizer.language.spacing_is_free:  # then any two words a side may be the same, cut elsewhere
        promising |= (windows[:, 2:] - windows[:, :2]).min(axis=1) > 1
    if len(hyp.tokens) > MAX_TOKENS:
        promising &= hyp.form_offsets[windows[:, 3]] - hyp.form_offsets[windows[:, 1]] <= MAX_TOKENS
    return windows[promising]


def _windows(ref: Tokenized, hyp: Tokenized, alignment: Alignment) -> Array:
    """Every stretch with errors, from one hit that can be trusted to the next. The end of a row is such a hit."""
    ref_hits, hyp_hits = ref.token_forms.take(alignment.ref_hits), hyp.token_forms.take(alignment.hyp_hits)
    is_soft = _soft_forms(ref).take(ref_hits) | hyp.lexicon.forms["soft"].take(hyp.forms).take(hyp_hits)
    trusted = (~is_soft).nonzero()[0]
    closing = trusted.searchsorted(alignment.gaps.next_hit)
    closing = closing[run_starts(closing)]
    before, after = trusted[closing - 1], trusted[closing]
    windows = np.array([ref_hits[before] + 1, hyp_hits[before] + 1, ref_hits[after], hyp_hits[after]], np.int64).T
    if closing[0] == 0:
        windows[0, :2] = 0
    return windows


def _soft_forms(ref: Tokenized) -> Array:
    """Those on which a hit is no proof of where the two sides correspond."""
    is_soft = ref.lexicon.forms["soft"].take(ref.forms)
    if len(unclear := (ref.kinds == Kind.UNCLEAR).nonzero()[0]):
        row_ends = np.append(-1, ref.row_end_forms)
        row = row_ends.searchsorted(unclear)[:, None]
        is_soft[np.clip(unclear[:, None] + _AROUND_UNCLEAR, row_ends[row - 1] + 1, row_ends[row] - 1)] = True
    return is_soft


def _offers_what_is_wanted(lexicon: Lexicon, halves: _Halves) -> Array:
    """For each window. The lexicon gives every form a bit for each cue that it wants, and each that it offers."""
    wants, offers = (
        np.bitwise_or.reduceat(lexicon.forms[bits].take(halves.forms), halves.offsets[:-1])
        for bits in ("wants", "offers")
    )
    return ((wants[::2] & offers[1::2]) | (wants[1::2] & offers[::2])) > 0


def _may_join(lexicon: Lexicon, halves: _Halves) -> Array:
    """For each window, whether tokens of one side, run together, have the hash of a token of the other."""
    tokens, half = _words_of(lexicon, halves)
    hashes, shifts, lengths = (lexicon.tokens[column].take(tokens) for column in ("hash", "shift", "length"))
    longest = np.zeros(len(halves.offsets) - 1, np.int32)
    np.maximum.at(longest, half, lengths)
    next_lengths = np.full(len(tokens), _NEVER_FITS, np.int32)
    np.copyto(next_lengths[:-1], lengths[1:], where=half[1:] == half[:-1])
    words = np.sort(half * HASH_MODULUS + hashes)
    found = np.zeros(len(longest) // 2, bool)
    # A run starts at every token, and takes one more in each round while the other side has a word that long.
    last, joined, room = np.arange(len(tokens)), hashes, longest.take(half ^ 1) - lengths
    for _ in range(MOST_JOINED - 1):
        room = room - next_lengths.take(last)
        if not len(fits := (room >= 0).nonzero()[0]):
            break
        last, room = last.take(fits) + 1, room.take(fits)
        joined = (joined.take(fits) * shifts.take(last) + hashes.take(last)) % HASH_MODULUS
        opposite = half.take(last) ^ 1
        found[opposite[is_among(opposite * HASH_MODULUS + joined, words)] // 2] = True
    return found


def _words_of(lexicon: Lexicon, halves: _Halves) -> tuple[Array, Array]:
    """The tokens that can be parts of words, without the closing hits, and the half that each is in."""
    counts = lexicon.forms["count"].take(halves.forms)
    counts[halves.offsets[1:] - 1] = 0
    tokens = lexicon.form_tokens["token"].take(ranges(lexicon.forms["first"].take(halves.forms), counts))
    half = np.arange(len(halves.offsets) - 1).repeat(np.diff(halves.offsets)).repeat(counts)
    words = lexicon.tokens["shift"].take(tokens).nonzero()[0]
    return tokens.take(words), half.take(words)


def may_hold_promise(ref: Tokenized, hyp: Tokenized) -> bool:
    """Steps 2 and 3, loosely, on a whole short pair. This spares aligning it, and an eighth of `score`'s time."""
    lexicon = ref.lexicon
    for one, other in ((ref, hyp), (hyp, ref)):
        wants = np.bitwise_or.reduce(lexicon.forms["wants"].take(one.forms))
        if wants and wants & np.bitwise_or.reduce(lexicon.forms["offers"].take(other.forms)):
            return True
    if not lexicon.normalizer.language.joins:
        return False
    words = lexicon.tokens.words
    said, heard = ([word for token in side.tokens.tolist() if (word := words[token])] for side in (ref, hyp))
    return _begins_a_word(said, heard) or _begins_a_word(heard, said)


def _begins_a_word(parts: list[str], words: list[str]) -> bool:
    """Whether any two neighbouring parts, run together, begin one of the words."""
    text = " " + " ".join(words)
    return any(f" {first}{second}" in text for first, second in pairwise(parts))
