"""The report's tables below the overall figures. Each is cut to a fixed size, and links to its examples."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from asreval.metrics.columns import SLICE_KEY
from asreval.views import figures
from asreval.views.breakdowns import Breakdown, by_slice
from asreval.views.examples import Confusion
from asreval.views.grid import Bar, Entry, Format, Grid, figure, number
from asreval.views.html.topics import FLAG_COUNTS, Topics
from asreval.views.measures import ENTITIES, MeasureView, Tables
from asreval.views.overview import Overview
from asreval.views.ranking import Row, grouped, having, highest
from asreval.views.scans import Scan, is_one_of

_MOST_SLICES, _MOST_VALUES = 12, 50
_MOST_FOLDED_SLICES, _MOST_FOLDED_VALUES = 4, 15  # of the rates other than the main one
_MOST_CONFUSIONS, _MOST_KEYWORDS, _MOST_LABELS = 10, 25, 25
_OPS = ("substitution", "deletion", "insertion")
_KEYWORD_COUNTS = ("ref_count", "hyp_count", "hits", "sound_hits")


class Sliced(NamedTuple):
    shown: list[Grid]
    folded: list[Grid]


def kinds_of_error(rows: Sequence[Row], topics: Topics) -> Grid:
    most = max(row[name] for row in rows for name in figures.EDITS.values())

    def edits(name: str) -> Format:
        return lambda row: number(name)(row)._replace(bar=Bar.of(most, row[name]), system=row["system"])

    def flagged(name: str, link: str) -> Format:
        systems = topics.finder.systems
        links = {system: f"{link}&system={index}" for index, system in enumerate(systems)}
        return lambda row: number(name)(row)._replace(link=links.get(row["system"], "") if row[name] else "")

    columns = {name: edits(name) for name in figures.EDITS.values()}
    if any(row["unit"] == "mixed" for row in rows):
        columns |= {"Han rate": number("han_error_rate", ".2%"), "non-Han rate": number("non_han_error_rate", ".2%")}
    note = ""
    if any(row["han_substitutions"] for row in rows):
        columns["homophones"] = number("homophone_share", ".1%")
        note = "Homophones is the share of substituted Han characters that were replaced by one of the same sound."
    for flag, name in FLAG_COUNTS.items():
        if any(row[name] for row in rows):
            title = name.replace("_", " ")
            columns[title] = flagged(name, topics.flag(flag, title.capitalize()))
    return Grid.of(rows, columns).titled("Kinds of error", note)


def slices(overview: Overview, changes: pa.Table, topics: Topics) -> Sliced:
    run, systems = topics.finder.run, topics.finder.systems
    main, *others = rates = figures.sliced_rates(overview)
    names = list(dict.fromkeys([*SLICE_KEY, "unit", "errors", *(name for rate in rates for name in rate.columns)]))
    table = Scan(run, "slices").gather(names, is_one_of("system", systems))
    crossed = {",".join(names) for names in run.settings["by"] if len(names) > 1}

    def linked(breakdown: Breakdown) -> Grid:
        wrong = [value for value, rows in breakdown.rows.items() if any(row["errors"] for row in rows.values())]
        return breakdown.wide({} if breakdown.name in crossed else topics.slice(breakdown.name, wrong))

    shown = islice(by_slice(main, systems, table, changes, _MOST_VALUES), _MOST_SLICES)
    folded = [_folded(by_slice(rate, systems, table, changes, _MOST_FOLDED_VALUES)) for rate in others]
    return Sliced(list(map(linked, shown)), list(chain.from_iterable(folded)))


def measure(view: MeasureView, tables: Tables, topics: Topics) -> Sliced:
    systems = topics.finder.systems
    overall = view.overall(tables, systems, _MOST_LABELS)
    shown = overall.wide(topics.entities(list(overall.rows)) if view is ENTITIES else {})
    in_full = overall.long(view.more).titled("With intervals and counts")
    folded = _folded(view.slices(tables, systems, _MOST_FOLDED_VALUES))
    return Sliced([shown.titled(shown.title, view.note)], [in_full, *folded])


def _folded(breakdowns: Iterator[Breakdown]) -> list[Grid]:
    return [breakdown.wide() for breakdown in islice(breakdowns, _MOST_FOLDED_SLICES)]


def confusions(topics: Topics) -> dict[str, list[Grid]]:
    """For each system that has errors, a table for each op."""
    systems = topics.finder.systems
    table = Scan(topics.finder.run, "confusions").look_up(is_one_of("system", systems))
    top = {op: highest(having(table, "op", [op]), "count", _MOST_CONFUSIONS).to_pylist() for op in _OPS}
    links = topics.confusions({Confusion.of(row): row["count"] for rows in top.values() for row in rows})

    def of_op(op: str, rows: list[Row]) -> Grid:
        def pair(row: Row) -> Entry:
            return Entry(" → ".join(filter(None, (row["ref_token"], row["hyp_token"]))), link=links[Confusion.of(row)])

        def count(row: Row) -> Entry:
            return Entry(figure(row["count"]), bar=Bar.of(rows[0]["count"], row["count"]), system=row["system"])

        return Grid.of(rows, {"count": count}, [(f"{op}s", pair)])

    by_system = {op: grouped(rows, "system") for op, rows in top.items()}
    tables = {system: [of_op(op, own[system]) for op, own in by_system.items() if system in own] for system in systems}
    return {system: own for system, own in tables.items() if own}


def keywords(topics: Topics) -> Grid | None:
    """The terms with the most misses and false alarms, under each system's figures for all terms."""
    systems = topics.finder.systems
    table = Scan(topics.finder.run, "keywords").look_up(is_one_of("system", systems))
    if not len(table):
        return None
    faults = pc.subtract(pc.add(table["ref_count"], table["hyp_count"]), pc.multiply(table["hits"], 2))
    sums = table.append_column("faults", faults).group_by("keyword").aggregate([("faults", "sum")])
    top = sums.sort_by([("faults_sum", "descending"), ("keyword", "ascending")])[:_MOST_KEYWORDS].to_pylist()
    terms = {row["keyword"]: row["faults_sum"] for row in top}
    links, by_term = topics.keywords(terms), grouped(having(table, "keyword", terms).to_pylist(), "keyword")
    totals = table.group_by("system").aggregate([(name, "sum") for name in _KEYWORD_COUNTS])
    totals = totals.rename_columns([name.removesuffix("_sum") for name in totals.schema.names])

    def entries(term: Entry, rows: list[Row]) -> list[Entry]:
        by_system = {row["system"]: _recall(row) for row in rows}
        said = number("ref_count")(max(rows, key=lambda row: row["ref_count"]))
        return [term, said, *(by_system.get(system, Entry("-")) for system in systems)]

    rows = [entries(Entry(term, link=links.get(term, "")), by_term[term]) for term in terms]
    rows.insert(0, entries(Entry("", "all terms"), totals.to_pylist()))
    which = f"the {len(terms)} of {len(sums):,} terms" if len(sums) > len(terms) else "each term, first those"
    return Grid(["term", "said", *systems], rows, system_columns=len(systems)).titled(
        f"Recall of {which} with the most misses and false alarms",
        "In brackets: how often a term was heard where it was not said, and the recall when homophones count as right.",
    )


def _recall(row: Row) -> Entry:
    said, false_alarms = row["ref_count"], row["hyp_count"] - row["hits"]
    recall = row["hits"] / said if said else None
    asides = [f"{false_alarms:,} false"] * bool(false_alarms)
    if row["sound_hits"] > row["hits"]:
        asides.append(f"{row['sound_hits'] / said:.0%} by sound")
    precision = f"precision {figure(row['hits'] / row['hyp_count'] if row['hyp_count'] else None, '.1%')}"
    aside = f"({', '.join(asides)})" * bool(asides)
    return Entry(
        figure(recall, ".1%"), aside, order=recall, hint=precision, bar=Bar.of(1, recall), system=row["system"]
    )
