"""A column of text to one long array of token ids, in which a special token closes each row."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from asreval.support.arrays import Array, is_among, merge_intervals, offsets_of, ranges
from asreval.text import markup
from asreval.text.cutting import ROW_END_BYTES, ROW_ENDING, Cut, cut_bytes
from asreval.text.flags import Flag, Stretches
from asreval.text.forms import Kind
from asreval.text.growing import GrowingColumns
from asreval.text.lexicon import EMPTY_PIECE, NOT_ONE, Lexicon
from asreval.text.tokens import ROW_END

FILLERS_IN_A_ROW = 5  # any more are a recognizer's loop, and stay
_TAG_PIECES = 12
# A piece with the first flag is read together with up to so many neighbours each way: those before it that have the
# second, and those after it that have the third.
_CONTEXTS = (
    (Flag.DIGIT, Flag.DIGIT | Flag.NUMBER_CONTEXT, Flag.DIGIT | Flag.NUMBER_CONTEXT, 6),
    (Flag.LEADING_POINT, Flag.ALONE, 0, 1),
    (Flag.AMBIGUOUS_CHARACTER, Flag.ALONE, Flag.ALONE, 2),
    (Flag.DOUBTED_WORD, Flag.TEXT, Flag.TEXT, 2),
)
_NEEDS_CONTEXT = sum(context[0] for context in _CONTEXTS) | Flag.OPENS_TAG | Flag.OPENS_ALTERNATIVES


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
    pieces, present = lexicon.read_pieces(text)
    if present & (Flag.COLON | Flag.LEFTOVER) and (blanked := _without_markup(lexicon, text, pieces, present)):
        text = blanked
        pieces, present = lexicon.read_pieces(text)
    data, bounds = text.data, text.bounds
    if present & _NEEDS_CONTEXT:
        _read_in_context(lexicon, pieces, data, bounds, languages, present)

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
        starts = (bounds[:-1] - len(ROW_ENDING) * (is_end.cumsum() - is_end) - is_end).repeat(span_counts)
        spans = ranges(lexicon.pieces["first"].take(pieces), span_counts)
        source = (starts + lexicon.spans["start"].take(spans), starts + lexicon.spans["end"].take(spans))
    return Tokenized(lexicon, forms, written, *_expand(lexicon.forms, lexicon.form_tokens["token"], forms), source)


def _without_markup(lexicon: Lexicon, text: Cut, pieces: Array, present: int) -> Cut | None:
    """The text with spaces for leftover formatting and for labels that open a line; None if it has neither."""
    written = data = text.data.tobytes()
    if present & Flag.LEFTOVER:
        data = markup.without_leftovers(data)
    if present & Flag.COLON:
        colons = text.bounds[(lexicon.pieces["flags"].take(pieces) & Flag.COLON).nonzero()[0]].tolist()
        line_starts = {_line_start(data, colon) for colon in colons} - {-1}
        data = markup.without_openings(data, line_starts)
    return None if data == written else cut_bytes(np.frombuffer(data, np.uint8))


def _line_start(data: bytes, place: int) -> int:
    """-1 if it is too far back for a label."""
    floor = max(place - markup.LONGEST_OPENING, 0)
    end = max(data.rfind(ending, floor, place) for ending in (ROW_END_BYTES, b"\n"))
    return end + 1 if end >= 0 or not floor else -1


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


def _read_in_context(
    lexicon: Lexicon, pieces: Array, data: Array, bounds: Array, languages: Array, present: int
) -> None:
    """Replace each stretch of pieces that must be read together by one piece."""
    flags = lexicon.pieces["flags"].take(pieces)
    row_ends = (pieces == ROW_END).nonzero()[0]
    settled = _in_settled_words(lexicon, pieces, flags) if present & Flag.AMBIGUOUS_CHARACTER else np.zeros(0, int)
    flags[settled] &= ~Flag.AMBIGUOUS_CHARACTER
    found = [_around(flags, *context) for context in _CONTEXTS if present & context[0]]
    for opens, closes, reach in (
        (Flag.OPENS_TAG, Flag.CLOSES_TAG, _TAG_PIECES),
        (Flag.OPENS_ALTERNATIVES, Flag.CLOSES_ALTERNATIVES, len(pieces)),
    ):
        if present & opens and present & closes:
            starts, closings = (flags & opens).nonzero()[0], (flags & closes).nonzero()[0]
            ends = closings.take(closings.searchsorted(starts, "right"), mode="clip")
            closed = (ends > starts) & (ends <= starts + reach) & (ends < row_ends[row_ends.searchsorted(starts)])
            found.append((starts[closed], ends[closed] + 1))
    if not found:
        return
    starts, ends = map(np.concatenate, zip(*found, strict=True))
    while len(settled) and (cuts_a_word := is_among(starts, settled)).any():
        starts = starts - cuts_a_word
    starts, ends = merge_intervals(starts, ends)
    starts, ends = merge_intervals(starts, ends + 2 * _is_linked_to_next(flags, starts, ends))
    language = lexicon.normalizer.language
    members = language.default_members(Stretches(starts, ends, flags, present, row_ends, languages))
    pieces[ranges(starts, ends - starts)] = EMPTY_PIECE
    text = data.tobytes()
    for index, member in enumerate(language.members):
        chosen = members == index
        if len(first := starts[chosen]):
            places = zip(bounds[first].tolist(), bounds[ends[chosen]].tolist(), strict=True)
            pieces[first] = lexicon.stretch_ids([text[start:end] for start, end in places], member)


def _in_settled_words(lexicon: Lexicon, pieces: Array, flags: Array) -> Array:
    """Ambiguous characters that the one before settles, as in 什么. They are common, and need no further look."""
    places = (flags & Flag.AMBIGUOUS_CHARACTER).astype(bool).nonzero()[0]
    pair = pieces[np.array([places - 1, places])]
    before, own = lexicon.pieces["only"].take(pair).astype(np.int64)
    both_alone = (flags[places - 1] & flags[places] & Flag.ONE_CHARACTER) > 0
    return places[both_alone & is_among(before << 32 | own, lexicon.settled_pairs)]


def _around(flags: Array, flag: int, before: int, after: int, reach: int) -> tuple[Array, Array]:
    # The last piece is a row's end and has no flags, so index -1 stops a walk to the left too.
    starts = (flags & flag).astype(bool).nonzero()[0]
    ends = starts + 1
    for _ in range(reach):
        left, right = (flags[starts - 1] & before) > 0, (flags[ends] & after) > 0
        if not (left.any() or right.any()):
            break
        starts, ends = starts - left, ends + right
    return starts, ends


def _is_linked_to_next(flags: Array, starts: Array, ends: Array) -> Array:
    linked = (flags[ends] & Flag.LINK) > 0
    linked[:-1] &= starts[1:] == ends[:-1] + 1
    linked[-1:] = False
    return linked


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
