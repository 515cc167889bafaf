"""Telling that unlabelled references are neither English nor Chinese, before the wrong rules score them.

Each row is judged by itself and the verdict rests on counts of rows, so batches and engines make no difference.
"""

import unicodedata
import warnings
from collections import Counter
from collections.abc import Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from asreval.support.arrays import strings, to_arrow, to_numpy
from asreval.support.errors import UsageError
from asreval.text.languages.codes import UNKNOWN, language_name
from asreval.text.languages.detection.rows import language_of, may_be_foreign
from asreval.text.profiles import Profile

_STRAY_SHARE = 0.01  # beyond one row, so many may be quotations in an English or Chinese corpus
_TOLD_FOR_SURE = ("ja", "yue")  # by characters that no other language has
_STEPS_OF_NO_LANGUAGE = frozenset({"case", "width", "tags", "marks", "punctuation"})


def seen_languages(refs: pa.Array, profile: Profile) -> pa.Array:
    """Each row's language, or `und` where the English and Chinese rules will do."""
    places = np.zeros(len(refs), np.int32)
    doubtful = may_be_foreign(refs) if _has_language_rules(profile) else strings([])
    if len(doubtful):
        places = to_numpy(pc.index_in(refs, value_set=doubtful), np.int32, null=-1) + 1
    return strings([UNKNOWN, *map(language_of, doubtful.to_pylist())]).take(to_arrow(places))


def judge_languages(rows: Mapping[str, int]) -> str | None:
    """From the number of rows seen in each language: stop, or give a note on a few stray rows, or nothing."""
    foreign = Counter({code: count for code, count in sorted(rows.items()) if code != UNKNOWN and count})
    if not foreign:
        return None
    total, count = sum(rows.values()), foreign.total()
    (likeliest, most), *_ = frequent = foreign.most_common(3)
    names = " or ".join(f"{language_name(code)} ({code})" for code, size in frequent if 10 * size >= most)
    which = f"{count:,} of {total:,} references with no language" if total > 1 else "the text has no language and"
    seen = f"{which} {'look' if count > 1 else 'looks'} like {names}"
    if count <= 1 + _STRAY_SHARE * total and 3 * count < total:
        return f"{seen}; the English and Chinese rules were used all the same"
    raise UsageError(
        f"{seen}, which the English and Chinese rules would score wrongly. Pass --lang {likeliest} "
        f'(in Python, lang="{likeliest}"), or give each row a lang column; --lang en keeps the English rules'
    )


def language_of_pair(ref: str, hyp: str, profile: Profile) -> str:
    """The rules for one unlabelled pair, or a stop. A script is enough to go by as long as no number must be read."""
    code = language_of(ref) if _has_language_rules(profile) else UNKNOWN
    if code not in (UNKNOWN, *_TOLD_FOR_SURE) and any(map(_needs_the_very_language, ref + hyp)):
        judge_languages({code: 1})
    return code


def require_language(refs: pa.Array | list[str], profile: Profile) -> None:
    """Stop if references that are all at hand need a language to be named."""
    if not _has_language_rules(profile):
        return
    if isinstance(refs, list):
        rows = Counter(map(language_of, refs))
    else:
        counted = seen_languages(refs, profile).value_counts().to_pylist()
        rows = Counter({entry["values"]: entry["counts"] for entry in counted})
    if note := judge_languages(rows):
        warnings.warn(note, stacklevel=2)


def _has_language_rules(profile: Profile) -> bool:
    return not profile.steps <= _STEPS_OF_NO_LANGUAGE


def _needs_the_very_language(character: str) -> bool:
    is_number_or_sign = unicodedata.category(character)[0] in "NS" or character in "%‰٪&"
    return is_number_or_sign or unicodedata.name(character, "").startswith("LATIN")
