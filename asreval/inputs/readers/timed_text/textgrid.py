"""Praat TextGrids, long or short: one tier of a file is one utterance."""

import codecs
import re
from typing import Any

import pyarrow as pa
from praatio.utilities.errors import PraatioException
from praatio.utilities.textgrid_io import parseTextgridStr

from asreval.inputs.options import ReadOptions
from asreval.inputs.readers.building import number_array, word_lists
from asreval.inputs.readers.plain.txt import table_by_stem
from asreval.inputs.readers.source import decode, read_bytes
from asreval.inputs.roles import Side
from asreval.inputs.words import Word
from asreval.support.errors import AsrevalError
from asreval.support.storage import InputFile

_WORD_TIER = re.compile(r"(.*[\W_])?(words?|ort|ort-mau)\W*", re.IGNORECASE)
_PHONE_TIER = re.compile(r"(.*[\W_])?phon(e|eme)?s?\W*", re.IGNORECASE)
_SILENCE = re.compile(r"|sil|sp|[\[<](sil|sp|silence|eps|p:?)[\]>]", re.IGNORECASE)
_INTERVAL_COUNT = re.compile(r'"IntervalTier"\s+.*\s+.*\s+.*\s+(?:intervals: *size *= *)?(\d+)')


def read(files: list[InputFile], side: Side, options: ReadOptions) -> pa.Table:
    words, durations = [], []
    for file in files:
        file_words, duration = _read_one(file, options)
        words.append(file_words)
        durations.append(duration)
    return table_by_stem(files, words=word_lists(words), duration=number_array(durations))


def _read_one(file: InputFile, options: ReadOptions) -> tuple[list[Word], float]:
    data = read_bytes(file)
    is_utf16 = data.startswith((codecs.BOM_UTF16_BE, codecs.BOM_UTF16_LE))
    # praatio drops the last interval of a short file that has no final line end.
    text = decode(data, file, "utf-16" if is_utf16 else options.encoding) + "\n"
    try:
        grid = parseTextgridStr(text, includeEmptyIntervals=True)
        tiers = [tier for tier in grid["tiers"] if tier["class"] == "IntervalTier"]
        tier = _choose(tiers, options.tier, file)
        words = [(" ".join(label.split()), float(start), float(end)) for start, end, label in tier["entries"]]
    except (PraatioException, ValueError, LookupError, TypeError, AttributeError):
        raise AsrevalError(f"{file}: not a well-formed TextGrid in Praat's long or short text form") from None
    # praatio stops without a word at the first interval that it cannot parse.
    for found, declared in zip(tiers, _INTERVAL_COUNT.findall(text), strict=False):
        if found is tier and len(words) < int(declared):
            raise AsrevalError(f"{file}: tier {tier['name']!r} breaks off after {len(words)} of {declared} intervals")
    return [word for word in words if not _SILENCE.fullmatch(word[0])], grid["xmax"] - grid["xmin"]


def _choose(tiers: list[dict[str, Any]], wanted: str | None, file: InputFile) -> dict[str, Any]:
    if wanted is not None:
        chosen = [tier for tier in tiers if tier["name"] == wanted]
        chosen = chosen or [tier for tier in tiers if tier["name"].casefold() == wanted.casefold()]
        problem = f"no single interval tier is called {wanted!r}"
    else:
        chosen = [tier for tier in tiers if _WORD_TIER.fullmatch(tier["name"])]
        chosen = chosen or [tier for tier in tiers if not _PHONE_TIER.fullmatch(tier["name"])]
        problem = "cannot tell which tier holds the words" if chosen else "no tier of words"
    if len(chosen) != 1:
        names = ", ".join(repr(tier["name"]) for tier in tiers) or "none"
        raise AsrevalError(f"{file}: {problem}; interval tiers found: {names}. Choose with --tier NAME")
    return chosen[0]
