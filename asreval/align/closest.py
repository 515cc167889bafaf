"""Where a written form was heard wrongly, the reading of it that has the fewest errors."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate

from rapidfuzz.distance.Levenshtein import distance

from asreval.align.lattice import Lattice, Node, Readings
from asreval.align.stretches import Area, Stretch
from asreval.text.forms import Kind
from asreval.text.number_values import passes_for, values_differ

_LONGEST_FORM = 48  # tokens


def closest_readings(ref: Lattice, hyp: Lattice, area: Area) -> Iterator[Stretch]:
    """For the forms of the hypothesis in turn. Against "twenty one", 2021 is best read "twenty twenty one"."""
    said = ref.tokens(area.ref_start, area.ref_end)
    heard: list[str] = []  # as respelled, up to `position`
    position = area.hyp_start
    for place in hyp.places(area.hyp_start, area.hyp_end):
        form = hyp.forms[place]
        has_choice = form.number or (form.others and form.tokens) or form.kind == Kind.ALTERNATIVES
        if not has_choice or len(form.tokens) > _LONGEST_FORM:
            continue
        tokens, shortest = hyp.readings[place].extent()
        if shortest >= len(form.tokens) and tokens.isdisjoint(said):  # no reading gains a hit or saves an insertion
            continue
        start, end = hyp.bounds[place : place + 2]
        before, after = heard + hyp.tokens(position, start), hyp.tokens(end, area.hyp_end)
        errors = distance(said, [*before, *form.tokens, *after])
        if errors < 2:  # a reading with none would have been shared
            return
        cuts = range(len(said) + 1)
        from_start = [distance(said[:cut], before) for cut in cuts]
        to_end = [distance(said[cut:], after) for cut in cuts]
        # Without the errors that every reading has, the question is the same all along a loop.
        unavoidable = min(from_start) + min(to_end)
        closest = _closest(
            hyp.readings[place], tuple(said), _above_least(from_start), _above_least(to_end), errors - unavoidable
        )
        if not closest:
            continue
        fewest, reading = closest[0] + unavoidable, list(closest[1])
        written = ref.forms[ref.place_of(area.ref_start) : ref.place_of(area.ref_end)]
        hides_a_number = passes_for(form, reading, written) or (
            not fewest and values_differ(written, hyp.forms[hyp.place_of(area.hyp_start) : hyp.place_of(area.hyp_end)])
        )
        if not hides_a_number:
            yield Stretch(area.ref_start, start, area.ref_start, end, reading)
            heard, position = before + reading, end


def _above_least(errors: list[int]) -> tuple[int, ...]:
    least = min(errors)
    return tuple([count - least for count in errors])


@lru_cache(maxsize=64)
def _closest(
    readings: Readings, target: tuple[str, ...], before: tuple[int, ...], after: tuple[int, ...], below: int
) -> tuple[int, tuple[str, ...]] | None:
    """The errors and the tokens of the best reading against a part of `target`, if it has fewer than `below`.

    `before[i]` and `after[i]` are the errors that follow from starting and from ending at token i.
    """
    size = len(target)
    # Paths are taken in order of their errors. Each is a node, the next token of the target, and what was read.
    paths: defaultdict[int, list[tuple[Node, int, tuple[str, ...]]]] = defaultdict(list)
    for index, errors in enumerate(before):
        if errors < below and (not index or errors <= before[index - 1]):
            paths[errors].append((readings.start, index, ()))
    least_after = list(accumulate(reversed(after), min))[::-1]
    seen, best = set(), None
    for errors in range(below):
        worse = paths[errors + 1]
        for node, index, read in paths[errors]:
            if errors + least_after[index] >= below or (state := (id(node), index)) in seen:
                continue
            seen.add(state)
            expected = target[index] if index < size else None
            may_err = errors + 1 + least_after[index] < below
            for token, following in node:
                if not token:
                    if errors + after[index] < below:
                        below = errors + after[index]
                        best = below, read
                elif token == expected:
                    paths[errors].append((following, index + 1, (*read, token)))
                    if may_err:
                        worse.append((following, index, (*read, token)))
                elif may_err:
                    worse.append((following, index, longer := (*read, token)))
                    if expected:
                        worse.append((following, index + 1, longer))
            if expected and may_err:
                worse.append((node, index + 1, read))
    return best
