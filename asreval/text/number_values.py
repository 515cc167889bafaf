"""When two stretches that can sound alike must still count as different numbers."""

from asreval.text.forms import Form


def values_differ(ref: list[Form], hyp: list[Form]) -> bool:
    """Whether two stretches that can sound alike are written as different numbers, as 3:30 and 330 are."""
    said, heard = ([form for form in side if form.number] for side in (ref, hyp))
    if not (said and heard):
        return False
    currencies = [{form.number.currency for form in side if form.number} - {""} for side in (said, heard)]
    same_digits = "".join(form.digits for form in said) == "".join(form.digits for form in heard)
    words = [token for form in ref + hyp if not form.number for token in form.tokens]
    if len(said) != len(heard):
        # A whole number may be written in parts: 555 0142, 1万5.
        significant = ["".join(form.digits for form in side).replace("0", "") for side in (said, heard)]
        points = [
            sum("." in field for form in side if form.number for field in form.number.value) for side in (said, heard)
        ]
        return not words and (significant[0] != significant[1] or points[0] != points[1])
    values = [[form.number.values for form in side if form.number] for side in (said, heard)]
    differ = any(map(set.isdisjoint, *values))
    # Words beside a number, such as "dollars" or "half past", carry part of its value.
    if words:
        return same_digits and differ and not any(form.is_numeral for form in ref + hyp if not form.number)
    return differ or (all(currencies) and currencies[0] != currencies[1])


def passes_for(form: Form, reading: list[str], ref: list[Form]) -> bool:
    """Whether a reading would hide that the reference has a different written number."""
    return any(other.number and list(other.tokens) == reading and values_differ([other], [form]) for other in ref)
