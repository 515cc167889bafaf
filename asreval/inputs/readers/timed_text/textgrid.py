"""Praat TextGrids: the words of a file are one utterance."""

import codecs
import re
from collections.abc import Iterator

import pyarrow as pa

from asreval.inputs.options import ReadOptions
from asreval.inputs.readers.plain.txt import table_by_stem
from asreval.inputs.readers.source import decode, read_bytes
from asreval.inputs.readers.timed_text.praat import BINARY, Tier, text_grid
from asreval.inputs.roles import Side
from asreval.inputs.words import word_lists
from asreval.support.errors import AsrevalError
from asreval.support.storage import InputFile

_WORD_TIER = re.compile(r"(.*[\W_])?(words?|ort|ort-mau)\W*", re.IGNORECASE)
_PHONE_TIER = re.compile(r"(.*[\W_])?phon(e|eme)?s?\W*", re.IGNORECASE)
_SPEAKER_TIER = re.compile(r"(.+) - words")  # as the Montreal Forced Aligner names them
_SILENCE = re.compile(r"|sil|sp|[\[<](sil|sp|silence|eps|p:?)[\]>]", re.IGNORECASE)


def read(files: list[InputFile], side: Side, options: ReadOptions) -> Iterator[pa.Table]:
    words, durations = [], []
    for file in files:
        tiers, duration = _grid(file, options)
        words.append(_words(_choose([tier for tier in tiers if tier.has_intervals], options.tier, file)))
        durations.append(duration)
    yield table_by_stem(files, words=word_lists(words), duration=pa.array(durations, pa.float64()))


def _grid(file: InputFile, options: ReadOptions) -> tuple[list[Tier], float]:
    data = read_bytes(file)
    # Praat itself writes UTF-16 as soon as a label is not ASCII.
    encoding = "utf-16" if data.startswith((codecs.BOM_UTF16_BE, codecs.BOM_UTF16_LE)) else options.encoding
    try:
        return text_grid(data if data.startswith(BINARY) else decode(data, file, encoding))
    except (ValueError, OverflowError) as error:
        raise AsrevalError(f"{file}: not a well-formed TextGrid: {error}") from None


def _words(tiers: list[Tier]) -> list[tuple[str, float, float, str | None]]:
    words = []
    for tier in tiers:
        speaker = found[1] if (found := _SPEAKER_TIER.fullmatch(tier.name)) else None
        words += [(" ".join(label.split()), start, end, speaker) for label, start, end in tier.intervals]
    return sorted((word for word in words if not _SILENCE.fullmatch(word[0])), key=lambda word: word[1])


def _choose(tiers: list[Tier], wanted: str | None, file: InputFile) -> list[Tier]:
    """The one tier of words, or one for each speaker."""
    if wanted is not None:
        chosen = [tier for tier in tiers if tier.name == wanted]
        chosen = chosen or [tier for tier in tiers if tier.name.casefold() == wanted.casefold()]
        problem = f"no single interval tier is called {wanted!r}"
    else:
        chosen = [tier for tier in tiers if _WORD_TIER.fullmatch(tier.name)]
        chosen = chosen or [tier for tier in tiers if not _PHONE_TIER.fullmatch(tier.name)]
        problem = "cannot tell which tier holds the words" if chosen else "no tier of words"
    if len(chosen) == 1 or (chosen and all(_SPEAKER_TIER.fullmatch(tier.name) for tier in chosen)):
        return chosen
    names = ", ".join(repr(tier.name) for tier in tiers) or "none"
    raise AsrevalError(f"{file}: {problem}; interval tiers found: {names}. Choose with --tier NAME")
