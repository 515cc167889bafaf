"""The conventions that NIST's trn, STM and CTM share: alternatives, optional words and tags."""

import re
from collections.abc import Iterator
from itertools import product

from asreval.text.alternatives import mark

COMMENT = ";;"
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


def _forms(piece: str, rest: Iterator[str]) -> list[str]:
    if piece == "}":
        raise ValueError("a } without its {")
    if piece != "{":
        return word_forms(piece)
    options: list[list[list[str]]] = [[]]
    for inner in rest:
        if inner == "}":
            # Markers do not nest, so inner choices are multiplied out.
            return [_join(list(words)) for option in options for words in product(*option)]
        if inner == "/":
            options.append([])
        else:
            options[-1].append(_forms(inner, rest))
    raise ValueError("a { without its }")


def _join(words: list[str]) -> str:
    return " ".join(filter(None, words))
