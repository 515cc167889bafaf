"""Finding utterances in a run of any size: narrow columns say which they are, then their text is read."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from asreval.metrics.columns import KEY
from asreval.support.arrays import Array, is_among, to_arrow
from asreval.tables.store import Run
from asreval.views.ranking import Row, having, highest
from asreval.views.scans import EVERY_ROW, Scan, is_one_of

HAS_ERRORS = pc.field("errors") > 0
_TOKENS_AT_ONCE = 2_000_000
_ANSWER = pc.binary_join_element_wise(
    pc.coalesce(pc.field("dataset"), ""), pc.field("utt_id"), pc.field("hyp_norm"), "\0"
)


class Key(NamedTuple):
    """One utterance, which has a row for each system."""

    dataset: str
    utt_id: str

    @classmethod
    def of(cls, row: Row) -> "Key":
        return cls(row["dataset"] or "", row["utt_id"])


class Finder:
    """Looks among the rows of these systems."""

    def __init__(self, run: Run, systems: Sequence[str]) -> None:
        self.run, self.scan, self.systems = run, Scan(run), list(systems)
        self._of_systems = is_one_of("system", self.systems)
        sizes = run.summary.select(["ref_tokens", "hyp_tokens", "utterances"]).to_pylist()
        longest = max((row["ref_tokens"] + row["hyp_tokens"]) // max(row["utterances"], 1) for row in sizes)
        self._keys_at_once = 1 + _TOKENS_AT_ONCE // ((longest + 1) * len(self.systems))

    def selected(self, where: pc.Expression) -> list[Row]:
        """The keys of the rows that pass a filter which few can pass."""
        return self.scan.gather(list(KEY), self._of_systems & where).to_pylist()

    def worst(self, score: str, limit: int, where: pc.Expression = EVERY_ROW) -> list[Row]:
        """The keys of the rows with the highest score, highest first: `limit` for each system."""
        best = partial(highest, score=score, limit=limit)
        return best(self.scan.gather([*KEY, score], self._of_systems & where, best)).to_pylist()

    def worst_entities(self, labels: Sequence[str], limit: int) -> list[Row]:
        """The rows with the most errors inside entities: `limit` for each system and label."""
        columns = {name: pc.field(name) for name in (*KEY, "label", "numerator")}
        columns["per"] = pc.binary_join_element_wise(pc.field("system"), pc.field("label"), "\0")
        where = self._of_systems & is_one_of("measure", ["entities"]) & is_one_of("label", labels)
        best = partial(highest, score="numerator", limit=limit, per="per")
        return best(Scan(self.run, "utterance_measures").gather(columns, where, best)).to_pylist()

    def references_to_check(self, limit: int, where: pc.Expression = EVERY_ROW) -> tuple[list[Row], int]:
        """Utterances that every system heard alike, and not as the reference has it; and how many there are in all."""
        wrong = HAS_ERRORS & ~pc.field("missing")
        hashes = self.scan.gather(
            {"answer": _ANSWER}, self._of_systems & wrong, lambda rows: pa.table({"hash": _hashes(rows)})
        )
        answers = np.sort(hashes["hash"].to_numpy())
        others = len(self.systems) - 1
        agreed = answers[others:][answers[others:] == answers[:-others]]

        def best(rows: pa.Table) -> pa.Table:
            return highest(rows.filter(to_arrow(is_among(_hashes(rows), agreed))), "errors", limit)

        columns = {name: pc.field(name) for name in (*KEY, "errors")} | {"answer": _ANSWER}
        found = best(self.scan.gather(columns, is_one_of("system", self.systems[:1]) & wrong & where, best))
        return found.to_pylist(), len(agreed)

    def read(self, keys: Sequence[Key]) -> Iterator[list[Row]]:
        """The whole rows of these utterances, as many utterances at a time as are safe to hold."""
        for start in range(0, len(keys), self._keys_at_once):
            wanted = set(keys[start : start + self._keys_at_once])
            rows = self.scan.look_up(is_one_of("utt_id", [key.utt_id for key in wanted]))
            yield [row for row in having(rows, "system", self.systems).to_pylist() if Key.of(row) in wanted]


def _hashes(rows: pa.Table) -> Array:
    """Eight bytes stand for each answer, since the text of a large run would fill the memory."""
    return np.fromiter(map(hash, rows["answer"].cast(pa.binary()).to_pylist()), np.int64, len(rows))
