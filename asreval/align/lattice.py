"""One side of a window as a graph of all its readings, and the readings that two sides share."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import accumulate, count
from typing import TypeAlias

from asreval.text.forms import Form
from asreval.text.language import Language
from asreval.text.lexicon import Lexicon
from asreval.text.patterns import Choice, Pattern, with_tokens

MOST_JOINED = 20  # tokens that one compound, acronym or number word can stand for
_LONGEST_STRETCH = 100  # forms. Two loops that are spaced differently could go on agreeing for ever
SILENT = ""  # in the slot of a form that has no tokens, such as a dropped filler

# A node is its arcs: a token and the node that follows. The arc `_STOP` says that a reading may end here.
Node: TypeAlias = list[tuple[str, "Node"]]
_STOP: tuple[str, Node] = ("", [])
_LAST: Node = [_STOP]
# A token, the node that follows it, and the place of the form that follows that node's readings.
Move: TypeAlias = tuple[str, Node, int]


class Readings:
    """The graph of one form's readings."""

    __slots__ = ("_extent", "first_arcs", "first_tokens", "initials", "may_be_silent", "start")

    def __init__(self, pattern: Pattern) -> None:
        self._extent: tuple[set[str], int] | None = None
        self.start = _graph(pattern, _LAST)
        self.first_arcs = [arc for arc in self.start if arc[0]]
        self.first_tokens = tuple({token for token, _ in self.first_arcs})
        self.initials = {token[0] for token in self.first_tokens}
        self.may_be_silent = len(self.first_arcs) < len(self.start)

    def may_begin_like(self, other: "Readings") -> bool:
        """Whether a first token of one is a first token of the other, or the start of one."""
        for ours, theirs in ((self.first_tokens, other.first_tokens), (other.first_tokens, self.first_tokens)):
            for token in ours:
                if token.startswith(theirs):
                    return True
        return False

    def extent(self) -> tuple[set[str], int]:
        """The tokens of all the readings, and the length of the shortest."""
        self._extent = self._extent or _extent(self.start)
        return self._extent


def _extent(start: Node) -> tuple[set[str], int]:
    tokens, lengths = set(), []
    nodes, depths = [start], {id(start): 0}
    for node in nodes:
        for token, after in node:
            if not token:
                lengths.append(depths[id(node)])
            elif id(after) not in depths:
                depths[id(after)] = depths[id(node)] + 1
                nodes.append(after)
            tokens.add(token)
    return tokens, lengths[0]


def _graph(pattern: Pattern, after: Node) -> Node:
    if isinstance(pattern, tuple):
        for part in reversed(pattern):
            after = [(part, after)] if isinstance(part, str) else _graph(part, after)
        return after
    if isinstance(pattern, str):
        return [(pattern, after)]
    arcs: Node = []
    for option in pattern.options:
        if isinstance(option, str):
            arcs.append((option, after))
        else:
            arcs += _graph(option, after)
    return arcs


class Graphs(dict[Form, Readings]):
    """The readings of forms, with numbers read in some languages. Each graph is built when it is first needed."""

    def __init__(self, lexicon: Lexicon, languages: tuple[Language, ...]) -> None:
        self.lexicon, self._languages = lexicon, languages

    def __missing__(self, form: Form) -> Readings:
        pattern = form.readings(self._languages) if form.number or form.others else form.tokens
        if form.number and "lemmas" in self.lexicon.normalizer.steps:
            pattern = with_tokens(pattern, self.lexicon.normalizer.spoken_token)
        readings = self[form] = Readings(pattern)
        return readings


# What can be read from one place to another: a form, or a phrase that the user's profile makes equal to some forms.
Entry: TypeAlias = tuple[Readings, int, int]


class Lattice:
    """A place is the index of a form. A slot holds one token, or stands for a form that has none:

    forms    "uh"    "$5"             "each"
    places   0       1                2        3
    slots    SILENT  five   dollars   each
    bounds   0       1                3        4
    """

    def __init__(self, forms: list[Form], graphs: Graphs) -> None:
        self.forms = forms
        self.slots: list[str] = []
        self.bounds = [0]
        for form in forms:
            self.slots += form.tokens or (SILENT,)
            self.bounds.append(len(self.slots))
        self.tokens_before = list(accumulate(map(bool, self.slots), initial=0))
        self.readings = list(map(graphs.__getitem__, forms))
        self._lexicon = graphs.lexicon
        self._phrases = list(map(self._phrases_from, range(len(forms)))) if self._lexicon.equivalents else []
        self._first_moves: dict[int, list[Move]] = {}

    def tokens(self, start: int, end: int) -> list[str]:
        """Those between two slots."""
        return list(filter(None, self.slots[start:end]))

    def place_of(self, slot: int) -> int:
        return bisect_right(self.bounds, slot) - 1

    def places(self, start: int, end: int) -> range:
        """Those of the forms that lie wholly between two slots."""
        return range(bisect_left(self.bounds, start), bisect_right(self.bounds, end) - 1)

    def entries(self, places: range) -> list[Entry]:
        entries = list(zip(self.readings[places.start : places.stop], places, count(places.start + 1)))
        for phrases in self._phrases[places.start : places.stop]:
            entries += phrases
        return entries

    def _phrases_from(self, place: int) -> list[Entry]:
        ends = range(place + 1, min(place + self._lexicon.longest_phrase, len(self.forms)) + 1)
        return [
            (Readings(Choice(*phrases)), place, end)
            for end in ends
            if self.forms[place].tokens and self.forms[end - 1].tokens
            if (phrases := self._lexicon.equivalents.get(tuple(self.tokens(self.bounds[place], self.bounds[end]))))
        ]

    def moves(self, node: Node, end: int) -> list[Move]:
        """The tokens that can come next, going on into the following forms where a reading may end."""
        if node is _LAST:
            return self._moves_from(end)
        moves = []
        for token, after in node:
            if token:
                moves.append((token, after, end))
        return moves if len(moves) == len(node) else moves + self._moves_from(end)

    def _moves_from(self, start: int) -> list[Move]:
        moves = self._first_moves.get(start)
        if moves is None:
            moves = self._first_moves[start] = []
            for place in range(start, len(self.forms)):
                for token, after in self.readings[place].first_arcs:
                    moves.append((token, after, place + 1))
                for phrase, _, end in self._phrases[place] if self._phrases else ():
                    moves += [(token, after, end) for token, after in phrase.first_arcs]
                if not self.readings[place].may_be_silent:
                    break
        return moves

    def spelling_out(self, word: str, first: str, node: Node, end: int) -> Iterator[tuple[Node, int]]:
        """Where this side stands after saying `word` as several tokens, of which `first` has been said."""
        language = self._lexicon.normalizer.language
        if not language.joins:
            return
        pending = [([first], [end], node, word[len(first) :])]
        while pending:
            parts, ends, node, rest = pending.pop()
            if not rest:
                if language.may_join(parts, [self.forms[end - 1].hyphenated for end in ends]):
                    yield node, ends[-1]
            elif len(parts) < MOST_JOINED:
                for token, after, end in self.moves(node, ends[-1]):
                    if rest.startswith(token):
                        pending.append(([*parts, token], [*ends, end], after, rest[len(token) :]))
                    elif language.spacing_is_free and token.startswith(rest):  # the word ends inside this token
                        yield [(token[len(rest) :], after)], end


def shared_ends(ref: Lattice, hyp: Lattice, ref_entry: Entry, hyp_entry: Entry) -> set[tuple[int, int]]:
    """The places that end the shortest stretches which begin with these entries and share a reading."""
    ends = set()
    seen = {}  # it holds the nodes, so that no new one can take the id of another
    pending = [(ref_entry[0].first_arcs, ref_entry[2], hyp_entry[0].first_arcs, hyp_entry[2])]
    while pending:
        ref_node, ref_end, hyp_node, hyp_end = pending.pop()
        state = (id(ref_node), ref_end, id(hyp_node), hyp_end)
        if state in seen or ref_end - ref_entry[1] > _LONGEST_STRETCH:
            continue
        seen[state] = ref_node, hyp_node
        both_may_end = _STOP in ref_node and _STOP in hyp_node
        if both_may_end:
            ends.add((ref_end, hyp_end))
            if len(ref_node) == len(hyp_node) == 1:
                continue
        hyp_moves = hyp.moves(hyp_node, hyp_end)
        for said, ref_after, ref_next in ref.moves(ref_node, ref_end):
            for heard, hyp_after, hyp_next in hyp_moves:
                if said[0] != heard[0] or (both_may_end and ref_next > ref_end and hyp_next > hyp_end):
                    continue
                if said == heard:
                    pending.append((ref_after, ref_next, hyp_after, hyp_next))
                elif said.startswith(heard):
                    for node, end in hyp.spelling_out(said, heard, hyp_after, hyp_next):
                        pending.append((ref_after, ref_next, node, end))
                elif heard.startswith(said):
                    for node, end in ref.spelling_out(heard, said, ref_after, ref_next):
                        pending.append((node, end, hyp_after, hyp_next))
    return ends
