"""A run set against an earlier one. The gate is loaded only when it is asked for, since it brings an engine."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import pyarrow as pa

from asreval.metrics.plan import UTTERANCES
from asreval.tables.store import Run
from asreval.views.alignment import Line
from asreval.views.recorded import Recorded
from asreval.views.scans import Scan, is_one_of

if TYPE_CHECKING:
    from asreval.gate.verdict import Verdict


@dataclass
class Against:
    run: Run
    baseline: Run
    systems: Sequence[str]  # none for all

    @classmethod
    def of(cls, run: Run, wanted: str, systems: Sequence[str] = ()) -> "Against":
        from asreval.gate.history import baseline_run

        return cls(run, baseline_run(run, wanted), systems)

    def verdict(self, worst: int) -> "Verdict":
        """By the limits of the run's last gate, if that held it against another run. Nothing is recorded."""
        from asreval.gate.nights import compare_runs
        from asreval.gate.rules import Gate

        recorded = Recorded.of(self.run)
        gate = Gate.of_record(recorded.row) if recorded and recorded.row["baseline_run"] else Gate()
        verdict = compare_runs(self.run, self.baseline, gate, self.systems, worst=worst)
        if recorded and (recorded.is_accepted or not gate.is_set or recorded.passed != verdict.passed):
            verdict.notes.append(recorded.lines[0])
        return verdict

    def earlier(self, lines: Sequence[Line]) -> list[Line]:
        """What the baseline made of the same utterances, by this run's references and rules."""
        from asreval.gate.nights import baseline_utterances

        rows = pa.Table.from_pylist([line.row for line in lines], UTTERANCES)
        stored = Scan(self.baseline).look_up(is_one_of("utt_id", rows["utt_id"].to_pylist()))
        before = baseline_utterances(self.run, self.baseline, rows, stored).to_pylist()
        return [
            Line(row | {"system": line.row["system"]}, is_earlier=True)
            for line, row in zip(lines, before, strict=True)
            if row["ops"] is not None
        ]
