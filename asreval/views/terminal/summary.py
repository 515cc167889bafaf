"""The summary of a run, for a terminal or a notebook."""

import html
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from asreval.views.terminal import text as terminal

Row = dict[str, Any]

RATE_NAMES = {"word": "WER", "char": "CER", "mixed": "MER"}
_MOST_SLICES = 40
_NOTES = {
    "missing": "with no hypothesis, scored as all deletions",
    "unmatched": "with no reference, left in `rejects`",
    "rejected": "with an unusable reference, left in `rejects`",
    "hallucinations": "with speech where the reference has none",
    "loops": "with a repetition loop",
    "long_deletions": "with a long run of deletions",
}


@dataclass
class Section:
    header: list[str]
    rows: list[list[str]]
    text_columns: int = 1

    @classmethod
    def of(cls, rows: Sequence[Row], columns: Mapping[str, Callable[[Row], str]], text_columns: int = 1) -> "Section":
        return cls(list(columns), [[cell(row) for cell in columns.values()] for row in rows], text_columns)

    def text(self) -> str:
        return terminal.table(self.header, self.rows, self.text_columns)

    def html(self) -> str:
        def line(tag: str, cells: list[str]) -> str:
            return "<tr>" + "".join(f"<{tag}>{html.escape(cell)}</{tag}>" for cell in cells) + "</tr>"

        return f"<table>{line('th', self.header)}{''.join(line('td', row) for row in self.rows)}</table>"


def _cell(name: str, style: str = "") -> Callable[[Row], str]:
    return lambda row: "-" if row[name] is None else format(row[name], style)


def _interval(low: str, high: str, style: str) -> Callable[[Row], str]:
    return lambda row: "too few units" if row[low] is None else f"{row[low]:{style}} to {row[high]:{style}}"


def _rate_columns(rows: Sequence[Row]) -> dict[str, Callable[[Row], str]]:
    """`wer` goes by the name of what it counts: words, characters or both."""
    units = {row["unit"] for row in rows}
    rate = _cell("wer", ".2%")
    if len(units) == 1:
        columns = {RATE_NAMES[units.pop()]: rate}
    else:
        columns = {"error rate": lambda row: f"{RATE_NAMES[row['unit']]} {rate(row):>6}"}
    return columns | {"95% interval": _interval("wer_low", "wer_high", ".2%")}


def comparison_section(comparisons: pa.Table) -> Section:
    rows = sorted(comparisons.to_pylist(), key=lambda row: (row["system"], row["slice"] != "all"))
    columns = {name: _cell(name) for name in ("system", "baseline", "slice", "value")} | {
        "utterances": _cell("utterances", ","),
        "wer change": _cell("delta", "+.2%"),
        "95% interval": _interval("delta_low", "delta_high", "+.2%"),
        "p": _cell("p_value", ".3f"),
    }
    if any(row["mae_delta"] is not None for row in rows):
        columns |= {"MAE change ms": _cell("mae_delta", "+.1f"), "MAE p": _cell("mae_p_value", ".3f")}
    return Section.of(
        _informative(rows) if len(rows) <= _MOST_SLICES else [r for r in rows if r["slice"] == "all"], columns, 4
    )


def _informative(rows: list[Row]) -> list[Row]:
    """Less the slices with a single value, which repeat the overall figure."""
    values: dict[str, set[str]] = {}
    for row in rows:
        values.setdefault(row["slice"], set()).update(
            [row["value"]] if row["ref_tokens"] or row["slice"] != "lang" else []
        )
    return [row for row in rows if row["slice"] == "all" or len(values[row["slice"]]) > 1]


def slice_order(value: str) -> tuple[float, str]:
    """Ranges such as `[5, 10)` sort by their lower edge."""
    try:
        return float(value[1:].partition(",")[0] if value.startswith("[") else "inf"), value
    except ValueError:
        return float("inf"), value


def _sections(tables: Mapping[str, pa.Table]) -> Iterator[Section | str]:
    summary, run = (tables["summary"].to_pylist(), tables["runs"].select(["profile", "cluster_by"]).to_pylist()[0])
    system = {"system": _cell("system")}
    sizes = {"utterances": _cell("utterances", ","), "tokens": _cell("ref_tokens", ",")}
    columns = system | _rate_columns(summary)
    columns.setdefault("CER", _cell("cer", ".2%"))
    edits = {name[:3]: _cell(name, ",") for name in ("substitutions", "deletions", "insertions")}
    yield Section.of(summary, columns | {"SER": _cell("ser", ".2%")} | edits | sizes)

    if timed := [row for row in summary if row["timed_ref_tokens"]]:
        columns = system | {f"on-time F1 at {timed[0]['tolerance_ms']} ms": _cell("on_time_f1", ".3f")}
        columns |= {"match F1": _cell("match_f1", ".3f"), "IoU": _cell("mean_iou", ".3f")}
        names = {"MAE": "mae", "RMSE": "rmse", "bias": "bias", "median": "median_error", "p90": "p90_error"}
        columns |= {f"{label} ms": _cell(f"{name}_ms", ".1f") for label, name in names.items()}
        yield Section.of(timed, columns | {"hits timed": _cell("timed_share", ".1%")})

    if len(tables["slices"]) > _MOST_SLICES + len(summary):
        yield f"{len(tables['slices']):,} rows of slices are in the `slices` table."
    elif slices := _informative(tables["slices"].to_pylist()):
        slices.sort(key=lambda row: (row["slice"], slice_order(row["value"]), row["system"]))
        yield Section.of(
            slices, {name: _cell(name) for name in ("slice", "value")} | system | _rate_columns(slices) | sizes, 3
        )
    if len(tables["comparisons"]):
        yield comparison_section(tables["comparisons"])

    notes = [
        f"{row['system']}: {row[name]:,} {'row' if row[name] == 1 else 'rows'} {note}."
        for row in summary
        for name, note in _NOTES.items()
        if row[name]
    ]
    notes += [
        f"{row['system']}: {row['bad_times']:,} words have impossible times." for row in timed if row["bad_times"]
    ]
    if not summary[0]["same_utterances"]:
        notes.append("The systems cover different utterances or references; comparisons use the common ones.")
    if any(row["unit"] == "mixed" for row in summary):
        notes.append("MER, the mixed error rate, counts each Han character and each word as one token.")
    unit = "utterance" if run["cluster_by"] == "utt_id" else run["cluster_by"]
    yield "\n".join(
        map(terminal.printable, [*notes, f"Profile {run['profile']}; intervals take each {unit} as a unit."])
    )


def summary_text(tables: Mapping[str, pa.Table]) -> str:
    return "\n\n".join(part if isinstance(part, str) else part.text() for part in _sections(tables))


def summary_html(tables: Mapping[str, pa.Table]) -> str:
    parts = _sections(tables)
    return "".join(f"<pre>{html.escape(part)}</pre>" if isinstance(part, str) else part.html() for part in parts)


def gate_text(failures: Sequence[str]) -> str:
    return "\n".join(f"Regression: {terminal.printable(failure)}" for failure in failures) or "No regression."
