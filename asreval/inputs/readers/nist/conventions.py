"""The conventions that NIST's trn, STM and CTM share: alternatives, optional words and tags."""

import math
import re
from collections.abc import Iterator
from itertools import product
from typing import TypeVar

from asreval.text.alternatives import mark

Choice = TypeVar("Choice")

COMMENT = ";;"
_MAX_FORMS = 1000
_MAX_NESTING = 20
_HAS_CONVENTIONS = re.compile(r"[{}(;@]")
_TAGS = re.compile(r"(?<!\\);.*")
# Braces with neither a slash nor a space in them mark a name, as in any other format.
_PIECE = re.compile(r"(?:[^\s{}]|\{[^\s{}/]+\})+|[{}]")
_TIGHT_BRACES = re.compile(r"\{[^\s{}]*\}")


def word_forms(token: str) -> list[str]:
    """What one token may be heard as; the empty string stands for nothing."""
    word = _TAGS.sub("", token).replace("\\;", ";")
    if len(word) > 2 and word[0] == "(" and word[-1] == ")":
        return [word[1:-1], ""]
    return ["" if word == "@" else word]


def marked_text(text: str) -> str:
    """A transcript with its conventions as markers. Raises ValueError for braces that do not pair up."""
    if not _HAS_CONVENTIONS.search(text):
        return text
    pieces = iter(_PIECE.findall(_TIGHT_BRACES.sub(lambda found: found[0].replace("/", " / "), text)))
    stretches = (_forms(piece, pieces) for piece in pieces)
    return _join([mark(forms) if len(forms) > 1 else forms[0] for forms in stretches])


def multiplied_out(options: list[list[list[Choice]]]) -> list[tuple[Choice, ...]]:
    """Every way to say one of the options, each a series of choices, since markers do not nest. Raises ValueError."""
    if sum(math.prod(map(len, option)) for option in options) > _MAX_FORMS:
        raise ValueError(f"alternatives that can be said in more ways than the limit of {_MAX_FORMS:,}")
    return [forms for option in options for forms in product(*option)]


def _forms(piece: str, rest: Iterator[str], depth: int = 0) -> list[str]:
    if depth > _MAX_NESTING:
        raise ValueError(f"braces nested deeper than the limit of {_MAX_NESTING}")
    if piece == "}":
        raise ValueError("a } without its {")
    if piece != "{":
        return word_forms(piece)
    options: list[list[list[str]]] = [[]]
    for inner in rest:
        if inner == "}":
            return [_join(list(words)) for words in multiplied_out(options)]
        if inner == "/":
            options.append([])
        else:
            options[-1].append(_forms(inner, rest, depth + 1))
    raise ValueError("a { without its }")


def _join(words: list[str]) -> str:
    return " ".join(filter(None, words))
