"""A batch of the manifest, read by role. A column that the run does not carry reads as nulls."""

from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from asreval.align.word_times import Words
from asreval.support.arrays import Array, is_valid, null_unless, one_chunk, to_arrow, to_numpy
from asreval.support.errors import AsrevalError
from asreval.support.values import filled, valid_utf8
from asreval.text.languages.codes import language_tag

_TIMED_WORD = [("word", pa.string()), ("start", pa.float64()), ("end", pa.float64()), ("speaker", pa.string())]
TIMED_WORDS = pa.list_(pa.struct(_TIMED_WORD))
# `order` is a word's place in its recording's hypothesis, with the segments sorted by their starts.
SPOKEN = pa.list_(pa.struct([*_TIMED_WORD, ("order", pa.int64())]))
ENTITIES = pa.list_(pa.struct([("start", pa.int64()), ("end", pa.int64()), ("label", pa.string())]))
TERMS = pa.list_(pa.string())


def slice_column(name: str) -> str:
    """What the manifest calls a column to slice by. Spark cannot hold every name that a user's column may have."""
    return f"slice_{name.encode(errors='replace').hex()}"


class Rows:
    def __init__(self, batch: pa.RecordBatch | pa.Table) -> None:
        self.size = batch.num_rows
        self._columns = dict(zip(batch.schema.names, map(one_chunk, batch.columns), strict=True))

    def __contains__(self, role: str) -> bool:
        return role in self._columns

    def column(self, role: str, kind: pa.DataType) -> pa.Array:
        return self._columns[role].cast(kind) if role in self else pa.nulls(self.size, kind)

    def present(self, role: str) -> Array:
        return is_valid(self._columns[role]) if role in self else np.zeros(self.size, bool)

    def text(self, role: str) -> tuple[pa.Array, Array]:
        """Strings, null where they are not UTF-8, and which those are."""
        return valid_utf8(self.column(role, pa.string()))

    def transcripts(self, side: str) -> pa.Array:
        """A side's texts or, for a row that has none, its words joined."""
        texts = self.text(side)[0]
        if f"{side}_words" not in self or not texts.null_count:
            return texts
        words = self.words(side)
        return pc.coalesce(texts, null_unless(words.given, words.joined()[0]))

    def label(self, role: str, called: str | None = None) -> pa.Array:
        """An id, a name or a slice's value."""
        labels, invalid = self.text(role)
        if invalid.any():
            raw = self.column(role, pa.string()).view(pa.binary())[int(invalid.argmax())].as_py()
            raise AsrevalError(f"the {called or role} value {raw!r} is not valid UTF-8")
        return labels

    def numbers(self, role: str) -> Array:
        """NaN where there is no number."""
        return to_numpy(self.column(role, pa.float64()), np.float64, np.nan).copy()

    def slice_labels(self, name: str) -> pa.Array:
        return self.label(slice_column(name), name)

    def slice_numbers(self, name: str) -> Array:
        return self.numbers(slice_column(name))

    def entities(self) -> pa.Array | None:
        """Each row's labelled spans, as ENTITIES; None where the run carries none."""
        return self.column("entities", ENTITIES) if "entities" in self else None

    def spoken(self) -> pa.Array | None:
        """The hypothesis words that fell to each row, as SPOKEN; None unless speakers are judged."""
        return self.column("spoken", SPOKEN) if "spoken" in self else None

    @cached_property
    def languages(self) -> Array:
        if "lang" not in self:
            return np.full(self.size, language_tag(None))
        encoded = self.label("lang").dictionary_encode(null_encoding="encode")
        codes = np.array([language_tag(label) for label in encoded.dictionary.to_pylist()])
        return codes[to_numpy(encoded.indices, np.int32)]

    def keywords(self) -> list[list[str] | None] | None:
        if "keywords" not in self:
            return None
        lists = self.column("keywords", TERMS).cast(pa.list_(pa.binary())).to_pylist()
        return [terms and [term.decode(errors="replace") for term in terms if term] for terms in lists]

    def words(self, side: str) -> Words:
        """A side's timed words. A row with a word that is not UTF-8 has none."""
        lists = self.column(f"{side}_words", TIMED_WORDS)
        invalid = valid_utf8(lists.flatten().field("word"))[1]
        if invalid.any():
            spoiled = np.arange(self.size).repeat(to_numpy(lists.value_lengths(), np.int32))[invalid]
            lists = null_unless(np.bincount(spoiled, minlength=self.size) == 0, lists)
        texts, *edges, _ = lists.flatten().flatten()
        start, end = (to_arrow(to_numpy(times, np.float64) * 1000, is_valid(times)) for times in edges)
        return Words.of(filled(texts), to_numpy(lists.value_lengths(), np.int32), is_valid(lists), start, end)
