"""The public functions."""

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Literal, overload

from asreval.align.explaining import Explanation, explain_text, normalize_texts
from asreval.run.pairs import Score, score_pairs
from asreval.text.profiles import ProfileLike, load_profile

if TYPE_CHECKING:
    from asreval.run.results import Results

Texts = str | Iterable[str | None] | Any


def score(refs: Texts, hyps: Texts, profile: ProfileLike = "standard", lang: str | None = None) -> Score:
    """Score two strings, or two lists, pandas Series or Arrow arrays of strings, paired by position."""
    return score_pairs(refs, hyps, load_profile(profile), lang)


def evaluate(data: Any = None, *, config: "str | os.PathLike[str] | None" = None, **options: Any) -> "Results":
    """Do what `asreval run` does, and return the tables.

    `data` holds both sides: a path, a pandas frame, an Arrow table, a Spark DataFrame, a list of those, or a dict
    from system names to those. Or give `ref=` and `hyp=`. The options are those of `run`, with underscores.
    """
    from asreval.run.pipeline import run
    from asreval.run.settings import load_settings

    return run(load_settings({"manifests": data, **options}, config))


@overload
def normalize(
    text: str, profile: ProfileLike = ..., lang: str | None = ..., *, explain: Literal[False] = ...
) -> list[str]: ...
@overload
def normalize(
    text: str, profile: ProfileLike = ..., lang: str | None = ..., *, explain: Literal[True]
) -> Explanation: ...
def normalize(
    text: str, profile: ProfileLike = "standard", lang: str | None = None, *, explain: bool = False
) -> list[str] | Explanation:
    """The tokens that are scored for a text or, with `explain`, what each step did and the other readings."""
    loaded = load_profile(profile)
    return explain_text(text, loaded, lang) if explain else normalize_texts([text], loaded, lang)[0]
