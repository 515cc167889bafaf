"""Align, respell the hypothesis where another reading mends errors, and align those rows again."""

from array import array
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from asreval.align.alignment import Alignment, align
from asreval.align.respelling import Respeller
from asreval.align.windows import may_hold_promise, promising_windows
from asreval.support.arrays import Array, offsets_of, ranges, run_starts
from asreval.text.lexicon import Lexicon
from asreval.text.tokenizer import Tokenized

_REMEMBERED_WINDOWS = 200_000
_FEW_TOKENS = 200

# An edit, counted from its window's start: hypothesis tokens from and to, forms from and to, and the new tokens.
_Edit = tuple[int, int, int, int, tuple[int, ...]]


@dataclass
class Respelled:
    """Where the second look changed the hypothesis. Places are those before the change."""

    token_starts: Array
    token_ends: Array
    form_starts: Array
    form_ends: Array
    sizes: Array

    @cached_property
    def _places(self) -> tuple[Array, Array]:
        """Those of the old tokens that go, and of the new ones that come."""
        removed = self.token_ends - self.token_starts
        starts = self.token_starts + offsets_of(self.sizes - removed)[:-1]
        return ranges(self.token_starts, removed), ranges(starts, self.sizes)

    def carry(self, per_token: Array, new: Array | int) -> Array:
        """Values for the old tokens, with `new` in the place of those that were respelled."""
        gone, come = self._places
        carried = np.empty(len(per_token) - len(gone) + len(come), per_token.dtype)
        stays, is_old = np.ones(len(per_token), bool), np.ones(len(carried), bool)
        stays[gone] = is_old[come] = False
        carried[is_old], carried[come] = per_token[stays], new
        return carried


class SecondLook:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._respeller = Respeller(lexicon)
        self._remembered: dict[tuple[bytes, bytes], tuple[_Edit, ...]] = {}

    def has_work(self, ref: Tokenized, hyp: Tokenized) -> bool:
        """False if nothing can be respelled, as far as is quick to tell."""
        language = self._lexicon.normalizer.language
        if len(ref.tokens) + len(hyp.tokens) <= _FEW_TOKENS and not language.spacing_is_free:
            return may_hold_promise(ref, hyp)
        return language.joins or self._lexicon.has_readings

    def align(self, ref: Tokenized, hyp: Tokenized) -> tuple[Alignment, Respelled | None]:
        first = align(ref.tokens, hyp.tokens)
        if not len(first.gaps.row):
            return first, None
        windows = promising_windows(ref, hyp, first)
        if len(self._remembered) > _REMEMBERED_WINDOWS:
            self._remembered.clear()
        ref_forms, hyp_forms, width = ref.forms.tobytes(), hyp.forms.tobytes(), ref.forms.itemsize
        places: list[int] = []
        tokens: list[int] = []
        for window, (a, c, b, d) in enumerate((windows * width).tolist()):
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
        form = windows[which, 1]
        token = hyp.form_offsets[form]
        respelled = Respelled(token + token_starts, token + token_ends, form + form_starts, form + form_ends, sizes)
        rows = first.hyp_ends.searchsorted(token)
        mended = respelled.carry(hyp.tokens, np.array(tokens, np.int32))
        return align(ref.tokens, mended, respelled.carry(first.match, -1), rows[run_starts(rows)]), respelled

    def _edits(self, ref: bytes, hyp: bytes) -> tuple[_Edit, ...]:
        """Tuples, since the garbage collector soon stops looking at them."""
        form, token_id = self._lexicon.form_by_id.__getitem__, self._lexicon.tokens.id
        edits = self._respeller.edits(list(map(form, array("i", ref))), list(map(form, array("i", hyp))))
        return tuple([(*edit[:4], tuple(map(token_id, edit.tokens))) for edit in edits])
