"""The one scoring function, which both engines call."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from asreval.align.alignment import MAX_TOKENS
from asreval.align.scorer import Compared, Counts, Scorer, cut_pairs, family_of, scorer_for
from asreval.align.word_times import TimedSide, lend_times
from asreval.metrics import tallies
from asreval.metrics.diagnosis import flags, han_counts
from asreval.metrics.keywords import count_keywords
from asreval.metrics.outputs import KEY, ScoringPlan
from asreval.metrics.rates import error_rates, timing_rates
from asreval.metrics.rows import Rows
from asreval.metrics.slicing import LENGTH, Slice, range_labels, slices_of_rows
from asreval.metrics.tallies import Columns
from asreval.metrics.timed_rows import TimedRows, word_pairs
from asreval.metrics.timing import CLOCK_SUMS
from asreval.support.arrays import Array, build_table, bytes_of, is_valid, null_unless, run_starts, strings, to_arrow
from asreval.support.garbage import collector_paused
from asreval.support.values import filled, null_if_empty
from asreval.text import alternatives
from asreval.text.languages.codes import UNKNOWN

BATCH_BYTES = 3_000_000  # of input scored at once: enough to spread each step's cost, few enough to stay in cache
_LONGEST_DURATION = 10**7  # seconds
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
_SCRIPTS = strings([UNKNOWN, "en", "zh", "mixed"])


def score_batch(plan: ScoringPlan, batch: pa.RecordBatch) -> Iterator[tuple[str, pa.Table]]:
    """Manifest rows in; out come rows of the tables that the plan names, each with its table's name."""
    schemas = plan.row_tables() | plan.sum_tables()
    for part in in_parts(batch, BATCH_BYTES * (2 if plan.timed else 1)):  # times are most of a timed row's bytes
        for family, rows in _by_family(part):
            with collector_paused():
                results = list(_score(plan, scorer_for(plan.profile, family), rows))
            for name, columns in results:
                if size := len(next(iter(columns.values()))):
                    yield name, build_table(schemas[name], columns, size)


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
    given, invalid = rows.text(side)
    if not plan.timed and not (f"{side}_words" in rows and given.null_count):
        return _Side(given, invalid)
    words = rows.words(side, plan.ms_per_unit[side == "hyp"])
    joined = words.joined()
    absent = ~is_valid(given) & (invalid | ~words.given)
    text = null_unless(~absent, joined[0] if given.null_count == len(given) else pc.coalesce(given, joined[0]))
    timed = lend_times(scorer, filled(text), words, joined, languages) if plan.timed else None
    return _Side(text, invalid | (absent & rows.present(f"{side}_words")), timed)


def _score(plan: ScoringPlan, scorer: Scorer, batch: pa.RecordBatch) -> Iterator[tuple[str, Columns]]:
    rows = Rows(batch)
    languages = rows.languages
    ref, hyp = (_read_side(plan, scorer, rows, side, languages) for side in ("ref", "hyp"))
    if ref.timed and hyp.timed:
        said, heard = ref.timed.tokenized, hyp.timed.tokenized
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
            yield from _score(plan, scorer, batch.filter(to_arrow(reasons == 0)))
        return
    compared = scorer.compare(said, heard)
    timed = TimedRows(compared, ref.timed, hyp.timed) if ref.timed and hyp.timed else None
    texts = {"ref": ref.text, "hyp": hyp.text}
    yield from _scored(plan, scorer, rows, timed.compared if timed else compared, timed, texts)


def _scored(
    plan: ScoringPlan, scorer: Scorer, rows: Rows, compared: Compared, timed: TimedRows | None, texts: Columns
) -> Iterator[tuple[str, Columns]]:
    duration = rows.numbers("duration")
    duration[~((duration >= 0) & (duration <= _LONGEST_DURATION))] = np.nan
    counts = compared.character_counts | compared.token_counts | han_counts(compared) | flags(compared)
    counts |= timed.sums(plan.tolerances) if timed else {}
    counts |= {
        "utterances": np.ones(rows.size, bool),
        "wrong_utterances": counts["errors"] > 0,
        "missing": ~is_valid(texts["hyp"]),
        "duration_ms": np.rint(np.nan_to_num(duration) * 1000).astype(np.int64),
        "with_duration": ~np.isnan(duration),
    }
    labels = _labels(plan, rows, counts)
    slices = list(slices_of_rows(labels["system"], labels, plan.by))
    system = slices[0].system
    cluster = null_if_empty(rows.label("cluster"))
    key = {name: labels[name] for name in KEY}
    timing: Columns = timed.texts() | timing_rates(counts, plan.headline_tolerance) if timed else {}
    yield "utterances", {
        **key,
        "lang": labels["lang"], "cluster": cluster, "slices": _as_map(plan, labels), "duration": duration,
        **{side: _readable(text) for side, text in texts.items()},
        **compared.texts(),
        **counts,
        **error_rates(counts),
        **{flag.removesuffix("s"): counts[flag] for flag in ("hallucinations", "loops", "long_deletions")},
        **timing,
    }  # fmt: skip
    yield from _totals(slices, counts)
    for part in tallies.uncertainty(slices, cluster, counts["errors"], counts["ref_tokens"]):
        yield "units", part
    yield "confusions", tallies.confusions(compared, system)
    for found in count_keywords(scorer, compared, plan.keywords, rows.keywords()):
        yield "keywords", tallies.keywords(found, system)
    identity = [key["utt_id"], texts["ref"], *([timing["ref_times"]] if timed else [])]
    clocks = {name: counts[name] for name in CLOCK_SUMS if timed}
    yield "references", tallies.references(system, key["dataset"], identity, clocks)
    if timed:
        yield from (("histogram", part) for part in tallies.histogram(slices, *timed.spans.binned_errors()))
    if plan.word_table:
        pair_rows, pairs = word_pairs(compared, timed)
        yield "words", {name: column.take(to_arrow(pair_rows)) for name, column in key.items()} | pairs


def _rejected(plan: ScoringPlan, rows: Rows, reasons: Array) -> Iterator[tuple[str, Columns]]:
    nothing = np.zeros(rows.size, np.int64)
    labels = _labels(plan, rows, {"ref_tokens": nothing, "han_tokens": nothing})
    yield "rejects", {name: labels[name] for name in KEY} | {"reason": _REASONS.take(to_arrow(reasons))}
    slices = list(slices_of_rows(labels["system"], labels, plan.by))
    yield from _totals(slices, {"unmatched": reasons == _UNMATCHED, "rejected": reasons != _UNMATCHED})


def _totals(slices: list[Slice], counts: Counts) -> Iterator[tuple[str, Columns]]:
    return (("totals", part) for part in tallies.totals(slices, counts))


def _labels(plan: ScoringPlan, rows: Rows, counts: Counts) -> dict[str, pa.Array]:
    """The key, the language and the columns to slice by. Without a label, the reference's script tells the language."""
    labels = {name: rows.label(name) for name in KEY}
    labels["dataset"] = null_if_empty(labels["dataset"])
    han, length = counts["han_tokens"], counts["ref_tokens"]
    languages = rows.languages
    codes = np.array(sorted(set(languages[run_starts(languages)].tolist())))
    which = codes.searchsorted(languages)
    by_script = len(codes) + (han < length) + 2 * (han > 0)
    names = pa.concat_arrays([strings(codes.tolist()), _SCRIPTS])
    labels["lang"] = names.take(to_arrow(np.where(languages == UNKNOWN, by_script, which)))
    for index, name in enumerate(plan.slice_columns):
        if name in plan.ranges:
            values = length.astype(float) if name == LENGTH else rows.numbers(f"by{index}")
            labels[name] = range_labels(values, plan.ranges[name])
        else:
            labels[name] = rows.label(f"by{index}")
    return labels


def _as_map(plan: ScoringPlan, labels: dict[str, pa.Array]) -> pa.Array:
    size, width = len(labels["system"]), len(plan.slice_columns)
    cells = np.arange(size * width)
    values = pa.concat_arrays([strings([]), *(labels[name] for name in plan.slice_columns)])
    return pa.MapArray.from_arrays(
        to_arrow(np.arange(size + 1, dtype=np.int32) * width),
        strings(plan.slice_columns).take(to_arrow(cells % max(width, 1))),
        values.take(to_arrow(cells.reshape(width, size).T.ravel())),
    )


def _readable(texts: pa.Array) -> pa.Array:
    """Alternatives in NIST's own notation."""
    data, (first, second, _) = bytes_of(texts), alternatives.BEGIN.encode()  # the markers differ in their last byte
    if (data[(data[:-1] == first).nonzero()[0] + 1] == second).any():
        for marker, sign in zip((alternatives.BEGIN, alternatives.OR, alternatives.END), "{/}", strict=True):
            texts = pc.replace_substring(texts, marker, sign)
    return texts
