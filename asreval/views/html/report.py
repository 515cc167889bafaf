"""The HTML report: one file that needs nothing else."""

import base64
import hashlib
import json
import re
from collections.abc import Sequence
from importlib.resources import files
from typing import TYPE_CHECKING, Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from asreval.metrics.slicing import ALL
from asreval.tables.store import Run
from asreval.text.profiles import load_profile
from asreval.views import figures
from asreval.views.finding import Finder
from asreval.views.grid import BETTER, WORSE, counted
from asreval.views.html import excerpts, sections
from asreval.views.html.audio import AudioFiles
from asreval.views.html.speakers import worst_recordings
from asreval.views.html.timing import timing_charts
from asreval.views.html.topics import Topics
from asreval.views.html.trend import trend
from asreval.views.measures import MEASURE_VIEWS
from asreval.views.names import clipped, short_names
from asreval.views.overview import Overview
from asreval.views.ranking import Row, having
from asreval.views.scans import Scan, is_one_of
from asreval.views.terminal.text import width

if TYPE_CHECKING:
    from asreval.views.against import Against

_MOST_BYTES, _MOST_EXCERPT_BYTES = 4_800_000, 3_000_000
_MOST_SYSTEMS = 100
_MOST_DETAILED = 8  # as many as can be told apart by colour
_NAME_LENGTH, _LABEL_LENGTH = 200, 18
_STYLES = ("page", "tables", "charts", "utterances")
_SCRIPTS = ("dom", "tables", "search", "player", "alignment", "timeline", "card", "list")  # each uses those before it


def report_html(run: Run, runs: Sequence[Run], audio: AudioFiles, against: "Against | None" = None) -> str:
    """`runs` are all those of its folder, for the trend."""
    overall = Scan(run, "comparisons").look_up(is_one_of("slice", [ALL])).to_pylist()
    overview = Overview(run.record, run.summary.to_pylist(), overall)
    systems = [row["system"] for row in overview.leading(_MOST_DETAILED)]
    topics = Topics(Finder(run, systems), load_profile(run.settings["profile"]))
    labels, script = short_names(systems, _LABEL_LENGTH), _joined("scripts", _SCRIPTS, "js")
    page = _sections(run, overview, topics, against) | {
        "run": run,
        "run_labels": json.loads(run.record["labels"]),
        "overview": overview,
        "systems": systems,
        "names": short_names([row["system"] for row in overview.leading(_MOST_SYSTEMS)], _NAME_LENGTH),
        "labels": labels,
        "trend": trend(run, runs, systems),
        "topics": topics.by_name,
        "style": _joined("styles", _STYLES, "css"),
        "script": script,
        "script_hash": base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    }
    template = _environment().get_template("report.html")
    data = _data(topics, labels)
    room = _MOST_BYTES - len(template.render(page, data=excerpts.as_json(data)).encode())
    data["excerpts"], data["items"] = excerpts.listed(topics, audio, against, min(room, _MOST_EXCERPT_BYTES))
    return template.render(page, data=excerpts.as_json(data))


def _sections(run: Run, overview: Overview, topics: Topics, against: "Against | None") -> dict[str, Any]:
    """Making a table adds the topics that it links to."""
    rows, systems, baseline = overview.leading(_MOST_SYSTEMS), topics.finder.systems, overview.baseline or ""
    comparisons = overview.comparisons_of(rows)
    timed = [row for row in rows[: len(systems)] if row["timed_ref_tokens"]]
    tables = {name: run.read(name) for view in MEASURE_VIEWS for name in view.tables if run.files(name)}
    change = None
    if against:
        from asreval.views.html.change import explain

        change = explain(against, overview, topics)
        changes = having(change.verdict.comparisons, "system", systems)
        tables["measure_comparisons"] = change.verdict.measure_comparisons
    else:
        changes = Scan(run, "comparisons").look_up(is_one_of("system", systems))
    topics.worst()
    everyone = list(dict.fromkeys([*systems, *(row["system"] for row in overview.summary)]))
    speakers = None
    if figures.judges_speakers(rows):
        speakers = {
            "figures": [
                figures.speakers(rows),
                *[figures.speaker_comparisons(comparisons, baseline)] * bool(comparisons),
            ],
            "link": topics.misattributed(),
            "recordings": worst_recordings(topics),
        }
    return {
        "change": change,
        "overall": figures.systems(overview, rows).without(*figures.EDITS),
        "comparisons": comparisons and figures.comparisons(comparisons, overview.rate, baseline),
        "kinds": sections.kinds_of_error(rows, topics),
        "to_check": topics.references_to_check(everyone) if len(everyone) > 1 else ("", 0),
        "timing": timed
        and {"figures": figures.timing(timed), "charts": timing_charts(run, systems), "link": topics.mistimed()},
        "speakers": speakers,
        "slices": sections.slices(overview, changes, topics),
        "measures": {
            view.table: sections.measure(view, tables, topics)
            for view in MEASURE_VIEWS
            if len(tables.get(view.table, ()))
        },
        "confusions": sections.confusions(topics),
        "keywords": sections.keywords(topics),
    }


def _data(topics: Topics, labels: dict[str, str]) -> Row:
    return {
        "systems": list(labels.values()),
        "labelWidth": max(map(width, labels.values())),
        "topics": {
            name: {
                "title": topic.title,
                "command": topics.command(topic),
                "listed": topic.is_listed,
                "bySystem": topic.is_by_system,
            }
            for name, topic in topics.by_name.items()
        },
    }


def _joined(folder: str, names: Sequence[str], kind: str) -> Markup:
    return Markup("\n".join((files(__package__) / folder / f"{name}.{kind}").read_text("utf-8") for name in names))


def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals["TONES"] = (BETTER, WORSE)
    environment.filters |= {"clip": clipped, "counted": counted, "minus": lambda text: re.sub(r"-(?=\d|$)", "−", text)}
    return environment
