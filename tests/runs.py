"""Inputs for whole runs, and ways to compare their tables."""

import json
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from asreval.support.storage import locate
from asreval.tables.schemas import SCHEMAS
from asreval.tables.store import open_run

ROOT = Path(__file__).resolve().parents[1]
DEMO = ROOT / "examples" / "demo.jsonl"
DAY = "2026-01-31"


def demo_table():
    return pa.Table.from_pylist([json.loads(line) for line in DEMO.read_text("utf-8").splitlines()])


def write(path, columns, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    with open(path, "wb") as file:
        pq.write_table(pa.table(columns), file, **options)
    return path


def pair(utt_id, **more):
    """One row with two reference words and one error."""
    return {"utt_id": [utt_id], "ref": ["good morning"], "hyp": ["good evening"]} | more


def not_utf8(*values):
    return pa.array(values, pa.binary()).view(pa.string())


def in_order(table):
    return sorted(table.to_pylist(), key=repr)


def tables_of(results):
    return {name: in_order(results.table(name)) for name in results.keys() if name != "runs"}  # noqa: SIM118


def stored_tables(out, run_id=None):
    run = open_run(locate(str(out)), run_id)
    return {name: in_order(run.read(name)) for name in SCHEMAS if name != "runs" and run.files(name)}


def by_key(results, table, *keys):
    rows = results.table(table).to_pylist()
    return {tuple(row[key] for key in keys) if keys[1:] else row[keys[0]]: row for row in rows}


def values(row, *names):
    return tuple(row[name] for name in names)


def staged(out):
    return list((out / "_staging").rglob("*"))
