"""The HTML report: one file that needs nothing else."""

import base64
import hashlib
import json
from collections.abc import Sequence
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from asreval.gate.comparisons import SIGNIFICANT
from asreval.tables.store import Run
from asreval.views.html import report_charts, report_tables
from asreval.views.html.report_utterances import JSON_STYLE, clipped, worst_utterances
from asreval.views.terminal.summary import RATE_NAMES

Row = dict[str, Any]

_MOST_SYSTEMS = 100
_MOST_DETAILED = 8  # as many as can be told apart by colour


def report_html(run: Run, runs: Sequence[Run]) -> str:
    """`runs` are all those of its folder, for the trend."""
    baseline = run.settings["baseline"]
    summary = sorted(
        run.read("summary").to_pylist(),
        key=lambda row: (row["system"] != baseline, row["wer"] is None, row["wer"], row["system"]),
    )
    systems = [row["system"] for row in summary[:_MOST_DETAILED]]
    units = {row["unit"] for row in summary}
    style, script = (_asset(f"report.{kind}") for kind in ("css", "js"))
    template = _environment().get_template("report.html")
    return template.render(
        run=run,
        labels=json.loads(run.record["labels"]),
        baseline=baseline,
        summary=summary[:_MOST_SYSTEMS],
        system_count=len(summary),
        systems=systems,
        rate=RATE_NAMES[units.pop()] if len(units) == 1 else "Error rate",
        comparisons=report_tables.overall_comparisons(run).sort_by("delta")[:_MOST_SYSTEMS].to_pylist(),
        slices=report_tables.slice_breakdowns(run, systems),
        confusions=report_tables.top_confusions(run, systems),
        keywords=report_tables.keyword_breakdown(run, systems),
        trend=report_charts.trend(run, runs, systems),
        histogram=report_charts.histogram_chart(run, systems),
        tolerances=report_charts.tolerance_chart(run, systems),
        utterances=worst_utterances(run, summary[:_MOST_DETAILED]),
        style=style,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _asset(name: str) -> Markup:
    return Markup((files("asreval.views.html") / "templates" / name).read_text(encoding="utf-8"))


def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("asreval.views.html"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = JSON_STYLE
    environment.globals |= {"RATE_NAMES": RATE_NAMES, "SIGNIFICANT": SIGNIFICANT}
    environment.filters |= {"clip": clipped, "figure": _figure, "share": _share}
    return environment


def _figure(value: float | None, style: str = ",") -> str:
    return "–" if value is None else format(value, style).replace("-", "−")


def _share(part: float, whole: float | None) -> float | None:
    return part / whole if whole else None
