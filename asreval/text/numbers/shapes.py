"""What a written number was parsed as, apart from any language. Digits are strings: any length may come."""

from math import gcd
from typing import Literal, NamedTuple, TypeAlias

# What the neighbours say about an amount. It picks the default reading, and rules a few readings out.
Role: TypeAlias = Literal["", "year", "code", "count", "label"]


class Amount(NamedTuple):
    whole: str
    decimals: str = ""
    fraction: tuple[str, str] | None = None
    grouped: bool = False  # written with thousands separators
    sign: str = ""
    magnitude: str = ""  # as written: million, bn, 万
    power: int = 0  # of ten; set without `magnitude` when that word stays outside the number
    currency: str = ""
    currency_written: str = ""
    unit: str = ""
    unit_as_written: bool = False  # the unit may be a word, so its letters are the default
    per: str = ""
    role: Role = ""

    @property
    def bare(self) -> bool:
        return not (self.magnitude or self.currency or self.unit or self.per)


class Range(NamedTuple):
    """`low` has been given the currency, magnitude and unit that it shares with `high`."""

    low: Amount
    connector: str
    high: Amount
    repeated: bool  # they were written at both ends


class Ordinal(NamedTuple):
    digits: str


class Decade(NamedTuple):
    digits: str


class Date(NamedTuple):
    year: str
    month: int
    day: int  # 0 when there is none
    day_first: bool = False
    month_written: str = ""
    doubtful: bool = False  # "5 may" is read as it stands by default


class Clock(NamedTuple):
    hour: int
    minute: int
    second: int | None = None
    half: str = ""  # "a" or "p"


class Code(NamedTuple):
    groups: tuple[str, ...]
    separator: str = "-"


class Name(NamedTuple):
    """A word of letters and digits, in lower case."""

    written: str


class Signed(NamedTuple):
    """A form with the sign or connector that stands before it."""

    symbol: str
    connects: bool
    form: "Shape"
    follows: "Shape | None" = None  # the number straight before a connector


class Joined(NamedTuple):
    """Two forms that share a word: 2.5D, PM2.5."""

    first: "Shape"
    second: "Shape"


class AnyOf(NamedTuple):
    """A shape with several meanings. The first gives the default reading."""

    forms: "tuple[Shape, ...]"


Shape: TypeAlias = Amount | Range | Ordinal | Decade | Date | Clock | Code | Name | Signed | Joined | AnyOf


def shifted(whole: str, decimals: str, power: int) -> tuple[str, str]:
    """The digits on each side of the point after multiplying by 10 ** power, without idle zeros."""
    if power:
        whole, decimals = whole + decimals[:power].ljust(power, "0"), decimals[power:]
    return whole.lstrip("0") or "0", decimals.rstrip("0")


def name_parts(written: str) -> list[str]:
    """The runs of digits and of other characters."""
    parts, start = [], 0
    for index in range(1, len(written) + 1):
        if index == len(written) or ("0" <= written[index] <= "9") != ("0" <= written[start] <= "9"):
            parts.append(written[start:index])
            start = index
    return parts


def is_measure(parts: list[str]) -> bool:
    """Whether the parts of a name are figures with their units, as in 1h20min."""
    return len(parts) in (4, 6) and is_digits(parts[0])


def is_digits(text: str) -> bool:
    return text.isascii() and text.isdigit()


def share_their_scale(low: Amount, high: Amount) -> bool:
    """Whether both are one digit and the same zeros, which may be said once: five to six hundred."""
    is_round = len(low.whole) > 2 and low.whole[1:] == high.whole[1:] and not low.whole[1:].strip("0")
    return is_round and not any(end.decimals or end.sign or end.power for end in (low, high))


def is_one_and_a_half(amount: Amount) -> bool:
    return amount.whole == "1" and (amount.decimals == "5" or amount.fraction == ("1", "2")) and not amount.power


def _amount_value(amount: Amount) -> str:
    sign = "-" if amount.sign == "-" else ""
    whole, decimals = amount.whole, amount.decimals
    if amount.fraction:
        top, bottom = map(int, amount.fraction)
        top += int(whole or 0) * bottom
        if not bottom or top * 10**9 % bottom:
            common = gcd(top * 10**amount.power, bottom) if bottom else 1
            return f"{sign}{top * 10**amount.power // common}/{bottom // common}"
        digits = str(top * 10**9 // bottom).zfill(10)
        whole, decimals = digits[:-9], digits[-9:]
    elif amount.role == "code" and len(whole) > 2:
        return sign + whole
    whole, decimals = shifted(whole, decimals, amount.power)
    return f"{sign}{whole}.{decimals}" if decimals else sign + whole


def value_of(form: Shape) -> tuple[str, ...]:
    match form:
        case Amount():
            return (_amount_value(form),)
        case Range():
            return _amount_value(form.low), _amount_value(form.high)
        case Ordinal() | Decade():
            return (form.digits.lstrip("0") or "0",)
        case Date():
            return tuple(str(field) for field in (form.year.lstrip("0"), form.month, form.day) if field)
        case Clock():
            fields = (form.hour, form.minute, form.second)
            return tuple(map(str, fields[: 3 if form.second else 2 if form.minute else 1]))
        case Code():
            return ("".join(form.groups),) if form.separator == "-" else (form.separator.join(form.groups),)
        case Name():
            return tuple(part for part in name_parts(form.written) if is_digits(part))
        case Signed():
            return value_of(form.form)
        case Joined():
            return value_of(form.first) + value_of(form.second)
        case AnyOf():
            # 10k is read as a name by default, but is worth 10,000.
            named = isinstance(form.forms[0], Name)
            return value_of(form.forms[1 if named else 0])


def values_of(form: Shape) -> set[tuple[str, ...]]:
    """A figure with letters has a value for each meaning: 10K is the name of a form, or 10,000."""
    is_lettered = isinstance(form, AnyOf) and all(isinstance(one, Name | Amount | AnyOf) for one in form.forms)
    return set().union(*map(values_of, form.forms)) if isinstance(form, AnyOf) and is_lettered else {value_of(form)}
