"""Errors by script, for text that mixes Han characters with words, and how many of them are homophones."""

import numpy as np
import pyarrow as pa

from asreval.metrics.columns import COUNT, RATE, TEXT, Sums, columns
from asreval.metrics.metric import Gathered, Measured, Metric, Report
from asreval.metrics.scored import Scored
from asreval.metrics.sounds import are_homophones
from asreval.support.arrays import Array, numeric_columns, offsets_of, ratio, strings, to_arrow

_COUNTS = ("han_tokens", "han_errors", "han_substitutions", "homophones")
_STRAY_TOKENS = 1000  # one token of the other script in so many does not make a corpus mixed
_UNITS = strings(["word", "char", "mixed"])


class Scripts(Metric):
    summary_columns = (
        pa.field("unit", TEXT),
        *columns(COUNT, *_COUNTS),
        *columns(RATE, "han_error_rate", "non_han_error_rate", "homophone_share"),
    )
    counts = (*_COUNTS, "character_tokens")

    def measure(self, scored: Scored) -> Measured:
        """An insertion belongs to the script of the inserted token, and other errors to the reference token's."""
        alignment, lexicon = scored.compared.alignment, scored.compared.lexicon
        is_han, gaps = lexicon.tokens["han"], alignment.gaps
        said, heard = alignment.ref[alignment.substituted[0]], alignment.hyp[alignment.substituted[1]]

        def per_row(marks: Array, sizes: Array) -> Array:
            return alignment.row_sums(np.diff(offsets_of(marks)[offsets_of(sizes)]))

        substitutions = per_row(is_han.take(said), gaps.substitutions)
        deletions = per_row(is_han.take(alignment.ref[alignment.deleted]), gaps.deletions)
        insertions = per_row(is_han.take(alignment.hyp[alignment.inserted]), gaps.insertions)
        counts = {
            "han_tokens": scored.han_tokens,
            "character_tokens": np.add.reduceat(
                lexicon.tokens["alone"].take(alignment.ref), alignment.ref_starts, dtype=np.int64
            ),
            "han_errors": substitutions + deletions + insertions,
            "han_substitutions": substitutions,
            "homophones": per_row(are_homophones(lexicon, said, heard), gaps.substitutions),
        }
        return Measured(counts)

    def rates(self, sums: Sums) -> dict[str, Array]:
        return {
            "han_error_rate": ratio(sums["han_errors"], sums["han_tokens"]),
            "non_han_error_rate": ratio(sums["errors"] - sums["han_errors"], sums["ref_tokens"] - sums["han_tokens"]),
            "homophone_share": ratio(sums["homophones"], sums["han_substitutions"]),
        }

    def report(self, gathered: Gathered) -> Report:
        sums = numeric_columns(gathered.totals)
        stray = sums["ref_tokens"] // _STRAY_TOKENS
        characters, words = sums["character_tokens"] > stray, sums["ref_tokens"] - sums["character_tokens"] > stray
        return Report({"unit": _UNITS.take(to_arrow(characters * (1 + words)))})
