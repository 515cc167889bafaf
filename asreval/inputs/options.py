"""What a user can say about how files are read."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class ReadOptions:
    format: str | None = None  # --format; None to tell from the extension or the content
    encoding: str | None = None  # --encoding; None for UTF-8
    tier: str | None = None  # --tier, of a TextGrid
    columns: Mapping[str, str] = field(default_factory=dict)  # --column ROLE=NAME
