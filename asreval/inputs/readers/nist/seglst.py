"""MeetEval's SegLST: the segments of an STM, written as JSON."""

import pyarrow as pa

from asreval.inputs.readers.nist.stm import Segment, segment_table
from asreval.inputs.readers.records import Record
from asreval.inputs.readers.source import RowError

_KEYS = {"session_id", "start_time", "end_time", "words"}


def is_seglst(record: Record) -> bool:
    return record.keys() >= _KEYS and record.keys().isdisjoint(("id", "utt_id"))


def seglst_table(records: list[Record]) -> pa.Table:
    return segment_table([_segment(row, record) for row, record in enumerate(records)], ignored=[])


def _segment(row: int, record: Record) -> Segment:
    speaker = record.get("speaker")
    try:
        return Segment(
            recording=record["session_id"].strip(),
            channel=str(record.get("channel", "")),
            speaker=None if speaker is None else str(speaker),
            start=float(record["start_time"]),
            end=float(record["end_time"]),
            text=record["words"].strip(),
        )
    except (KeyError, ValueError, TypeError, AttributeError):
        raise RowError(row, "a segment needs session_id and words as text, start_time and end_time") from None
