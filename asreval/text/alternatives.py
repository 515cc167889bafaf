"""Transcript alternatives, as NIST's formats have them, written so that no ordinary text can be taken for one.

The markers are Unicode noncharacters, which are set aside for a program's internal use. Each stands between
spaces in a text, or as an untimed item of its own in a list of words. Alternatives do not nest.
"""

BEGIN, OR, END = "\ufdd0", "\ufdd1", "\ufdd2"


def mark(options: list[str]) -> str:
    """One stretch of text with several right forms. The first is the default; an empty one means nothing."""
    return f"{BEGIN} " + f" {OR} ".join(options) + f" {END}"
