"""Scoring texts that are already in memory, paired by position."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from asreval.align.alignment import MAX_TOKENS
from asreval.align.scorer import Compared, cut_pairs, cut_texts, family_of, scorer_for
from asreval.metrics.batch import in_parts
from asreval.metrics.outputs import COUNTS, UTTERANCES
from asreval.metrics.rates import error_rates
from asreval.support.arrays import Array, build_table, is_unicode, is_valid, one_chunk, strings, text_array
from asreval.support.errors import AsrevalError, UsageError
from asreval.support.garbage import collector_paused
from asreval.support.threads import ahead
from asreval.support.values import as_text, filled, valid_utf8
from asreval.text.cutting import Cut
from asreval.text.languages.codes import language_code
from asreval.text.profiles import Profile

if TYPE_CHECKING:
    import pandas as pd

PAIR_COLUMNS = pa.schema(
    [UTTERANCES.field(name) for name in ("ref", "hyp", "ref_norm", "hyp_norm", "ops", *COUNTS, "wer", "cer")]
)


class Score:
    """Corpus figures, pooled over the pairs. A rate is None where there is nothing to divide by.

    The counts are attributes: `ref_tokens`, `hyp_tokens`, `hits`, `substitutions`, `deletions`, `insertions`,
    `errors`, `ref_chars` and `char_errors`. Each figure is worked out when it is first asked for.
    """

    def __init__(self, refs: pa.Array | str, hyps: pa.Array | str, parts: list[Compared], profile: Profile) -> None:
        self._refs, self._hyps, self._parts, self._profile = refs, hyps, parts, profile

    def counts(self, name: str) -> Array:
        """One of the counts, for each utterance."""
        of_characters = name in ("ref_chars", "char_errors")
        parts = [(part.character_counts if of_characters else part.token_counts)[name] for part in self._parts]
        return parts[0] if len(parts) == 1 else np.concatenate(parts)

    def __getattr__(self, name: str) -> int:
        if name not in COUNTS:
            raise AttributeError(name)
        return int(self.counts(name).sum())

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *COUNTS]

    @property
    def wer(self) -> float | None:
        return self.errors / tokens if (tokens := self.ref_tokens) else None

    @property
    def cer(self) -> float | None:
        return self.char_errors / characters if (characters := self.ref_chars) else None

    @property
    def ser(self) -> float:
        return float((self.counts("errors") > 0).mean())

    @property
    def missing(self) -> int:
        """Hypotheses that were null or not UTF-8, and count as all deletions."""
        return 0 if isinstance(self._hyps, str) else self._hyps.null_count

    @property
    def signature(self) -> str:
        return self._profile.signature()

    def table(self) -> pa.Table:
        """`utterances`, as an Arrow table."""
        counts = {name: self.counts(name) for name in COUNTS}
        texts = [part.texts() for part in self._parts]
        columns = {name: pa.chunked_array([part[name] for part in texts]) for name in texts[0]}
        refs, hyps = (strings([side]) if isinstance(side, str) else side for side in (self._refs, self._hyps))
        return build_table(
            PAIR_COLUMNS, columns | {"ref": refs, "hyp": hyps, **counts, **error_rates(counts)}, len(refs)
        )

    @cached_property
    def utterances(self) -> "pd.DataFrame":
        return self.table().to_pandas()

    def _figures(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("wer", "cer", "ser", *COUNTS)}

    def __repr__(self) -> str:
        return f"Score({', '.join(f'{name}={value}' for name, value in self._figures().items())})"

    def _repr_html_(self) -> str:
        import pandas as pd

        return pd.DataFrame([self._figures()]).to_html(index=False)


@collector_paused()
def score_pairs(refs: Any, hyps: Any, profile: Profile, lang: str | None) -> Score:
    language = language_code(lang)
    # On one pair, a call into Arrow costs more than it saves.
    if isinstance(refs, str) and isinstance(hyps, str) and is_unicode(refs + hyps):
        pair = np.array([language]), cut_texts(profile, [refs, hyps], [language] * 2)
        return Score(refs, hyps, list(_compared([pair], profile, language)), profile)
    said, heard = _as_array(refs), _as_array(hyps)
    if len(said) != len(heard) or not len(said):
        raise UsageError(f"expected one hypothesis for each reference, but got {len(said)} and {len(heard)}")
    if said.null_count:
        raise AsrevalError(f"reference {is_valid(said).argmin()} is null or not valid UTF-8")
    parts = in_parts(pa.record_batch([said, filled(heard)], ["ref", "hyp"]))

    def cut_part(part: pa.RecordBatch) -> tuple[Array, Cut]:
        languages = np.full(len(part), language)
        return languages, cut_pairs(profile, part["ref"], part["hyp"], languages)

    # Only this thread uses the lexicon. The steps before and after it need none.
    each = ahead if len(parts) > 1 else map
    compared = _compared(each(cut_part, parts), profile, language)
    return Score(said, heard, list(each(_counted, compared)), profile)


def _compared(parts: Iterable[tuple[Array, Cut]], profile: Profile, language: str) -> Iterator[Compared]:
    done = 0
    for languages, pairs in parts:
        scorer = scorer_for(profile, family_of(language))
        ref, hyp = scorer.tokenize_both(pairs, languages)
        if len(ref.tokens) > MAX_TOKENS and (too_long := ref.row_lengths() > MAX_TOKENS).any():
            raise AsrevalError(f"reference {done + too_long.argmax()} has over {MAX_TOKENS:,} tokens")
        yield scorer.compare(ref, hyp)
        done += len(languages)


def _counted(compared: Compared) -> Compared:
    _ = compared.token_counts
    return compared


def _as_array(texts: Any) -> pa.Array:
    if isinstance(texts, pa.Array | pa.ChunkedArray):
        return valid_utf8(as_text(one_chunk(texts)))[0]
    values: Any = [texts] if texts is None or isinstance(texts, str | bytes) else texts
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
