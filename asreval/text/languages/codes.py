"""Language labels as people write them, turned into codes."""

import re
from functools import lru_cache

from asreval.text import rule_data

UNKNOWN = "und"


@lru_cache(maxsize=1024)
def language_code(label: str | None) -> str:
    """`zh` for zh-CN, cmn or Chinese; `en` for en_US or English; `und` when no one language is named."""
    parts = re.findall(r"[^\W_]+", (label or "").casefold())
    aliases = _aliases()
    codes = [aliases.get(part, part) for part in parts]
    if not codes or {"en", "zh"} <= set(codes):
        return UNKNOWN
    named = [aliases[part] for part in parts if len(part) > 3 and part in aliases]
    return named[0] if named and parts[0] not in aliases else codes[0]


@lru_cache(maxsize=1)
def _aliases() -> dict[str, str]:
    return {name: code for code, names in rule_data.load("languages").items() for name in names}
