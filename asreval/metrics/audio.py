"""Where each row can be listened to."""

import pyarrow as pa

from asreval.metrics.columns import RATE, TEXT
from asreval.metrics.metric import Measured, Metric
from asreval.metrics.scored import Scored


class Audio(Metric):
    utterance_columns = (pa.field("audio", TEXT), pa.field("audio_offset", RATE))

    def measure(self, scored: Scored) -> Measured:
        rows = scored.rows
        return Measured(columns={"audio": rows.label("audio"), "audio_offset": rows.numbers("audio_offset")})
