"""Workers that read their own shares of Parquet files."""

import os
import random

import pyarrow as pa
import pytest
from runs import write

from asreval.engines.frames import ROW_NUMBER
from asreval.engines.spark.scans import Scan, read_task
from asreval.support import parquet
from asreval.support.storage import list_files, locate

SCHEMA = pa.schema([("ref", pa.string())])


def scan_of(path):
    return Scan(list_files(locate(str(path))), SCHEMA, numbered=True, row_group_bytes=1)


@pytest.mark.parametrize("seed", range(12))
def test_the_tasks_read_every_row_once_with_its_number(seed, tmp_path, monkeypatch):
    rng, expected = random.Random(seed), []
    monkeypatch.setattr(parquet, "_BATCH_ROWS", rng.choice([1, 7, 1000]))
    for file in range(rng.randrange(1, 5)):
        texts = [f"{file} {row} " + "x" * rng.choice([0, 0, 900]) for row in range(rng.choice([1, 2, 50, 333]))]
        write(tmp_path / f"{file}.parquet", {"ref": texts}, row_group_size=rng.choice([1, 16, 1000]))
        expected += [{"ref": text, ROW_NUMBER: number} for number, text in enumerate(texts, 1)]
    scans = [scan_of(tmp_path)]
    for tasks in (1, 2, 3, 16, 101):
        tables = [table for task in range(tasks) for table in read_task(scans, task, tasks)]
        assert pa.concat_tables(tables).to_pylist() == expected


def test_long_rows_are_shared_by_size_and_come_in_small_batches(tmp_path, monkeypatch):
    monkeypatch.setattr(parquet, "_BATCH_BYTES", 250_000)
    texts = [os.urandom(50_000).hex() for _ in range(8)] + ["short"] * 80
    scans = [scan_of(write(tmp_path / "in.parquet", {"ref": texts}, row_group_size=8))]
    assert [len(table) for table in read_task(scans, 0, 2)] == [2, 2]
