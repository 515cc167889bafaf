"""The grammar of ranges and scores: amount connector amount."""

from asreval.text.languages.mixed.parse_amounts import RANGE_CONNECTORS, opening, parse_amount
from asreval.text.languages.mixed.roles import Habits, is_recent_year
from asreval.text.numbers.neighbours import after_space, in_word
from asreval.text.numbers.shapes import Amount, Range


def _shared(low: Amount, high: Amount) -> Amount:
    """The low end of a range, with what it leaves to the high end to write."""
    if not low.power and (len(low.whole), low.whole) <= (len(high.whole), high.whole):
        low = low._replace(magnitude=high.magnitude, power=high.power)
    if not low.unit and not low.currency:
        low = low._replace(unit=high.unit, currency=high.currency, currency_written=high.currency_written)
    if not low.per:
        low = low._replace(per=high.per)
    if low.role != "code" and not low.bare:
        return low._replace(role="")
    same_shape = len(low.whole) == len(high.whole) and not (low.decimals or low.fraction or low.grouped)
    return low._replace(role=high.role) if high.role == "count" or (high.role == "year" and same_shape) else low


def parse_range(text: str, low: Amount, end: int, habits: Habits) -> tuple[Range, int, str] | None:
    """The range that `low`, which ends at `end`, opens."""
    at = after_space(text, end)
    connector = text[at : at + 1]
    if connector not in RANGE_CONNECTORS:
        return None
    floor = after_space(text, at + 1)
    # "5 -3" is two numbers, and "5: 3" no score.
    if (connector == "-" and at > end and floor == at + 1) or (connector == ":" and at == end and floor > at + 1):
        return None
    index = next((i for i in range(floor, min(floor + 6, len(text))) if "0" <= text[i] <= "9"), None)
    if index is None:
        return None
    left = opening(text, floor, index)
    if left.start != floor or text[index + 1 : index + 3].lstrip("0123456789").startswith(":"):
        return None
    if low.currency and not left.currency:
        left = left._replace(currency=low.currency_written if low.currency_written != "元" else "¥")
    high, stop, currency = parse_amount(text, index, left, habits)
    if in_word(text, stop) or (connector in "到至" and (high.unit != "%" or low.unit not in ("", "%"))):
        return None
    if all(
        a.bare and not (a.role or a.power or a.decimals or a.grouped) and is_recent_year(a.whole) for a in (low, high)
    ):
        high = high._replace(role="year")
    repeated = bool(low.unit or low.magnitude or (low.currency and index > floor and not high.magnitude))
    return Range(_shared(low, high), connector, high, repeated), stop, currency
