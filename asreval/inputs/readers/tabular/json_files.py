"""JSON and JSON Lines. The content tells them apart, since NeMo calls its JSON Lines `.json`."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, chain, islice
from typing import Any, NamedTuple

import pyarrow as pa

from asreval.inputs.options import ReadOptions
from asreval.inputs.readers import recognizers
from asreval.inputs.readers.json_text import line_of, values_in
from asreval.inputs.readers.recognizers.whisper import is_one_recording
from asreval.inputs.readers.records import Record, table_of
from asreval.inputs.readers.source import RowError, line_error, read_blocks, require_written
from asreval.inputs.readers.tabular.json_documents import is_segment, is_stream, items_in, named_after, one_utterance
from asreval.inputs.roles import Side
from asreval.support.errors import AsrevalError
from asreval.support.garbage import collector_paused
from asreval.support.storage import InputFile

_TWO_LINES = re.compile(r"\s*+(\{.*+)\n\s*\S")


class _Document(NamedTuple):
    """The utterances of a file that is read whole."""

    rows: list[Record]
    error: Callable[[int, object], AsrevalError]  # for a problem in one of the rows


def read(files: list[InputFile], side: Side, options: ReadOptions) -> Iterator[pa.Table]:
    whole_texts = []
    for file in files:
        blocks = read_blocks(file, options)
        head = list(islice(blocks, 2))
        if not is_row_per_line("".join(block.text for block in head), side, options):
            whole_texts.append((file, "".join(block.text for block in chain(head, blocks))))
            continue
        for block in chain(head, blocks):
            try:
                yield parse_lines(block.text, side, options)
            except RowError as error:
                raise line_error(file, block.first_line + error.row, error) from None
    yield _read_whole(whole_texts, files, side, options)


@collector_paused()
def _read_whole(
    texts: list[tuple[InputFile, str]], files: list[InputFile], side: Side, options: ReadOptions
) -> pa.Table:
    """The rows of those among an input's `files` that cannot be read line by line."""
    documents = [_document(text, file, len(files) == 1, side, options) for file, text in texts]
    if len(documents) < len(files) or any(map(_holds_many, documents)):
        require_written(files)
    elif len(files) > 1 and side in ("ref", "hyp") and "utt_id" not in options.columns:
        # Among a recognizer's results, a file that holds nothing is silence.
        for file, document in zip(files, documents, strict=True):
            document.rows[:] = document.rows or [named_after(file) | {"text": ""}]
    try:
        return table_of([row for document in documents for row in document.rows], side, options)
    except RowError as error:
        starts = list(accumulate((len(document.rows) for document in documents), initial=0))
        index = bisect_right(starts, error.row) - 1
        raise documents[index].error(error.row - starts[index], error) from None


def _holds_many(document: _Document) -> bool:
    return len(document.rows) > 1 or any(map(is_segment, document.rows))


def is_row_per_line(head: str, side: Side, options: ReadOptions) -> bool:
    """Whether a file that starts so is JSON Lines whose records do not depend on each other."""
    try:
        record = values_in(found[1])[0] if (found := _TWO_LINES.match(head)) else None
    except RowError:
        return False
    return record is not None and not is_one_recording([record]) and not is_stream(record, side, options)


@collector_paused()
def parse_lines(text: str, side: Side, options: ReadOptions) -> pa.Table:
    """Any run of the lines of such a file. A RowError counts the lines of `text` from 0."""
    records = values_in(text)
    origins: Sequence[int] = range(len(records))
    try:
        rows, origins = recognizers.utterances_in(_objects(records))
        return table_of(rows, side, options)
    except RowError as error:
        raise RowError(line_of(text, origins[error.row]), str(error)) from None


def _objects(values: list[Any]) -> list[Record]:
    if set(map(type, values)) - {dict}:
        row = next(row for row, value in enumerate(values) if type(value) is not dict)
        raise RowError(row, f"expected a JSON object, found {str(values[row])[:80]!r}")
    return values


def _document(text: str, file: InputFile, is_alone: bool, side: Side, options: ReadOptions) -> _Document:
    try:
        values = values_in(text)
    except RowError as error:
        raise line_error(file, error.row + 1, error) from None
    items = items_in(values[0], file, is_alone, options) if len(values) == 1 else None
    lines = text if items is None and len(values) > 1 else ""

    def record_error(index: int, problem: object) -> AsrevalError:
        if lines:
            return line_error(file, line_of(lines, index) + 1, problem)
        return AsrevalError(f"{file}: {problem}" if items is None else f"{file}, item {index + 1}: {problem}")

    try:
        records = _objects(values if items is None else items)
        whole = one_utterance(records, file, is_alone, items is not None, side, options)
        rows, origins = recognizers.utterances_in(records) if whole is None else (whole, [0] * len(whole))
    except RowError as error:
        raise record_error(error.row, error) from None
    return _Document(rows, lambda row, problem: record_error(origins[row], problem))
