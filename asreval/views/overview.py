"""What a run's figures come to: the answer in a sentence, and what a reader should know beside it."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from asreval.views.grid import BETTER, UNCLEAR, WORSE, counted, direction, figure, interval, points
from asreval.views.names import short_names
from asreval.views.ranking import Row

RATE_NAMES = {"word": "WER", "char": "CER", "mixed": "MER"}
_ROW_NOTES = {
    "missing": "Rows with no hypothesis, scored as all deletions",
    "unmatched": "Rows with no reference, left in `rejects`",
    "rejected": "Rows with an unusable reference, left in `rejects`",
    "bad_times": "Words with impossible times",
}
_FLAG_NOTES = {
    "hallucinations": "Rows with speech where the reference has none",
    "loops": "Rows with a repetition loop",
    "long_deletions": "Rows with a long run of deletions",
}
_OUTCOMES = {BETTER: "better", WORSE: "worse", UNCLEAR: "not clearly different"}
_MOST_NAMED = 8  # systems in a note
_NAME_LENGTH = 40


def rate_name(rows: Sequence[Row]) -> str:
    """`wer` goes by the name of what it counts: words, characters or both."""
    units = {row["unit"] for row in rows}
    return RATE_NAMES[units.pop()] if len(units) == 1 else "error rate"


@dataclass
class Overview:
    record: Row  # of `runs`
    summary: list[Row]
    comparisons: list[Row]  # overall, against the run's baseline system

    @cached_property
    def baseline(self) -> str:
        """Empty if there is none."""
        return json.loads(self.record["settings"])["baseline"] or ""

    @cached_property
    def ranked(self) -> list[Row]:
        """The lowest rate first."""
        return sorted(self.summary, key=lambda row: (row["wer"] is None, row["wer"], row["system"]))

    def leading(self, limit: int) -> list[Row]:
        """The baseline, then the others from the lowest rate up."""
        return sorted(self.ranked, key=lambda row: row["system"] != self.baseline)[:limit]

    def comparisons_of(self, rows: Sequence[Row]) -> list[Row]:
        by_system = {row["system"]: row for row in self.comparisons}
        return [by_system[row["system"]] for row in rows if row["system"] in by_system]

    @cached_property
    def best(self) -> list[str]:
        """Nobody, where the systems had different tasks or all did equally well."""
        lowest = [row["system"] for row in self.ranked if row["wer"] == self.ranked[0]["wer"]]
        return lowest if self.summary[0]["same_utterances"] and len(lowest) < len(self.summary) else []

    @cached_property
    def rate(self) -> str:
        return rate_name(self.summary)

    @property
    def judges_speakers(self) -> bool:
        return self.summary[0]["cp_errors"] is not None

    def marks(self, system: str) -> list[str]:
        return ["best"] * (system in self.best) + ["baseline"] * (system == self.baseline)

    def answer(self) -> list[str]:
        return self._on_words() + self._on_speakers()

    def _on_speakers(self) -> list[str]:
        judged = [row for row in self.summary if row["cpwer"] is not None]
        if not judged or not self.summary[0]["same_utterances"]:
            return []
        lowest = min(judged, key=lambda row: row["cpwer"])
        whose = f" at the lowest, for {lowest['system']}" * (len(self.summary) > 1)
        return [f"Counting who said what, cpWER is {lowest['cpwer']:.2%}{whose}."]

    def _on_words(self) -> list[str]:
        if len(self.summary) == 1:
            return [self._only_system(self.summary[0])]
        if len(self.summary) == 2 and self.comparisons:
            return [self._against_baseline(self.comparisons[0])]
        counts = Counter(map(direction, self.comparisons))
        outcomes = ", ".join(f"{counts[name]:,} {words}" for name, words in _OUTCOMES.items() if counts[name])
        return [self._ranking(), *[f"Against {self.baseline}: {outcomes}."] * bool(outcomes)]

    def _only_system(self, row: Row) -> str:
        errors = f"{counted(row['errors'], 'error')} in {counted(row['ref_tokens'], 'token')}"
        if row["wer"] is None:
            return f"No {self.rate}, since the references are empty: {errors}."
        spread = "" if row["wer_low"] is None else f" (95% interval {interval('wer')(row).text})"
        return f"{self.rate} {row['wer']:.2%}{spread}: {errors}."

    def _against_baseline(self, row: Row) -> str:
        if row["delta"] is None:
            return f"{row['system']} and {self.baseline} have no reference tokens to be compared on."
        relation = f"is {direction(row)} than {self.baseline}"
        if not row["delta"]:
            relation = f"ties with {self.baseline}"
        elif direction(row) == UNCLEAR:
            relation = f"is {'behind' if row['delta'] > 0 else 'ahead of'} {self.baseline}, which may be chance"
        rates = "" if row["wer"] is None else f"{row['wer']:.2%} against {row['baseline_wer']:.2%}, "
        scope = f" on the {counted(row['utterances'], 'utterance')} compared" * (not self.summary[0]["same_utterances"])
        return f"{row['system']} {relation}: {self.rate} {rates}{points(row['delta'])} points{scope}."

    def _ranking(self) -> str:
        if not self.summary[0]["same_utterances"]:
            return "The systems cover different utterances or references, so their rates do not rank them."
        lowest = f"{self.rate} {figure(self.ranked[0]['wer'], '.2%')}"
        if not self.best:
            return f"The systems tie at {lowest}."
        best = f"{self.best[0]} is best" if len(self.best) == 1 else f"{len(self.best)} systems tie for best"
        second = self.ranked[len(self.best)]
        return f"{best}: {lowest}. Next is {second['system']}, at {figure(second['wer'], '.2%')}."

    def warnings(self) -> Iterator[str]:
        """What the figures leave out, or could not judge."""
        yield from json.loads(self.record["notes"] or "[]")
        if self.comparisons and not self.summary[0]["same_utterances"]:
            yield "The systems cover different utterances or references: go by the comparison, not by their own rates."
        yield from self._counts(_ROW_NOTES)

    def flagged(self) -> Iterator[str]:
        return self._counts(_FLAG_NOTES)

    def _counts(self, notes: dict[str, str]) -> Iterator[str]:
        for column, note in notes.items():
            rows = sorted((row for row in self.summary if row[column]), key=lambda row: -row[column])
            names = short_names([row["system"] for row in rows[:_MOST_NAMED]], _NAME_LENGTH).values()
            counts = [
                f"{row[column]:,}" + f" in {name}" * (len(self.summary) > 1)
                for row, name in zip(rows, names, strict=False)
            ]
            if counts:
                yield f"{note}: {', '.join(counts)}{', and more in others' * (len(rows) > _MOST_NAMED)}."

    def method(self) -> str:
        unit = "utterance" if self.record["cluster_by"] == "utt_id" else self.record["cluster_by"]
        is_mixed = any(row["unit"] == "mixed" for row in self.summary)
        mixed = " MER counts Han characters and words." * is_mixed
        return f"Profile {self.record['profile']}; intervals take each {unit} as a unit.{mixed}"
