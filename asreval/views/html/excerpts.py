"""The examples of every topic, as data for the page's script to lay out and search."""

import json
from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple

from jinja2.utils import htmlsafe_json_dumps

from asreval.views.against import Against
from asreval.views.alignment import NO_TIME, Cell, Line, Side, Stack, by_reference
from asreval.views.examples import Example
from asreval.views.facts import counts_of, flags_of, slices_of
from asreval.views.finding import Key
from asreval.views.html.audio import AudioFiles
from asreval.views.html.topics import Topics
from asreval.views.names import clipped
from asreval.views.places import Place
from asreval.views.ranking import Row
from asreval.views.reading import read_lines
from asreval.views.recordings import wrong_turns
from asreval.views.written import Passages

as_json = partial(htmlsafe_json_dumps, ensure_ascii=False, separators=(",", ":"))

_EXCERPT_TOKENS, _LONGEST_TOKEN, _LONGEST_TEXT, _MOST_FACTS = 48, 40, 800, 12
_ITEM_BYTES = 60


class _Found(NamedTuple):
    excerpt: str  # as JSON. Examples often share one.
    pointed: list[int]  # the first and last column of the example's place, if it has one


def listed(
    topics: Topics, audio: AudioFiles, against: Against | None, room: int
) -> tuple[list[Row], dict[str, list[Row]]]:
    """The excerpts that fit into so many bytes, and each topic's items. All topics lose their last examples alike."""
    shares = [
        (rank / len(topic.examples), example)
        for topic in topics.by_name.values()
        for rank, example in enumerate(topic.examples)
    ]
    wanted = list(dict.fromkeys(example for _, example in sorted(shares, key=lambda pair: pair[0])))
    found = dict(_find(wanted, topics, audio, against))
    room -= _ITEM_BYTES * len(shares)
    numbers: dict[str, int] = {}
    for excerpt in dict.fromkeys(found[example].excerpt for example in wanted):
        if (size := len(excerpt.encode()) + 1) <= room:
            numbers[excerpt], room = len(numbers), room - size

    def item(example: Example) -> Row:
        excerpt, pointed = found[example]
        return {"excerpt": numbers[excerpt], "system": topics.finder.systems.index(example.system), "pointed": pointed}

    items = {
        name: [item(example) for example in topic.examples if found[example].excerpt in numbers]
        for name, topic in topics.by_name.items()
    }
    return list(map(json.loads, numbers)), items


def _find(
    examples: Sequence[Example], topics: Topics, audio: AudioFiles, against: Against | None
) -> Iterator[tuple[Example, _Found]]:
    by_key: dict[Key, list[Example]] = {}
    for example in examples:
        by_key.setdefault(example.key, []).append(example)
    for key, lines in read_lines(topics.finder, list(by_key), against):
        for group in by_reference(_changed(lines)):
            utterance = _Utterance(group, topics, audio)
            systems = {line.row["system"] for line in group if not line.is_earlier}
            yield from ((example, utterance.show(example)) for example in by_key[key] if example.system in systems)


def _changed(lines: list[Line]) -> list[Line]:
    """An earlier line is shown only where it has other words."""
    latest = {line.row["system"]: line.row["hyp_norm"] for line in lines if not line.is_earlier}
    return [line for line in lines if not line.is_earlier or line.row["hyp_norm"] != latest[line.row["system"]]]


class _Utterance:
    """Lines with one reference, and the work that their excerpts share."""

    def __init__(self, lines: list[Line], topics: Topics, audio: AudioFiles) -> None:
        self._lines, self._systems, self._audio = lines, topics.finder.systems, audio
        self._passages = cache(partial(Passages, profile=topics.profile))
        self._flags = cache(flags_of)
        self._made: dict[range, tuple[Stack, str]] = {}

    def show(self, example: Example) -> _Found:
        stack, place = example.excerpt(self._lines, _EXCERPT_TOKENS)
        if stack.stretch not in self._made:
            self._made[stack.stretch] = stack, as_json(self._excerpt(stack))
        stack, excerpt = self._made[stack.stretch]
        return _Found(excerpt, _pointed(stack, place) if place else [])

    def _excerpt(self, stack: Stack) -> Row:
        first = stack.lines[0]
        said, *heard = ([column[index] for column in stack.columns] for index in range(1 + len(stack.lines)))
        lines = [
            {
                "system": self._systems.index(line.row["system"]),
                "earlier": line.is_earlier,
                "counts": counts_of(line.row),
                "flags": self._flags(line),
                "turns": wrong_turns(line),
                **self._text(line, "hyp", cells),
            }
            for line, cells in zip(stack.lines, heard, strict=True)
        ]
        return {
            "id": clipped(first.row["utt_id"], 200),
            "facts": list(filter(None, [*map(clipped, slices_of(first.row)[:_MOST_FACTS]), stack.note])),
            "audio": self._audio.clip(stack),
            "reference": self._text(first, "ref", said),
            "lines": lines,
        }

    def _text(self, line: Line, side: Side, cells: Sequence[Cell]) -> Row:
        numbers = [cell.number for cell in cells if cell.number >= 0]
        if len(numbers) == len(line.tokens[side]):
            written = line.row[side] or ""
        else:
            written = self._passages(line, side).of(range(numbers[0], numbers[-1] + 1)) if numbers else ""
        times = [[] if cell.start == cell.end == NO_TIME else [cell.start, cell.end] for cell in cells]
        return {
            "ops": "".join(cell.op for cell in cells),
            "tokens": [clipped(cell.token, _LONGEST_TOKEN) for cell in cells],
            "times": times if any(times) else [],
            "written": clipped(" ".join(written.split()), _LONGEST_TEXT),
        }


def _pointed(stack: Stack, place: Place) -> list[int]:
    index = 0 if place.side == "ref" else 1 + stack.lines.index(place.line)
    columns = [number for number, column in enumerate(stack.columns) if column[index].number in place.tokens]
    return columns[:1] + columns[-1:]
