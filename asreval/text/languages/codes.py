"""Language labels as people write them, turned into codes."""

import re
from functools import cache, lru_cache

from asreval.text import rule_data

UNKNOWN = "und"
_BUILT_IN = (UNKNOWN, "en", "zh", "yue")  # their rules are the same in every region
_SCRIPT_AND_REGION = re.compile(r"(?:([a-z]{4})\b ?)?(?:([a-z]{2}|[0-9]{3})\b)?")


@lru_cache(maxsize=1024)
def language_tag(label: str | None) -> str:
    """What picks the rules: `pt-BR` for pt_br, `de` for deu or German, `zh` for zh-CN; `und` for no one language."""
    parts = re.findall(r"[^\W_]+", (label or "").casefold())
    listed = [_listed().get(part, part) for part in parts]
    if not parts or {"en", "zh"} <= set(listed):
        return UNKNOWN
    if listed[0] == "zh" and "cmn" not in parts and {"yue", "hk"} & set(listed):
        return "yue"
    if listed[0] in _BUILT_IN:
        return listed[0]
    if len(parts[0]) > 3:
        names = _listed() | _english_names()
        return next((names[name] for name in (" ".join(parts), *parts) if len(name) > 3 and name in names), parts[0])
    script, region = _SCRIPT_AND_REGION.findall(" ".join(parts[1:]))[0]
    return "-".join(filter(None, [_shortest(listed[0]), script.title(), region.upper()]))


def language_code(label: str | None) -> str:
    """The language alone, by which rows are sliced: `pt` for pt-BR."""
    return language_tag(label).partition("-")[0]


def language_name(code: str) -> str:
    """In English, or the code itself where CLDR has no name."""
    from babel import Locale

    return Locale("en").languages.get(code, code)


def _shortest(code: str) -> str:
    """The two-letter code for a three-letter one, where there is one."""
    from babel.core import get_global

    return get_global("language_aliases").get(code, code).partition("_")[0] if len(code) == 3 else code


@cache
def _listed() -> dict[str, str]:
    return {name: code for code, names in rule_data.load("data/languages").items() for name in names}


@cache
def _english_names() -> dict[str, str]:
    from babel import Locale

    names = Locale("en").languages.items()
    return {name.casefold(): language_tag(code) for code, name in names if len(code.partition("_")[0]) <= 3}
