"""Lists of timed words, and the times that they lend to tokens."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from asreval.align.alignment import align
from asreval.align.scorer import Compared, Scorer
from asreval.support.arrays import (
    Array,
    bytes_of,
    is_valid,
    offsets_of,
    slices_of,
    strings,
    to_arrow,
    to_numpy,
    value_offsets,
)
from asreval.support.values import joined
from asreval.text.tokenizer import Tokenized
from asreval.text.tokens import ROW_END
from asreval.text.whisper import whisper_texts

NO_TIME = -1
_LATEST_MS = 2**52  # beyond this a float no longer holds whole milliseconds

# The first and last word under each of some forms or tokens; -1 for none.
WordRange = tuple[Array, Array]


@dataclass
class Words:
    """One side's words, flat, with times in whole milliseconds."""

    texts: pa.Array
    offsets: Array  # of each row's words
    given: Array  # whether a row has a list at all
    start: Array
    end: Array
    bad_times: Array  # per row

    @classmethod
    def of(cls, texts: pa.Array, counts: Array, given: Array, start_ms: pa.Array, end_ms: pa.Array) -> "Words":
        """Times are floats, and may be null or impossible."""
        offsets = offsets_of(counts)
        start, end = (np.rint(to_numpy(times, np.float64, np.nan)) for times in (start_ms, end_ms))
        start_ok, end_ok = ((times >= 0) & (times < _LATEST_MS) for times in (start, end))
        in_order = ~(start_ok & end_ok & (end < start))
        start_ok, end_ok = start_ok & in_order, end_ok & in_order
        bad = offsets_of((is_valid(start_ms) > start_ok) | (is_valid(end_ms) > end_ok))
        # One more word, without times, stands at index -1.
        start, end = (
            np.append(np.where(ok, times, NO_TIME), NO_TIME).astype(np.int64)
            for ok, times in ((start_ok, start), (end_ok, end))
        )
        return cls(texts, offsets, given, start, end, np.diff(bad[offsets]))

    def joined(self, texts: pa.Array | None = None) -> tuple[pa.Array, Array]:
        """Each row's words as one text, and the byte at which each word starts."""
        texts = self.texts if texts is None else texts
        edges = value_offsets(texts)
        sizes = np.diff(edges)
        data = bytes_of(texts)
        counts = np.diff(self.offsets)
        # Where words carry their own leading spaces, one without continues the last.
        leading = offsets_of((sizes > 0) & (np.append(data, np.uint8(0))[edges[:-1] - edges[0]] == ord(" ")))
        is_bare = np.diff(leading[self.offsets]) == 0
        needs_space = is_bare.repeat(counts)
        needs_space[self.offsets[:-1][counts > 0]] = False
        separators = slices_of(b" " * len(counts), offsets_of(is_bare))
        return joined(texts, self.offsets, separators), offsets_of(sizes + needs_space)[:-1]


@dataclass
class TimedSide:
    """A tokenized side, with the words that lie under its forms and tokens."""

    tokenized: Tokenized
    words: Words
    under_forms: WordRange
    under_tokens: WordRange


def lend_times(
    scorer: Scorer, text: pa.Array, words: Words, joined_words: tuple[pa.Array, Array], languages: Array
) -> TimedSide:
    """A text's tokens, with the words under them. `joined_words` is what `words.joined()` gives."""
    joined, word_starts = joined_words
    if rewrites := "whisper" in scorer.profile.steps:
        each = whisper_texts(words.texts.to_pylist(), languages.repeat(np.diff(words.offsets)))
        joined, word_starts = words.joined(strings([word.strip() for word in each]))
    spoken = scorer.tokenize(joined, languages, with_source=True)
    assert spoken.source
    is_word = spoken.forms != ROW_END
    first = np.where(is_word, word_starts.searchsorted(spoken.source[0], "right") - 1, -1)
    last, ends = first.copy(), spoken.source[1]
    # Few forms end outside the word that they begin in.
    bounds = np.append(word_starts, [len(bytes_of(joined))] * 2)
    odd = (is_word & ((ends > bounds.take(first + 1)) | (ends <= bounds.take(first)))).nonzero()[0]
    last[odd] = word_starts.searchsorted(ends[odd] - 1, "right") - 1
    lender = TimedSide(spoken, words, (first, last), (first[spoken.token_forms], last[spoken.token_forms]))
    if not rewrites and text.equals(joined):
        return lender
    return _borrow(scorer, scorer.tokenize(text, languages), lender)


def _borrow(scorer: Scorer, side: Tokenized, lender: TimedSide) -> TimedSide:
    """Times for a text whose words may be written in another way, found by aligning the two."""
    if np.array_equal(side.forms, lender.tokenized.forms):
        return TimedSide(side, lender.words, lender.under_forms, lender.under_tokens)
    compared = scorer.compare(side, lender.tokenized)
    alignment, (lent_first, lent_last, _) = compared.alignment, words_under_respelled(compared, lender)
    first, last = np.full((2, len(side.tokens)), -1)
    for own, lent in ((alignment.ref_hits, alignment.hyp_hits), alignment.substituted):
        first[own], last[own] = lent_first[lent], lent_last[lent]
    has_tokens = side.token_counts > 0
    form_first = np.where(has_tokens, first[side.form_offsets[:-1]], -1)
    form_last = np.where(has_tokens, last[side.form_offsets[1:] - 1], -1)
    # A dropped filler has no token to align, but needs its time should the second look put it back.
    same = align(side.forms, lender.tokenized.forms)
    form_first[same.ref_hits], form_last[same.ref_hits] = (under[same.hyp_hits] for under in lender.under_forms)
    return TimedSide(side, lender.words, (form_first, form_last), (first, last))


def words_under_respelled(compared: Compared, hyp: TimedSide) -> tuple[Array, Array, Array]:
    """The first and last word under each respelled token, and a number shared by tokens of one written form."""
    first, last = hyp.under_tokens
    forms, edits = hyp.tokenized.token_forms, compared.respelled
    if edits is None:
        return first, last, forms
    is_written = edits.form_ends > edits.form_starts
    new_first = np.where(is_written, hyp.under_forms[0][edits.form_starts], -1)
    new_last = np.where(is_written, hyp.under_forms[1][edits.form_ends - 1], -1)
    return (
        edits.carry(first, new_first.repeat(edits.sizes)),
        edits.carry(last, new_last.repeat(edits.sizes)),
        edits.carry(forms, (-1 - np.arange(len(edits.sizes))).repeat(edits.sizes)),
    )


@dataclass
class TokenTimes:
    """A token takes an even share of the timed word that it lies in."""

    start: Array
    end: Array
    word: Array  # the same number for tokens that share a word
    opens_word: Array
    closes_word: Array

    @classmethod
    def of(cls, words: Words, first: Array, last: Array) -> "TokenTimes":
        opens = np.ones(len(first) + 1, bool)
        opens[1:-1] = (first[1:] > last[:-1]) | (first[1:] < 0)
        edges = opens.nonzero()[0]
        word = opens[:-1].cumsum() - 1
        start, end = words.start[first[edges[:-1]]][word], words.end[last[edges[1:] - 1]][word]
        if len(shared := (~(opens[:-1] & opens[1:])).nonzero()[0]):
            begin, finish, size = start[shared], end[shared], np.diff(edges)[word[shared]]
            rank = shared - edges[word[shared]]
            has_both = (begin != NO_TIME) & (finish != NO_TIME)
            length = np.maximum(finish - begin, 0)
            start[shared] = np.where(
                rank == 0, begin, np.where(has_both, begin + np.rint(length * (rank / size)), NO_TIME)
            )
            rank += 1
            end[shared] = np.where(
                rank == size, finish, np.where(has_both, begin + np.rint(length * (rank / size)), NO_TIME)
            )
        return cls(start, end, word, opens[:-1], opens[1:])

    def as_text(self, row_ends: Array) -> pa.Array:
        """Per row, each token's start and end with spaces between them."""
        pairs = np.delete(np.stack([self.start, self.end], axis=1), row_ends, axis=0).ravel()
        offsets = 2 * np.r_[0, row_ends - np.arange(len(row_ends))]
        lists = pa.ListArray.from_arrays(to_arrow(offsets.astype(np.int32)), to_arrow(pairs).cast(pa.string()))
        return pc.binary_join(lists, strings([" "])[0])
