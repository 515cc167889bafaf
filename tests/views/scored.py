"""Small runs for the views to read."""

import contextlib
import io
import json
from pathlib import Path

from asreval.cli import main

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
DEMO = [EXAMPLES / "demo.jsonl", "--baseline", "baseline", "--by", "accent", "--keywords", EXAMPLES / "keywords.txt"]


def asreval(*arguments, status=0):
    """What the command prints."""
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        assert main(list(map(str, arguments))) == status
    return printed.getvalue()


def pair(ref, hyp, utt_id="u", **others):
    return {"utt_id": utt_id, "ref": ref, "hyp": hyp, **others}


def timed(text, start=0.0, step=0.5, early=0.0):
    """Words that each begin so much early and end so much late."""
    times = ((word, start + index * step) for index, word in enumerate(text.split()))
    return [{"word": word, "start": time - early, "end": time + 0.2 + early} for word, time in times]


def distinct_words(count):
    """No two stretches of these are alike, and no rule respells them."""
    letters = "bcdfghjklmnpqrstvwxz"
    return [f"{letters[n // 400]}a{letters[n // 20 % 20]}o{letters[n % 20]}u" for n in range(count)]


class Folder:
    """A folder to score rows into."""

    def __init__(self, path):
        self.path, self.out = path, path / "out"

    def score(self, rows, *options):
        manifest = self.path / "rows.jsonl"
        manifest.write_text("".join(json.dumps(row) + "\n" for row in rows))
        return asreval("run", manifest, "--out", self.out, *options)

    def score_meeting(self):
        """Bob's last sentence is given to the voice that stands for Ann."""
        said = [("Ann", "good morning to you all"), ("Bob", "thanks for coming in today"), ("Bob", "shall we begin")]
        for side, speakers in {"ref": ["Ann", "Bob", "Bob"], "hyp": ["v1", "v2", "v1"]}.items():
            segments = [
                {
                    "session_id": "standup",
                    "speaker": speaker,
                    "start_time": 10 * n,
                    "end_time": 10 * n + 4,
                    "words": text,
                }
                for n, (speaker, (_, text)) in enumerate(zip(speakers, said, strict=True))
            ]
            (self.path / f"{side}.json").write_text(json.dumps(segments))
        sides = ["--ref", self.path / "ref.json", "--hyp", self.path / "hyp.json"]
        return asreval("run", *sides, "--speakers", "--out", self.out)

    def score_measures(self):
        """One system writes as the reference does; the other has no capitals or punctuation, and misses the name."""
        spans = [{"start": 7, "end": 11, "label": "PERSON"}, {"start": 21, "end": 26, "label": "CITY"}]
        ref, plain = "Hello, Anna. This is Paris.", "hello hannah this is paris"
        rows = [
            pair(ref, hyp, f"u{n}", system=system, room="ab"[n % 2], entities=spans)
            for system, hyp in {"neat": ref, "plain": plain}.items()
            for n in range(12)
        ]
        rows += [
            pair("oh dear me", "so near we", "other", system=system, room="a", entities=[])
            for system in ("neat", "plain")
        ]
        return self.score(
            rows, "--measure", "entities", "--measure", "formatting", "--by", "room", "--baseline", "neat"
        )

    def show(self, *options):
        return asreval("show", self.out, *options).splitlines()

    def report(self, *options):
        page = self.path / "report.html"
        asreval("report", self.out, "--html", page, *options)
        return page
