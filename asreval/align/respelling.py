"""The second look at one window: how to respell the hypothesis so that only what was said counts."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from rapidfuzz.distance.Levenshtein import distance

from asreval.align.closest import closest_reading
from asreval.align.lattice import Lattice, Readings, shared_ends
from asreval.text.forms import Form, Kind
from asreval.text.lexicon import Lexicon
from asreval.text.number_values import passes_for, values_differ

# A longer window is searched a tile at a time, so that time stays linear.
_TILE_TOKENS = 48
_ERROR = 1024  # an error outweighs any number of respellings, and the fewest respellings break a tie


class Place(NamedTuple):
    """A point in both sides. A `*` can end inside a hypothesis form, so tokens are counted there too."""

    ref_form: int
    hyp_token: int
    hyp_form: int


class Edit(NamedTuple):
    """The hypothesis from `start` to `end` is scored as `tokens`."""

    start: Place
    end: Place
    tokens: list[str]


class Respeller:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._graphs: defaultdict[tuple[str, ...], dict[Form, Readings]] = defaultdict(dict)

    def edits(self, ref_forms: list[Form], hyp_forms: list[Form]) -> list[Edit]:
        """Edits, in order, that lower the number of errors; none if nothing does."""
        ref, hyp = Lattice(self._lexicon, ref_forms), Lattice(self._lexicon, hyp_forms)
        languages = self._lexicon.normalizer.number_languages
        if len(languages) > 1:
            # Readings in a language that neither side has cannot be shared.
            scripts = set(map(str.isascii, ref.tokens + hyp.tokens))
            languages = languages if len(scripts) != 1 else ("en",) if True in scripts else ("zh",)
        ref.read_in(languages, self._graphs[languages])
        hyp.read_in(languages, self._graphs[languages])
        window = _Window(ref, hyp)
        edits = list(window.search())
        if not window.is_one_tile:
            after, before = (window.errors_after(some, *window.whole) for some in (edits, []))
            return edits if after < before else []
        return edits


class _Window:
    def __init__(self, ref: Lattice, hyp: Lattice) -> None:
        self.ref, self.hyp = ref, hyp
        self.is_one_tile = len(ref.tokens) <= _TILE_TOKENS and len(hyp.tokens) <= _TILE_TOKENS
        self.whole = Place(0, 0, 0), self._place(len(ref.forms), len(hyp.forms))

    def search(self) -> Iterator[Edit]:
        start, last = self.whole
        while start != last:
            end = last if self.is_one_tile else self._ahead(start, _TILE_TOKENS, _TILE_TOKENS)
            anchors = self._best_chain(start, end)
            if end != last:
                # The tile's far corner is arbitrary, so only its first half is trusted.
                middle = self._ahead(start, *self._strides(start))
                anchors[1:] = [edit for edit in anchors[1:] if edit.start[:2] <= middle[:2]]
                end = anchors[-1].end if anchors else middle
            for anchor in anchors:
                yield from self._closest_readings(start, anchor.start)
                yield anchor
                start = anchor.end
            yield from self._closest_readings(start, end)
            start = end

    def errors_after(self, edits: list[Edit], start: Place, end: Place) -> int:
        tokens, position = [], start.hyp_token
        for edit in edits:
            tokens += self.hyp.tokens[position : edit.start.hyp_token] + edit.tokens
            position = edit.end.hyp_token
        said = self.ref.tokens[self.ref.offsets[start.ref_form] : self.ref.offsets[end.ref_form]]
        return distance(said, tokens + self.hyp.tokens[position : end.hyp_token], score_hint=64)

    def _place(self, ref_form: int, hyp_form: int) -> Place:
        return Place(ref_form, self.hyp.offsets[hyp_form], hyp_form)

    def _ahead(self, start: Place, ref_tokens: int, hyp_tokens: int) -> Place:
        """The place about so many tokens on, and at least one form on where any is left."""
        ref, hyp = self.ref.offsets, self.hyp.offsets
        ref_form = max(bisect_right(ref, ref[start.ref_form] + ref_tokens) - 1, start.ref_form + 1)
        hyp_form = max(bisect_right(hyp, start.hyp_token + hyp_tokens) - 1, start.hyp_form + 1)
        return self._place(min(ref_form, len(ref) - 1), min(hyp_form, len(hyp) - 1))

    def _strides(self, start: Place) -> tuple[int, int]:
        left = len(self.ref.tokens) - self.ref.offsets[start.ref_form], len(self.hyp.tokens) - start.hyp_token
        return left[0] * _TILE_TOKENS // (2 * max(left) + 1), left[1] * _TILE_TOKENS // (2 * max(left) + 1)

    def _errors(self, start: Place, end: Place) -> int:
        ref = self.ref
        said = ref.tokens[ref.offsets[start.ref_form] : ref.offsets[end.ref_form]]
        return distance(said, self.hyp.tokens[start.hyp_token : end.hyp_token])

    def _best_chain(self, start: Place, end: Place) -> list[Edit]:
        """Of the stretches that cost nothing, the series that leaves the fewest errors between them."""
        anchors = sorted([*self._shared_stretches(start, end), *self._silent_stretches(start, end)])
        if not anchors:
            return []
        chains: list[tuple[int, Place, list[Edit]]] = [(0, start, [])]

        def best_to(place: Place, is_end: bool = False) -> tuple[int, list[Edit]]:
            best = (self._errors(start, place) * _ERROR, chains[0][2])
            for cost, reached, chain in chains[:0:-1]:
                precedes = reached[0] <= place[0] and reached[1] <= place[1] and reached[2] <= place[2]
                if cost < best[0] and (precedes or is_end):
                    cost += self._errors(reached, place) * _ERROR
                    best = (cost, chain) if cost < best[0] else best
            return best

        for anchor in anchors:
            cost, chain = best_to(anchor.start)
            chains.append((cost + 1, anchor.end, [*chain, anchor]))
        cost, chain = best_to(end, is_end=True)
        return self._taking_no_more_than_due(list(chain), cost // _ERROR, start, end)

    def _taking_no_more_than_due(self, chain: list[Edit], errors: int, start: Place, end: Place) -> list[Edit]:
        """The row is aligned again without its `*`. Among repeated words, an error could slip past one and vanish."""
        for index, edit in reversed(list(enumerate(chain))):
            while not edit.tokens and edit.end.hyp_token > edit.start.hyp_token:
                if self.errors_after(chain, start, end) >= errors:
                    return chain
                token = edit.end.hyp_token - 1
                form = max(bisect_right(self.hyp.offsets, token) - 1, edit.start.hyp_form)
                edit = chain[index] = edit._replace(end=Place(edit.end.ref_form, token, form))
        return chain

    def _shared_stretches(self, start: Place, end: Place) -> Iterator[Edit]:
        ref, hyp = self.ref, self.hyp
        first = start.hyp_form + (hyp.offsets[start.hyp_form] < start.hyp_token)
        heard = [(place, entry) for place in range(first, end.hyp_form) for entry in hyp.entries(place)]
        for ref_form in range(start.ref_form, end.ref_form):
            for ref_entry in ref.entries(ref_form):
                initials = ref_entry[0].initials
                for hyp_form, hyp_entry in heard:
                    if initials.isdisjoint(hyp_entry[0].initials) or hyp_entry[0] is ref_entry[0]:
                        continue
                    if not ref_entry[0].may_begin_like(hyp_entry[0]):
                        continue
                    for ref_end, hyp_end in shared_ends(ref, hyp, ref_entry, hyp_entry):
                        tokens = ref.tokens[ref.offsets[ref_form] : ref.offsets[ref_end]]
                        differ = tokens != hyp.tokens[hyp.offsets[hyp_form] : hyp.offsets[hyp_end]]
                        if differ and not values_differ(ref.forms[ref_form:ref_end], hyp.forms[hyp_form:hyp_end]):
                            yield Edit(self._place(ref_form, hyp_form), self._place(ref_end, hyp_end), tokens)

    def _silent_stretches(self, start: Place, end: Place) -> Iterator[Edit]:
        """Unclear tokens with what they may take, and optional words against nothing."""
        ref, hyp = self.ref, self.hyp
        for place in range(start.ref_form, end.ref_form):
            form = ref.forms[place]
            if form.kind == Kind.UNCLEAR:
                yield from self._unclear(place, start, end)
            elif () in form.others:
                for hyp_form in range(start.hyp_form, end.hyp_form + 1):
                    if hyp.offsets[hyp_form] >= start.hyp_token:
                        yield Edit(self._place(place, hyp_form), self._place(place + 1, hyp_form), list(form.tokens))
        for place in range(start.hyp_form, end.hyp_form):
            if () in hyp.forms[place].others and hyp.offsets[place] >= start.hyp_token:
                for ref_form in range(start.ref_form, end.ref_form + 1):
                    yield Edit(self._place(ref_form, place), self._place(ref_form, place + 1), [])

    def _unclear(self, place: int, start: Place, end: Place) -> Iterator[Edit]:
        """A run of `*` is one edit. It takes all that it can, or less where that keeps a hit."""
        forms, offsets = self.ref.forms, self.hyp.offsets
        if place > start.ref_form and forms[place - 1].kind == Kind.UNCLEAR:
            return
        stop = next((index for index in range(place, end.ref_form) if forms[index].kind != Kind.UNCLEAR), end.ref_form)
        following = set(self.ref.tokens[self.ref.offsets[stop] : self.ref.offsets[end.ref_form]])
        has_readings = any(form.others or form.number for form in forms[stop : end.ref_form])
        for first in range(start.hyp_token, end.hyp_token):
            most = min(first + stop - place, end.hyp_token)
            begin = Place(place, first, max(bisect_right(offsets, first) - 1, start.hyp_form))
            for last in range(first + 1, most + 1):
                form = bisect_left(offsets, last)
                is_plain = offsets[form] == last < most and not (self.hyp.forms[form].number or has_readings)
                if not is_plain or self.hyp.tokens[last] in following:
                    yield Edit(begin, Place(stop, last, form - (offsets[form] > last)), [])

    def _closest_readings(self, start: Place, end: Place) -> Iterator[Edit]:
        """Give each written form in the hypothesis its reading with the fewest errors."""
        ref, hyp = self.ref, self.hyp
        heard: list[str] = []
        position = start.hyp_token
        for place in range(start.hyp_form, end.hyp_form):
            form, first, last = hyp.forms[place], hyp.offsets[place], hyp.offsets[place + 1]
            has_choice = form.number or (form.others and form.tokens) or form.kind == Kind.ALTERNATIVES
            if not has_choice or first < position or len(form.tokens) > _TILE_TOKENS:
                continue
            said = ref.tokens[ref.offsets[start.ref_form] : ref.offsets[end.ref_form]]
            before, after = heard + hyp.tokens[position:first], hyp.tokens[last : end.hyp_token]
            errors = distance(said, [*before, *form.tokens, *after])
            if errors < 2:  # a reading with none would have been shared
                return
            cuts = range(len(said) + 1)
            from_start = [distance(said[:cut], before) for cut in cuts]
            to_end = [distance(said[cut:], after) for cut in cuts]
            if not (closest := closest_reading(hyp.readings(place), said, from_start, to_end, errors)):
                continue
            fewest, reading = closest
            written = ref.forms[start.ref_form : end.ref_form]
            hides_a_number = passes_for(form, reading, written) or (
                not fewest and values_differ(written, hyp.forms[start.hyp_form : end.hyp_form])
            )
            if not hides_a_number:
                yield Edit(self._place(start.ref_form, place), self._place(start.ref_form, place + 1), reading)
                heard, position = before + reading, last
