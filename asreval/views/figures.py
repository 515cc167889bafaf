"""The tables of overall figures, which the terminal and the report share."""

from collections.abc import Sequence

from asreval.views import grid
from asreval.views.breakdowns import Rate
from asreval.views.grid import Bar, Entry, Format, Grid, change, figure, interval, number, p_value, points
from asreval.views.overview import RATE_NAMES, Overview
from asreval.views.ranking import Row

_SIZES = {"utterances": number("utterances"), "tokens": number("ref_tokens")}
EDITS = {"sub": "substitutions", "del": "deletions", "ins": "insertions"}
SPEAKER_RATES = (
    Rate("cpWER", "cpwer", "ref_tokens", "tokens", "cpwer_"),
    Rate("tcpWER", "tcpwer", "ref_tokens", "tokens", "tcpwer_"),
    Rate("wrong speaker", "speaker_error_rate", "ref_tokens", "tokens", "speaker_"),
)


def sliced_rates(overview: Overview) -> list[Rate]:
    """The rates that `slices` has for this run, the main one first."""
    return [Rate(overview.rate, "wer", "ref_tokens", "tokens"), *SPEAKER_RATES * overview.judges_speakers]


def _with_bar(name: str, rows: Sequence[Row], scale: Sequence[str]) -> Format:
    """The bar's scale holds those rates of every row, and their intervals."""
    most = max(row[rate + bound] or 0 for row in rows for rate in scale for bound in ("", "_high"))

    def entry(row: Row) -> Entry:
        bar = Bar.of(most, row[name], row[f"{name}_low"], row[f"{name}_high"])
        return Entry(figure(row[name], ".2%"), order=row[name], bar=bar, system=row["system"])

    return entry


def systems(overview: Overview, rows: Sequence[Row]) -> Grid:
    def name(row: Row) -> Entry:
        marks = [mark for mark in overview.marks(row["system"]) if mark != row["system"]]
        return grid.system(row)._replace(aside=f"({', '.join(marks)})" if marks else "")

    def error_rate(row: Row) -> Entry:
        unit = RATE_NAMES[row["unit"]]
        return wer(row)._replace(aside=unit * (unit != overview.rate))

    wer = _with_bar("wer", rows, ["wer"])
    columns = {overview.rate: error_rate, "95% interval": interval("wer")}
    columns.setdefault("CER", number("cer", ".2%"))
    columns |= {"SER": number("ser", ".2%")} | {title: number(name) for title, name in EDITS.items()}
    return Grid.of(rows, columns | _SIZES, [("system", name)]).titled(
        "", "SER is the share of utterances with an error.", overview.method()
    )


def comparisons(rows: Sequence[Row], rate_title: str, baseline: str) -> Grid:
    columns: dict[str, Format] = {
        "points": change(),
        "95% interval": interval("delta", points),
        "p": p_value(),
    }
    if any(row["wer"] is not None for row in rows):
        columns[rate_title] = lambda row: Entry(f"{figure(row['baseline_wer'], '.2%')} to {figure(row['wer'], '.2%')}")
    if any(row["mae_delta"] is not None for row in rows):
        columns |= {"MAE ms": change("mae_", "{:+.1f}".format), "MAE p": p_value("mae_")}
    labels = [("system", grid.system), ("verdict", lambda row: Entry(grid.direction(row), tone=grid.direction(row)))]
    return Grid.of(rows, columns | {"utterances": number("utterances")}, labels).titled(
        f"Against {baseline}",
        "The figures are over the utterances that were compared. A change is clear when its interval leaves out 0.",
    )


def timing(rows: Sequence[Row]) -> Grid:
    def untimed(row: Row) -> str:
        has_none = row["on_time_f1"] is None or (row["hits"] and not row["timed_hits"])
        return "no word of the hypothesis has a time" if has_none else ""

    columns = {
        "on-time F1": number("on_time_f1", ".3f"),
        "match F1": number("match_f1", ".3f"),
        "IoU": number("mean_iou", ".3f"),
        "MAE": number("mae_ms", ",.1f"),
        "RMSE": number("rmse_ms", ",.1f"),
        "start bias": number("start_bias_ms", "+,.1f"),
        "end bias": number("end_bias_ms", "+,.1f"),
        "median": number("median_error_ms", ",.1f"),
        "p90": number("p90_error_ms", ",.1f"),
        "hits timed": number("timed_share", ".1%"),
    }
    on_time = f"on time is within {rows[0]['tolerance_ms']} ms"
    return Grid.of(rows, columns, instead=untimed).titled(
        f"Word times in ms; {on_time}, and a positive bias is late",
        f"Errors are in ms, and {on_time}.",
        "Bias is the hypothesis's time less the reference's: positive is late, and negative is early.",
        "MAE, RMSE, median and p90 are over starts and ends, without their sign.",
    )


def speakers(rows: Sequence[Row]) -> Grid:
    def with_interval(name: str) -> Format:
        figure_of = _with_bar(name, rows, [rate.column for rate in SPEAKER_RATES])
        return lambda row: figure_of(row)._replace(aside="" if row[name] is None else f"({interval(name)(row).text})")

    columns = {rate.title: with_interval(rate.column) for rate in SPEAKER_RATES}
    return Grid.of(rows, columns).titled(
        "Speakers, with 95% intervals",
        "cpWER pairs each recording's speakers for the fewest errors; tcpWER also wants the words close in time.",
        "Wrong speaker is the share of hits and substitutions that went to a speaker other than the paired one.",
    )


def speaker_comparisons(rows: Sequence[Row], baseline: str) -> Grid:
    def with_interval(prefix: str) -> Format:
        spread = interval(f"{prefix}delta", points)
        return lambda row: (entry := change(prefix)(row))._replace(text=f"{entry.text} ({spread(row).text})")

    columns = {rate.title: with_interval(rate.change_prefix) for rate in SPEAKER_RATES}
    return Grid.of(rows, columns).titled(f"Speakers against {baseline}, in points")
