"""A stretch of forms as a graph of all its readings, and the readings that two stretches share."""

from collections.abc import Iterator
from typing import TypeAlias

from asreval.text.forms import Form
from asreval.text.lexicon import Lexicon
from asreval.text.patterns import Choice, Pattern, with_tokens

MOST_JOINED = 12  # tokens that one compound or acronym can stand for

# A node is its arcs: a token and the node that follows. The arc `_STOP` says that a reading may end here.
Node: TypeAlias = list[tuple[str, "Node"]]
_STOP: tuple[str, Node] = ("", [])
_LAST: Node = [_STOP]


class Readings:
    """The graph of one form's readings."""

    __slots__ = ("first_arcs", "first_tokens", "initials", "may_be_silent", "start")

    def __init__(self, pattern: Pattern) -> None:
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


class Lattice:
    """One side of a window. Places are indices of forms; `offsets` turns them into indices of tokens."""

    def __init__(self, lexicon: Lexicon, forms: list[Form]) -> None:
        self.forms = forms
        self.tokens: list[str] = []
        self.offsets = [0]
        for form in forms:
            self.tokens += form.tokens
            self.offsets.append(len(self.tokens))
        self._languages: tuple[str, ...] = ()
        self._lexicon = lexicon
        self._graphs: dict[Form, Readings] = {}

    def read_in(self, languages: tuple[str, ...], graphs: dict[Form, Readings]) -> None:
        """Give numbers their readings in these languages. `graphs` keeps those that were built before."""
        self._languages, self._graphs = languages, graphs

    def readings(self, place: int) -> Readings:
        form = self.forms[place]
        if (readings := self._graphs.get(form)) is None:
            pattern = form.readings(self._languages) if form.number or form.others else form.tokens
            if form.number and "lemmas" in self._lexicon.normalizer.steps:
                pattern = with_tokens(pattern, self._lexicon.normalizer.spoken_token)
            readings = self._graphs[form] = Readings(pattern)
        return readings

    def entries(self, place: int) -> list[tuple[Readings, int]]:
        """What can be read from a place, and the place that it leads to."""
        entries = [(self._graphs.get(self.forms[place]) or self.readings(place), place + 1)]
        if self._lexicon.equivalents and self.forms[place].tokens:
            for end in range(place + 1, min(place + self._lexicon.longest_phrase, len(self.forms)) + 1):
                phrases = self._lexicon.equivalents.get(tuple(self.tokens[self.offsets[place] : self.offsets[end]]))
                if phrases and self.forms[end - 1].tokens:
                    entries.append((Readings(Choice(*phrases)), end))
        return entries

    def moves(self, node: Node, end: int) -> list[tuple[str, Node, int]]:
        """The tokens that can come next, going on into the following forms where a reading may end."""
        moves, going_on = [], False
        for token, after in node:
            if token:
                moves.append((token, after, end))
            else:
                going_on = True
        while going_on and end < len(self.forms):
            entries = self.entries(end)
            for entry, stop in entries:
                for token, after in entry.first_arcs:
                    moves.append((token, after, stop))
            going_on, end = entries[0][0].may_be_silent, end + 1
        return moves

    def spelling_out(self, word: str, first: str, node: Node, end: int) -> Iterator[tuple[Node, int]]:
        """Where this side stands after saying `word` as several tokens, of which `first` has been said."""
        english = self._lexicon.normalizer.english
        if not english or "splitting" not in self._lexicon.normalizer.steps or not word.isascii():
            return
        pending = [([first], [end], node, word[len(first) :])]
        while pending:
            parts, ends, node, rest = pending.pop()
            if not rest:
                if english.may_join(parts, [self.forms[end - 1].hyphenated for end in ends]):
                    yield node, ends[-1]
            elif len(parts) < MOST_JOINED:
                for token, after, end in self.moves(node, ends[-1]):
                    if rest.startswith(token):
                        pending.append(([*parts, token], [*ends, end], after, rest[len(token) :]))


def shared_ends(
    ref: Lattice, hyp: Lattice, ref_entry: tuple[Readings, int], hyp_entry: tuple[Readings, int]
) -> set[tuple[int, int]]:
    """The ends of the shortest stretches that begin with these entries and share a reading."""
    ends = set()
    seen = set()
    pending = [(ref_entry[0].first_arcs, ref_entry[1], hyp_entry[0].first_arcs, hyp_entry[1])]
    while pending:
        ref_node, ref_end, hyp_node, hyp_end = pending.pop()
        state = (id(ref_node), ref_end, id(hyp_node), hyp_end)
        if state in seen:
            continue
        seen.add(state)
        if len(ref_node) == len(hyp_node) == 1 and ref_node[0][0] == hyp_node[0][0] != "":
            pending.append((ref_node[0][1], ref_end, hyp_node[0][1], hyp_end))
            continue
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
                    pending += [(ref_after, ref_next, *at) for at in hyp.spelling_out(said, heard, hyp_after, hyp_next)]
                elif heard.startswith(said):
                    pending += [(*at, hyp_after, hyp_next) for at in ref.spelling_out(heard, said, ref_after, ref_next)]
    return ends
