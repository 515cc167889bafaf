"""The lists of utterances that the report's tables link to."""

import shlex
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import pyarrow.compute as pc

from asreval.metrics.flags import FLAGS
from asreval.text.profiles import Profile
from asreval.views import examples, places
from asreval.views.examples import Confusion, Example
from asreval.views.finding import HAS_ERRORS, Finder
from asreval.views.names import clipped
from asreval.views.ranking import Row, grouped, in_turn
from asreval.views.selection import phrase_of

WORST = "worst"
FLAG_COUNTS = FLAGS | {"missing": "missing"}
_MOST_WORST, _MOST_MISTIMED, _MOST_FLAGGED, _MOST_TO_CHECK = 200, 40, 40, 50
_FEW = 3
_LONGEST_COMMAND = 300


@dataclass
class Topic:
    title: str
    examples: list[Example]
    options: Sequence[str]  # with which `show` lists all such rows
    is_listed: bool = False  # in the page's menu; the others are reached by their links
    is_by_system: bool = True  # each example is there for one system's sake


class Topics:
    """Each method finds the examples of some topics, and returns the links to them."""

    def __init__(self, finder: Finder, profile: Profile) -> None:
        self.finder, self.profile = finder, profile
        self.by_name: dict[str, Topic] = {}

    def add(self, topic: Topic, name: str = "") -> str:
        """Its link. A topic without examples has none."""
        if not topic.examples and name != WORST:
            return ""
        name = name or str(len(self.by_name))
        self.by_name[name] = topic
        return f"#topic={name}"

    def command(self, topic: Topic) -> str:
        command = shlex.join(["asreval", "show", "DIR", "--run-id", self.finder.run.run_id, *topic.options])
        return command if len(command) <= _LONGEST_COMMAND and command.isprintable() else ""

    def ranked(
        self, title: str, name: str, rows: Iterable[Row], options: Sequence[str], locate: places.Locator | None = None
    ) -> str:
        """The systems take turns, so that the weakest does not fill the list."""
        by_system = grouped(rows, "system")
        found = in_turn(
            [Example.of(row, locate) for row in by_system.get(system, ())] for system in self.finder.systems
        )
        return self.add(Topic(title, found, options, is_listed=True), name)

    def worst(self) -> str:
        return self.ranked("Most errors", WORST, self.finder.worst("errors", self._each(_MOST_WORST), HAS_ERRORS), [])

    def mistimed(self) -> str:
        rows = [row for row in self.finder.worst("mae_ms", self._each(_MOST_MISTIMED)) if row["mae_ms"]]
        return self.ranked("Largest time errors", "times", rows, ["--sort", "mae_ms"], places.largest_time_error)

    def misattributed(self) -> str:
        rows = [row for row in self.finder.worst("speaker_errors", self._each(_MOST_FLAGGED)) if row["speaker_errors"]]
        return self.ranked("Wrong speakers", "speakers", rows, ["--sort", "speaker_errors"])

    def flag(self, flag: str, title: str) -> str:
        rows = self.finder.worst("errors", self._each(_MOST_FLAGGED), pc.field(flag))
        return self.ranked(title, flag, rows, ["--flag", flag], places.FLAG_LOCATORS.get(flag))

    def references_to_check(self) -> tuple[str, int]:
        """By all of the run's systems, shown or not. With the link comes the number of such utterances."""
        systems = list(dict.fromkeys(self.finder.systems + self.finder.run.systems))
        rows, count = Finder(self.finder.run, systems).references_to_check(_MOST_TO_CHECK) if systems[1:] else ([], 0)
        found = list(map(Example.of, rows))
        topic = Topic("References to check", found, ["--check-references"], is_listed=True, is_by_system=False)
        return self.add(topic, "references"), count

    def slice(self, name: str, values: Sequence[str]) -> dict[str, str]:
        return {
            value: self._few(f"{name}={value}", found, [f"--slice={name}={value}"])
            for value, found in examples.of_slice(self.finder, name, values).items()
        }

    def confusions(self, counts: Mapping[Confusion, int]) -> dict[Confusion, str]:
        links = {}
        for confusion, found in examples.of_confusions(self.finder, counts).items():
            tokens = [f"--token={token}" for token in (confusion.ref_token, confusion.hyp_token) if token]
            links[confusion] = self._few(str(confusion), found, [f"--system={confusion.system}", *tokens])
        return links

    def keywords(self, faults: Mapping[str, int]) -> dict[str, str]:
        phrases = {term: phrase_of(term, self.profile) for term, count in faults.items() if count}
        found = examples.of_phrases(self.finder, {phrase: faults[term] for term, phrase in phrases.items()})
        return {term: self._few(term, found[phrase], [f"--token={term}"]) for term, phrase in phrases.items()}

    def entities(self, labels: Sequence[str]) -> dict[str, str]:
        rows = [row for row in self.finder.worst_entities(labels, _FEW) if row["numerator"]]
        return {
            label: self.add(Topic(f"Errors in {clipped(label)}", list(map(Example.of, own)), [f"--entity={label}"]))
            for label, own in grouped(rows, "label").items()
        }

    def _few(self, subject: str, found: list[Example], options: Sequence[str]) -> str:
        return self.add(Topic(f"Examples of {clipped(subject)}", found, options, is_by_system=False))

    def _each(self, total: int) -> int:
        return total // len(self.finder.systems)
