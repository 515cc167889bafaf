"""What a JSON file holds: many utterances, in one of several layouts, or a single one that its name identifies."""

import re
from collections.abc import Iterator
from typing import Any

from asreval.inputs.options import ReadOptions
from asreval.inputs.readers import recognizers
from asreval.inputs.readers.recognizers.whisper import is_one_recording
from asreval.inputs.readers.records import Record, is_objects
from asreval.inputs.readers.source import split_name, stem
from asreval.inputs.roles import KNOWN_NAMES, Side, comparable
from asreval.support.errors import AsrevalError
from asreval.support.storage import InputFile

_OWN_IDS = {"utt_id", "uttid", "utterance_id", "utt"}
# These may also be the id of a request.
_LOOSE_IDS = {"id", "key", "audio_filepath"}
_TRANSCRIPTS = {
    *("text", "transcript", "transcription", "sentence", "ref", "hyp", "pred_text"),
    *("words", "ref_words", "hyp_words", "chunks"),
}
_SEARCHED_DEPTH = 12


def items_in(document: Any, file: InputFile, is_alone: bool, options: ReadOptions) -> list[Any] | None:
    """The records of a document that holds many: in an array, under a key, by column or by id."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else None
    known = KNOWN_NAMES | {_top_name(name) for name in options.columns.values()}
    keys = set(map(comparable, document))
    values = list(document.values())
    is_lists = all(isinstance(value, list) and not is_objects(value) for value in values)
    if len(keys & known) > 1 and is_lists and len(set(map(len, values))) == 1:
        return [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]
    named = {_top_name(name) for role, name in options.columns.items() if role != "utt_id"}
    if keys & (_TRANSCRIPTS | _OWN_IDS | named) or recognizers.recognizer_of(document):
        return None
    arrays = dict(_arrays(document, ()))
    likely = {key: items for key, items in arrays.items() if known & set(map(comparable, items[0]))} or arrays
    if len(likely) > 1 and not all(isinstance(value, dict) for value in values):
        raise AsrevalError(f"{file}: arrays of records under several keys ({', '.join(likely)}); keep one")
    # Among many files, {"error": "timeout"} is a failed result and no id with its text.
    are_ids = not keys & known and (is_alone or any(re.search(r"\d", key) for key in keys))
    if are_ids and values and all(_is_entry(value, known | _TRANSCRIPTS) for value in values):
        return [{"utt_id": id} | (v if isinstance(v, dict) else {"text": v}) for id, v in document.items()]
    return likely.popitem()[1] if len(likely) == 1 else None


def _top_name(column: str) -> str:
    return comparable(column.partition(".")[0])


def _is_entry(value: Any, known: frozenset[str]) -> bool:
    if isinstance(value, dict):
        return bool(known & value.keys() or recognizers.recognizer_of(value))
    return not isinstance(value, list)


def _arrays(document: Record, path: tuple[str, ...]) -> Iterator[tuple[str, list[Record]]]:
    for key, value in document.items():
        if isinstance(value, dict) and len(path) < _SEARCHED_DEPTH:
            yield from _arrays(value, (*path, key))
        elif value and is_objects(value):
            yield ".".join((*path, key)), value


def is_stream(first: Record, side: Side, options: ReadOptions) -> bool:
    """Whether records that begin with this one are a service's messages about one recording."""
    # Beside a `message`, an id is that of the connection.
    has_id = _has_own_id(first, options) or ("message" not in first and not _LOOSE_IDS.isdisjoint(first))
    return side in ("ref", "hyp") and not has_id and recognizers.recognizer_of(first) in recognizers.SERVICES


def one_utterance(
    records: list[Record], file: InputFile, is_alone: bool, are_items: bool, side: Side, options: ReadOptions
) -> list[Record] | None:
    """The file's row, with its stem as the id, if it is about a single recording. Raises RowError."""
    if not records or side == "metadata" or _has_own_id(records[0], options) or is_segment(records[0]):
        return None
    first, named = records[0], named_after(file)
    is_result = split_name(file.location.path)[1] == "json" and side != "paired"
    is_response = is_result and len(records) == 1 and recognizers.recognizer_of(first) in recognizers.SERVICES
    if is_response or is_stream(first, side, options):
        return [named | row for row in recognizers.parse(records)]
    if is_one_recording(records):
        return recognizers.parse([named | {"segments": records}])
    # In a folder of results, a bare `id` tends to be that of a request. FunASR makes a key up.
    is_request = (is_result and not is_alone and not are_items) or str(first.get("key")).startswith("rand_key_")
    if len(records) > 1 or (_LOOSE_IDS & set(map(comparable, first)) and not is_request):
        return None
    record = named | {"source_id" if comparable(key) == "id" else key: value for key, value in first.items()}
    return recognizers.utterances_in([record])[0]


def named_after(file: InputFile) -> Record:
    return {"utt_id": stem(file), "source_file": file.location.name}


def is_segment(record: Record) -> bool:
    """As in MeetEval's SegLST, where a row needs no id."""
    return "session_id" in record and isinstance(record.get("words"), str)


def _has_own_id(record: Record, options: ReadOptions) -> bool:
    names = {_top_name(options.columns["utt_id"])} if "utt_id" in options.columns else set()
    return not (_OWN_IDS | names).isdisjoint(map(comparable, record))
