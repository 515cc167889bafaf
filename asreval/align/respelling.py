"""The second look at one window: how to respell the hypothesis so that only what was said counts.

    reference    in *     two thousand twenty  we paid a hundred and five
    hypothesis   in fact  2020                 we paid 106

1. `free_stretches` lists what could cost nothing: the * with any one token, and 2020 with "two thousand twenty".
2. `best_chain` picks those that fit together and leave the fewest errors.
3. `closest_readings` looks between them. 106 is wrong however it is read, but "a hundred and six" is least wrong.

Only the hypothesis is ever changed, and only where that lowers the number of errors.
"""

import itertools
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cache, partial
from operator import attrgetter
from typing import NamedTuple

from rapidfuzz.distance.Levenshtein import distance

from asreval.align.chains import best_chain
from asreval.align.closest import closest_readings
from asreval.align.lattice import Graphs, Lattice
from asreval.align.stretches import Area, Stretch, free_stretches
from asreval.text.forms import Form
from asreval.text.lexicon import Lexicon

# A longer window is searched a tile at a time, so that time stays linear.
_TILE_TOKENS = 48


class Edit(NamedTuple):
    """Some tokens of a window's hypothesis, the forms that they come from, and what is scored in their place."""

    token_start: int
    token_end: int
    form_start: int
    form_end: int
    tokens: list[str]


class Respeller:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._graphs = cache(partial(Graphs, lexicon))

    def edits(self, ref_forms: list[Form], hyp_forms: list[Form]) -> list[Edit]:
        """Edits, in order, that lower the number of errors; none if nothing does."""
        tokens = itertools.chain.from_iterable(map(attrgetter("tokens"), ref_forms + hyp_forms))
        graphs = self._graphs(self._lexicon.normalizer.language.spoken_in(tokens))
        ref, hyp = Lattice(ref_forms, graphs), Lattice(hyp_forms, graphs)
        whole = Area(0, 0, len(ref.slots), len(hyp.slots))
        if max(ref.tokens_before[-1], hyp.tokens_before[-1]) <= _TILE_TOKENS:
            stretches = list(_with_closest_readings(ref, hyp, whole, _free_chain(ref, hyp, whole)))
        else:
            stretches = list(_tile_by_tile(ref, hyp, whole))
            if _errors(ref, hyp, whole, stretches) >= _errors(ref, hyp, whole, []):
                return []
        return [
            Edit(hyp.tokens_before[start], hyp.tokens_before[end], hyp.place_of(start), hyp.place_of(end), tokens)
            for _, start, _, end, tokens in stretches
        ]


def _free_chain(ref: Lattice, hyp: Lattice, area: Area) -> list[Stretch]:
    """Steps 1 and 2."""
    if not (stretches := free_stretches(ref, hyp, area)):
        return []
    return _taking_no_more_than_due(ref, hyp, area, *best_chain(ref, hyp, area, stretches))


def _taking_no_more_than_due(
    ref: Lattice, hyp: Lattice, area: Area, chain: list[Stretch], errors: int
) -> list[Stretch]:
    """The row is aligned again without its `*`. Among repeated words, an error could slip past one and vanish.

    So they give tokens back, from the last, until there are as many errors as the chain left.
    """
    for index in reversed(range(len(chain))):
        while not (taker := chain[index]).tokens and hyp.tokens(taker.hyp_start, taker.hyp_end):
            if _errors(ref, hyp, area, chain) >= errors:
                return chain
            last_taken = bisect_left(hyp.tokens_before, hyp.tokens_before[taker.hyp_end]) - 1
            chain[index] = taker._replace(hyp_end=last_taken)
    return chain


def _with_closest_readings(ref: Lattice, hyp: Lattice, area: Area, chain: list[Stretch]) -> Iterator[Stretch]:
    """Step 3."""
    ref_start, hyp_start, ref_end, hyp_end = area
    for stretch in chain:
        if hyp_start < stretch.hyp_start:
            yield from closest_readings(ref, hyp, Area(ref_start, hyp_start, stretch.ref_start, stretch.hyp_start))
        yield stretch
        ref_start, hyp_start = stretch.ref_end, stretch.hyp_end
    if hyp_start < hyp_end:
        yield from closest_readings(ref, hyp, Area(ref_start, hyp_start, ref_end, hyp_end))


def _errors(ref: Lattice, hyp: Lattice, area: Area, stretches: list[Stretch]) -> int:
    """Those of an area, once its hypothesis is respelled."""
    heard, position = [], area.hyp_start
    for stretch in stretches:
        heard += hyp.tokens(position, stretch.hyp_start) + stretch.tokens
        position = stretch.hyp_end
    return distance(ref.tokens(area.ref_start, area.ref_end), heard + hyp.tokens(position, area.hyp_end), score_hint=64)


def _tile_by_tile(ref: Lattice, hyp: Lattice, whole: Area) -> Iterator[Stretch]:
    rest = whole
    while rest[:2] != rest[2:]:
        tile = _first_part(ref, hyp, rest, _TILE_TOKENS, _TILE_TOKENS)
        chain = _free_chain(ref, hyp, tile)
        if tile != rest:
            # The tile's far corner is arbitrary, so only its first half is trusted.
            tile = _first_part(ref, hyp, rest, *_half_a_tile(ref, hyp, rest))
            middle = tile.ref_end, hyp.tokens_before[tile.hyp_end]
            chain[1:] = [
                later for later in chain[1:] if (later.ref_start, hyp.tokens_before[later.hyp_start]) <= middle
            ]
            if chain:
                tile = tile._replace(ref_end=chain[-1].ref_end, hyp_end=chain[-1].hyp_end)
        yield from _with_closest_readings(ref, hyp, tile, chain)
        rest = rest._replace(ref_start=tile.ref_end, hyp_start=tile.hyp_end)


def _half_a_tile(ref: Lattice, hyp: Lattice, rest: Area) -> tuple[int, int]:
    """Tokens of each side, in the proportion of what is left of them."""
    said = ref.tokens_before[-1] - ref.tokens_before[rest.ref_start]
    heard = hyp.tokens_before[-1] - hyp.tokens_before[rest.hyp_start]
    halves = 2 * max(said, heard) + 1
    return said * _TILE_TOKENS // halves, heard * _TILE_TOKENS // halves


def _first_part(ref: Lattice, hyp: Lattice, area: Area, ref_tokens: int, hyp_tokens: int) -> Area:
    return area._replace(
        ref_end=_ahead(ref, area.ref_start, ref_tokens), hyp_end=_ahead(hyp, area.hyp_start, hyp_tokens)
    )


def _ahead(side: Lattice, slot: int, tokens: int) -> int:
    """The end of the last form within so many tokens, and at least one form on where any is left."""
    farthest = bisect_right(side.tokens_before, side.tokens_before[slot] + tokens) - 1
    return side.bounds[min(max(side.place_of(farthest), side.place_of(slot) + 1), len(side.forms))]
