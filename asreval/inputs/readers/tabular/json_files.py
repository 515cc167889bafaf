"""JSON and JSON Lines. The content tells them apart, since NeMo calls its JSON Lines `.json`."""

import json
import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from typing import Any

import pyarrow as pa

from asreval.inputs.options import ReadOptions
from asreval.inputs.readers.nist.seglst import is_seglst, seglst_table
from asreval.inputs.readers.reading import with_notes
from asreval.inputs.readers.recognizers.shapes import is_objects, is_timed_text, utterances_in
from asreval.inputs.readers.records import JSON, Record, table_of
from asreval.inputs.readers.source import RowError, line_error, read_text, split_name, stem
from asreval.inputs.roles import KNOWN_NAMES, Side, comparable
from asreval.support.errors import AsrevalError
from asreval.support.garbage import collector_paused
from asreval.support.storage import InputFile

_OWN_IDS = {"utt_id", "uttid", "utterance_id", "utt"}
_LOOSE_IDS = {"id", "key", "audio_filepath"}
_TRANSCRIPTS = {"text", "words", "transcript", "transcription", "sentence", "ref", "hyp", "pred_text", "chunks"}
_SPACE = re.compile(r"\s*")


def read(files: list[InputFile], side: Side, options: ReadOptions) -> pa.Table:
    records: list[Record] = []
    places: list[int | str] = []  # a line number, or words that place a record in a document
    file_starts: list[int] = []
    stem_count = 0
    with collector_paused():
        for file in files:
            file_starts.append(len(records))
            found = _placed_records(file, len(files) == 1, options)
            if whole := _one_utterance(found, file, len(files) == 1, side, options):
                found = [(1, whole)]
                stem_count += 1
            for place, record in found:
                try:
                    utterances = utterances_in(record)
                except ValueError as error:
                    raise _error(file, place, error) from None
                records += utterances
                places += [place] * len(utterances)
        try:
            if records and is_seglst(records[0]):
                return seglst_table(records)
            return with_notes(table_of(records, side, options), ids_are_stems=stem_count == len(files))
        except RowError as error:
            raise _error(files[bisect_right(file_starts, error.row) - 1], places[error.row], error) from None


def _error(file: InputFile, place: int | str, problem: object) -> AsrevalError:
    return line_error(file, place, problem) if isinstance(place, int) else AsrevalError(f"{file}, {place}: {problem}")


def parse_line(line: str) -> Record:
    """One line of JSON Lines. Raises ValueError."""
    try:
        # `decode` adds a third to the time, so it only sees lines with something around the value.
        record, end = JSON.raw_decode(line) if line[:1] == "{" else (None, -1)
        if end != len(line):
            record = JSON.decode(line)
    except json.JSONDecodeError as error:
        raise ValueError(f"not valid JSON: {error.msg} at column {error.colno}") from None
    if type(record) is not dict:
        raise ValueError(f"expected a JSON object, found {line.strip()[:80]!r}")
    return record


def is_row_per_line(head: str) -> bool:
    """Whether a file that starts so is JSON Lines whose records do not depend on each other."""
    first, _, rest = head.strip().partition("\n")
    try:
        record = parse_line(first)
    except ValueError:
        return False
    return bool(rest) and not is_seglst(record) and not _is_one_recording([record])


def _placed_records(file: InputFile, is_alone: bool, options: ReadOptions) -> list[tuple[Any, Record]]:
    text = read_text(file, options)
    first, _, rest = text.strip().partition("\n")
    is_named_lines = split_name(file.location.path)[1] in ("jsonl", "ndjson") and first.strip() != "{"
    if rest and first.startswith("{") and (is_named_lines or first.rstrip().endswith("}")):
        return list(_line_records(text, file))
    documents = list(_documents(text, file))
    if len(documents) == 1 and (items := _items(documents[0][1], file, is_alone, options)) is not None:
        placed: Iterable[tuple[Any, Any]] = ((f"item {number}", item) for number, item in enumerate(items, 1))
    else:
        placed = documents
    found = list(placed)
    for place, record in found:
        if type(record) is not dict:
            raise _error(file, place, f"expected a JSON object, found {str(record)[:80]!r}")
    return found


def _line_records(text: str, file: InputFile) -> Iterator[tuple[int, Record]]:
    for number, line in enumerate(text.split("\n"), 1):
        if line and not line.isspace():
            try:
                yield number, parse_line(line)
            except ValueError as error:
                raise line_error(file, number, error) from None


def _documents(text: str, file: InputFile) -> Iterator[tuple[int, Any]]:
    """The values in a text and their line numbers. There are several when jq or the like wrote it."""
    position, number = 0, 1
    while (start := _SPACE.match(text, position).end()) < len(text):  # type: ignore[union-attr]
        number += text.count("\n", position, start)
        try:
            value, position = JSON.raw_decode(text, start)
        except json.JSONDecodeError as error:
            raise line_error(file, error.lineno, f"not valid JSON: {error.msg} at column {error.colno}") from None
        yield number, value
        number += text.count("\n", start, position)


def _items(document: Any, file: InputFile, is_alone: bool, options: ReadOptions) -> list[Any] | None:
    """The records of a document that holds many, in an array, under a key, by column or by id."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else None
    known = KNOWN_NAMES | {comparable(name.partition(".")[0]) for name in options.columns.values()}
    keys = set(map(comparable, document))
    values = list(document.values())
    is_lists = all(isinstance(value, list) and not is_objects(value) for value in values)
    if len(keys & known) > 1 and is_lists and len(set(map(len, values))) == 1:
        return [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]
    named = {comparable(name.partition(".")[0]) for role, name in options.columns.items() if role != "utt_id"}
    if keys & (_TRANSCRIPTS | named) or _is_one_recording(document.get("segments")):
        return None
    arrays = dict(_arrays(document, ""))
    likely = {key: items for key, items in arrays.items() if known & set(map(comparable, items[0]))} or arrays
    if len(likely) > 1 and not all(isinstance(value, dict) for value in values):
        raise AsrevalError(f"{file}: arrays of records under several keys ({', '.join(likely)}); keep one")
    # Among many files, {"error": "timeout"} is a failed result and no id with its text.
    are_ids = not keys & known and (is_alone or any(re.search(r"\d", key) for key in keys))
    if are_ids and values and all(_is_entry(value, known | _TRANSCRIPTS) for value in values):
        return [{"utt_id": id} | (v if isinstance(v, dict) else {"text": v}) for id, v in document.items()]
    return likely.popitem()[1] if len(likely) == 1 else None


def _is_entry(value: Any, known: frozenset[str]) -> bool:
    return not isinstance(value, list) and (not isinstance(value, dict) or bool(known & value.keys()))


def _arrays(document: Record, prefix: str) -> Iterator[tuple[str, list[Record]]]:
    for key, value in document.items():
        if isinstance(value, dict):
            yield from _arrays(value, f"{prefix}{key}.")
        elif value and is_objects(value):
            yield prefix + key, value


def _is_one_recording(items: Any) -> bool:
    """Whether these are a recognizer's segments or words, not utterances that happen to have times."""
    if not is_timed_text(items):
        return False
    keys = set(map(comparable, items[0] if items else ()))
    if keys & {"seek", "avg_logprob"}:
        return True
    names_audio = any(re.search("audio|file|path|wav|name", key) for key in keys)
    return not names_audio and not keys & KNOWN_NAMES - {"text", "words", "speaker", "lang", "language", "duration"}


def _one_utterance(
    found: list[tuple[Any, Record]], file: InputFile, is_alone: bool, side: Side, options: ReadOptions
) -> Record | None:
    """The file as a single record with its stem as id, if that is what it is."""
    if side == "metadata" or "utt_id" in options.columns:
        given = options.columns.get("utt_id", "").partition(".")[0]
        if side == "metadata" or not found or comparable(given) in map(comparable, found[0][1]):
            return None
    if not found:
        is_silence = not is_alone and split_name(file.location.path)[1] == "json" and side != "paired"
        return {"utt_id": stem(file), "text": ""} if is_silence else None
    place, record = found[0]
    if _is_one_recording([record]) and _is_one_recording(records := [record for _, record in found]):
        return {"utt_id": stem(file), "segments": records}
    keys = set(map(comparable, record))
    if len(found) > 1 or keys & _OWN_IDS or is_seglst(record):
        return None
    # In a folder of results, a bare `id` tends to be that of a request.
    is_result = not is_alone and isinstance(place, int) and split_name(file.location.path)[1] == "json"
    is_made_up = str(record.get("key")).startswith("rand_key_")  # by FunASR
    if keys & _LOOSE_IDS and not (is_result and side != "paired") and not is_made_up:
        return None
    return {"utt_id": stem(file)} | {"source_id" if comparable(k) == "id" else k: v for k, v in record.items()}
