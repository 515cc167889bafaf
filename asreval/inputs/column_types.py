"""Which types a column may have in each role."""

import pyarrow as pa

from asreval.inputs.roles import ColumnPath
from asreval.metrics.rows import word_fields
from asreval.support.errors import AsrevalError


def require_key(source: str, role: str, path: ColumnPath, kind: pa.DataType) -> None:
    is_time = pa.types.is_temporal(kind) and not pa.types.is_date(kind)  # engines write these differently
    is_fraction = pa.types.is_floating(kind) or (pa.types.is_decimal(kind) and kind.scale > 0)
    if pa.types.is_nested(kind) or is_time or (is_fraction and role == "utt_id"):
        name = ".".join(path)
        raise AsrevalError(f"{source}: {role} must be text or a whole number, but {name!r} is {kind}")


def require_usable(source: str, role: str, path: ColumnPath, kind: pa.DataType) -> None:
    is_list = pa.types.is_list(kind) or pa.types.is_large_list(kind)
    if role.endswith("_words"):
        fields = word_fields(kind.value_type) if is_list else {}
        # A shard in which every value is null can have any plain type.
        has_words = is_list and ("word" in fields or not pa.types.is_nested(kind.value_type))
        has_times = "start" in fields or "end" in fields or (is_list and kind.value_type.num_fields < 2)
        if (
            (has_words and has_times)
            or pa.types.is_null(kind)
            or pa.types.is_integer(kind)
            or pa.types.is_floating(kind)
        ):
            return
        expected = "a list of struct(word, start, end)"
    elif not pa.types.is_nested(kind) or (role == "keywords" and is_list and not pa.types.is_nested(kind.value_type)):
        return
    else:
        expected = "a list of terms" if role == "keywords" else "plain values"
    raise AsrevalError(f"{source}: column {'.'.join(path)!r} must hold {expected}, but is {kind}")
