"""whisper.cpp's `--output-json` and `--output-json-full`, whose times are milliseconds."""

import unicodedata
from collections.abc import Iterator

from asreval.inputs.readers.recognizers.phrases import Phrase, Word, seconds, utterance
from asreval.inputs.readers.records import Record, is_objects

NAME = "whisper.cpp"
KEYS = {"transcription"}
_CONTROL_TOKENS = ("[_", "<|")  # such as [_BEG_] and [_TT_150]


def matches(record: Record) -> bool:
    segments = record.get("transcription")
    return is_objects(segments) and all("text" in segment for segment in segments)


def parse(records: list[Record]) -> list[Record]:
    segments = [segment for record in records for segment in record["transcription"]]
    words: list[Word] = []
    # Tokens are parts of words, and so are segments under `--max-len 1`. A word begins with a space.
    are_spaced = any(segment["text"].startswith(" ") for segment in segments)
    for segment in segments:
        for index, piece in enumerate(_pieces(segment)):
            if words and (index or are_spaced) and _goes_on(piece.text):
                end = piece.end if any(map(str.isalnum, piece.text)) else words[-1].end
                words[-1] = words[-1]._replace(text=words[-1].text + piece.text, end=end)
            elif piece.text:
                words.append(piece._replace(text=piece.text.lstrip()))
    text = ("" if are_spaced else " ").join(segment["text"] for segment in segments)
    return utterance([Phrase([word for word in words if word.text], text)])


def _pieces(segment: Record) -> Iterator[Word]:
    tokens = [token for token in segment.get("tokens") or [] if not token["text"].startswith(_CONTROL_TOKENS)]
    speaker = None if segment.get("speaker") == "?" else segment.get("speaker")
    for piece in tokens if tokens and all("offsets" in token for token in tokens) else [segment]:
        yield Word(
            piece["text"], seconds(piece["offsets"]["from"], 1000), seconds(piece["offsets"]["to"], 1000), speaker
        )


def _goes_on(piece: str) -> bool:
    """Whether a piece belongs to the word before it. In scripts without spaces each has times of its own."""
    first = piece[:1]
    return bool(first.strip()) and not (first.isalpha() and unicodedata.east_asian_width(first) == "W")
