"""All the ways in which a parsed number is said."""

from asreval.text.languages.generic.numerals import LONGEST_CARDINAL
from asreval.text.languages.generic.reading_amounts import read_amount
from asreval.text.languages.generic.reading_times import read_clock, read_date
from asreval.text.languages.generic.wording import Wording
from asreval.text.numbers.shapes import (
    Amount,
    AnyOf,
    Clock,
    Code,
    Date,
    Joined,
    Name,
    Ordinal,
    Shape,
    Signed,
    name_parts,
    value_of,
)
from asreval.text.patterns import NOTHING, Pattern, allowed, either


def read(shape: Shape, words: Wording) -> Pattern:
    match shape:
        case Amount():
            return read_amount(shape, words)
        case Ordinal():
            return words.ordinal(int(shape.digits))
        case Joined(Ordinal(digits), Name(ending)) if spellings := words.ending_in(int(digits), ending):
            return words.numeral(spellings)
        case Joined():
            return read(shape.first, words), read(shape.second, words)
        case AnyOf():
            return either(*(read(form, words) for form in shape.forms[: 1 if words.usual_only else None]))
        case Signed(connects=True, follows=before) if before:
            left, right = "".join(value_of(before)[-1:]), "".join(value_of(shape.form)[:1])
            return words.between(left, shape.symbol, right), read(shape.form, words)
        case Signed():
            return words.sign(shape.symbol), read(shape.form, words)
        case Name():
            return _name(shape.written, words)
        case Code():
            mark = allowed(words.sign(".")) if shape.separator == "." else NOTHING
            first, *others = map(words.whole, shape.groups)
            return first, *((mark, group) for group in others)
        case Date():
            return read_date(shape, words)
        case Clock():
            return read_clock(shape, words)
    raise TypeError(f"no reading for {shape}")


def _name(written: str, words: Wording) -> Pattern:
    """As it stands, or with its digits read. Letters after a number may also end its last word: 5fach, 5'te."""
    if words.usual_only:
        return written
    parts = name_parts(written)
    options: list[Pattern] = [written, tuple(words.bare_whole(part) if part.isdecimal() else part for part in parts)]
    if len(parts) == 2 and parts[0].isdecimal() and len(parts[0]) <= LONGEST_CARDINAL:
        options += [words.writing.tokens(spelling + parts[1]) for spelling in words.numerals.spell(int(parts[0]))]
    return either(*options, *map(words.phrase, words.rules.short_forms.get(written, [])))
