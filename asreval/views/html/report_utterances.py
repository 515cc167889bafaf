"""The report's worst utterances, as data for its script to lay out and search."""

from collections.abc import Sequence
from typing import Any

from jinja2.utils import htmlsafe_json_dumps

from asreval.tables.store import Run
from asreval.views.alignment import NO_TIME, Cell, Stack, stacks
from asreval.views.finding import ALIGNMENT_COLUMNS, TIME_COLUMNS, Finder, RowAddress
from asreval.views.row_groups import RowGroup
from asreval.views.selection import RowFilter
from asreval.views.terminal.alignment import counts_of, flags_of, slices_of
from asreval.views.terminal.text import printable

JSON_STYLE: dict[str, Any] = {"ensure_ascii": False, "separators": (",", ":")}

_BY_ERRORS, _BY_TIMING = 200, 40
_ALWAYS_READ = 10
_MOST_BYTES_READ = 600 << 20  # Parquet decodes a whole row group for one row, and that sets the time
_MOST_TOKENS_READ = 4_000_000
_MOST_BYTES_WRITTEN = 2_500_000
_EXCERPT_TOKENS, _MOST_COLUMNS, _LONGEST_TEXT, _MOST_FACTS = 80, 240, 600, 12


def clipped(text: object, length: int = 80) -> str:
    whole = str(text)
    return printable(whole[:length]) + "…" * (len(whole) > length)


def worst_utterances(run: Run, summary: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    """Of the systems in `summary`: by errors, and where there are times, a few more by time error."""
    systems = tuple(row["system"] for row in summary)
    finder, selection = Finder(run, systems), RowFilter(systems)
    is_timed = any(row["timed_ref_tokens"] for row in summary)
    tokens = sum((row["ref_tokens"] + row["hyp_tokens"]) / max(row["utterances"], 1) for row in summary)
    by_errors = finder.worst(selection, "errors", min(_BY_ERRORS, 1 + int(_MOST_TOKENS_READ / (tokens + 1))))
    by_timing = finder.worst(selection, "mae_ms", _BY_TIMING) if is_timed else []
    # Taken in turn, so that both kinds are there when the list is cut short.
    turns = {key: rank * _BY_ERRORS / _BY_TIMING for rank, key in enumerate(by_timing)}
    turns |= {key: min(rank, turns.get(key, rank)) for rank, key in enumerate(by_errors)}
    names = [*ALIGNMENT_COLUMNS, "ref", "hyp", *(TIME_COLUMNS if is_timed else ())]
    places = _affordable(finder.locate(sorted(turns, key=turns.__getitem__)), names)
    entries: list[dict[str, Any]] = []
    size = 0
    for rows in finder.read(places, names):
        for stack in stacks(rows, _EXCERPT_TOKENS):
            entry = _entry(stack, systems)
            size += len(htmlsafe_json_dumps(entry, **JSON_STYLE).encode())
            if size > _MOST_BYTES_WRITTEN:
                return entries
            if entry["errors"] or entry["mae"]:
                entries.append(entry)
    return entries


def _affordable(utterances: list[list[RowAddress]], names: Sequence[str]) -> list[list[RowAddress]]:
    groups: set[RowGroup] = set()
    size = 0
    for count, places in enumerate(utterances):
        new = {place.group for place in places} - groups
        size += sum(group.size(names) for group in new)
        if new and size > _MOST_BYTES_READ and count >= _ALWAYS_READ:
            return utterances[:count]
        groups |= new
    return utterances


def _entry(stack: Stack, systems: Sequence[str]) -> dict[str, Any]:
    first, columns = stack.rows[0], stack.columns[:_MOST_COLUMNS]
    notes = [stack.note, f"first {len(columns)} columns" * (len(columns) < len(stack.columns))]
    lines = [{"name": "reference", "text": clipped(first["ref"] or "", _LONGEST_TEXT)}] + [
        {
            "name": clipped(row["system"]),
            "system": systems.index(row["system"]),
            "text": clipped(row["hyp"] or "", _LONGEST_TEXT),
            "counts": counts_of(row),
            "flags": flags_of(row),
        }
        for row in stack.rows
    ]
    return {
        "id": clipped(first["utt_id"], 200),
        "facts": [clipped(f"{name}={value}") for name, value in slices_of(first)[:_MOST_FACTS]],
        "note": ", ".join(filter(None, notes)),
        "errors": max(row["errors"] for row in stack.rows),
        "mae": max(row["mae_ms"] or 0 for row in stack.rows),
        "lines": [{**line, "cells": [_cell(column[index]) for column in columns]} for index, line in enumerate(lines)],
    }


def _cell(cell: Cell) -> list[str | int]:
    times = [] if cell.start == cell.end == NO_TIME else [cell.start, cell.end]
    return [cell.op, clipped(cell.token, 40), *times]
