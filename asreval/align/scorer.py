"""Normalize and align pairs of texts, and count."""

import gc
import threading
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np
import pyarrow as pa

from asreval.align.alignment import Alignment, align, edit_counts
from asreval.align.characters import character_errors
from asreval.align.second_look import Respelled, SecondLook
from asreval.support.arrays import Array, offsets_of, slices_of, value_offsets
from asreval.text.cutting import Cut, cut
from asreval.text.lexicon import Lexicon
from asreval.text.profiles import Profile
from asreval.text.tokenizer import Tokenized, tokenize
from asreval.text.whisper import whisper_texts

Counts = dict[str, Array]

_LEXICON_ENTRIES = 600_000  # beyond this a thread forgets its words, so memory stays flat
_SCORER_ENTRIES = 2_000  # what an empty scorer weighs
_local = threading.local()


class Scorer:
    """Scores rows of one family of languages under one profile, remembering the words that it has met."""

    def __init__(self, profile: Profile, family: str) -> None:
        self.profile, self.family = profile, family
        self.lexicon = Lexicon(profile, family)
        self.second_look = SecondLook(self.lexicon)

    def tokenize(self, texts: pa.Array, languages: Array, with_source: bool = False) -> Tokenized:
        pieces = cut(texts) if with_source else cut_texts(self.profile, texts, languages)
        return tokenize(self.lexicon, pieces, languages, with_source)

    def tokenize_both(self, pairs: Cut, languages: Array) -> tuple[Tokenized, Tokenized]:
        """From `cut_pairs`."""
        return tokenize(self.lexicon, pairs, np.concatenate([languages, languages])).halves()

    def compare(self, ref: Tokenized, hyp: Tokenized) -> "Compared":
        if not self.second_look.has_work(ref, hyp):
            return Compared(ref, hyp)
        return Compared(ref, hyp, *self.second_look.align(ref, hyp))


def cut_pairs(profile: Profile, ref: pa.Array, hyp: pa.Array, languages: Array) -> Cut:
    """In one pass, since the two sides have most of their words in common."""
    return cut_texts(profile, pa.concat_arrays([ref, hyp]), chain(languages, languages))


def cut_texts(profile: Profile, texts: pa.Array | list[str], languages: Iterable[str]) -> Cut:
    if "whisper" in profile.steps:
        texts = whisper_texts(texts if isinstance(texts, list) else texts.to_pylist(), languages)
    return cut(texts)


def scorer_for(profile: Profile, family: str = "") -> Scorer:
    """This thread's scorer. What it remembers never changes a result."""
    scorers: dict[tuple[Profile, str], Scorer] = vars(_local).setdefault("scorers", {})
    if sum(len(scorer.lexicon) + _SCORER_ENTRIES for scorer in scorers.values()) > _LEXICON_ENTRIES:
        scorers.clear()
        gc.collect()  # a normalizer refers to itself, and is too old for the usual collections
    if (profile, family) not in scorers:
        scorers[profile, family] = Scorer(profile, family)
    return scorers[profile, family]


@dataclass
class Compared:
    """Aligned rows. `alignment.hyp` is the hypothesis as the second look respelled it."""

    ref: Tokenized
    hyp: Tokenized
    aligned: Alignment | None = None  # rows that need no second look are aligned only if more than counts is asked for
    respelled: Respelled | None = None

    @property
    def alignment(self) -> Alignment:
        self.aligned = self.aligned or align(self.ref.tokens, self.hyp.tokens)
        return self.aligned

    @property
    def lexicon(self) -> Lexicon:
        return self.ref.lexicon

    @cached_property
    def token_counts(self) -> Counts:
        counts = None if self.aligned else edit_counts(self.ref.tokens, self.hyp.tokens)
        ref_tokens, substitutions, deletions, insertions = counts or self.alignment.counts()
        return {
            "ref_tokens": ref_tokens,
            "hyp_tokens": ref_tokens - deletions + insertions,
            "hits": ref_tokens - substitutions - deletions,
            "substitutions": substitutions,
            "deletions": deletions,
            "insertions": insertions,
            "errors": substitutions + deletions + insertions,
        }

    @cached_property
    def character_counts(self) -> Counts:
        alignment = self.alignment
        ref_chars = self._characters(alignment.ref, alignment.ref_starts)
        counts = self.token_counts
        char_errors = counts["errors"].copy()
        # Where every token is one character, as in Chinese, the two counts are the same.
        has_words = ref_chars > counts["ref_tokens"]
        if not has_words.all():
            has_words |= self._characters(alignment.hyp, alignment.hyp_starts) > counts["hyp_tokens"]
        wrong = (has_words & (char_errors > 0)).nonzero()[0]
        if len(wrong):
            char_errors[wrong] = character_errors(self.lexicon, alignment, wrong)
        return {"ref_chars": ref_chars, "char_errors": char_errors}

    def _characters(self, tokens: Array, row_starts: Array) -> Array:
        return np.add.reduceat(self.lexicon.tokens["length"].take(tokens), row_starts, dtype=int)

    def texts(self) -> dict[str, pa.Array]:
        """The tokens of each side with spaces between them, and a letter for each column of the alignment."""
        alignment = self.alignment
        ops, counts = alignment.ops, self.token_counts
        return {
            "ref_norm": self._spaced(alignment.ref, alignment.ref_ends),
            "hyp_norm": self._spaced(alignment.hyp, alignment.hyp_ends),
            "ops": slices_of(ops[ops > 0], offsets_of(counts["ref_tokens"] + counts["insertions"])),
        }

    def _spaced(self, tokens: Array, row_ends: Array) -> pa.Array:
        # Each token has a space after it, but for the last of a row, which is taken from the bare texts.
        is_last = np.zeros(len(tokens), bool)
        is_last[row_ends - 1] = True
        texts = self.lexicon.tokens.texts(tokens, spaced=~is_last)
        return slices_of(texts.buffers()[2], np.r_[0, value_offsets(texts)[row_ends]])
