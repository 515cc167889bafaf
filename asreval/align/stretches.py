"""The stretches of a window that cost nothing, though their tokens differ."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from asreval.align.lattice import Lattice, shared_ends
from asreval.text.forms import Kind
from asreval.text.number_values import values_differ


class Area(NamedTuple):
    """A part of each side, in slots."""

    ref_start: int
    hyp_start: int
    ref_end: int
    hyp_end: int


class Stretch(NamedTuple):
    """An area whose hypothesis is scored as `tokens`."""

    ref_start: int
    hyp_start: int
    ref_end: int
    hyp_end: int
    tokens: list[str]


def free_stretches(ref: Lattice, hyp: Lattice, area: Area) -> list[Stretch]:
    """All that start in the area, sorted. They may overlap, and a shared one may end beyond it."""
    said, heard = ref.places(area.ref_start, area.ref_end), hyp.places(area.hyp_start, area.hyp_end)
    stretches = list(_shared(ref, hyp, said, heard))
    unclear = []
    for place in said:
        form = ref.forms[place]
        if form.kind == Kind.UNCLEAR:
            unclear.append(place)
        elif () in form.others:  # an optional word that was not heard
            start, end = ref.bounds[place : place + 2]
            stretches += [
                Stretch(start, at, end, at, list(form.tokens)) for at in hyp.bounds[heard.start : heard.stop + 1]
            ]
    for place in heard:
        if () in hyp.forms[place].others:  # one that was not said
            start, end = hyp.bounds[place : place + 2]
            stretches += [Stretch(at, start, at, end, []) for at in ref.bounds[said.start : said.stop + 1]]
    if unclear:
        stretches += _unclear(ref, hyp, area, unclear)
    return sorted(stretches)


def _shared(ref: Lattice, hyp: Lattice, said: range, heard: range) -> Iterator[Stretch]:
    """Forms with a reading in common: "2020" and "two thousand twenty", or "pickup" and "pick up"."""
    hyp_entries = hyp.entries(heard)
    for ref_entry in ref.entries(said):
        readings, ref_place, _ = ref_entry
        differs = readings.initials.isdisjoint
        for hyp_entry in hyp_entries:
            other = hyp_entry[0]
            if differs(other.initials) or other is readings or not readings.may_begin_like(other):
                continue
            hyp_place = hyp_entry[1]
            for ref_end, hyp_end in shared_ends(ref, hyp, ref_entry, hyp_entry):
                area = Area(ref.bounds[ref_place], hyp.bounds[hyp_place], ref.bounds[ref_end], hyp.bounds[hyp_end])
                tokens = ref.tokens(area.ref_start, area.ref_end)
                mends = tokens != hyp.tokens(area.hyp_start, area.hyp_end)
                if mends and not values_differ(ref.forms[ref_place:ref_end], hyp.forms[hyp_place:hyp_end]):
                    yield Stretch(*area, tokens)


def _unclear(ref: Lattice, hyp: Lattice, area: Area, places: list[int]) -> Iterator[Stretch]:
    """A run of n `*` takes n tokens from anywhere in the area, or fewer where the next one could be of use."""
    heard = [slot for slot in range(area.hyp_start, area.hyp_end) if hyp.slots[slot]]
    later_tokens: set[str] = set()
    later_readings, read_from = False, ref.place_of(area.ref_end)
    for start, end in reversed(_runs(places)):
        for form in ref.forms[end:read_from]:
            later_tokens.update(form.tokens)
            later_readings |= bool(form.others or form.number)
        read_from, ref_start, ref_end = end, ref.bounds[start], ref.bounds[end]
        for index, first in enumerate(heard):
            taken = heard[index : index + end - start]
            yield Stretch(ref_start, first, ref_end, taken[-1] + 1, [])
            for last, following in pairwise(taken):
                place = hyp.place_of(last + 1)
                is_plain = hyp.bounds[place] == last + 1 and not hyp.forms[place].number
                if later_readings or not is_plain or hyp.slots[following] in later_tokens:
                    yield Stretch(ref_start, first, ref_end, last + 1, [])


def _runs(places: list[int]) -> list[tuple[int, int]]:
    """Where each run of neighbouring places starts and ends."""
    runs: list[tuple[int, int]] = []
    for place in places:
        start = runs.pop()[0] if runs and runs[-1][1] == place else place
        runs.append((start, place + 1))
    return runs
