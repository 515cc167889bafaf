"""The one scoring function, which both engines call."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from asreval.arrays import Array, build_table, bytes_of, is_valid, one_chunk, strings, to_arrow, to_numpy
from asreval.scoring import tallies
from asreval.scoring.alignment import MAX_TOKENS
from asreval.scoring.diagnosis import flags, han_counts
from asreval.scoring.keywords import count_keywords
from asreval.scoring.outputs import KEY, ScoringPlan
from asreval.scoring.rates import error_rates, timing_rates
from asreval.scoring.rows import Rows, filled
from asreval.scoring.scorer import Compared, Counts, Scorer, family_of, scorer_for
from asreval.scoring.slicing import LENGTH, Slice, range_labels, slices_of_rows
from asreval.scoring.tallies import Columns
from asreval.scoring.timed_rows import TimedRows, word_pairs
from asreval.scoring.timing import CLOCK_SUMS
from asreval.scoring.words import lend_times
from asreval.text import alternatives
from asreval.text.languages import UNKNOWN

BATCH_BYTES = (
    3_000_000  # of input scored at once: enough to spread each step's cost, few enough to stay in cache
)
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
    for part in in_parts(batch):
        for family, rows in _by_family(part):
            for name, columns in _score(plan, scorer_for(plan.profile, family), rows):
                if size := len(next(iter(columns.values()))):
                    yield name, build_table(schemas[name], columns, size)


def in_parts(batch: pa.RecordBatch) -> list[pa.RecordBatch]:
    """Slices of about `BATCH_BYTES`, or of one row where a row is larger."""
    if batch.num_rows < 2 or batch.nbytes <= BATCH_BYTES:
        return [batch] * (batch.num_rows > 0)
    cuts = np.unique(np.linspace(0, batch.num_rows, -(-batch.nbytes // BATCH_BYTES) + 1).astype(int)).tolist()
    return [part for start, end in pairwise(cuts) for part in in_parts(batch.slice(start, end - start))]


def _by_family(batch: pa.RecordBatch) -> Iterator[tuple[str, pa.RecordBatch]]:
    languages = Rows(batch).languages()
    members = defaultdict(list)
    for language in np.unique(languages).tolist():
        members[family_of(language)].append(language)
    for family, codes in members.items():
        yield family, batch if len(members) == 1 else batch.filter(to_arrow(np.isin(languages, codes)))


def _score(plan: ScoringPlan, scorer: Scorer, batch: pa.RecordBatch) -> Iterator[tuple[str, Columns]]:
    rows = Rows(batch)
    languages = rows.languages()
    texts, sides, timed_sides, absent, invalid = {}, {}, {}, {}, {}
    for side, ms_per_unit in zip(("ref", "hyp"), plan.ms_per_unit, strict=True):
        text, invalid[side] = rows.text(side)
        absent[side] = ~is_valid(text)
        if plan.timed or (f"{side}_words" in rows and text.null_count):
            words = rows.words(side, ms_per_unit)
            absent[side] &= invalid[side] | ~words.given
            invalid[side] |= absent[side] & rows.present(f"{side}_words")
            text = _where(~invalid[side], text, "")
            text, timed_sides[side] = lend_times(scorer, text if side in rows else None, words, languages)
            sides[side] = timed_sides[side].tokenized
        else:
            sides[side] = scorer.tokenize(filled(text), languages)
        texts[side] = _where(~absent[side], text)
    ref = sides["ref"]
    too_long = ref.row_lengths() > MAX_TOKENS
    unmatched = ~rows.present("has_ref") if plan.joined else np.zeros(rows.size, bool)
    reasons = np.select(
        [unmatched, invalid["ref"], absent["ref"], too_long], [_UNMATCHED, _INVALID, _NULL, _TOO_LONG]
    )
    if reasons.any():
        yield from _rejected(plan, Rows(batch.filter(to_arrow(reasons > 0))), reasons[reasons > 0])
        if not reasons.all():
            yield from _score(plan, scorer, batch.filter(to_arrow(reasons == 0)))
        return
    compared = scorer.compare(ref, sides["hyp"])
    timed = TimedRows(compared, timed_sides["ref"], timed_sides["hyp"]) if plan.timed else None
    yield from _scored(plan, scorer, rows, timed.compared if timed else compared, timed, texts)


def _scored(
    plan: ScoringPlan, scorer: Scorer, rows: Rows, compared: Compared, timed: TimedRows | None, texts: Columns
) -> Iterator[tuple[str, Columns]]:
    duration = rows.numbers("duration")
    duration[~((duration >= 0) & (duration <= _LONGEST_DURATION))] = np.nan
    counts = compared.token_counts | compared.character_counts | han_counts(compared) | flags(compared)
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
    cluster = rows.label("cluster")
    cluster = _where(to_numpy(pc.binary_length(cluster), np.int32) > 0, cluster)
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
    labels["dataset"] = _where(to_numpy(pc.binary_length(labels["dataset"]), np.int32) > 0, labels["dataset"])
    han, length = counts["han_tokens"], counts["ref_tokens"]
    codes, which = np.unique(rows.languages(), return_inverse=True)
    by_script = len(codes) + (han < length) + 2 * (han > 0)
    names = pa.concat_arrays([strings(codes.tolist()), _SCRIPTS])
    labels["lang"] = names.take(to_arrow(np.where(codes[which] == UNKNOWN, by_script, which)))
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


def _where(kept: Array, texts: pa.Array, otherwise: str | None = None) -> pa.Array:
    if kept.all():
        return texts
    other = pa.nulls(1, pa.string()) if otherwise is None else strings([otherwise])
    return one_chunk(pc.if_else(to_arrow(kept), texts, other[0]))


def _readable(texts: pa.Array) -> pa.Array:
    """Alternatives in NIST's own notation."""
    if alternatives.BEGIN.encode() in bytes_of(texts).tobytes():
        for marker, sign in zip((alternatives.BEGIN, alternatives.OR, alternatives.END), "{/}", strict=True):
            texts = pc.replace_substring(texts, marker, sign)
    return texts
