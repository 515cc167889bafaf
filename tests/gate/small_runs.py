"""Small runs for the gate to judge: 60 timed rows of ten words in two datasets, and six meetings."""

import json
from pathlib import Path

import pyarrow as pa

import asreval

RELEASED = Path(__file__).parent / "data" / "0.1.0"  # the demo, as that version scored it
WORDS = ["pear", "quince", "rice", "salt", "tea", "urn", "vine", "wax", "yam", "zinc"]
SAID = ["we should begin now", "yes please go ahead", "sales rose by a tenth", "that is good news"]


def text(errors, length=10):
    """Its first words are wrong, and any errors beyond its length are insertions."""
    return " ".join(["lamp"] * errors + WORDS[errors:length])


def timed(sentence, shift=0.0):
    return [{"word": word, "start": at + shift, "end": at + 0.5 + shift} for at, word in enumerate(sentence.split())]


def usual(row):
    return 1 + row % 2


def manifest(errors=usual, delay=lambda row: 0.0, ref=lambda row: text(0), rows=range(60), untimed=()):
    return pa.Table.from_pylist(
        [
            {
                "utt_id": f"u{row}",
                "dataset": "small" if row < 10 else "large",
                "channel": "phone" if row >= 50 else "studio",
                "ref_words": timed(ref(row)),
                "hyp": text(errors(row)),
                "hyp_words": None if row in untimed else timed(text(errors(row)), delay(row) + row / 1000),
            }
            for row in rows
        ]
    )


def night(out, run_id, options=None, **changes):
    return asreval.evaluate(manifest(**changes), out=out, run_id=run_id, **options or {})


def meetings(path, swapped=0, texts=SAID):
    """Six meetings of two speakers. In the first few, the last turn is given to the wrong one."""
    segments = [
        {
            "session_id": f"m{meeting}",
            "speaker": "AB"[(turn + (turn == 3 and meeting < swapped)) % 2],
            "start_time": 10 * turn,
            "end_time": 10 * turn + 4,
            "words": words,
        }
        for meeting in range(6)
        for turn, words in enumerate(texts)
    ]
    path.write_text(json.dumps(segments))
    return path
