"""The share of right readings of numbers that each language forgives, as docs/languages.md gives it.

From the project's folder: python tests/text/world/shares.py [../shared/data/readings_world.jsonl]
"""

import json
import sys
import unicodedata
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import asreval

PLAIN_KINDS = ("cardinal", "ordinal", "decimal")


class Reading(NamedTuple):
    lang: str
    kind: str
    written: str
    spoken: str


class Share(NamedTuple):
    pairs: int
    plain: float
    all_kinds: float
    missed: list  # written forms with a changed digit that still pass for what was said


def lines_of(name):
    lines = (Path(__file__).parent / name).read_text(encoding="utf-8").splitlines()
    return [line.split(" | ") for line in lines if line and not line.startswith("#")]


def own_readings():
    return [Reading(*fields) for fields in lines_of("readings.txt")]


def public_readings(path):
    return [Reading(**json.loads(line)) for line in Path(path).read_text(encoding="utf-8").splitlines()]


def with_a_digit_changed(written):
    for place, character in enumerate(written):
        if character.isdecimal():
            digit = unicodedata.decimal(character)
            yield written[:place] + chr(ord(character) - digit + (digit + 1) % 10) + written[place + 1 :]


def forgiven(pairs, lang):
    return asreval.score(*map(list, zip(*pairs, strict=True)), lang=lang).counts("errors") == 0


def shares(readings):
    by_language = defaultdict(list)
    for reading in readings:
        by_language[reading.lang].append(reading)
    found = {}
    for lang, rows in sorted(by_language.items()):
        passed = forgiven([(row.spoken, row.written) for row in rows], lang)
        right = [row for row, is_right in zip(rows, passed, strict=True) if is_right]
        changed = [(row.spoken, text) for row in right for text in with_a_digit_changed(row.written)]
        missed = [pair for pair, is_missed in zip(changed, forgiven(changed, lang), strict=True) if is_missed]
        found[lang] = Share(len(rows), passed[[row.kind in PLAIN_KINDS for row in rows]].mean(), passed.mean(), missed)
    return found


if __name__ == "__main__":
    for lang, share in shares(public_readings(sys.argv[1]) if sys.argv[1:] else own_readings()).items():
        print(f"{lang} | {share.pairs} | {share.plain:.0%} | {share.all_kinds:.0%} | missed: {share.missed}")
