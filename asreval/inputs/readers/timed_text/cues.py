"""What is said in the cues of subtitles, less their markup and the lines that only stay on the screen."""

import html
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

TIME = r"(?:\d+:)?\d\d?:\d\d[,.]\d{3}"

_STAMP = rf"<({TIME})>"
_VOICE = r"<v(?:\.[^\s<>]*)?\s+([^<>]*)>|</v>|^\[(SPEAKER_\w+)\]:"  # the last is WhisperX's
_RUBY_TEXT = re.compile(r"<r([tp])(?:[\s.][^<>]*)?>.*?(?:</r\1>|(?=</ruby>|<r[tp]\b)|\Z)", re.IGNORECASE | re.DOTALL)
_MARKUP = re.compile(r"</?(?:[biuc]|v(?=>)|font|lang|ruby)(?:[\s.][^<>]*)?>|\{\\[^{}]*\}", re.IGNORECASE)
_CHANGE = re.compile(f"{_STAMP}|{_VOICE}")
_BRIEF = 0.05  # seconds; YouTube holds a finished line for 10 ms
_MAX_CARRIED_LINES = 4


class Cue(NamedTuple):
    start: float
    end: float
    lines: list[str]


class CuePart(NamedTuple):
    text: str
    start: float
    end: float
    voice: str | None


def clock_seconds(time: str) -> float:
    parts = time.replace(",", ".").split(":")
    return round(sum(float(part) * 60**place for place, part in enumerate(reversed(parts))), 3)


def cue_parts(cue: Cue) -> Iterator[CuePart]:
    """A cue's text, cut where its voice changes, and between words where a time stands."""
    first, *rest = _CHANGE.split(_RUBY_TEXT.sub("", "\n".join(cue.lines)))
    parts = [CuePart(_plain(first), cue.start, cue.end, None)]
    for stamp, voice, speaker, marked in zip(*[iter(rest)] * 4, strict=True):
        last, text = parts[-1], _plain(marked)
        if not stamp:
            name = " ".join(_plain(voice or speaker or "").split())
            parts.append(last._replace(text=text, voice=name or None))
        elif text[:1].strip() and last.text[-1:].strip():  # inside a word
            parts[-1] = last._replace(text=last.text + text)
        else:
            time = min(max(clock_seconds(stamp), last.start), cue.end)
            parts[-1:] = [last._replace(end=time), last._replace(text=text, start=time)]
    return (part._replace(text=" ".join(part.text.split())) for part in parts if part.text.strip())


def _plain(marked: str) -> str:
    return html.unescape(_MARKUP.sub("", marked))


def without_rolling(cues: list[Cue]) -> list[Cue]:
    """Rolling captions show a line again above the next one. In other files, a line that is repeated was said twice."""
    fresh = cues[:1] + [cue._replace(lines=_new_lines(cue, before)) for before, cue in pairwise(cues)]
    shortened = [new for new, old in zip(fresh, cues, strict=True) if new.lines != old.lines]
    rolled = sum(any(_visible(cue)) for cue in shortened)
    is_held = any(map(_is_brief, shortened))
    has_stamps = any(re.search(_STAMP, line) for cue in cues for line in cue.lines)
    # A recognizer that loops repeats its cues too, so one sign is not enough.
    return fresh if rolled > len(cues) / 2 or (rolled > 0) + is_held + has_stamps > 1 else cues


def _new_lines(cue: Cue, cue_before: Cue) -> list[str]:
    """A cue's lines, less those at its top that ended the cue before. A line with times in it is new."""
    lines, before = _visible(cue), list(filter(None, _visible(cue_before)))
    for count in range(min(len(before), len(lines), _MAX_CARRIED_LINES), 0, -1):
        if lines[:count] == before[-count:] and not re.search(_STAMP, "".join(cue.lines[:count])):
            return cue.lines[count:]
    # YouTube may show a line's last words only while it holds the line.
    if _is_brief(cue) and lines and before and lines[0].startswith(before[-1] + " "):
        return [html.escape(lines[0].removeprefix(before[-1])), *cue.lines[1:]]
    return cue.lines


def _visible(cue: Cue) -> list[str]:
    return [" ".join(_plain(re.sub(_STAMP, "", line)).split()) for line in cue.lines]


def _is_brief(cue: Cue) -> bool:
    return cue.end - cue.start < _BRIEF
