"""When two stretches that can sound alike must still count as different numbers."""

from asreval.text.forms import Form
from asreval.text.languages.mixed.tables import numerals


def values_differ(ref: list[Form], hyp: list[Form]) -> bool:
    """Whether two stretches that can sound alike are written as different numbers, as 3:30 and 330 are."""
    said, heard = ([form for form in side if form.number] for side in (ref, hyp))
    if not (said and heard):
        return False
    values = [["|".join(form.number.value) for form in side if form.number] for side in (said, heard)]
    currencies = [{form.number.currency for form in side if form.number} - {""} for side in (said, heard)]
    same_digits = "".join(form.digits for form in said) == "".join(form.digits for form in heard)
    words = [token for form in ref + hyp if not form.number for token in form.tokens]
    if len(said) != len(heard):
        # One number may be written in parts: 555 0142, 1万5.
        significant = ["".join(form.digits for form in side).replace("0", "") for side in (said, heard)]
        return not words and significant[0] != significant[1]
    # Words beside a number, such as "dollars" or "half past", carry part of its value.
    if words:
        return same_digits and values[0] != values[1] and not any(token in numerals() for token in words)
    return values[0] != values[1] or (all(currencies) and currencies[0] != currencies[1])


def passes_for(form: Form, reading: list[str], ref: list[Form]) -> bool:
    """Whether a reading would hide that the reference has a different written number."""
    return any(other.number and list(other.tokens) == reading and values_differ([other], [form]) for other in ref)
