"""Every row that is read is scored or rejected, and then written. Each count comes from a source of its own."""

from collections.abc import Mapping, Sequence
from itertools import groupby

import pyarrow as pa

from asreval.engines.frames import Frame
from asreval.metrics.slicing import is_overall
from asreval.support.arrays import numeric_columns
from asreval.support.errors import AsrevalError
from asreval.support.storage import InputFile

_SHARED_OUT = "on a cluster, every worker must see the same --out"


def require_unchanged(files: Sequence[InputFile]) -> None:
    """Workers open a file one after another, so a new one in its place would give rows of both."""
    for _, group in groupby(files, lambda file: id(file.location.filesystem)):
        listed = list(group)
        found = listed[0].location.filesystem.get_file_info([file.location.path for file in listed])
        for file, now in zip(listed, found, strict=True):
            if now.size != file.size or _differ_in_time(file, now.mtime_ns):
                raise AsrevalError(f"{file} changed while it was being read; run again once it is complete")


def _differ_in_time(file: InputFile, modified: int | None) -> bool:
    """A store may give whole seconds for one object, and milliseconds in a listing."""
    if file.modified is None or modified is None:
        return False
    return abs(modified - file.modified) >= (1 if file.location.is_local else 10**9)


def require_conserved(rows_read: int, totals: pa.Table, written: Mapping[str, Frame] | None) -> None:
    """`rows_read` is the inputs' own count, less hypotheses with no reference. `written` reads the staged files."""
    overall, sums = is_overall(totals), numeric_columns(totals)
    scored, rejected, unmatched = (int(sums[name][overall].sum()) for name in ("utterances", "rejected", "unmatched"))
    if scored + rejected != rows_read:
        raise AsrevalError(
            f"the input has {rows_read:,} rows, but {scored + rejected:,} were scored or rejected. "
            f"The input must stay the same during a run; {_SHARED_OUT}"
        )
    for table, rows in {"utterances": scored, "rejects": rejected + unmatched}.items():
        if written and (found := written[table].count()) != rows:
            raise AsrevalError(f"the files of {table} hold {found:,} rows of {rows:,}; {_SHARED_OUT}")
