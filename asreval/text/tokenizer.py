"""A column of text to one long array of token ids, in which a special token closes each row."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from asreval.support.arrays import Array, is_among, offsets_of, ranges
from asreval.text.context import pieces_in_context
from asreval.text.cutting import ROW_ENDING, Cut
from asreval.text.flags import Flag
from asreval.text.forms import Kind
from asreval.text.growing import GrowingColumns
from asreval.text.lexicon import NOT_ONE, Lexicon
from asreval.text.tokens import ROW_END

FILLERS_IN_A_ROW = 5  # any more are a recognizer's loop, and stay


@dataclass
class Tokenized:
    lexicon: Lexicon
    forms: Array
    written_forms: Array  # the same, before the fillers of a loop were put back
    tokens: Array
    token_counts: Array  # of each form
    source: tuple[Array, Array] | None  # the bytes that each form covers, from the start of the first row

    @cached_property
    def form_offsets(self) -> Array:
        """The first token of each form."""
        return offsets_of(self.token_counts)

    @cached_property
    def token_forms(self) -> Array:
        """The place, in `forms`, of each token's form."""
        return np.arange(len(self.forms), dtype=np.int32).repeat(self.token_counts)

    @cached_property
    def row_end_forms(self) -> Array:
        return (self.forms == ROW_END).nonzero()[0]

    @cached_property
    def kinds(self) -> Array:
        return self.lexicon.forms["kind"].take(self.forms)

    def halves(self) -> tuple["Tokenized", "Tokenized"]:
        """The first half of the rows and the second, without their sources."""
        form = self.row_end_forms[len(self.row_end_forms) // 2 - 1] + 1
        token = self.token_counts[:form].sum()
        first, second = (
            Tokenized(self.lexicon, self.forms[a], self.written_forms[a], self.tokens[b], self.token_counts[a], None)
            for a, b in ((slice(form), slice(token)), (slice(form, None), slice(token, None)))
        )
        return first, second

    def row_lengths(self) -> Array:
        return np.diff((self.tokens == ROW_END).nonzero()[0], prepend=-1) - 1

    def rows(self) -> list[list[str]]:
        words = self.lexicon.tokens.words
        rows = np.split(self.tokens, np.flatnonzero(self.tokens == ROW_END) + 1)[:-1]
        return [[words[token] for token in row[:-1].tolist()] for row in rows]


def tokenize(lexicon: Lexicon, text: Cut, languages: Array, with_source: bool = False) -> Tokenized:
    """`languages` holds each row's code."""
    text, pieces, present = pieces_in_context(lexicon, text, languages)
    forms, span_counts = _expand(lexicon.pieces, lexicon.spans["form"], pieces)
    if present & Flag.OTHER_SPELLING:
        _allow_other_spellings(lexicon, forms)
    if lexicon.filler_phrases:
        _drop_own_fillers(lexicon, forms)
    written = forms
    if "fillers" in lexicon.normalizer.steps or lexicon.filler_phrases:
        forms = _with_filler_loops_kept(lexicon, forms)
    source = None
    if with_source:
        is_end = pieces == ROW_END
        starts = (text.bounds[:-1] - len(ROW_ENDING) * (is_end.cumsum() - is_end) - is_end).repeat(span_counts)
        spans = ranges(lexicon.pieces["first"].take(pieces), span_counts)
        source = (starts + lexicon.spans["start"].take(spans), starts + lexicon.spans["end"].take(spans))
    return Tokenized(lexicon, forms, written, *_expand(lexicon.forms, lexicon.form_tokens["token"], forms), source)


def _allow_other_spellings(lexicon: Lexicon, forms: Array) -> None:
    keys, replacements = lexicon.respelled_pairs
    begins_a_word = np.zeros(len(lexicon.forms), bool)
    begins_a_word[keys >> 32] = True
    starts = begins_a_word.take(forms).nonzero()[0]
    pairs = forms[starts].astype(np.int64) << 32 | forms[starts + 1]
    found = is_among(pairs, keys)
    starts, words = starts[found], keys.searchsorted(pairs[found])
    for side in (0, 1):
        # Where two words overlap, the one that leaves a character alone must not undo the other.
        changes = replacements[words, side] != (keys[words] >> 32 * (1 - side)) & 0xFFFFFFFF
        forms[starts[changes] + side] = replacements[words[changes], side]


def _expand(table: GrowingColumns, entries: Array, ids: Array) -> tuple[Array, Array]:
    """The entries of each id, and their numbers. Quick because most ids have just one."""
    found, counts = table["only"].take(ids), np.ones(len(ids), np.int32)
    odd = (found == NOT_ONE).nonzero()[0]
    if not len(odd):
        return found, counts
    odd_ids = ids[odd]
    counts[odd] = odd_counts = table["count"].take(odd_ids)
    found = found.repeat(counts)
    if odd_counts.any():
        starts = odd + offsets_of(odd_counts - 1)[:-1]
        found[ranges(starts, odd_counts)] = entries.take(ranges(table["first"].take(odd_ids), odd_counts))
    return found, counts


def _drop_own_fillers(lexicon: Lexicon, forms: Array) -> None:
    """Drop the words and phrases that the user's profile lists."""
    language = lexicon.normalizer.language
    places = lexicon.forms["count"].take(forms).nonzero()[0]
    words = lexicon.forms["only"].take(forms[places])
    for phrase in sorted(lexicon.filler_phrases, key=len, reverse=True):
        starts = (words == lexicon.tokens.id(phrase[0])).nonzero()[0]
        for distance, token in enumerate(phrase[1:], 1):
            starts = starts[words.take(starts + distance, mode="clip") == lexicon.tokens.id(token)]
        for start in starts.tolist():
            stretch = slice(start, start + len(phrase))
            nearby = [lexicon.tokens.words[word] or " " for word in words[max(start - 2, 0) : stretch.stop + 2]]
            if not words[stretch].all() or language.is_inside_word(nearby, min(start, 2), len(phrase)):
                continue
            for place in places[stretch].tolist():
                forms[place] = lexicon.form_id(lexicon.form_by_id[forms[place]].silenced())
            words[stretch] = 0


def _with_filler_loops_kept(lexicon: Lexicon, forms: Array) -> Array:
    fillers = (lexicon.forms["kind"].take(forms) == Kind.FILLER).nonzero()[0]
    if len(fillers) <= FILLERS_IN_A_ROW:
        return forms
    later = fillers[FILLERS_IN_A_ROW:]
    looping = later[later - fillers[:-FILLERS_IN_A_ROW] == FILLERS_IN_A_ROW]
    if len(looping):
        distinct, which = np.unique(forms[looping], return_inverse=True)
        kept = [lexicon.form_id(lexicon.form_by_id[form].kept()) for form in distinct]
        forms = forms.copy()
        forms[looping] = np.array(kept)[which]
    return forms
