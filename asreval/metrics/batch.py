"""The one scoring function, which both engines call."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from asreval.align.alignment import MAX_TOKENS
from asreval.align.limits import require_within_limits
from asreval.align.scorer import Scorer, cut_pairs, scorer_for
from asreval.align.word_times import TimedSide, lend_times
from asreval.metrics import tallies
from asreval.metrics.columns import Columns
from asreval.metrics.labels import Labels
from asreval.metrics.metric import Measured
from asreval.metrics.plan import ScoringPlan
from asreval.metrics.rows import Rows
from asreval.metrics.scored import Scored
from asreval.metrics.timed_rows import TimedRows
from asreval.support.arrays import Array, build_table, is_valid, null_unless, run_starts, strings, to_arrow
from asreval.support.garbage import collector_paused
from asreval.support.values import filled
from asreval.text.languages.registry import family_of

BATCH_BYTES = 3_000_000  # of input scored at once: enough to spread each step's cost, few enough to stay in cache
_UNMATCHED, _NULL, _INVALID, _TOO_LONG = range(1, 5)
_REASONS = strings(
    [
        "",
        "no reference has this id",
        "reference is null",
        "reference is not valid UTF-8",
        f"reference has over {MAX_TOKENS:,} tokens",
    ]
)

_Found = tuple[str, Columns]  # rows of the table with that name


def score_batch(plan: ScoringPlan, batch: pa.RecordBatch) -> Iterator[tuple[str, pa.Table]]:
    """Manifest rows in; out come rows of the tables that the plan names, each with its table's name."""
    schemas = plan.row_tables() | plan.sum_tables()
    size = BATCH_BYTES * (2 if plan.timed else 1)  # times are most of a timed row's bytes
    for part in [batch] if plan.together else in_parts(batch, size):
        with collector_paused():
            results = list(_score(plan, part))
        for name, columns in results:
            if rows := len(next(iter(columns.values()))):
                yield name, build_table(schemas[name], columns, rows)


def in_parts(batch: pa.RecordBatch, size: int = BATCH_BYTES) -> list[pa.RecordBatch]:
    """Slices of about `size` bytes, or of one row where a row is larger."""
    if batch.num_rows < 2 or batch.nbytes <= 1.5 * size:
        return [batch] * (batch.num_rows > 0)
    count = min(-(-batch.nbytes // size), batch.num_rows)
    cuts = [batch.num_rows * index // count for index in range(count + 1)]
    parts = [batch.slice(start, end - start) for start, end in pairwise(cuts)]
    # Slices of a dictionary column each count the whole dictionary, so cutting again would not shrink them.
    if sum(part.nbytes for part in parts) > 1.2 * batch.nbytes:
        return parts
    return [smaller for part in parts for smaller in in_parts(part, size)]


def _score(plan: ScoringPlan, batch: pa.RecordBatch) -> Iterator[_Found]:
    parts = []
    for family, rows in _by_family(batch):
        for outcome in _aligned(plan, scorer_for(plan.profile, family), rows):
            if isinstance(outcome, Scored):
                parts.append(outcome)
            else:
                yield outcome
    measured = [metric.measure_together(parts) for metric in plan.metrics]
    for scored, *of_metrics in zip(parts, *measured, strict=True):
        yield from _tallied(scored, of_metrics)


def _by_family(batch: pa.RecordBatch) -> Iterator[tuple[str, pa.RecordBatch]]:
    languages = Rows(batch).languages
    members = defaultdict(set)
    for language in languages[run_starts(languages)].tolist():
        members[family_of(language)].add(language)
    for family, codes in members.items():
        yield family, batch if len(members) == 1 else batch.filter(to_arrow(np.isin(languages, list(codes))))


class _Side(NamedTuple):
    text: pa.Array  # null where the side is absent or invalid
    invalid: Array
    timed: TimedSide | None = None


def _read_side(plan: ScoringPlan, scorer: Scorer, rows: Rows, side: str, languages: Array) -> _Side:
    """Where a side has no text, its words are joined."""

    def name_of(row: int) -> str:
        return f"the {side} of {rows.label('utt_id')[row].as_py()!r}"

    given, invalid = rows.text(side)
    require_within_limits(given, name_of)
    if not plan.timed and not (f"{side}_words" in rows and given.null_count):
        return _Side(given, invalid)
    words = rows.words(side)
    joined = words.joined()
    require_within_limits(joined[0], name_of)
    absent = ~is_valid(given) & (invalid | ~words.given)
    text = null_unless(~absent, joined[0] if given.null_count == len(given) else pc.coalesce(given, joined[0]))
    timed = lend_times(scorer, filled(text), words, joined, languages) if plan.timed else None
    return _Side(text, invalid | (absent & rows.present(f"{side}_words")), timed)


def _aligned(plan: ScoringPlan, scorer: Scorer, batch: pa.RecordBatch) -> Iterator[Scored | _Found]:
    """What is to be written of the rows that are rejected, and then the others, aligned."""
    rows = Rows(batch)
    languages = rows.languages
    ref, hyp = (_read_side(plan, scorer, rows, side, languages) for side in ("ref", "hyp"))
    if ref.timed and hyp.timed:
        said, heard = ref.timed.tokenized, hyp.timed.tokenized
    elif any(metric.needs_written_text for metric in plan.metrics):
        said, heard = (scorer.tokenize(filled(side.text), languages, with_source=True) for side in (ref, hyp))
    else:
        pairs = cut_pairs(plan.profile, filled(ref.text), filled(hyp.text), languages)
        said, heard = scorer.tokenize_both(pairs, languages)
    unmatched = ~rows.present("has_ref") if plan.joined else np.zeros(rows.size, bool)
    reasons = np.select(
        [unmatched, ref.invalid, ~is_valid(ref.text), said.row_lengths() > MAX_TOKENS],
        [_UNMATCHED, _INVALID, _NULL, _TOO_LONG],
    )
    if reasons.any():
        yield from _rejected(plan, Rows(batch.filter(to_arrow(reasons > 0))), reasons[reasons > 0])
        if not reasons.all():
            yield from _aligned(plan, scorer, batch.filter(to_arrow(reasons == 0)))
        return
    compared = scorer.compare(said, heard)
    timed = TimedRows(compared, ref.timed, hyp.timed) if ref.timed and hyp.timed else None
    yield Scored(plan, scorer, rows, {"ref": ref.text, "hyp": hyp.text}, timed.compared if timed else compared, timed)


def _tallied(scored: Scored, measured: list[Measured]) -> Iterator[_Found]:
    labels = scored.labels
    counts = {name: values for found in measured for name, values in found.counts.items()}
    utterances: Columns = dict(labels.grouping)
    for metric, found in zip(scored.plan.metrics, measured, strict=True):
        figures = counts | metric.rates(counts) | found.columns
        utterances |= {column.name: figures[column.name] for column in metric.utterance_columns}
        for name, x, y, _ in metric.ratios(counts):
            yield from (("units", part) for part in tallies.uncertainty(labels.slices, labels.cluster, x, y, name))
        yield from found.tables
    yield "utterances", utterances
    yield from (("totals", part) for part in tallies.totals(labels.slices, counts))


def _rejected(plan: ScoringPlan, rows: Rows, reasons: Array) -> Iterator[_Found]:
    nothing = np.zeros(rows.size, np.int64)
    labels = Labels(plan, rows, nothing, nothing)
    yield "rejects", labels.key | {"reason": _REASONS.take(to_arrow(reasons))}
    counts = {"unmatched": reasons == _UNMATCHED, "rejected": reasons != _UNMATCHED}
    yield from (("totals", part) for part in tallies.totals(labels.slices, counts))
