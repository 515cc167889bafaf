"""Who said what: cpWER, tcpWER and the speaker error rate. Each error is charged to a row, so they add like `wer`'s."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from asreval.metrics.columns import COUNT, RATE, RECORDING_KEY, TEXT, Columns, Sums, columns
from asreval.metrics.metric import Gathered, Measured, Metric, Ratio, Report
from asreval.metrics.pairing import Meetings
from asreval.metrics.rows import SPOKEN
from asreval.metrics.scored import Scored
from asreval.metrics.streams import spoken_words
from asreval.support.arrays import Array, numeric_columns, ratio, strings, to_arrow

_ERRORS = ("cp_errors", "tcp_errors", "speaker_errors")
_RATES = ("cpwer", "tcpwer", "speaker_error_rate")
_RECORDINGS = pa.schema(
    [
        *columns(TEXT, *RECORDING_KEY),
        *columns(COUNT, "ref_speakers", "hyp_speakers", "ref_tokens", "errors", *_ERRORS),
        *columns(RATE, *_RATES),
        pa.field("pairing", TEXT),  # JSON
    ]
)


class Speakers(Metric):
    utterance_columns = (
        *columns(TEXT, "recording", "speaker"),
        *columns(RATE, "start", "end"),
        pa.field("hyp_spoken", SPOKEN),
        *columns(COUNT, *_ERRORS),
    )
    summary_columns = (
        *columns(COUNT, *_ERRORS),
        *columns(RATE, *(f"{rate}{bound}" for rate in _RATES for bound in ("", "_low", "_high"))),
    )
    row_tables = {"recordings": _RECORDINGS}
    counts = (*_ERRORS, "rows_without_times")
    needs_whole_recordings = True

    @property
    def is_on(self) -> bool:
        return self.plan.speakers

    def measure_together(self, parts: Sequence[Scored]) -> list[Measured]:
        if not parts:
            return []
        meetings = Meetings(parts)
        counts, pairings = meetings.judged()
        measured = []
        for scored, rows in zip(parts, meetings.rows_of_parts, strict=True):
            own = {name: values[rows] for name, values in counts.items()}
            kept: Columns = {name: scored.rows.label(name) for name in ("recording", "speaker")}
            kept |= {name: scored.rows.numbers(name) for name in ("start", "end")}
            kept |= {"hyp_spoken": spoken_words(scored), "tcp_errors": _if_timed(own["tcp_errors"], own)}
            measured.append(Measured(own, kept))
        measured[0].tables.append(("recordings", self._recordings(meetings, counts) | {"pairing": strings(pairings)}))
        return measured

    def _recordings(self, meetings: Meetings, counts: Sums) -> Columns:
        names = ("ref_tokens", "errors", "hits", "substitutions")
        plain = {name: np.concatenate([part.compared.token_counts[name] for part in meetings.parts]) for name in names}
        sums = meetings.groups.sums({**counts, **plain})
        return {
            **{name: column.take(to_arrow(meetings.groups.first)) for name, column in meetings.key.items()},
            **{name: sums[name] for name in ("ref_tokens", "errors", *_ERRORS)},
            **self.rates(sums),
            "tcp_errors": _if_timed(sums["tcp_errors"], sums),
            "ref_speakers": np.diff(meetings.ref.offsets),
            "hyp_speakers": np.diff(meetings.hyp.offsets),
        }

    def ratios(self, counts: Sums) -> list[Ratio]:
        return [
            Ratio("cpwer", counts["cp_errors"], counts["ref_tokens"]),
            Ratio("tcpwer", counts["tcp_errors"], counts["ref_tokens"]),
            Ratio("speaker_error_rate", counts["speaker_errors"], counts["hits"] + counts["substitutions"], True),
        ]

    def rates(self, sums: Sums) -> dict[str, Array]:
        rates = {name: ratio(numerator, denominator) for name, numerator, denominator, _ in self.ratios(sums)}
        return rates | {"tcpwer": _if_timed(rates["tcpwer"], sums)}

    def report(self, gathered: Gathered) -> Report:
        sums = numeric_columns(gathered.totals)
        low, high = gathered.interval(self.ratios(sums)[1], gathered.totals)
        timed = {"tcp_errors": sums["tcp_errors"], "tcpwer_low": low, "tcpwer_high": high}
        notes = ["Some recordings lack times, so tcpwer was not judged."] * bool(sums["rows_without_times"].any())
        return Report({name: _if_timed(values, sums) for name, values in timed.items()}, notes=notes)


def _if_timed(values: Array, sums: Sums) -> Array:
    return np.where(sums["rows_without_times"] > 0, np.nan, values)
