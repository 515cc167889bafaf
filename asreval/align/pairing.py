"""References and hypotheses that a program holds, lined up by position or by id."""

import sys
from collections.abc import Iterable, Mapping, Sequence, Set
from contextlib import suppress
from typing import Any

import pyarrow as pa

from asreval.align.limits import require_within_limits
from asreval.support.arrays import is_valid, one_chunk, strings, text_array
from asreval.support.errors import AsrevalError, UsageError
from asreval.support.values import as_text, valid_utf8

_PAIRED_BY_HAND = "pass .to_dict() of both to pair them by id, or .tolist() to pair them by position"


def paired(refs: Any, hyps: Any) -> pa.RecordBatch:
    """The columns ref and hyp, and utt_id where the two sides are paired by their keys."""
    ids = []
    if isinstance(refs, Mapping) or isinstance(hyps, Mapping) or _labels_differ(refs, hyps):
        refs, hyps = _by_id(refs), _by_id(hyps)
        if unknown := [key for key in hyps if key not in refs]:
            raise AsrevalError(f"no reference has the id {unknown[0]!r} (hypotheses like it: {len(unknown):,})")
        ids, refs, hyps = list(refs), list(refs.values()), list(map(hyps.get, refs))
    said, heard = _as_array(refs), _as_array(hyps)
    if len(said) != len(heard):
        raise UsageError(f"expected one hypothesis for each reference, but got {len(said)} and {len(heard)}")
    names: Sequence[Any] = ids or range(len(said))
    if said.null_count:
        raise AsrevalError(f"reference {names[int(is_valid(said).argmin())]!r} is null or not valid UTF-8")
    require_within_limits(said, lambda row: f"reference {names[row]!r}")
    require_within_limits(heard, lambda row: f"hypothesis {names[row]!r}")
    return pa.record_batch(({"utt_id": strings(list(map(str, ids)))} if ids else {}) | {"ref": said, "hyp": heard})


def _is_series(texts: Any) -> bool:
    return "pandas" in sys.modules and isinstance(texts, sys.modules["pandas"].Series)


def _labels_differ(refs: Any, hyps: Any) -> bool:
    """Whether two pandas Series each have labels of their own. The default 0, 1, 2... are only positions."""
    if not (_is_series(refs) and _is_series(hyps)) or refs.index.equals(hyps.index):
        return False
    if all(list(side.index) != list(range(len(side))) for side in (refs, hyps)):
        return True
    if set(refs.index) == set(hyps.index):
        raise UsageError(f"the two Series have the same index in different orders: {_PAIRED_BY_HAND}")
    return False


def _by_id(texts: Any) -> Mapping[Any, Any]:
    if isinstance(texts, Mapping):
        return texts
    if not _is_series(texts):
        raise UsageError(f"cannot pair a dict with a {type(texts).__name__}: give both sides ids, or neither")
    if not texts.index.is_unique:
        raise UsageError(f"the indexes of the two sides differ, and one repeats a label: {_PAIRED_BY_HAND}")
    return texts.to_dict()


def _as_array(texts: Any) -> pa.Array:
    kind = type(texts)
    if hasattr(kind, "columns") or hasattr(kind, "column_names"):
        raise UsageError(f"expected texts, but got a whole {kind.__name__}: pass one column, or use asreval.evaluate")
    if isinstance(texts, Set):
        raise UsageError(f"a {kind.__name__} has no order to pair by: pass a list, or a dict from ids to texts")
    if isinstance(texts, pa.Array | pa.ChunkedArray):
        return valid_utf8(as_text(one_chunk(texts)))[0]
    values: Any = [texts] if isinstance(texts, str | bytes) or not isinstance(texts, Iterable) else texts
    if hasattr(values, "isna"):
        values = values.to_numpy(object, na_value=None)
    values = values if isinstance(values, list) else list(values)
    if "pandas" in sys.modules:  # Arrow's own conversion is the quickest, but would import it
        with suppress(pa.ArrowException, ValueError, OverflowError):
            if isinstance(array := pa.array(values), pa.StringArray):
                return array
    with suppress(AttributeError):
        return text_array(values)
    # These are how pandas says that a value is missing.
    values = [value if isinstance(value, str) or str(value) not in ("nan", "<NA>") else None for value in values]
    if odd := [value for value in values if not isinstance(value, str | None)]:
        raise UsageError(f"expected strings, but got {type(odd[0]).__name__}: {odd[0]!r:.60}")
    return text_array(values)
