"""Scoring texts that are already in memory, paired by position or by id."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pyarrow as pa

from asreval.align.alignment import MAX_TOKENS
from asreval.align.limits import MAX_WORD_BYTES
from asreval.align.pairing import paired
from asreval.align.scorer import Compared, cut_pairs, cut_texts, scorer_for
from asreval.metrics.batch import in_parts
from asreval.metrics.errors import COUNTS
from asreval.metrics.plan import UTTERANCES
from asreval.metrics.rates import error_rates
from asreval.support.arrays import Array, build_table, is_unicode, one_chunk, strings, to_numpy
from asreval.support.errors import AsrevalError, UsageError
from asreval.support.garbage import collector_paused
from asreval.support.threads import ahead
from asreval.support.values import filled
from asreval.text.cutting import Cut
from asreval.text.languages.codes import UNKNOWN, language_tag
from asreval.text.languages.detection import language_of_pair, require_language
from asreval.text.languages.registry import family_of
from asreval.text.profiles import Profile

if TYPE_CHECKING:
    import pandas as pd

PAIR_COLUMNS = pa.schema(
    [UTTERANCES.field(name) for name in ("ref", "hyp", "ref_norm", "hyp_norm", "ops", *COUNTS, "wer", "cer")]
)


class _Aligned(NamedTuple):
    """Some of a score's rows. Their columns are worked out only when they are asked for."""

    given: Mapping[str, pa.Array | list[str]]  # ref, hyp and, where the pairs have ids, utt_id
    compared: Compared
    missing: int = 0

    @classmethod
    def of(cls, pairs: pa.RecordBatch, compared: Compared) -> "_Aligned":
        return cls({name: pairs[name] for name in pairs.schema.names}, compared, pairs["hyp"].null_count)

    def counts(self, name: str) -> Array:
        of_characters = name in ("ref_chars", "char_errors")
        return (self.compared.character_counts if of_characters else self.compared.token_counts)[name]

    def table(self) -> pa.Table:
        counts = {name: self.counts(name) for name in COUNTS}
        given = {name: strings(texts) if isinstance(texts, list) else texts for name, texts in self.given.items()}
        schema = PAIR_COLUMNS.insert(0, UTTERANCES.field("utt_id")) if "utt_id" in given else PAIR_COLUMNS
        return build_table(schema, given | self.compared.texts() | counts | error_rates(counts), len(given["ref"]))


class _Finished(NamedTuple):
    """Rows as they are pickled, without the lexicon that scored them."""

    rows: pa.Table

    @property
    def missing(self) -> int:
        return self.rows["hyp"].null_count

    def counts(self, name: str) -> Array:
        return to_numpy(one_chunk(self.rows[name]), np.int64)

    def table(self) -> pa.Table:
        return self.rows


class Score:
    """Corpus figures, pooled over the pairs. A rate is None where there is nothing to divide by.

    The counts are attributes: `ref_tokens`, `hyp_tokens`, `hits`, `substitutions`, `deletions`, `insertions`,
    `errors`, `ref_chars` and `char_errors`. Each figure is worked out when it is first asked for.
    Scores of one profile add, with `+` or `sum`, and can be pickled:

    >>> import asreval
    >>> (asreval.score("red fox", "red box") + asreval.score("yes sir", "yes sir")).wer
    0.25
    """

    def __init__(self, parts: Sequence[_Aligned | _Finished], profile: Profile) -> None:
        self._parts, self._profile = parts, profile

    def __add__(self, other: "Score") -> "Score":
        if not isinstance(other, Score):
            return NotImplemented
        if self._parts and other._parts and self._profile != other._profile:
            raise UsageError(f"scores of different profiles do not add: {self.signature} and {other.signature}")
        return Score([*self._parts, *other._parts], self._profile if self._parts else other._profile)

    def __radd__(self, other: int) -> "Score":
        return self if other == 0 else NotImplemented  # `sum` starts from 0

    def __reduce__(self) -> tuple[Any, ...]:
        return Score, ([_Finished(self.table().combine_chunks())] if self._parts else [], self._profile)

    def counts(self, name: str) -> Array:
        """One of the counts, for each utterance."""
        parts = [part.counts(name) for part in self._parts] or [np.zeros(0, np.int64)]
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
    def ser(self) -> float | None:
        return float((self.counts("errors") > 0).mean()) if self._parts else None

    @property
    def missing(self) -> int:
        """Hypotheses that were absent, null or not UTF-8, and count as all deletions."""
        return sum(part.missing for part in self._parts)

    @property
    def signature(self) -> str:
        return self._profile.signature()

    def table(self) -> pa.Table:
        """`utterances`, as an Arrow table."""
        tables = [part.table() for part in self._parts] or [PAIR_COLUMNS.empty_table()]
        return pa.concat_tables(tables, promote_options="default")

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
def score_pairs(refs: Any, hyps: Any, profile: Profile, lang: str | None, check_language: bool = True) -> Score:
    """With `check_language`, references in another language than English or Chinese must be labelled."""
    language = language_tag(lang)
    check_language &= language == UNKNOWN
    # On one pair, a call into Arrow costs more than it saves.
    if isinstance(refs, str) and isinstance(hyps, str) and _is_ordinary(refs + hyps):
        if check_language:
            language = language_of_pair(refs, hyps, profile)
        pair = np.array([language]), cut_texts(profile, [refs, hyps], [language] * 2)
        [compared] = _compared([pair], profile, language)
        return Score([_Aligned({"ref": [refs], "hyp": [hyps]}, compared)], profile)
    pairs = paired(refs, hyps)
    if check_language:
        require_language(pairs["ref"], profile)
    parts = in_parts(pairs)

    def cut_part(part: pa.RecordBatch) -> tuple[Array, Cut]:
        languages = np.full(len(part), language)
        return languages, cut_pairs(profile, part["ref"], filled(part["hyp"]), languages)

    # Only this thread uses the lexicon. The steps before and after it need none.
    each = ahead if len(parts) > 1 else map
    counted = each(_counted, _compared(each(cut_part, parts), profile, language))
    return Score([_Aligned.of(part, compared) for part, compared in zip(parts, counted, strict=True)], profile)


def _is_ordinary(text: str) -> bool:
    return len(text) <= MAX_WORD_BYTES // 4 and is_unicode(text)  # a character has up to four bytes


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
