"""What is said in the cues of subtitles, less their markup and the lines that only stay on the screen."""

import html
import re
from collections.abc import Iterator
from typing import NamedTuple

TIME = r"(?:\d+:)?\d\d?:\d\d[,.]\d{3}"

_STAMP = rf"<({TIME})>"
_VOICE = r"<v(?:\.[^\s>]*)?\s+([^>]*)>|(</v>)|^\[(SPEAKER_\w+)\]:"  # the last is WhisperX's
_RUBY_TEXT = re.compile(r"<r([tp])(?:[\s.][^>]*)?>.*?(?:</r\1>|(?=</ruby>|<r[tp]\b)|\Z)", re.IGNORECASE | re.DOTALL)
_MARKUP = re.compile(r"</?(?:[biuc]|v(?=>)|font|lang|ruby)(?:[\s.][^>]*)?>|\{\\[^}]*\}", re.IGNORECASE)
_CHANGE = re.compile(f"{_STAMP}|{_VOICE}")
_BRIEF = 0.05  # seconds; YouTube holds a finished line for 10 ms


class Cue(NamedTuple):
    start: float
    end: float
    lines: list[str]


class Stretch(NamedTuple):
    text: str
    start: float
    end: float
    voice: str | None


def clock_seconds(time: str) -> float:
    parts = time.replace(",", ".").split(":")
    return round(sum(float(part) * 60**place for place, part in enumerate(reversed(parts))), 3)


def stretches(cue: Cue) -> Iterator[Stretch]:
    """A cue's text, cut where its voice changes, and between words where a time stands."""
    first, *rest = _CHANGE.split(_RUBY_TEXT.sub("", "\n".join(cue.lines)))
    parts = [Stretch(_plain(first), cue.start, cue.end, None)]
    for stamp, voice, voice_end, speaker, marked in zip(*[iter(rest)] * 5, strict=True):
        last, text = parts[-1], _plain(marked)
        if not stamp:
            parts.append(
                last._replace(text=text, voice=None if voice_end else " ".join(_plain(voice or speaker).split()))
            )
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
    visible = [[" ".join(_plain(re.sub(_STAMP, "", line)).split()) for line in cue.lines] for cue in cues]
    carried = [_carried(*three) for three in zip(cues, visible, [[], *visible], strict=False)]
    repeats = [(cue, any(lines[count:])) for cue, lines, count in zip(cues, visible, carried, strict=True) if count]
    rolled = sum(has_new_line for _, has_new_line in repeats)
    is_held = any(cue.end - cue.start < _BRIEF and not has_new_line for cue, has_new_line in repeats)
    has_stamps = any(re.search(_STAMP, line) for cue in cues for line in cue.lines)
    if rolled <= len(cues) / 2 and (rolled > 0) + is_held + has_stamps < 2:
        return cues
    return [cue._replace(lines=cue.lines[count:]) for cue, count in zip(cues, carried, strict=True)]


def _carried(cue: Cue, lines: list[str], lines_before: list[str]) -> int:
    """How many of a cue's first lines are the last ones of the cue before. A line with times in it is new."""
    before = list(filter(None, lines_before))
    for count in range(min(len(before), len(lines)), 0, -1):
        if lines[:count] == before[-count:] and not re.search(_STAMP, "".join(cue.lines[:count])):
            return count
    return 0
