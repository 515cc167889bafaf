"""A verdict in words and tables, for a terminal or as Markdown."""

import heapq
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import pyarrow as pa

from asreval.gate.verdict import Verdict
from asreval.metrics.slicing import ALL
from asreval.views.terminal import text as terminal

Row = dict[str, Any]

_MOST_COMPARISONS = 40  # beyond this only the overall ones are shown
_MOST_CHANGES = 10
_MOST_FAILURES = 20
_MOST_NAMED = 5
_MARKUP = re.compile(r"[\\`*_\[\]<>|&~#@$]|:(?=/|\w+:)|(?<=www)\.")


class _Table(NamedTuple):
    title: str
    header: list[str]
    rows: list[list[str]]
    text_columns: int


def verdict_lines(verdict: Verdict) -> list[str]:
    """Whether the gate passed and why, what was gated, and what got much worse without being gated."""
    lines = [f"Regression: {failure}" for failure in verdict.failures[:_MOST_FAILURES]]
    if (more := len(verdict.failures) - _MOST_FAILURES) > 0:
        lines.append(f"And {more:,} more regressions.")
    if verdict.gate.is_set:
        lines.append("No regression. " * verdict.passed + _gated(verdict))
    if worse := verdict.much_worse:
        named = [f"{rise.system}, {rise.place} ({rise.size:+.2%})" for rise in worse[:_MOST_NAMED]]
        more_slices = f"; and {len(worse) - _MOST_NAMED:,} more" * (len(worse) > _MOST_NAMED)
        lines.append(f"Much worse, but not gated: {'; '.join(named)}{more_slices}.")
    return lines


def _gated(verdict: Verdict) -> str:
    gate = verdict.gate
    rates = "wer, cpwer and tcpwer" if "cpwer" in verdict.charges["measure"].unique().to_pylist() else "wer"
    limits = {
        f"{rates} within {{:g}} of the baseline": gate.max_regression,
        f"{rates} within {{:g}} of the best run": gate.max_drift,
        "mae_ms within {:g} of the baseline": gate.max_timing_regression,
    }
    gated = "; ".join(text.format(limit) for text, limit in limits.items() if limit is not None)
    return f"Gated overall and by {', '.join(gate.slices[:-1])} and {gate.slices[-1]}: {gated}."


def verdict_text(verdict: Verdict) -> str:
    """The verdict comes last, where the eye rests in a log."""
    return _text([*_comparisons(verdict), *_explanations(verdict)], verdict)


def verdict_ending(verdict: Verdict) -> str:
    """What goes with a run's summary, which has the comparisons. Only a failure is explained."""
    return _text([] if verdict.passed else _explanations(verdict), verdict)


def _text(tables: Sequence[_Table], verdict: Verdict) -> str:
    parts = [f"{table.title}\n{terminal.table(*table[1:])}" for table in tables if table.rows]
    parts += ["\n".join(map(terminal.printable, lines)) for lines in (verdict.notes, verdict_lines(verdict)) if lines]
    return "\n\n".join(parts)


def verdict_markdown(verdict: Verdict, run_id: str) -> str:
    outcome = ("Passed" if verdict.passed else "Failed") if verdict.gate.is_set else "Compared"
    parts = [f"## {outcome}: {_escaped(f'{run_id} against {verdict.baseline_run or verdict.baseline_system}')}"]
    if lines := [*verdict_lines(verdict), *verdict.notes]:
        parts.append("\n".join(f"- {_escaped(line)}" for line in lines))
    for table in (*_comparisons(verdict), *_explanations(verdict)):
        if table.rows:
            rule = [":--" if index < table.text_columns else "--:" for index in range(len(table.header))]
            rows = [table.header, rule, *(list(map(_escaped, row)) for row in table.rows)]
            parts += [f"### {table.title}", "\n".join(f"| {' | '.join(row)} |" for row in rows)]
    return "\n\n".join(parts) + "\n"


def _escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", terminal.printable(text))


def _cell(name: str, style: str = "") -> Callable[[Row], str]:
    return lambda row: "-" if row[name] is None else format(row[name], style)


def _table(
    title: str, rows: Sequence[Row], texts: Sequence[str], figures: Mapping[str, Callable[[Row], str]]
) -> _Table:
    columns = {name.replace("_token", ""): _cell(name) for name in texts} | dict(figures)
    return _Table(title, list(columns), [[cell(row) for cell in columns.values()] for row in rows], len(texts))


def _paired(style: str) -> dict[str, Callable[[Row], str]]:
    def interval(row: Row) -> str:
        return (
            "too few units"
            if row["delta_low"] is None
            else f"{row['delta_low']:{style}} to {row['delta_high']:{style}}"
        )

    return {"change": _cell("delta", style), "95% interval": interval, "p": _cell("p_value", ".3f")}


def _comparisons(verdict: Verdict) -> Iterator[_Table]:
    rows = _informative(verdict.comparisons)
    figures = {"utterances": _cell("utterances", ","), "was": _cell("baseline_wer", ".2%"), "wer": _cell("wer", ".2%")}
    figures |= _paired("+z.2%")
    others = {
        "MAE change ms": ("mae_", "+z.1f"),
        "cpwer change": ("cpwer_", "+z.2%"),
        "tcpwer change": ("tcpwer_", "+z.2%"),
    }
    for header, (prefix, style) in (others | {"speaker errors change": ("speaker_", "+z.2%")}).items():
        if any(row[f"{prefix}delta"] is not None for row in rows):
            figures[header] = _cell(f"{prefix}delta", style)
    yield _table("Against the baseline", rows, ("system", "baseline", "slice", "value"), figures)
    overall = [row for row in verdict.measure_comparisons.to_pylist() if row["slice"] == ALL]
    for measure, title in (
        ("entities", "Entities: wer, lower is better"),
        ("formatting", "Formatting: F1, higher is better"),
    ):
        rows = [row for row in overall if row["measure"] == measure]
        yield _table(title, rows, ("system", "label"), _paired("+z.2%"))


def _informative(comparisons: pa.Table) -> list[Row]:
    """Less the slices that repeat a system's overall figure, or have no figure."""
    rows = sorted(comparisons.to_pylist(), key=lambda row: (row["system"], row["slice"] != ALL))
    whole = {row["system"]: row["ref_tokens"] for row in rows if row["slice"] == ALL}
    parts = [row for row in rows if row["slice"] == ALL or 0 < row["ref_tokens"] < whole[row["system"]]]
    return parts if len(parts) <= _MOST_COMPARISONS else [row for row in rows if row["slice"] == ALL]


def _from_to(name: str) -> Callable[[Row], str]:
    return lambda row: f"{row['baseline_' + name]:,} to {row[name]:,}"


def _explanations(verdict: Verdict) -> list[_Table]:
    changes = verdict.changes.to_pylist()
    changes = heapq.nlargest(_MOST_CHANGES, changes, lambda row: abs(row["count"] - row["baseline_count"]))
    changes.sort(key=lambda row: row["baseline_count"] - row["count"])
    slices = verdict.slices.to_pylist()[:_MOST_COMPARISONS]
    worst = verdict.worst.to_pylist()
    # The table has so many for each system, and as many are shown in all.
    shown = max(Counter(row["system"] for row in worst).values(), default=0)
    worst = [row | {"utterance": "/".join(filter(None, (row["dataset"], row["utt_id"])))} for row in worst[:shown]]
    errors = {"errors": _from_to("errors")}
    return [
        _table(
            "Confusions that moved most",
            changes,
            ("system", "op", "ref_token", "hyp_token"),
            {"count": _from_to("count")},
        ),
        _table(
            "Slices behind the change", slices, ("system", "slice", "value"), errors | {"share": _cell("share", ".0%")}
        ),
        _table(
            "Utterances that got worst", worst, ("system", "utterance"), {"tokens": _cell("ref_tokens", ",")} | errors
        ),
    ]
