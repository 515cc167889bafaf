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
from asreval.engines.frames import Engine, Frame, Outputs
from asreval.inputs.options import ReadOptions
from asreval.metrics.batch import score_batch
from asreval.metrics.plan import ScoringPlan
from asreval.metrics.references import fingerprints
from asreval.run.accounting import require_conserved, require_unchanged
from asreval.run.checks import check_rows
from asreval.run.comparing import against_baseline, require_baseline, write_verdict
from asreval.run.engine_choice import engine_for, given_inputs
from asreval.run.manifest import Manifest, build_manifest
from asreval.run.results import Results
from asreval.run.settings import Settings
from asreval.run.sources import is_spark_frame
from asreval.support.arrays import build_table, strings, to_arrow
from asreval.support.storage import Location, list_files
from asreval.tables.commit import staged_run
from asreval.tables.figures import report_tables
from asreval.tables.intervals import merged_moments
from asreval.tables.schemas import SCHEMA_VERSION, SCHEMAS
from asreval.tables.store import open_run


def run(settings: Settings) -> Results:
    started = time.monotonic()
    settings.require_both_sides()
    require_baseline(settings)
    run_id = settings.run_id or f"run-{time.strftime('%Y%m%dT%H%M%SZ', time.gmtime())}-{os.urandom(3).hex()}"
    with engine_for(settings) as engine, ExitStack() as stack:
        out = engine.locate(settings.out) if settings.out else None
        staged = stack.enter_context(staged_run(out, run_id, settings.overwrite)) if out else None
        manifest = build_manifest(engine, settings)
        plan = _plan(engine, settings, manifest)
        outputs = Outputs(plan.row_tables(), plan.sum_tables())
        given = manifest.frame.together(plan.together) if plan.together else manifest.frame
        frames = engine.split(given, partial(score_batch, plan), outputs, staged.folder if staged else None)
        sums = _collected_sums(plan, frames)
        require_unchanged(manifest.files)
        require_conserved(manifest.rows, sums["totals"], frames if staged else None)
        check_rows(manifest, sums["totals"], frames["rejects"], settings.max_rejects)
        date = settings.date or datetime.datetime.now(datetime.UTC).date()
        tables, notes = report_tables(plan, date, sums, merged_moments(frames["units"]))
        if manifest.hyp_names_speakers and not settings.speakers:
            notes.append("The hypothesis names speakers, and they were not judged; --speakers judges who said what.")
        verdict, compared = against_baseline(engine, settings, plan, frames, tables)
        tables |= compared
        tables["runs"] = _record(settings, engine, manifest, tables["summary"], sums["references"], notes, started)
        if staged:
            for name in outputs.rows:
                staged.add_files(name)
            for name in SCHEMAS.keys() & tables.keys():
                staged.add_table(name, tables[name])
        stack.close()
        stored = open_run(out, run_id) if out else None
    if verdict:
        write_verdict(verdict, run_id, settings)
    row_frames = {name: frames[name] for name in outputs.rows}
    spark = next((data.sparkSession for data in given_inputs(settings) if is_spark_frame(data)), None)
    results = Results(
        run_id, {name: tables[name] for name in SCHEMAS if name in tables}, row_frames, stored, spark, verdict
    )
    weakref.finalize(results, engine.release).atexit = False
    return results


def _plan(engine: Engine, settings: Settings, manifest: Manifest) -> ScoringPlan:
    terms = settings.keywords or ()
    return ScoringPlan(
        profile=settings.profile,
        by=manifest.by,
        slice_columns=manifest.slice_columns,
        ranges=manifest.ranges,
        keywords=_read_terms(engine.locate(terms), settings.read_options) if isinstance(terms, str) else terms,
        max_confusions=settings.max_confusions,
        timed=manifest.has("ref_words") and not settings.ignore_times,
        tolerances=tuple(sorted(set(settings.tolerance_ms))),
        word_table=settings.word_table,
        joined=bool(manifest.hypotheses),
        measures=settings.measure,
        speakers=settings.speakers,
        collar=settings.collar,
    )


def _read_terms(location: Location, options: ReadOptions) -> tuple[str, ...]:
    from asreval.inputs.readers.source import read_text

    lines = [line for file in list_files(location) for line in read_text(file, options).splitlines()]
    return tuple(dict.fromkeys(term for line in lines if (term := line.strip())))


def _collected_sums(plan: ScoringPlan, frames: dict[str, Frame]) -> dict[str, pa.Table]:
    """`units` has a row for each speaker or recording, and so stays with the engine."""
    wanted = {name: frames[name] for name in plan.sum_tables() if name != "units"}
    wanted |= {name: frames[name].top(*largest) for name, largest in plan.largest().items()}
    return {name: frame.collect() for name, frame in wanted.items()}


def _record(
    settings: Settings,
    engine: Engine,
    manifest: Manifest,
    summary: pa.Table,
    references: pa.Table,
    notes: list[str],
    started: float,
) -> pa.Table:
    record = settings.as_record()
    scored = sum(summary["utterances"].to_pylist())
    rejected = sum(summary["rejected"].to_pylist() + summary["unmatched"].to_pylist())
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
        "fingerprints": as_json(fingerprints(references)),
        "notes": as_json(notes),
    }
    numbers = {
        "time": time.time_ns() // 1000,
        "schema_version": SCHEMA_VERSION,
        "rows_read": scored + rejected,
        "rows_scored": scored,
        "rows_rejected": rejected,
        "seconds": time.monotonic() - started,
    }
    columns = {name: strings([text]) for name, text in texts.items()}
    columns |= {name: to_arrow(np.array([number])) for name, number in numbers.items()}
    return build_table(SCHEMAS["runs"], columns | {"date": summary["date"].slice(0, 1)}, 1)
