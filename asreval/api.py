"""The public functions."""

import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Literal, overload

from asreval.align.explaining import Explanation, explain_text, normalize_texts
from asreval.run.pairs import Score, score_pairs
from asreval.text.languages.codes import UNKNOWN, language_tag
from asreval.text.languages.detection import require_language
from asreval.text.profiles import ProfileLike, load_profile

if TYPE_CHECKING:
    from asreval.run.results import Results

Texts = str | Iterable[str | None] | Mapping[Any, str | None] | Any


def score(refs: Texts, hyps: Texts, profile: ProfileLike = "standard", lang: str | None = None) -> Score:
    """Score texts that are in memory.

    Args:
        refs: What was said: a string; a list, pandas Series or Arrow array of strings; or a dict from ids to strings.
        hyps: What the system heard, in the same form. Dicts and Series with labels of their own pair by id, and the
            others by position. A hypothesis that is None or absent is all deletions.
        profile: Which differences of writing are forgiven: "none", "verbatim", "standard", "lenient", "whisper",
            a .toml file or its settings as a dict.
        lang: The language, such as "de" or "pt-BR". English and Chinese need none.

    Returns:
        The pooled `wer`, `cer` and `ser`, the counts, and `utterances` with a row for each pair. Scores add.

    Example:
        >>> score(["I paid ten dollars", "red fox"], ["i paid $10", "red box"]).wer
        0.16666666666666666
    """
    return score_pairs(refs, hyps, load_profile(profile), lang)


def evaluate(data: Any = None, *, config: "str | os.PathLike[str] | None" = None, **options: Any) -> "Results":
    """Do what `asreval run` does, and return the tables.

    Args:
        data: Rows that hold both sides: a path, "table:NAME", a pandas frame, an Arrow table, a list of dicts, a
            Hugging Face dataset or a Spark DataFrame; a list of those; or a dict from systems' names to those.
            For sides that are kept apart, give `ref=` and `hyp=` in its place.
        config: A TOML file of options. Those given here win.
        **options: Those of `asreval run --help`, with underscores. One that repeats takes a list.

    Returns:
        The tables, each as an attribute: `summary`, `slices`, `utterances`, `confusions` and so on.

    Example:
        >>> rows = [{"ref": "red fox", "hyp": "red box", "mic": "far"}, {"ref": "yes", "hyp": "Yes.", "mic": "near"}]
        >>> evaluate(rows, by="mic").slices.query("slice == 'mic'")["wer"].tolist()
        [0.5, 0.0]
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
    """The tokens that are scored for a text.

    Args:
        text: A reference or a hypothesis.
        profile: As for `score`.
        lang: As for `score`.
        explain: Also give what each step did, and the other readings of each written form.

    Example:
        >>> normalize("Um, it's $10.")
        ['it', 'is', 'ten', 'dollars']
    """
    loaded = load_profile(profile)
    if language_tag(lang) == UNKNOWN:
        require_language([text], loaded)
    return explain_text(text, loaded, lang) if explain else normalize_texts([text], loaded, lang)[0]
