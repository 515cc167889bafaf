"""Find the stretches with errors that another reading might mend, and align again with those mended."""

from dataclasses import dataclass

import numpy as np

from asreval.arrays import Array, is_among, offsets_of, ranges, run_starts
from asreval.scoring.alignment import MAX_TOKENS, Alignment, align
from asreval.scoring.lattice import MOST_JOINED
from asreval.scoring.respelling import Respeller
from asreval.text.forms import Kind
from asreval.text.lexicon import HASH_MODULUS, Lexicon
from asreval.text.tokenizer import Tokenized

_AROUND_UNCLEAR = np.arange(-6, 7)  # a `*` can shift the alignment of the forms this near it
_REMEMBERED_WINDOWS = 200_000

# An edit, counted from its window's start: hypothesis tokens from and to, forms from and to, and the new tokens.
_Edit = tuple[int, int, int, int, list[int]]


@dataclass
class Respelled:
    """Where the second look changed the hypothesis. Places are those before the change."""

    token_starts: Array
    token_ends: Array
    form_starts: Array
    form_ends: Array
    sizes: Array

    def carry(self, per_token: Array, new: Array | int) -> Array:
        """Values for the old tokens, with `new` in the place of those that were respelled."""
        removed = self.token_ends - self.token_starts
        kept = np.delete(per_token, ranges(self.token_starts, removed))
        return np.insert(kept, (self.token_starts - offsets_of(removed)[:-1]).repeat(self.sizes), new)


class SecondLook:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._respeller = Respeller(lexicon)
        self._remembered: dict[tuple[bytes, bytes], list[_Edit]] = {}
        self._joins = bool(lexicon.normalizer.english) and "splitting" in lexicon.normalizer.steps

    def align(self, ref: Tokenized, hyp: Tokenized) -> tuple[Alignment, Respelled | None]:
        first = align(ref.tokens, hyp.tokens)
        if not (len(first.gaps.row) and (self._joins or self._lexicon.has_readings)):
            return first, None
        windows = self._windows(ref, hyp, first)
        if len(self._remembered) > _REMEMBERED_WINDOWS:
            self._remembered.clear()
        ref_forms, hyp_forms, width = ref.forms.tobytes(), hyp.forms.tobytes(), ref.forms.itemsize
        places: list[int] = []
        tokens: list[int] = []
        for window, (a, b, c, d) in enumerate((windows * width).tolist()):
            key = (ref_forms[a:b], hyp_forms[c:d])
            edits = self._remembered.get(key)
            if edits is None:
                edits = self._remembered[key] = self._edits(*key)
            for edit in edits:
                places += (window, *edit[:4], len(edit[4]))
                tokens += edit[4]
        if not places:
            return first, None
        which, token_starts, token_ends, form_starts, form_ends, sizes = np.array(places).reshape(-1, 6).T
        form = windows[which, 2]
        token = hyp.form_offsets[form]
        respelled = Respelled(
            token + token_starts, token + token_ends, form + form_starts, form + form_ends, sizes
        )
        rows = first.hyp_ends.searchsorted(token)
        mended = respelled.carry(hyp.tokens, np.array(tokens, np.int32))
        return align(ref.tokens, mended, respelled.carry(first.match, -1), rows[run_starts(rows)]), respelled

    def _edits(self, ref: bytes, hyp: bytes) -> list[_Edit]:
        forms, token_id = self._lexicon.form_list, self._lexicon.token_id
        sides = ([forms[form] for form in memoryview(side).cast("i")] for side in (ref, hyp))
        return [
            (
                start.hyp_token,
                end.hyp_token,
                start.hyp_form,
                end.hyp_form,
                [token_id(token) for token in tokens],
            )
            for start, end, tokens in self._respeller.edits(*sides)
        ]

    def _windows(self, ref: Tokenized, hyp: Tokenized, alignment: Alignment) -> Array:
        """Rows of (ref from, ref to, hyp from, hyp to), in forms: errors between two hits that can be trusted."""
        forms = self._lexicon.forms
        ref_soft = forms["soft"].take(ref.forms)
        if len(unclear := (ref.kinds == Kind.UNCLEAR).nonzero()[0]):
            row_ends = np.r_[-1, ref.row_end_forms]
            row = row_ends.searchsorted(unclear)[:, None]
            ref_soft[
                np.clip(unclear[:, None] + _AROUND_UNCLEAR, row_ends[row - 1] + 1, row_ends[row] - 1)
            ] = True
        ref_hits, hyp_hits = (
            ref.token_forms.take(alignment.ref_hits),
            hyp.token_forms.take(alignment.hyp_hits),
        )
        trusted = (~(ref_soft.take(ref_hits) | forms["soft"].take(hyp.forms).take(hyp_hits))).nonzero()[0]
        closing = trusted.searchsorted(alignment.gaps.next_hit)
        closing = closing[run_starts(closing)]
        before, after = trusted[closing - 1], trusted[closing]
        windows = np.array([ref_hits[before] + 1, ref_hits[after], hyp_hits[before] + 1, hyp_hits[after]])
        if closing[0] == 0:
            windows[::2, 0] = 0

        (ref_wants, ref_offers), (hyp_wants, hyp_offers) = (
            self._cues(ref, *windows[:2]),
            self._cues(hyp, *windows[2:]),
        )
        promising = ((ref_wants & hyp_offers) | (hyp_wants & ref_offers)) > 0
        if self._joins:
            ref_words, hyp_words = self._words(ref, *windows[:2]), self._words(hyp, *windows[2:])
            for parts, wholes in ((ref_words, hyp_words), (hyp_words, ref_words)):
                self._mark_joins(promising, parts, wholes)
        if len(hyp.tokens) > MAX_TOKENS:
            promising &= hyp.form_offsets[windows[3]] - hyp.form_offsets[windows[2]] <= MAX_TOKENS
        return windows.T[promising].astype(np.int64)

    def _cues(self, side: Tokenized, starts: Array, ends: Array) -> tuple[Array, Array]:
        # With the closing hit no window is empty, which `reduceat` needs.
        sizes = ends - starts + 1
        forms, offsets = side.forms.take(ranges(starts, sizes)), offsets_of(sizes)[:-1]
        wants, offers = self._lexicon.forms["wants"].take(forms), self._lexicon.forms["offers"].take(forms)
        return np.bitwise_or.reduceat(wants, offsets), np.bitwise_or.reduceat(offers, offsets)

    def _words(self, side: Tokenized, starts: Array, ends: Array) -> tuple[Array, Array]:
        """The Latin tokens of the windows, and the window of each."""
        starts = side.form_offsets[starts]
        sizes = side.form_offsets[ends] - starts
        tokens = side.tokens.take(ranges(starts, sizes))
        latin = self._lexicon.tokens["shift"].take(tokens) > 0
        return tokens[latin], np.arange(len(sizes)).repeat(sizes)[latin]

    def _mark_joins(self, promising: Array, parts: tuple[Array, Array], wholes: tuple[Array, Array]) -> None:
        """Mark the windows in which tokens of one side, run together, have the hash of a token of the other."""
        (tokens, windows), (whole_tokens, whole_windows) = parts, wholes
        if len(tokens) < 2 or not len(whole_tokens):
            return
        table = self._lexicon.tokens
        wanted = np.sort(whole_windows * HASH_MODULUS + table["hash"].take(whole_tokens))
        longest = np.zeros(len(promising), np.int32)
        np.maximum.at(longest, whole_windows, table["length"].take(whole_tokens))
        hashes, shifts, lengths = (table[column].take(tokens) for column in ("hash", "shift", "length"))
        continues = np.append(windows[1:] == windows[:-1], False)
        last, joined, room = np.arange(len(tokens)), hashes, longest.take(windows) - lengths
        for _ in range(MOST_JOINED - 1):
            room = room - lengths.take(last + 1, mode="clip")
            fits = (continues.take(last) & (room >= 0)).nonzero()[0]
            if not len(fits):
                return
            last, room = last.take(fits) + 1, room.take(fits)
            joined = (joined.take(fits) * shifts.take(last) + hashes.take(last)) % HASH_MODULUS
            window = windows.take(last)
            promising[window[is_among(window * HASH_MODULUS + joined, wanted)]] = True
