"""How the local engine shares out rows and cores."""

import os
import pickle
import random
import signal
import time

import pyarrow as pa
import pytest
from runs import write

from asreval import AsrevalError
from asreval.engines import cores
from asreval.engines.frames import ROW_NUMBER
from asreval.engines.local import workers
from asreval.engines.local.frame import LocalFrame
from asreval.engines.local.parts import parquet_parts, table_parts
from asreval.engines.local.spill import Store
from asreval.support import parquet
from asreval.support.storage import list_files, locate


def parts_of(path):
    return parquet_parts(list_files(locate(str(path))), pa.schema([("ref", pa.string())]), numbered=True)


@pytest.mark.parametrize("seed", range(12))
def test_the_tasks_read_every_row_once_with_its_number(seed, tmp_path, monkeypatch):
    rng, expected = random.Random(seed), []
    monkeypatch.setattr(parquet, "_BATCH_ROWS", rng.choice([1, 7, 1000]))
    for file in range(rng.randrange(1, 5)):
        texts = [f"{file} {row} " + "x" * rng.choice([0, 0, 900]) for row in range(rng.choice([1, 2, 50, 333]))]
        write(tmp_path / f"{file}.parquet", {"ref": texts}, row_group_size=rng.choice([1, 16, 1000]))
        expected += [{"ref": text, ROW_NUMBER: number} for number, text in enumerate(texts, 1)]
    parts = parts_of(tmp_path)
    numbers = LocalFrame(parts).select({"n": (ROW_NUMBER,)}).parts
    for tasks in (1, 2, 3, 16):
        assert [row for task in range(tasks) for b in parts.batches(task, tasks) for row in b.to_pylist()] == expected
        assert sum(len(table) for task in range(tasks) for table in numbers.tables(task, tasks)) == len(expected)


def test_a_stream_is_numbered_whatever_columns_its_pieces_have(spilling):
    pieces = [pa.table({"a": ["x"] * 150}), pa.table({"b": ["y"] * 150}), pa.table({"a": ["z"]})]
    parts = LocalFrame.of_stream(iter(pieces)).numbered().select({"a": ("a",), "n": (ROW_NUMBER,)}).parts
    rows = [tuple(row.values()) for task in range(5) for table in parts.tables(task, 5) for row in table.to_pylist()]
    assert rows == list(zip(["x"] * 150 + [None] * 150 + ["z"], range(1, 302), strict=True))
    assert list(spilling.iterdir())


def test_long_rows_are_shared_by_size():
    parts = table_parts(pa.table({"ref": ["x" * size for size in (3_000_000, 1_000_000, 1_000_000, 1_000_000)]}))
    assert [sum(map(len, parts.tables(task, 2))) for task in range(parts.task_count(2))] == [1, 3]


def test_a_file_that_is_small_only_on_disk_comes_in_small_tables(tmp_path):
    path = write(tmp_path / "in.parquet", {"ref": ["word " * 2000] * 4000})
    assert path.stat().st_size < 50_000
    assert parts_of(path).size > 40_000_000
    assert max(table.nbytes for table in parts_of(path).tables()) < 10_000_000


def test_a_worker_sends_back_only_its_own_rows():
    table = pa.table({"ref": ["a fairly long sentence"] * 10_000})
    assert len(pickle.dumps(Store(0).put(table[:100]))) < table.nbytes / 10


@pytest.mark.parametrize(
    ("groups", "files", "expected"),
    [
        ("0::/", {"cpu.max": "250000 100000"}, 3),
        ("0::/pod/box", {"pod/cpu.max": "200000 100000", "pod/box/cpu.max": "max 100000"}, 2),
        (
            "3:cpu,cpuacct:/host",
            {"cpu,cpuacct/cpu.cfs_quota_us": "50000", "cpu,cpuacct/cpu.cfs_period_us": "100000"},
            1,
        ),
        ("3:cpu:/", {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, 64),
    ],
)
def test_workers_follow_a_cpu_quota(tmp_path, monkeypatch, groups, files, expected):
    for name, text in (files | {"own": groups}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    monkeypatch.setattr(cores, "_GROUPS", tmp_path)
    monkeypatch.setattr(cores, "_OWN_GROUPS", tmp_path / "own")
    monkeypatch.setattr(os, "sched_getaffinity", lambda pid: range(64))
    assert cores.core_count() == expected


@pytest.fixture
def two_tasks(monkeypatch):
    monkeypatch.setattr(workers, "worker_count", lambda: 2)
    return table_parts(pa.table({"ref": ["x" * 2_000_000, "y" * 2_000_000]}))


def test_a_killed_worker_is_named_as_such(two_tasks):
    with pytest.raises(AsrevalError, match="worker was killed, most likely because memory ran out"):
        workers.in_workers(two_tasks, lambda batches: os.kill(os.getpid(), signal.SIGKILL))


def test_an_interrupt_ends_the_workers(two_tasks, tmp_path):
    def work(batches):
        if next(batches)["ref"][0].as_py().startswith("x"):
            raise KeyboardInterrupt
        time.sleep(20)
        (tmp_path / "finished").touch()

    with pytest.raises(KeyboardInterrupt):
        workers.in_workers(two_tasks, work)
    assert not (tmp_path / "finished").exists()
