"""A batch of the manifest as clean columns, whatever types the input had."""

from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from asreval.align.word_times import Words
from asreval.support.arrays import Array, is_valid, null_unless, one_chunk, to_arrow, to_numpy
from asreval.support.errors import AsrevalError
from asreval.support.values import as_floats, as_text, decoded, filled, valid_utf8
from asreval.text.languages.codes import language_code

# Shards may hold one role in different types. Each type travels in a column of its own: role#0, role#1...
VARIANT = "#"
ENTITIES = pa.list_(pa.struct([("start", pa.int64()), ("end", pa.int64()), ("label", pa.string())]))
# `order` is a word's place in its recording's hypothesis, with the segments sorted by their starts.
SPOKEN = pa.list_(
    pa.struct(
        [("word", pa.string()), ("start", pa.float64()), ("end", pa.float64())]
        + [("speaker", pa.string()), ("order", pa.int64())]
    )
)
WORD_FIELDS = {"word": ("word", "text", "token"), "start": ("start", "start_time"), "end": ("end", "end_time")}


def word_fields(item: pa.DataType) -> dict[str, str]:
    """The names that a word's struct has for the word, its start and its end."""
    names = {field.name.lower(): field.name for field in item} if pa.types.is_struct(item) else {}
    found = {role: [names[name] for name in known if name in names] for role, known in WORD_FIELDS.items()}
    return {role: candidates[0] for role, candidates in found.items() if candidates}


def slice_column(name: str) -> str:
    """What the manifest calls a column to slice by. Spark cannot hold every name that a user's column may have."""
    return f"slice_{name.encode(errors='replace').hex()}"


class Rows:
    def __init__(self, batch: pa.RecordBatch | pa.Table) -> None:
        self.size = batch.num_rows
        self._columns: dict[str, list[pa.Array]] = {}
        for name, column in zip(batch.schema.names, batch.columns, strict=True):
            self._columns.setdefault(name.partition(VARIANT)[0], []).append(decoded(one_chunk(column)))

    def __contains__(self, role: str) -> bool:
        return role in self._columns

    def present(self, role: str) -> Array:
        return np.any([np.zeros(self.size, bool), *map(is_valid, self._columns.get(role, []))], axis=0)

    def text(self, role: str) -> tuple[pa.Array, Array]:
        """Strings, null where they are not UTF-8, and which those are."""
        texts = [as_text(array) for array in self._columns.get(role, [])] or [pa.nulls(self.size, pa.string())]
        return valid_utf8(texts[0] if len(texts) == 1 else pc.coalesce(*texts))

    def label(self, role: str) -> pa.Array:
        """An id, a name or a slice's value."""
        labels, invalid = self.text(role)
        if invalid.any():
            raw = as_text(self._columns[role][0]).view(pa.binary())[int(invalid.argmax())].as_py()
            kind = role if role.isalpha() or role == "utt_id" else "slice"
            raise AsrevalError(f"the {kind} value {raw!r} is not valid UTF-8")
        return labels

    def numbers(self, role: str) -> Array:
        """NaN where there is no number."""
        values = np.full(self.size, np.nan)
        for array in self._columns.get(role, []):
            values = np.where(np.isnan(values), to_numpy(as_floats(array), np.float64, np.nan), values)
        return values

    def slice_labels(self, name: str) -> pa.Array:
        return self.label(slice_column(name))

    def slice_numbers(self, name: str) -> Array:
        return self.numbers(slice_column(name))

    def entities(self) -> pa.Array | None:
        """Each row's labelled spans, as ENTITIES; None where the run carries none."""
        return self._columns.get("entities", [None])[0]

    def spoken(self) -> pa.Array | None:
        """The hypothesis words that fell to each row, as SPOKEN; None unless speakers are judged."""
        return self._columns.get("spoken", [None])[0]

    @cached_property
    def languages(self) -> Array:
        if "lang" not in self:
            return np.full(self.size, language_code(None))
        encoded = self.label("lang").dictionary_encode(null_encoding="encode")
        codes = np.array([language_code(label) for label in encoded.dictionary.to_pylist()])
        return codes[to_numpy(encoded.indices, np.int32)]

    def keywords(self) -> list[list[str] | None] | None:
        """A list, or a text with commas or the like between its terms."""
        terms: list[list[str] | None] | None = None
        for array in self._columns.get("keywords", []):
            if not pa.types.is_nested(array.type):
                array = pc.split_pattern_regex(valid_utf8(as_text(array))[0], "[,;|，；、\n]")
            values = array.cast(pa.list_(pa.string())).cast(pa.list_(pa.binary())).to_pylist()
            lists = [value and [term.decode(errors="replace") for term in value if term] for value in values]
            terms = [old or new for old, new in zip(terms, lists, strict=True)] if terms else lists
        return terms

    def words(self, side: str, ms_per_unit: float = 1000.0) -> Words:
        """A side's timed words. A row with a word that is not UTF-8 has none."""
        variants = [_as_words(array) for array in self._columns.get(f"{side}_words", [])]
        lists = pc.coalesce(*variants) if len(variants) > 1 else (variants or [pa.nulls(self.size, _WORDS)])[0]
        texts, invalid = valid_utf8(lists.flatten().field("word"))
        if invalid.any():
            spoiled = to_numpy(lists.value_parent_indices().cast(pa.int64()), np.int64)[invalid]
            keep = np.bincount(spoiled, minlength=self.size) == 0
            lists = null_unless(keep, lists)
            texts = lists.flatten().field("word")
        counts = to_numpy(lists.value_lengths(), np.int32)
        offset = np.nan_to_num(self.numbers(f"{side}_offset")).repeat(counts) * 1000 if f"{side}_offset" in self else 0
        start, end = (
            to_arrow(to_numpy(times, np.float64) * ms_per_unit + offset, is_valid(times))
            for times in lists.flatten().flatten()[1:]
        )
        return Words.of(filled(texts), counts, is_valid(lists), start, end)


_WORDS = pa.list_(pa.struct([("word", pa.string()), ("start", pa.float64()), ("end", pa.float64())]))


def _as_words(array: pa.Array) -> pa.Array:
    if array.null_count == len(array):
        return pa.nulls(len(array), _WORDS)
    items = array.flatten()
    fields = (
        dict(zip((field.name for field in items.type), items.flatten(), strict=True)) if word_fields(items.type) else {}
    )
    columns = {role: fields[name] for role, name in word_fields(items.type).items()} or {"word": items}
    times = [as_floats(columns.get(edge, pa.nulls(len(items)))) for edge in ("start", "end")]
    struct = pa.StructArray.from_arrays([as_text(columns["word"]), *times], fields=list(_WORDS.value_type))
    offsets = np.r_[0, to_numpy(pc.list_value_length(array).cast(pa.int32()), np.int32).cumsum()].astype(np.int32)
    return pa.ListArray.from_arrays(to_arrow(offsets), struct, type=_WORDS, mask=array.is_null())
