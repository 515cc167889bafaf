"""Where references break the annotation rules that text alone can show."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from asreval.align.scorer import scorer_for
from asreval.support.arrays import Array, bytes_of, value_offsets
from asreval.text.characters import is_han
from asreval.text.forms import Form, Kind
from asreval.text.language import Language
from asreval.text.languages.registry import family_of
from asreval.text.profiles import load_profile
from asreval.text.tokenizer import Tokenized

_BRACES = re.compile(r"\{[^{}]*[^{}\s][^{}]*\}|(\{\s*\}|[{}])")
_UNCLEAR = re.compile(r"\(\([^()]*\)\)|\[\?+\]|\(\?+\)|(?<![^\s])\?{2,}|\b[xX]{3,}\b")
_DOTTED = re.compile(r"(?<![A-Za-z.])(?:[A-Za-z]\.)+[A-Za-z](?![A-Za-z])\.?")
_NO_VOWELS = re.compile(r"(?<![A-Za-z0-9])[B-DF-HJ-NP-TV-XZ]{2,}(?![A-Za-z0-9])")
_ANY_PATTERN = r"[{}]|\(\(|[\[(?]\?|[xX]{3}|[A-Za-z]\.[A-Za-z]|[B-DF-HJ-NP-TV-XZ]{2}"
_STARS = "write one * for each unclear token, or for each 0.5 s"


class Finding(NamedTuple):
    row: int
    rule: str
    found: str
    suggestion: str


def findings(texts: pa.Array, language: str) -> list[Finding]:
    """`texts` are strings without nulls, all in one language."""
    scorer = scorer_for(load_profile("standard"), family_of(language))
    side = scorer.tokenize(texts, np.full(len(texts), language), with_source=True)
    return sorted(
        [*_in_forms(texts, side), *_in_text(texts, side.lexicon.normalizer.language)], key=lambda finding: finding.row
    )


def _in_text(texts: pa.Array, language: Language) -> Iterator[Finding]:
    for row in pc.indices_nonzero(pc.match_substring_regex(texts, _ANY_PATTERN)).to_pylist():
        text = texts[row].as_py()
        for match in _BRACES.finditer(text):
            if match[1]:
                yield Finding(row, "names", match[1], "put one name between each { and its }")
        for match in _UNCLEAR.finditer(text):
            yield Finding(row, "unclear", match[0], _STARS)
        for match in [
            *_DOTTED.finditer(text),
            *(() if text.isupper() and text.isascii() else _NO_VOWELS.finditer(text)),
        ]:
            if language.form(match[0].lower()).kind != Kind.FILLER:
                yield Finding(row, "acronyms", match[0], f'write "{" ".join(match[0].replace(".", "").upper())}"')


def _in_forms(texts: pa.Array, side: Tokenized) -> Iterator[Finding]:
    assert side.source
    data, (starts, ends) = bytes_of(texts).tobytes(), side.source
    # A form that is written as its tokens, letter case aside, breaks no rule. Lengths find the others quickly.
    lexicon = side.lexicon
    written_as_read = _token_bytes(side.lexicon.tokens.texts(side.tokens), side.form_offsets) == ends - starts
    suspects = (~written_as_read | (side.kinds != Kind.WORD)) & (side.kinds < Kind.NAME_START)
    for place in suspects.nonzero()[0].tolist():
        start = starts[place]
        written = data[start : ends[place]].decode()
        in_name = start > 1 and data[start - 1] == ord("-") and data[start - 2 : start - 1].isupper()  # COVID-19
        if broken := _broken_rule(lexicon.form_by_id[side.forms[place]], written, in_name, lexicon.normalizer.language):
            yield Finding(int(side.row_end_forms.searchsorted(place)), broken[0], written, broken[1])


def _token_bytes(texts: pa.Array, form_offsets: Array) -> Array:
    return np.diff(value_offsets(texts)[form_offsets])


def _broken_rule(form: Form, written: str, in_name: bool, language: Language) -> tuple[str, str] | None:
    word = written.casefold()
    said = ("" if form.tokens and all(is_han(token[0]) for token in form.tokens) else " ").join(form.tokens)
    if form.kind == Kind.NUMBER and not in_name and not any(map(str.isdigit, said)):
        return "numbers", f'write it in words as it was said, such as "{said}"'
    if form.kind == Kind.UNCLEAR and word not in ("*", "＊"):
        return "unclear", _STARS
    if form.kind == Kind.FILLER and not language.is_standard_filler(written):
        return "fillers", f'take it from the list: "{form.others[0][0]}"'
    if form.kind == Kind.WORD and said and len(written) == 1 and not written.isalnum():
        return "symbols", f'write what was said, such as "{said}"'
    if word.isalpha() and len(word) > 1 and language.is_abbreviation(written) and said != word:
        return "full-forms", f'write what was said, such as "{said}"'
    return None
