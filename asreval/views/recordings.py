"""Each recording's pairing of speakers, and the words that went to someone else."""

import json
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import groupby
from typing import NamedTuple

import pyarrow.compute as pc

from asreval.metrics.columns import RECORDING_KEY
from asreval.tables.store import Run
from asreval.views import grid
from asreval.views.alignment import Line
from asreval.views.figures import SPEAKER_RATES
from asreval.views.grid import Entry, Grid, clock, counted, figure, number
from asreval.views.names import clipped
from asreval.views.ranking import Row, grouped, highest, in_turn
from asreval.views.scans import Scan, is_one_of

_NOBODY = "(nobody)"
_MOST_TURNS, _TURN_LENGTH = 4, 160


class Recording(NamedTuple):
    dataset: str
    name: str

    @classmethod
    def of(cls, row: Row) -> "Recording":
        return cls(row["dataset"] or "", row["recording"])

    @property
    def rows(self) -> pc.Expression:
        """A filter on `utterances`."""
        return (pc.field("recording") == self.name) & (pc.coalesce(pc.field("dataset"), "") == self.dataset)

    def __str__(self) -> str:
        return "/".join(filter(None, self))


class Recordings:
    """The `recordings` table, for these systems."""

    def __init__(self, run: Run, systems: Sequence[str]) -> None:
        self._scan, self._systems = Scan(run, "recordings"), list(systems)

    def worst(self, limit: int) -> dict[Recording, list[Row]]:
        """Each system's in turn, with their rows."""
        best, where = partial(highest, score="cp_errors", limit=limit), is_one_of("system", self._systems)
        rows = best(self._scan.gather([*RECORDING_KEY, "cp_errors"], where, best)).to_pylist()
        worst = in_turn(map(Recording.of, own) for own in grouped(rows, "system").values())[:limit]
        found = self.named(recording.name for recording in worst)
        return {recording: found[recording] for recording in worst}

    def named(self, names: Iterable[str]) -> dict[Recording, list[Row]]:
        """Their rows, in any dataset."""
        wanted = is_one_of("system", self._systems) & is_one_of("recording", list(names))
        found: dict[Recording, list[Row]] = {}
        for row in sorted(self._scan.look_up(wanted).to_pylist(), key=lambda row: self._systems.index(row["system"])):
            found.setdefault(Recording.of(row), []).append(row | {"pairing": json.loads(row["pairing"])})
        return found

    def pair(self, lines: Sequence[Line]) -> None:
        """Gives each line its recording's pairing."""
        for recording, rows in self.named({line.row["recording"] for line in lines}).items():
            pairings = {row["system"]: {pair["hyp"]: pair["ref"] for pair in row["pairing"]} for row in rows}
            for line in lines:
                if Recording.of(line.row) == recording:
                    line.pairing = pairings[line.row["system"]]


def figures_grid(rows: Sequence[Row]) -> Grid:
    """Of one recording."""
    columns = {rate.title: number(rate.column, ".2%") for rate in SPEAKER_RATES}
    columns |= {"speakers": number("ref_speakers"), "found": number("hyp_speakers")}
    return Grid.of(
        rows, columns | {"cp errors": number("cp_errors"), "errors": number("errors"), "tokens": number("ref_tokens")}
    )


def pairing_grid(rows: Sequence[Row], limit: int | None = None) -> Grid:
    """For each system, the pairs with the most errors first."""
    pairs = [
        pair | {"system": row["system"]}
        for row in rows
        for pair in sorted(row["pairing"], key=lambda pair: -pair["errors"])[:limit]
    ]
    left_out = sum(len(row["pairing"]) for row in rows) - len(pairs)
    labels = [
        ("system", grid.system),
        ("speaker", lambda pair: Entry(pair["ref"] or _NOBODY)),
        ("paired with", lambda pair: Entry(pair["hyp"] or _NOBODY)),
    ]
    columns = {
        "said": number("ref_tokens"),
        "heard": number("hyp_tokens"),
        "cp errors": number("errors"),
        "rate": lambda pair: Entry(figure(pair["errors"] / pair["ref_tokens"] if pair["ref_tokens"] else None, ".1%")),
    }
    return Grid.of(pairs, columns, labels).titled(
        "Who was taken for whom, in tokens", f"{counted(left_out, 'more pair')} had fewer errors." * bool(left_out)
    )


def wrong_turns(line: Line) -> list[str]:
    """The longest stretches of a row that the system gave to a speaker who is not paired with the row's."""
    if not line.pairing:
        return []
    turns = [
        (speaker, list(words)) for speaker, words in groupby(line.row["hyp_spoken"] or (), lambda word: word["speaker"])
    ]
    wrong = [(speaker, words) for speaker, words in turns if line.pairing.get(speaker) != line.row["speaker"]]

    def described(speaker: str, words: list[Row]) -> str:
        when = "" if words[0]["start"] is None else f" at {clock(words[0]['start'])}"
        whom = f"{clipped(speaker)} (paired with {clipped(line.pairing.get(speaker) or 'nobody')})"
        return f"given to {whom}{when}: {clipped(' '.join(word['word'] for word in words), _TURN_LENGTH)}"

    return [described(*turn) for turn in sorted(wrong, key=lambda turn: -len(turn[1]))[:_MOST_TURNS]]
