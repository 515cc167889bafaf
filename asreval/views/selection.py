"""Which rows of `utterances` a user asked for, as filters for a scan."""

import re
from collections.abc import Iterable

import pyarrow as pa
import pyarrow.compute as pc

from asreval.align.explaining import normalize_texts
from asreval.metrics.slicing import NO_VALUE
from asreval.text.profiles import Profile

_OWN_COLUMNS = ("lang", "dataset", "system", "utt_id", "cluster")  # other slices are in the map


def slice_value(name: str) -> pc.Expression:
    """A row's value in one slice, spelled as in the `slices` table."""
    value = pc.field(name) if name in _OWN_COLUMNS else pc.map_lookup(pc.field("slices"), pa.scalar(name), "first")
    return pc.if_else(pc.coalesce(value, "") == "", NO_VALUE, value)


def phrase_of(text: str, profile: Profile) -> str:
    """Tokens with spaces between them. A filler has none by itself, though a loop of them is kept."""
    return " ".join(normalize_texts([text], profile, None)[0] or text.lower().split())


def holds_any(phrases: Iterable[str]) -> pc.Expression:
    """On either side, as whole tokens."""
    pattern = f"(^| )({'|'.join(map(re.escape, phrases))})( |$)"
    said, heard = (pc.match_substring_regex(pc.field(side), pattern) for side in ("ref_norm", "hyp_norm"))
    return said | heard
