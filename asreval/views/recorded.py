"""The verdict that a run's last gate recorded."""

import json
from typing import NamedTuple

from asreval.tables.store import Run
from asreval.views.ranking import Row

_MOST_FAILURES = 20


class Recorded(NamedTuple):
    row: Row  # of `verdicts`
    is_accepted: bool  # since then

    @classmethod
    def of(cls, run: Run) -> "Recorded | None":
        from asreval.gate.history import stored_verdicts

        rows = stored_verdicts(run)
        judged = [row for row in rows if not row["accepted"]]
        return cls(judged[-1], rows[-1]["accepted"]) if judged else None

    @property
    def passed(self) -> bool:
        return self.row["passed"]

    @property
    def lines(self) -> list[str]:
        """The outcome, then its reasons."""
        baseline = self.row["baseline_run"] or self.row["baseline_system"]
        outcome = f"This run {'passed' if self.passed else 'failed'} its last gate" + f", against {baseline}" * bool(
            baseline
        )
        accepted = " It was accepted since." * (self.is_accepted and not self.passed)
        return [f"{outcome}.{accepted}", *json.loads(self.row["failures"])[:_MOST_FAILURES]]
