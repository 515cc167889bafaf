"""Where a row's audio lies."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from asreval.metrics.rows import Rows
from asreval.support.arrays import null_unless, strings, to_arrow, to_numpy
from asreval.support.storage import without_credentials
from asreval.support.values import is_true

_LONGEST_PATH = 4096  # bytes; anything longer is the audio itself, encoded


def audio_columns(rows: Rows) -> dict[str, pa.Array]:
    """The path, free of credentials, and the second at which the row starts in that file."""
    paths = rows.text("audio")[0]
    sizes = to_numpy(pc.binary_length(paths), np.int32)
    paths = null_unless((sizes > 0) & (sizes <= _LONGEST_PATH) & ~is_true(pc.starts_with(paths, "data:")), paths)
    if is_true(pc.match_substring(paths, "://")).any():
        urls = pc.replace_substring_regex(paths, r"(://[^?]*)\?.*", r"\1").dictionary_encode()
        paths = strings([without_credentials(url) for url in urls.dictionary.to_pylist()]).take(urls.indices)
    offsets = rows.numbers("audio_offset")
    if "start" in rows:
        # A segment's start counts in its recording, and so means nothing in a clip that was cut from it.
        name, recording, utt_id = map(_stem, (paths, rows.label("recording"), rows.label("utt_id")))
        is_whole = is_true(pc.coalesce(pc.equal(name, recording), pc.not_equal(name, utt_id)))
        offsets = np.where(np.isnan(offsets) & is_whole, rows.numbers("start"), offsets)
    return {"audio": paths, "audio_offset": to_arrow(offsets, ~np.isnan(offsets))}


def _stem(paths: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(paths, r"^(?:.*[/\\])?([^.]*).*$", r"\1")
