"""Batches that hold whole groups of rows."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pyarrow as pa

from asreval.support.arrays import run_starts, to_numpy


def whole_groups(batches: Iterable[pa.RecordBatch], keys: Sequence[str]) -> Iterator[pa.RecordBatch]:
    """Rows with equal keys, which must lie side by side, are cut anew so that no batch's end parts them."""
    if not keys:
        yield from batches
        return
    held: list[pa.RecordBatch] = []
    for batch in filter(len, batches):
        cut = _last_group_start(batch, keys)
        if held and not cut and held[-1].select(keys)[-1:].equals(batch.select(keys)[:1]):
            held.append(batch)
            continue
        if held or cut:
            yield _joined([*held, batch[:cut]])
        held = [batch[cut:]]
    if held:
        yield _joined(held)


def _last_group_start(batch: pa.RecordBatch, keys: Sequence[str]) -> int:
    codes = [to_numpy(batch[key].dictionary_encode().indices, np.int32, null=-1) for key in keys]
    return int(run_starts(*codes).nonzero()[0][-1])


def _joined(batches: Sequence[pa.RecordBatch]) -> pa.RecordBatch:
    columns = map(pa.concat_arrays, zip(*(batch.columns for batch in batches), strict=True))
    return pa.RecordBatch.from_arrays(list(columns), schema=batches[0].schema)
