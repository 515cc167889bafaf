"""What corpora and recognizers write that is not speech: tags, labels that open a line, and leftover formatting."""

import html
import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any, NamedTuple

from asreval.text import rule_data

OPENING_BRACKETS, CLOSING_BRACKETS = "[<(【{〔", "]>)】}〕"
TAG_START = f"[{re.escape(OPENING_BRACKETS)}]|[%*+!][^\\s,.]|[Rr]_"  # quicker to look for than a whole tag
LONGEST_OPENING = 120  # bytes of labels and time stamps

_TIME = r"\d{1,2}(?::\d\d){1,2}(?:[.,]\d{1,3})?"
_ARROW = r" ?(?:-{1,2}>|[-–~]) ?"
_TAG = r"""
    <\|[^|<>]{0,30}\|>                                              # Whisper's <|en|>
  | \[[0-9.:s]{4,12}\ ?-?->\ ?[0-9.:s]{4,12}\]                      # and its times
  | (?<![A-Za-z])(?i:speaker)_\d++(?![A-Za-z])
  | \[(?i:laughter)-(?=[A-Za-z'-]+\])                               # Switchboard's [laughter-know]
  | (?:(?<=[A-Za-z'][A-Za-z])|(?<=\b[aAiI]))\([2-9]\)(?![(A-Za-z])  # Sphinx's second pronunciation: the(2)
  | (?P<opening>[\[<(【{〔]) (?P<bracketed>[^][<>()【】{}〔〕]{1,40}) [\]>)】}〕]
  | (?<![*A-Za-z])\* (?P<starred>[^\s*](?:[^*]{0,30}[^\s*])?) \*(?![*A-Za-z])
  | (?<![A-Za-z0-9])(?:%|\+\+|!) (?P<marked>[A-Za-z_]+) (?:\+\+)?
"""
_HTML_TAGS = "a|b|i|u|p|v|c|em|br|div|span|font|strong|sub|sup|small|mark|ul|ol|li|h[1-6]|html|body|speak|break"
# Enough of a leftover to know it by, within one word.
LEFTOVER_START = rf"(?i)</?(?:{_HTML_TAGS})(?![a-z0-9_])|&#?\w+;|^\[(?:[0-9;]+[mK]|[mK]\b)|\{{\\"
_LEFTOVER = rf"""(?ix)
    </?(?:{_HTML_TAGS})(?:\.[\w.]+)?(?:\ [\w-]+=[^<>\xc0]{{1,200}})?\ ?/?> | <v\ [^<>\xc0]{{1,40}}>
  | \x1b\[[0-9;]*[mK]            # a terminal's colour
  | \{{\\[^{{}}\xc0]{{1,40}}\}}  # a subtitle's {{\\an8}}
  | (?P<escaped>(?:&\#?\w{{1,10}};[a-z]*)+)
"""

compiled = cache(re.compile)


class Tag(NamedTuple):
    start: int
    end: int
    is_unclear: bool  # it stands for speech that could not be made out


@cache
def _lists() -> dict[str, Any]:
    return {key: frozenset(words) for key, words in rule_data.load("data/markup").items()}


def _any_of(key: str) -> str:
    return "|".join(sorted(_lists()[key], key=len, reverse=True))


def find_tags(text: str, start: int, end: int) -> Iterator[Tag]:
    """The tags of a folded text. Brackets that hold anything else hold speech."""
    while match := compiled(_TAG, re.VERBOSE).search(text, start, end):
        written = match["bracketed"] or match["starred"] or match["marked"]
        name = _name(written) if written else ""
        is_doubtful = name in _lists()["angle_brackets_only"] and match["opening"] != "<"
        is_unclear = name in _lists()["unclear_tags"]
        if not written or (not is_doubtful and (is_unclear or _is_no_speech(name, match))):
            yield Tag(*match.span(), is_unclear)
            start = match.end()
        else:
            start = match.start() + 1


def _name(written: str) -> str:
    name = " ".join(
        compiled(r"\s+\d+(:\d\d)+$").sub("", written).casefold().replace("_", " ").removesuffix("/").split()
    )
    name = " ".join(compiled("-(?!-?>)").sub(" ", name).split())
    return name if name.isascii() else name.replace(" ", "")


def _is_no_speech(name: str, match: re.Match[str]) -> bool:
    if name in _lists()["non_speech_tags"]:
        return True
    if match["marked"]:
        return name in _lists()["hesitations"]
    if match["opening"] == "{":  # these hold names too
        return False
    return bool(_speaker_or_time().fullmatch(name)) or _describes_sound(name, match["opening"] == "[")


@cache
def _speaker_or_time() -> re.Pattern[str]:
    return re.compile(rf"(?:{_any_of('speakers')}) ?(?:\d{{1,3}}|[a-z]|turn|change)|(?=00:){_TIME}")


def _describes_sound(name: str, is_square: bool) -> bool:
    """As in (upbeat music), [door slams] and 【背景音乐】, but not (Apple Music)."""
    if not name.isascii():
        sound = f"(?:{_any_of('han_sounds')})"
        return bool(
            compiled(
                f"(?:{_any_of('han_describing')}|{sound})*{sound}[声音中起]?|.{{1,4}}(?:[^相]声|提示音|音效)"
            ).fullmatch(name)
        )
    words, sounds = name.split(), _lists()["sounds"]
    if is_square and 0 < len(words) <= 3 and words[-1] in sounds:
        return True
    return not sounds.isdisjoint(words) and all(word in sounds or word in _lists()["describing"] for word in words)


def without_leftovers(data: bytes) -> bytes:
    """With spaces for HTML and colour codes, so that every word stays at its offset."""

    def blank(match: re.Match[bytes]) -> bytes:
        plain = html.unescape(match[0].decode()).encode() if match["escaped"] else b""
        return plain.ljust(len(match[0])) if len(plain) <= len(match[0]) else match[0]

    return compiled(_LEFTOVER.encode()).sub(blank, data)


def without_openings(data: bytes, line_starts: Iterable[int]) -> bytes:
    """With spaces for the speakers' labels and time stamps that open these lines."""
    blanked = bytearray(data)
    for start in line_starts:
        line = data[start : start + LONGEST_OPENING].partition(b"\xc0")[0].decode(errors="ignore")
        if match := _opening().match(line):
            size = len(match[0].encode())
            blanked[start : start + size] = b" " * size
    return bytes(blanked)


@cache
def _opening() -> re.Pattern[str]:
    times = f"{_TIME}(?:{_ARROW}{_TIME})?"
    # A bare time may have been said, unless it looks like no time of day.
    bare = rf"(?=00?:\d\d:|00:\d\d\s+[A-Za-z]|[\d:]{{5,8}}[.,]\d{{3}}|{_TIME} -->){times}"
    stamp = rf"(?:[\[<(（【]{times}[]>)）】]|{bare})"
    who = rf"(?i:{_any_of('speakers')}|{_any_of('roles')})[ _#-]?(?:\d{{1,3}}|[A-Z])?|[ABQ](?=[:：]\s|：)|S\d\d?"
    # Subtitles name a speaker in capitals.
    who += rf"|(?!(?i:{_any_of('headings')}):)(?:[A-Z.]+ )?[A-Z']{{4,}}(?=: \w*[a-z]|: I )"
    label = rf"(?:{who}|[\[<【][^]>】\n]{{1,30}}[]>】])(?: ?{stamp})? ?[:：](?!(?<=\d:)\d\d)"
    numbered = rf"(?i:{_any_of('speakers')}) ?\d{{1,3}} +{_TIME}(?=\s)"
    return re.compile(rf"(?:[\s>-]*(?:(?:{times} +)?{label}|{numbered}|{stamp})){{1,3}}")
