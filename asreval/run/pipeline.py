"""A run, from its settings to its tables."""

import datetime
import json
import os
import time
import weakref
from contextlib import ExitStack
from functools import partial

import numpy as np
import pyarrow as pa

from asreval import __version__
from asreval.engines.frames import Engine, Frame, Outputs, keep
from asreval.gate.comparisons import Gate, comparison_table, pair_with_baseline
from asreval.inputs.options import ReadOptions
from asreval.metrics.batch import score_batch
from asreval.metrics.outputs import ScoringPlan
from asreval.metrics.slicing import all_slices
from asreval.run import checks
from asreval.run.engine_choice import engine_for, given_inputs
from asreval.run.manifest import Manifest, build_manifest
from asreval.run.results import Results
from asreval.run.settings import MS_PER_UNIT, Settings
from asreval.run.sources import is_spark_frame
from asreval.support.arrays import build_table, strings, to_arrow
from asreval.support.errors import AsrevalError, UsageError
from asreval.support.storage import Location, list_files
from asreval.tables.commit import staged_run
from asreval.tables.figures import figure_tables, in_order, keyword_table
from asreval.tables.intervals import merged_moments
from asreval.tables.schemas import SCHEMA_VERSION, SCHEMAS
from asreval.tables.store import open_run


def run(settings: Settings) -> Results:
    started = time.monotonic()
    settings.require_both_sides()
    gate = Gate(settings.max_regression, settings.max_timing_regression)
    if gate.is_set and not settings.baseline:
        raise UsageError("a regression limit needs --baseline SYSTEM; across runs, use asreval compare")
    run_id = settings.run_id or f"run-{time.strftime('%Y%m%dT%H%M%SZ', time.gmtime())}-{os.urandom(3).hex()}"
    with engine_for(settings) as engine, ExitStack() as stack:
        out = engine.locate(settings.out) if settings.out else None
        staged = stack.enter_context(staged_run(out, run_id, settings.overwrite)) if out else None
        manifest = build_manifest(engine, settings)
        plan = _plan(engine, settings, manifest)
        pruning = {"confusions": partial(_most_frequent, settings.max_confusions)}
        outputs = Outputs(plan.row_tables(), plan.sum_tables(), pruning)
        frames = engine.split(manifest.frame, partial(score_batch, plan), outputs, staged.folder if staged else None)
        tables = _report_tables(settings, manifest, plan, frames)
        failures = _compare(settings, plan, gate, frames["utterances"], tables)
        tables["runs"] = _record(settings, engine, manifest, tables, time.monotonic() - started)
        if staged:
            for name in outputs.rows:
                rows = tables["runs"]["rows_scored"][0].as_py() if name == "utterances" else None
                staged.add_files(name, engine.files(staged.folder, name), rows)
            for name in SCHEMAS.keys() & tables.keys():
                staged.add_table(name, tables[name])
        stack.close()
        stored = open_run(out, run_id) if out else None
    row_frames = {name: frames[name] for name in outputs.rows}
    spark = next((data.sparkSession for data in given_inputs(settings) if is_spark_frame(data)), None)
    results = Results(
        run_id, {name: tables[name] for name in SCHEMAS if name in tables}, row_frames, stored, spark, failures
    )
    weakref.finalize(results, engine.release).atexit = False
    return results


def _plan(engine: Engine, settings: Settings, manifest: Manifest) -> ScoringPlan:
    terms = settings.keywords or ()
    return ScoringPlan(
        profile=settings.profile,
        by=all_slices(settings.by, settings.bins, manifest.has_dataset),
        slice_columns=manifest.slice_columns,
        ranges=manifest.ranges,
        keywords=_read_terms(engine.locate(terms), settings.read_options) if isinstance(terms, str) else terms,
        timed=manifest.has("ref_words") and not settings.ignore_times,
        tolerances=tuple(sorted(set(settings.tolerance_ms))),
        ms_per_unit=(MS_PER_UNIT[settings.ref_time_unit], MS_PER_UNIT[settings.hyp_time_unit]),
        word_table=settings.word_table,
        joined=bool(manifest.hypotheses),
    )


def _read_terms(location: Location, options: ReadOptions) -> tuple[str, ...]:
    from asreval.inputs.readers.source import read_text

    lines = [line for file in list_files(location) for line in read_text(file, options).splitlines()]
    return tuple(dict.fromkeys(term for line in lines if (term := line.strip())))


def _report_tables(
    settings: Settings, manifest: Manifest, plan: ScoringPlan, frames: dict[str, Frame]
) -> dict[str, pa.Table]:
    references = frames["references"].collect()
    date = settings.date or datetime.datetime.now(datetime.UTC).date()
    totals, histogram, moments = (
        frames["totals"].collect(),
        frames["histogram"].collect(),
        merged_moments(frames["units"]),
    )
    tables = figure_tables(plan, date, totals, moments, histogram, checks.have_same_references(references))
    _check_rows(settings, manifest, tables["summary"].to_pylist(), frames["rejects"])
    checks.check_clocks(references)
    confusions = _most_frequent(settings.max_confusions, frames["confusions"])
    return tables | {
        "confusions": in_order(confusions.collect(), "system", "-count", "op", "ref_token", "hyp_token"),
        "keywords": keyword_table(frames["keywords"].collect()),
        "references": references,
    }


def _most_frequent(limit: int, confusions: Frame) -> Frame:
    return confusions.top(("system", "op"), "count", limit) if limit else confusions


def _check_rows(settings: Settings, manifest: Manifest, summary: list[dict], rejects: Frame) -> None:
    if not summary:
        raise AsrevalError("the input has no rows")
    for row in summary:
        if row["unmatched"] == manifest.hypotheses.get(row["system"]):
            raise AsrevalError(
                f"system {row['system']!r} has no id in common with the references. Reference ids: "
                f"{manifest.example_ids('ref')}. Hypothesis ids: {manifest.example_ids('hyp')}"
            )
    rejected, scored = (sum(row[name] for row in summary) for name in ("rejected", "utterances"))
    if rejected > settings.max_rejects * (rejected + scored) or not scored:
        examples = rejects.select(keep("reason", "utt_id")).top(["reason"], "utt_id", 2).collect().to_pylist()
        shown = "; ".join(f"{row['utt_id']!r}: {row['reason']}" for row in examples if row["reason"].startswith("ref"))
        raise AsrevalError(
            f"{manifest.name}: {rejected} of {rejected + scored} references cannot be scored ({shown}). "
            f"The limit is a share of {settings.max_rejects:g}; --max-rejects moves it"
        )


def _compare(
    settings: Settings, plan: ScoringPlan, gate: Gate, utterances: Frame, tables: dict[str, pa.Table]
) -> list[str]:
    """Fill `comparisons`, and return the gate's failures."""
    tables["comparisons"] = pa.Table.from_batches([], SCHEMAS["comparisons"])
    if not settings.baseline:
        return []
    systems = tables["summary"]["system"].to_pylist()
    if settings.baseline not in systems:
        raise AsrevalError(
            f"no system {settings.baseline!r} to use as --baseline; the systems are {', '.join(systems)}"
        )
    others = {system: settings.baseline for system in systems if system != settings.baseline}
    if not others:
        return []
    pairs = partial(pair_with_baseline, utterances, utterances, others)
    tables["comparisons"] = comparison_table(pairs(charge_absent=False), plan.by, others)
    if not gate.is_set:
        return []
    is_complete = tables["summary"]["same_utterances"][0].as_py()
    return gate.failures(
        tables["comparisons"] if is_complete else comparison_table(pairs(charge_absent=True), plan.by, others)
    )


def _record(
    settings: Settings, engine: Engine, manifest: Manifest, tables: dict[str, pa.Table], seconds: float
) -> pa.Table:
    record, summary = settings.as_record(), tables["summary"].to_pylist()
    scored = sum(row["utterances"] for row in summary)
    rejected = sum(row["rejected"] + row["unmatched"] for row in summary)
    as_json = partial(json.dumps, ensure_ascii=False)
    texts = {
        "profile": settings.profile.name,
        "signature": settings.profile.signature(),
        "engine": engine.name,
        "version": __version__,
        "cluster_by": manifest.cluster or "utt_id",
        "inputs": as_json({name: record[name] for name in ("manifests", "ref", "hyp", "metadata") if record[name]}),
        "settings": as_json(record),
        "labels": as_json(record["label"]),
        "fingerprints": as_json(checks.fingerprints(tables["references"])),
    }
    numbers = {
        "time": time.time_ns() // 1000,
        "schema_version": SCHEMA_VERSION,
        "rows_read": scored + rejected,
        "rows_scored": scored,
        "rows_rejected": rejected,
        "seconds": seconds,
    }
    columns = {name: strings([text]) for name, text in texts.items()}
    columns |= {name: to_arrow(np.array([number])) for name, number in numbers.items()}
    return build_table(SCHEMAS["runs"], columns | {"date": tables["summary"]["date"].slice(0, 1)}, 1)
