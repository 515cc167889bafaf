"""Chinese numerals: the ways to say a string of digits."""

from functools import cache, lru_cache
from typing import Any

from asreval.text.languages.mixed.tables import spoken
from asreval.text.numbers.cardinals import Cardinals
from asreval.text.patterns import NOTHING, Choice, Pattern, allowed, default_reading, either, optional

LONGEST_CARDINAL = 16
ER = Choice("二", "两")
LIANG = Choice("两", "二")
_YI = Choice("一", "幺")
_YAO = Choice("幺", "一")


def words() -> dict[str, Any]:
    return spoken("chinese")


@cache
def cardinals() -> Cardinals:
    sizes = {"十": 10, "百": 100, "千": 1000, "万": 10**4, "亿": 10**8}
    values = {name: int(digit) for digit, name in digit_names().items()}
    return Cardinals(values | sizes | {"两": 2}, sizes.keys(), 10**4, "零", "点")


@cache
def digit_names() -> dict[str, str]:
    return dict(zip("0123456789", words()["digits"], strict=True))


@cache
def _below_hundred(number: int) -> str:
    from cn2an import an2cn

    return str(an2cn(number))


def _spelled(number: int) -> str:
    """Put together from small numbers, since each call of the library is slow."""
    for size, name in ((10**8, "亿"), (10**4, "万"), (1000, "千"), (100, "百")):
        if number >= size:
            head, rest = divmod(number, size)
            if not rest:
                return _spelled(head) + name
            tail = _spelled(rest)
            gap = "零" if rest < size // 10 else ""
            return _spelled(head) + name + gap + ("一" if tail[0] == "十" else "") + tail
    return _below_hundred(number)


@lru_cache(maxsize=4096)
def _cardinal(number: int) -> Pattern:
    spelled = _spelled(number)
    parts: list[Pattern] = [allowed("一")] if spelled[0] == "十" else []
    for index, character in enumerate(spelled):
        before, after = spelled[index - 1 : index], spelled[index + 1 : index + 2]
        if character == "二" and after and after in "百千万亿" and before != "十":
            parts.append(LIANG if not before or after == "千" else ER)
        elif character == "一" and after == "十" and before:
            parts.append(optional("一"))
        elif character == "零" and spelled[index + 2 : index + 3] in ("百", "千"):
            parts.append(optional("零"))
        elif character in "万亿" and before and before in "十百千" and after and after not in "零亿":
            parts += [character, allowed("零")]
        else:
            parts.append(character)
    # The last place is left unsaid when it comes straight after the one above: 一万五.
    if len(spelled) >= 4 and spelled[-3] + spelled[-1] in ("百十", "千百", "万千"):
        return *parts[:-2], Choice(tuple(parts[-2:]), spelled[-2])
    return tuple(parts)


def cardinal(digits: str) -> Pattern:
    return _cardinal(int(digits)) if len(digits) <= LONGEST_CARDINAL else one_by_one(digits)


@lru_cache(maxsize=4096)
def _cardinal_tokens(number: int) -> tuple[str, ...]:
    spelled = _spelled(number)
    return default_reading(_cardinal(number)) if "二" in spelled[:-1] else tuple(spelled)


def cardinal_tokens(digits: str) -> tuple[str, ...]:
    """The default reading of `cardinal`, mostly without building the pattern."""
    return _cardinal_tokens(int(digits)) if len(digits) <= LONGEST_CARDINAL else digit_tokens(digits)


def digit_tokens(digits: str) -> tuple[str, ...]:
    return tuple(map(digit_names().__getitem__, digits))


def one_by_one(digits: str, dialled: bool = False) -> Pattern:
    """Digit by digit; in a number that is dialled, 1 is 幺 by default."""
    one, names = _YAO if dialled else _YI, digit_names()
    return tuple(one if digit == "1" else names[digit] for digit in digits)


def code(digits: str, dialled: bool = False) -> Pattern:
    """Digits that may be no quantity: one by one, or as a cardinal."""
    options = [one_by_one(digits, dialled)]
    if 2 <= len(digits) <= LONGEST_CARDINAL and (digits[0] != "0" or len(digits) == 2):
        options.append(cardinal(digits))
    return either(*options)


def integer(digits: str) -> Pattern:
    """As `code`, with the cardinal first."""
    if len(digits) > LONGEST_CARDINAL or (digits[0] == "0" and len(digits) > 1):
        return code(digits)
    return ER if digits == "2" else Choice(cardinal(digits), one_by_one(digits))


def decimal(whole: str, decimals: str) -> Pattern:
    head = ER if whole == "2" else cardinal(whole or "0")
    significant = decimals.rstrip("0")
    endings: list[Pattern] = [("点", one_by_one(decimals)) if decimals else NOTHING]
    if significant != decimals:
        endings.append(("点", one_by_one(significant)) if significant else NOTHING)
    reading = (head, either(*endings))
    is_half = significant == "5" and not whole.strip("0")
    return Choice(reading, "半", tuple("二分之一")) if is_half else reading


def roughly(low: str, high: str) -> list[Pattern]:
    """Neighbouring numbers, said with their common words once: 二三十, 十五六, 三五百."""
    if max(len(low), len(high)) > LONGEST_CARDINAL:
        return []
    first, second = (_spelled(int(digits)) for digits in (low, high))
    first = "一" + first if first[0] == "十" != second[0] else first
    differences = [place for place, pair in enumerate(zip(first, second, strict=False)) if pair[0] != pair[1]]
    if len(first) != len(second) or len(differences) != 1:
        return []
    place = differences[0]
    if (pair := first[place] + second[place]) not in words()["digits"][1:] and pair != "三五":
        return []
    said = [ER if word == "二" else word for word in first[: place + 1] + second[place:]]
    if place > 1 and first[place + 1 :] in ("十", "百", "千"):  # 一百二三
        said[-1] = optional(said[-1])
    return [tuple(said)]


def count(digits: str) -> Pattern:
    """A number of things."""
    return LIANG if digits in ("2", "02") else cardinal(digits)
