"""A table of figures, ready to be printed or put on a page."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from asreval.views.ranking import Row

BETTER, WORSE, UNCLEAR = "better", "worse", "no clear change"


class Bar(NamedTuple):
    """A figure and its interval, as shares of the room."""

    value: float
    low: float | None = None
    high: float | None = None

    @classmethod
    def of(cls, most: float, value: float | None, low: float | None = None, high: float | None = None) -> "Bar | None":
        if value is None or not most:
            return None
        return cls(value / most) if low is None or high is None else cls(value / most, low / most, min(high / most, 1))


class Entry(NamedTuple):
    """A terminal prints the text and the aside. The rest is for a page."""

    text: str
    aside: str = ""
    tone: str = ""  # BETTER or WORSE: of the aside, or else of the text
    order: float | None = None  # what its column sorts by
    hint: str = ""
    bar: Bar | None = None
    link: str = ""
    system: str | None = None  # that it names or belongs to

    @property
    def whole(self) -> str:
        return f"{self.text} {self.aside}".strip()


Format = Callable[[Row], Entry]
Statement = Callable[[Row], str]  # why a row has no figures, if it has none


def no_statement(row: Row) -> str:
    return ""


def system(row: Row) -> Entry:
    return Entry(row["system"], system=row["system"])


@dataclass
class Grid:
    header: list[str]
    rows: list[list[Entry]]  # the last entry of a short row is a statement, in the place of the figures
    text_columns: int = 1
    title: str = ""
    notes: list[str] = field(default_factory=list)  # what its figures mean
    system_columns: int = 0  # the last so many are headed by systems' names

    @classmethod
    def of(
        cls,
        rows: Iterable[Row],
        columns: Mapping[str, Format],
        labels: Sequence[tuple[str, Format]] = (("system", system),),
        instead: Statement = no_statement,
    ) -> "Grid":
        """The columns of `labels` say what each row is, and those of figures follow."""

        def entries(row: Row) -> list[Entry]:
            statement = instead(row)
            figures = [Entry(statement)] if statement else [entry(row) for entry in columns.values()]
            return [entry(row) for _, entry in labels] + figures

        return cls([*(title for title, _ in labels), *columns], list(map(entries, rows)), len(labels))

    @cached_property
    def barred(self) -> set[int]:
        """The columns that have bars."""
        return {index for row in self.rows for index, entry in enumerate(row) if entry.bar}

    def titled(self, title: str, *notes: str) -> "Grid":
        return replace(self, title=title, notes=list(filter(None, notes)))

    def without(self, *titles: str) -> "Grid":
        kept = [index for index, title in enumerate(self.header) if index < self.text_columns or title not in titles]
        rows = [row if len(row) < len(self.header) else [row[index] for index in kept] for row in self.rows]
        return replace(self, header=[self.header[index] for index in kept], rows=rows)


def figure(value: float | None, style: str = ",") -> str:
    return "-" if value is None else format(value, style)


def points(change: float | None) -> str:
    """A difference between two rates."""
    return figure(None if change is None else 100 * change, "+z.2f")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def clock(seconds: float) -> str:
    minutes, tenths = divmod(round(seconds * 10), 600)
    return (f"{minutes // 60}:{minutes % 60:02}" if minutes >= 60 else str(minutes)) + f":{tenths / 10:04.1f}"


def direction(row: Row, prefix: str = "", higher_is_better: bool = False) -> str:
    """A change is clear when its interval leaves out zero."""
    low, high = row[f"{prefix}delta_low"], row[f"{prefix}delta_high"]
    if low is None or low <= 0 <= high:
        return UNCLEAR
    return BETTER if (low > 0) == higher_is_better else WORSE


def text(name: str) -> Format:
    return lambda row: Entry(row[name] or "")


def number(name: str, style: str = ",") -> Format:
    return lambda row: Entry(figure(row[name], style), order=row[name])


def interval(name: str, written: Callable[[float], str] = "{:.2%}".format) -> Format:
    def entry(row: Row) -> Entry:
        low, high = row[f"{name}_low"], row[f"{name}_high"]
        if low is None:
            return Entry("-" if row[name] is None else "too few units")
        return Entry(f"{written(low)} to {written(high)}")

    return entry


def change(prefix: str = "", written: Callable[[float], str] = points, higher_is_better: bool = False) -> Format:
    def entry(row: Row) -> Entry:
        if (delta := row[f"{prefix}delta"]) is None:
            return Entry("-")
        return Entry(written(delta), tone=direction(row, prefix, higher_is_better), order=delta)

    return entry


def p_value(prefix: str = "") -> Format:
    def entry(row: Row) -> Entry:
        value = row[f"{prefix}p_value"]
        return Entry("<0.001" if value is not None and value < 0.001 else figure(value, ".3f"), order=value)

    return entry
