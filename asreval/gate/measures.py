"""What is compared. Each measure is a ratio of sums over rows."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from asreval.gate.pairs import Pairs, counts, has
from asreval.support.arrays import Array


class Ratios(NamedTuple):
    """For each pair of rows, the numerator and denominator of the system, then those of the baseline."""

    x: Array
    y: Array
    base_x: Array
    base_y: Array

    def at(self, rows: Array) -> "Ratios":
        return Ratios(*(values[rows] for values in self))


@dataclass(frozen=True)
class Measure:
    name: str
    prefix: str  # of its columns in `comparisons`
    ratios: Callable[[Pairs], Ratios]  # a row that the system lacks is charged to it; only a gate counts those
    covers: Callable[[pa.Table], Array]  # the rows of a side that have it
    step: int = 1  # of the numerator: about what chance moves it by at a time
    leap: int = 25  # and the most; a larger gain in one row, such as a mended loop, is not chance
    loss: int = 0  # what is charged for each unit of the denominator that the system lacks


def _error_rate(name: str, prefix: str, errors: str) -> Measure:
    def ratios(pairs: Pairs) -> Ratios:
        tokens, base_errors = counts(pairs.base, "ref_tokens"), counts(pairs.base, errors)
        # A row that was left out counts as all deletions, and never as better than the baseline's.
        own_errors = np.where(has(pairs.own, errors), counts(pairs.own, errors), np.maximum(tokens, base_errors))
        return Ratios(own_errors, tokens, base_errors, tokens)

    return Measure(name, prefix, ratios, lambda rows: has(rows, errors))


def _mean(numerator: tuple[str, ...], denominator: tuple[str, ...]) -> Callable[[Pairs], Ratios]:
    """Each side has a denominator of its own."""
    return lambda pairs: Ratios(
        *(counts(side, *names) for side in (pairs.own, pairs.base) for names in (numerator, denominator))
    )


def _untimed(pairs: Pairs) -> Ratios:
    own, base = (counts(side, "hits") - counts(side, "timed_hits") for side in (pairs.own, pairs.base))
    own = np.where(pairs.left_out, counts(pairs.base, "hits"), own)
    tokens = counts(pairs.base, "timed_ref_tokens")
    return Ratios(own, tokens, base, tokens)


def _is_timed(rows: pa.Table) -> Array:
    return counts(rows, "timed_ref_tokens") > 0


WER = _error_rate("wer", "", "errors")
CPWER = _error_rate("cpwer", "cpwer_", "cp_errors")
TCPWER = _error_rate("tcpwer", "tcpwer_", "tcp_errors")
SPEAKER_ERROR_RATE = Measure(
    "speaker_error_rate",
    "speaker_",
    _mean(("speaker_errors",), ("hits", "substitutions")),
    lambda rows: has(rows, "speaker_errors"),
)
# Only hits have their times judged. Were lost edges free, a system could pass by misrecognizing its latest words.
MAE = Measure(
    "mae_ms",
    "mae_",
    _mean(("start_absolute_ms", "end_absolute_ms"), ("start_edges", "end_edges")),
    _is_timed,
    step=100,
    leap=25_000,
    loss=1000,
)
UNTIMED = Measure("untimed", "untimed_", _untimed, _is_timed)

ERROR_RATES = (WER, CPWER, TCPWER)
OF_SPEAKERS = (CPWER, TCPWER, SPEAKER_ERROR_RATE)
SPEAKER_SUMS = ("cp_errors", "tcp_errors", "speaker_errors")
