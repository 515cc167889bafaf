"""Users' names and text, cut to the room that a view has."""

import re
from collections import Counter
from collections.abc import Sequence

from rapidfuzz.distance import Prefix

from asreval.views.terminal.text import printable

_LAST_PART = re.compile(r"[^\W_]*$")


def clipped(text: object, length: int = 80) -> str:
    whole = str(text)
    return printable(whole[:length]) + "…" * (len(whole) > length)


def short_names(names: Sequence[str], length: int) -> dict[str, str]:
    """Labels of about this length that still tell the names apart: a long name keeps the part that differs."""

    def label(name: str) -> str:
        shared = name[: max((Prefix.similarity(name, other) for other in names if other != name), default=0)]
        if len(name) <= length or len(shared) < length // 2:
            return clipped(name, length)
        start = max(len(_LAST_PART.sub("", shared)), len(shared) - length // 2)
        return "…" + clipped(name[min(start, len(name) - length + 1) :], length - 1)

    labels = list(map(label, names))
    uses = Counter(labels)
    return {
        name: label if uses[label] == 1 else f"{label}{number}"
        for number, (name, label) in enumerate(zip(names, labels, strict=True), 1)
    }
