"""References with no language must be English or Chinese, whose rules score them. If they are not, the run stops."""

from collections import defaultdict

from asreval.metrics import tallies
from asreval.metrics.columns import sums_schema
from asreval.metrics.metric import Gathered, Measured, Metric, Report
from asreval.metrics.scored import Scored
from asreval.metrics.slicing import Coded
from asreval.support.arrays import null_unless
from asreval.support.errors import UsageError
from asreval.text.languages.codes import UNKNOWN
from asreval.text.languages.detection import judge_languages, seen_languages


class Unlabelled(Metric):
    sum_tables = {"seen_languages": sums_schema(("system", "dataset", "seen"), ("rows",))}

    def measure(self, scored: Scored) -> Measured:
        is_unlabelled = scored.rows.languages == UNKNOWN
        if not is_unlabelled.any():
            return Measured()
        seen = seen_languages(null_unless(is_unlabelled, scored.texts["ref"]), self.plan.profile)
        keys = scored.labels.test_set | {"seen": Coded.of(seen)}
        return Measured(tables=[("seen_languages", tallies.by_keys(keys, {"rows": is_unlabelled}))])

    def report(self, gathered: Gathered) -> Report:
        seen: defaultdict[tuple[str, str], dict[str, int]] = defaultdict(dict)
        for row in gathered.tables["seen_languages"].to_pylist():
            seen[row["dataset"] or "", row["system"]][row["seen"]] = row["rows"]
        notes = []
        for (dataset, _), rows in sorted(seen.items()):
            where = f"In the dataset {dataset!r}, " * bool(dataset)
            try:
                notes += [f"{where}{note}." for note in [judge_languages(rows)] if note]
            except UsageError as error:
                raise UsageError(f"{where}{error}") from None
        return Report(notes=list(dict.fromkeys(notes)))
