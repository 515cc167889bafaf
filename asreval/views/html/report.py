"""The HTML report: one file that needs nothing else."""

import base64
import hashlib
import json
import re
from collections.abc import Sequence
from functools import partial
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from asreval.metrics.slicing import ALL
from asreval.tables.store import Run
from asreval.text.profiles import load_profile
from asreval.views.against import Against
from asreval.views.finding import Finder
from asreval.views.grid import BETTER, WORSE, counted
from asreval.views.html import excerpts
from asreval.views.html.audio import AudioFiles
from asreval.views.html.contents import MOST_SYSTEMS, Contents
from asreval.views.html.topics import Topics
from asreval.views.names import clipped, short_names
from asreval.views.overview import Overview
from asreval.views.ranking import Row
from asreval.views.scans import Scan, is_one_of
from asreval.views.terminal.text import width

_MOST_BYTES, _MOST_EXCERPT_BYTES = 4_800_000, 3_000_000
_MOST_DETAILED = 8  # as many as can be told apart by colour
_NAME_LENGTH, _LABEL_LENGTH = 200, 22
_STYLES = ("page", "tables", "charts", "utterances")
_SCRIPTS = ("dom", "tables", "search", "player", "alignment", "timeline", "card", "list")  # each uses those before it


def report_html(run: Run, audio: AudioFiles, against: Against | None) -> str:
    overall = Scan(run, "comparisons").look_up(is_one_of("slice", [ALL])).to_pylist()
    overview = Overview(run.record, run.summary.to_pylist(), overall)
    listed = [row["system"] for row in overview.leading(MOST_SYSTEMS)]
    systems = listed[:_MOST_DETAILED]
    topics = Topics(Finder(run, systems), load_profile(run.settings["profile"]))
    labels, script = short_names(systems, _LABEL_LENGTH), _joined("scripts", _SCRIPTS, "js")
    render = partial(
        _environment().get_template("report.html").render,
        page=Contents.of(run, overview, topics, against),
        run=run,
        run_labels=json.loads(run.record["labels"]),
        overview=overview,
        systems=systems,
        names=short_names(listed, _NAME_LENGTH),
        labels=labels,
        style=_joined("styles", _STYLES, "css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    data = _data(topics, labels)
    room = _MOST_BYTES - len(render(data=excerpts.as_json(data)).encode())
    data["excerpts"], data["items"] = excerpts.listed(topics, audio, against, min(room, _MOST_EXCERPT_BYTES))
    return render(data=excerpts.as_json(data))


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
