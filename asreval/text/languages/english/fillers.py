"""Fillers that are also names, units and words."""

from asreval.text import rule_data
from asreval.text.forms import Kind, Span
from asreval.text.languages.mixed.tables import numerals

_DIGIT_WORDS = frozenset(["oh", "zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"])


def is_meant(spans: list[Span], index: int, text: str) -> bool:
    """Whether a filler is a word here: oh as a digit, five mm, the ER, Sandra Oh, the wow factor."""
    form, start, end = spans[index]
    lists, filler, written = rule_data.load("languages/english/words"), form.others[0][0].casefold(), text[start:end]
    before, after = (_neighbour(spans, index, step, text) for step in (-1, 1))
    if written[1:] != written[1:].lower() and len(written) <= 3 and not (text.isupper() and text.isascii()):
        return True
    if written.istitle() and len(written) <= 3 and _is_name(spans, index, text, before, after):
        return True
    if filler == "oh":
        before = _neighbour(spans, index, -2, text) if before == "oh" else before
        follows_number = before in (*_DIGIT_WORDS, "point", "double") or (
            before in numerals() and after in _DIGIT_WORDS
        )
        if before in ("in", "since", "of") and after in _DIGIT_WORDS - {"oh"}:
            return True
        following = {after, _neighbour(spans, index, 2, text)}
        return (follows_number and before != "oh") or (following <= _DIGIT_WORDS and following != {"oh"})
    if filler == "mm":
        return written.casefold() == "mm" and (before in numerals() or before in ("in", "per") or not before.isascii())
    return filler in lists["noun_fillers"] and (before in lists["before_nouns"] or after in lists["after_nouns"])


def _is_name(spans: list[Span], index: int, text: str, before: str, after: str) -> bool:
    """Whether a capital shows a name or a unit, since no sentence starts here."""
    if not index:
        return False
    lists, (previous, start, end) = rule_data.load("languages/english/words"), spans[index - 1]
    if " ".join(previous.tokens).casefold() in lists["titles"] and text[end : spans[index][1]].strip() in ("", "."):
        return True
    if not before or previous.kind == Kind.FILLER:
        return False
    follows_name = text[start:end].istitle() and before not in lists["function_words"]
    return (
        follows_name
        or before in numerals()
        or not before.isascii()
        or (before in lists["before_names"] and bool(after))
    )


def _neighbour(spans: list[Span], index: int, step: int, text: str) -> str:
    """The word that many places away, unless punctuation parts them."""
    direction = 1 if step > 0 else -1
    words = (place for place in range(index + direction, index + 5 * direction, direction) if 0 <= place < len(spans))
    places = [index, *(place for place in words if text[spans[place][1] : spans[place][2]] != "-")]
    if len(places) <= abs(step):
        return ""
    left, right = sorted(places[abs(step) - 1 : abs(step) + 1])
    if text[spans[left][2] : spans[right][1]].strip(" \t\r\n-"):
        return ""
    other = spans[places[abs(step)]][0]
    if other.kind == Kind.NUMBER:
        return "one" if len(other.digits) == 1 else "hundred"
    return " ".join(other.others[0] if other.kind == Kind.FILLER else other.tokens).casefold()
