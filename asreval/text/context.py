"""Reading again, with their neighbours, the few pieces that cannot be read alone."""

import numpy as np

from asreval.support.arrays import Array, is_among, merge_intervals, ranges
from asreval.text import markup
from asreval.text.cutting import ROW_END_BYTES, Cut, cut_bytes
from asreval.text.flags import Flag, Stretches
from asreval.text.lexicon import EMPTY_PIECE, Lexicon
from asreval.text.tokens import ROW_END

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


def pieces_in_context(lexicon: Lexicon, text: Cut, languages: Array) -> tuple[Cut, Array, int]:
    """The text as it was cut in the end, the id of each piece, and the flags that any of them has."""
    pieces, present = lexicon.read_pieces(text)
    if present & (Flag.COLON | Flag.LEFTOVER) and (blanked := _without_markup(lexicon, text, pieces, present)):
        text = blanked
        pieces, present = lexicon.read_pieces(text)
    if present & _NEEDS_CONTEXT:
        _read_in_context(lexicon, pieces, text.data, text.bounds, languages, present)
    return text, pieces, present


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
