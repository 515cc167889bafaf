"""When two stretches that can sound alike must still count as different numbers."""

from asreval.text.forms import Form
from asreval.text.numbers import Number
from asreval.text.numbers.shapes import Signed


def values_differ(ref: list[Form], hyp: list[Form]) -> bool:
    """Whether two stretches that can sound alike are written as different numbers, as 3:30 and 330 are."""
    said, heard = ([form.number for form in side if form.number] for side in (ref, hyp))
    if not (said and heard):
        return False
    digits = ["".join(form.digits for form in side) for side in (ref, hyp)]
    words = [form for form in ref + hyp if form.tokens and not form.number]
    if len(said) != len(heard):
        # One number may be written in parts, as 555 0142 is; but 3 15 is not 3.15.
        return not words and not (digits[0] == digits[1] and _marks(said) == _marks(heard))
    differ = any(one.values.isdisjoint(other.values) for one, other in zip(said, heard, strict=True))
    # Words beside a number, such as "dollars" or "half past", carry part of its value.
    if words:
        return differ and digits[0] == digits[1] and not any(form.is_numeral for form in words)
    currencies = [{number.currency for number in side} - {""} for side in (said, heard)]
    return differ or (all(currencies) and currencies[0] != currencies[1])


def _marks(numbers: list[Number]) -> int:
    """How many decimal points they have, and signs other than a dash between them."""
    signs = [number.parsed for number in numbers if isinstance(number.parsed, Signed)]
    points = sum("." in field for number in numbers for field in number.value)
    return points + sum(sign.connects and sign.symbol not in "-–—~" for sign in signs)


def passes_for(form: Form, reading: list[str], ref: list[Form]) -> bool:
    """Whether a reading would hide that the reference has a different written number."""
    return any(other.number and list(other.tokens) == reading and values_differ([other], [form]) for other in ref)
