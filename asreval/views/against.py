"""A run set against an earlier one."""

from collections.abc import Sequence
from dataclasses import dataclass

import pyarrow as pa

from asreval.gate.history import baseline_run, stored_verdicts
from asreval.gate.nights import baseline_utterances, compare_runs
from asreval.gate.rules import Gate
from asreval.gate.verdict import Verdict
from asreval.metrics.outputs import UTTERANCES
from asreval.tables.store import Run
from asreval.views.alignment import Line
from asreval.views.scans import Scan, is_one_of


@dataclass
class Against:
    run: Run
    baseline: Run
    systems: Sequence[str]  # none for all

    @classmethod
    def of(cls, run: Run, wanted: str, systems: Sequence[str] = ()) -> "Against":
        return cls(run, baseline_run(run, wanted), systems)

    def verdict(self, worst: int) -> Verdict:
        """By the limits of the gate that last judged the run, if one did."""
        judged = [record for record in stored_verdicts(self.run) if record["baseline_run"]]
        gate = Gate.of_record(judged[-1]) if judged else Gate()
        return compare_runs(self.run, self.baseline, gate, self.systems, worst=worst)

    def earlier(self, lines: Sequence[Line]) -> list[Line]:
        """What the baseline made of the same utterances, by this run's references and rules."""
        rows = pa.Table.from_pylist([line.row for line in lines], UTTERANCES)
        stored = Scan(self.baseline).look_up(is_one_of("utt_id", rows["utt_id"].to_pylist()))
        before = baseline_utterances(self.run, self.baseline, rows, stored).to_pylist()
        return [
            Line(row | {"system": line.row["system"]}, is_earlier=True)
            for line, row in zip(lines, before, strict=True)
            if row["ops"] is not None
        ]
