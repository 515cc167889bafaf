"""Which rules score which language. This is the one place outside a language's folder that names it."""

from asreval.text.language import Language
from asreval.text.languages.chinese.language import Chinese
from asreval.text.languages.codes import UNKNOWN
from asreval.text.languages.mixed.language import Mixed
from asreval.text.profiles import Profile

# What a row without a label is called: with no token, with words, with Han characters, and with both.
SCRIPT_LABELS = (UNKNOWN, "en", "zh", "mixed")


def family_of(code: str) -> str:
    """Rows of one family are scored together. English and Chinese are one, since a row can hold both."""
    return "" if code in (UNKNOWN, "en", "zh") else code


def language_for(family: str, profile: Profile) -> Language:
    if not family:
        return Mixed(Chinese("zh", profile), profile)
    if family == "yue":
        from asreval.text.languages.cantonese.language import Cantonese

        return Mixed(Cantonese(family, profile), profile)
    from asreval.text.languages.generic.language import Generic

    return Generic(family, profile)
