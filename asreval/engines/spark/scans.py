"""Parquet files that each worker reads its own share of, with Arrow."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from itertools import accumulate

import pyarrow as pa

from asreval.engines.frames import Selection
from asreval.engines.local.engine import LocalFrame, completed
from asreval.support import parquet
from asreval.support.storage import InputFile


@dataclass(frozen=True)
class Scan:
    """Some columns of files that agree in their types, and the steps that their rows go through."""

    files: Sequence[InputFile]
    schema: pa.Schema
    numbered: bool
    row_group_bytes: float  # the largest, on disk
    steps: tuple[Callable[[pa.Table], pa.Table], ...] = ()

    def select(self, selection: Selection) -> "Scan":
        return replace(self, steps=(*self.steps, lambda table: LocalFrame(table).select(selection).table))

    def with_columns(self, names: Sequence[str]) -> "Scan":
        """Those that it lacks are null."""
        return replace(self, steps=(*self.steps, partial(_with_columns, names)))

    def read(self, file: InputFile, start: Fraction, end: Fraction) -> Iterator[pa.Table]:
        for rows_before, table in parquet.read_share(file.location, self.schema.names, start, end):
            table = completed(table, file, self.schema, rows_before if self.numbered else None)
            for step in self.steps:
                table = step(table)
            yield table


def _with_columns(names: Sequence[str], table: pa.Table) -> pa.Table:
    present = table.schema.names
    return pa.table({name: table[name] if name in present else pa.nulls(len(table)) for name in names})


def total_bytes(scans: Sequence[Scan]) -> int:
    return sum(file.size for scan in scans for file in scan.files)


def read_task(scans: Sequence[Scan], task: int, tasks: int) -> Iterator[pa.Table]:
    """The files are laid end to end and cut into equal lengths. Together the tasks read each row once."""
    files = [(scan, file) for scan in scans for file in scan.files]
    starts = [0, *accumulate(file.size for _, file in files)]
    first, end = starts[-1] * task // tasks, starts[-1] * (task + 1) // tasks
    for index in range(bisect_right(starts, first) - 1, len(files)):
        (scan, file), start = files[index], starts[index]
        if start >= end:
            return
        yield from scan.read(file, Fraction(first - start, file.size), Fraction(end - start, file.size))
