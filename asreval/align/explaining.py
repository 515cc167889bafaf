"""Normalization by itself: a text's tokens, and how they came about."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from asreval.align.scorer import scorer_for
from asreval.support.arrays import strings
from asreval.text.languages.codes import language_tag
from asreval.text.languages.registry import family_of
from asreval.text.patterns import Choice, Pattern
from asreval.text.profiles import STEPS, Profile
from asreval.text.tokenizer import Tokenized

_SHOWN_READINGS = 12


@dataclass(frozen=True)
class Explanation:
    text: str
    tokens: list[str]
    steps: list[tuple[str, list[str]]]  # each step that changed something, with the tokens after it
    readings: list[tuple[str, list[str]]]  # each written form that has other readings, with the first few


def tokenized(texts: list[str], profile: Profile, lang: str | None, with_source: bool = False) -> Tokenized:
    language = language_tag(lang)
    scorer = scorer_for(profile, family_of(language))
    return scorer.tokenize(
        strings(texts), np.full(len(texts), language), with_source and "whisper" not in profile.steps
    )


def normalize_texts(texts: list[str], profile: Profile, lang: str | None) -> list[list[str]]:
    return tokenized(texts, profile, lang).rows()


def explain_text(text: str, profile: Profile, lang: str | None) -> Explanation:
    partial = Profile(profile.name, frozenset())
    steps = [("split", normalize_texts([text], partial, lang)[0])]
    for step in [*(step for step in STEPS if step in profile.steps), "own fillers"]:
        partial = replace(partial, steps=partial.steps | {step}) if step in STEPS else profile
        if (tokens := normalize_texts([text], partial, lang)[0]) != steps[-1][1]:
            steps.append((step, tokens))

    side = tokenized([text], profile, lang, with_source=True)
    lexicon, written, readings = side.lexicon, text.encode(errors="replace"), []
    language = lexicon.normalizer.language
    for form_id, start, end in zip(side.forms, *side.source, strict=True) if side.source else ():
        form = lexicon.form_by_id[form_id]
        languages = dict.fromkeys([*language.spoken_in(form.tokens), *language.members])
        patterns = [Choice(*form.others, *lexicon.equivalents.get(form.tokens, []))]
        others = [reading for pattern in patterns for reading in _some_readings(pattern, _SHOWN_READINGS)]
        for index, member in enumerate(languages if form.number and len(form.tokens) < 100 else []):
            others += _some_readings(form.readings([member]), 2 if index else _SHOWN_READINGS)
        if shown := [" ".join(reading) for reading in dict.fromkeys(others) if reading != form.tokens]:
            readings.append((written[start:end].decode(), shown))
    return Explanation(text, steps[-1][1], steps, readings)


def _some_readings(pattern: Pattern, limit: int) -> list[tuple[str, ...]]:
    return list(islice(_readings(pattern), limit))


def _readings(pattern: Pattern) -> Iterator[tuple[str, ...]]:
    """Lazily, taking the options of a choice in turn, so that the first few differ in kind."""
    if isinstance(pattern, str):
        yield (pattern,)
    elif isinstance(pattern, Choice):
        options = [_readings(option) for option in pattern.options]
        while turn := [reading for option in options for reading in islice(option, 1)]:
            yield from turn
    elif not pattern:
        yield ()
    else:
        half = len(pattern) // 2
        for first in _readings(pattern[:half] if half else pattern[0]):
            yield from (first + rest for rest in _readings(pattern[half:] if half else ()))
