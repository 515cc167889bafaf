"""Which files a path names, and how files are replaced."""

import json
import os

import pytest
from pyarrow import fs

from asreval import AsrevalError
from asreval.support.storage import Location, list_files, locate


def make(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("{}")
    return folder


def listed(path):
    return [file.relative_path for file in list_files(locate(str(path)))]


def test_an_underscore_alone_makes_no_bookkeeping(tmp_path):
    data = ["_k=1/b.txt", "_x9Q.txt", "_y7K/c.txt", "a.txt"]
    others = [
        "_old/a.txt",
        "_BACKUP_2024-01/a.txt",
        "_SUCCESS",
        "_info.json",
        ".a.txt.crc",
        "._a.txt",
        "_temporary/0/d.txt",
        "_k=1_$folder$",
        "__MACOSX/a.txt",
    ]
    assert listed(make(tmp_path, *data, *others)) == listed(tmp_path / "**" / "*.txt") == data
    assert listed(tmp_path / "_o*" / "*") == ["_old/a.txt"]
    assert listed(tmp_path / "_*.txt") == ["_x9Q.txt"]
    assert listed(make(tmp_path / "mixed", "_a.jsonl", "b.jsonl.gz")) == ["_a.jsonl", "b.jsonl.gz"]


def test_a_dangling_link_is_refused_unless_it_is_a_recording(tmp_path):
    (make(tmp_path, "a.jsonl") / "a.wav").symlink_to("gone.wav")
    assert listed(tmp_path) == ["a.jsonl"]
    (tmp_path / "lang=fr").symlink_to("unmounted")
    with pytest.raises(AsrevalError, match="lang=fr: a link to unmounted, which is not there"):
        listed(tmp_path)


def test_a_glob_minds_only_the_links_that_it_matches(tmp_path):
    (make(tmp_path, "a.jsonl", "a.csv") / "b.csv").symlink_to("gone")
    assert listed(tmp_path / "*.jsonl") == ["a.jsonl"]
    with pytest.raises(AsrevalError, match=r"b\.csv: a link"):
        listed(tmp_path / "*.csv")


@pytest.mark.parametrize("log", ["_delta_log/0.json", ".hoodie/x", "_spark_metadata/0", "metadata/v1.metadata.json"])
@pytest.mark.parametrize("path", ["", "t", "t/data", "t/data/day=1", "t/data/*/*.parquet"])
def test_a_table_with_a_log_is_not_read_as_files(tmp_path, log, path):
    make(tmp_path / "t", "data/day=1/a.parquet", log)
    with pytest.raises(AsrevalError, match=r"/t is an? .* table.* table:NAME"):
        listed(tmp_path / path)


def test_only_the_files_that_databricks_committed_are_read(tmp_path):
    old, good, lost, unfinished, vacuumed = (f"part-{n}-tid-{job}-x.parquet" for n, job in enumerate((1, 2, 2, 3, 4)))
    make(tmp_path, old, good, lost, unfinished, vacuumed, "_started_2", "_started_3")
    (tmp_path / "_committed_2").write_text(json.dumps({"added": [good], "removed": [old]}))
    assert listed(tmp_path) == [good, vacuumed]


def test_results_inside_the_input_are_passed_over(tmp_path):
    make(tmp_path, "a.parquet", *(f"out/{table}/run_id=r/0.parquet" for table in ("runs", "summary", "utterances")))
    assert listed(tmp_path) == listed(tmp_path / "**" / "*.parquet") == ["a.parquet"]
    assert listed(tmp_path / "*" / "utterances" / "*" / "*") == ["out/utterances/run_id=r/0.parquet"]
    assert listed(tmp_path / "out" / "utterances") == ["run_id=r/0.parquet"]
    with pytest.raises(AsrevalError, match="cannot also be --out"):
        listed(tmp_path / "out")


@pytest.mark.parametrize(
    ("uri", "arrows_path"),
    [
        ("abfss://box@account.dfs.core.windows.net/a/b", "box/a/b"),
        ("abfss://box@account.dfs.core.windows.net", "box"),
        ("abfs://account.dfs.core.windows.net/box/a", "box/a"),
        ("s3://box/box", "box/box"),
        ("hdfs://host:8020/a/b", "/a/b"),
        ("hdfs:///a", "/a"),
    ],
)
def test_a_location_shows_the_uri_that_it_came_from(uri, arrows_path, monkeypatch):
    class Unconnected:
        from_uri = staticmethod(lambda uri: (None, arrows_path))

    monkeypatch.setattr(fs, "FileSystem", Unconnected)
    file = locate(uri) / "x"
    assert (str(file), file.path) == (f"{uri}/x", f"{arrows_path}/x")


def test_a_failed_write_keeps_the_old_file_and_a_good_one_its_link_and_mode(tmp_path):
    file, link = make(tmp_path, "report") / "report", tmp_path / "link"
    file.chmod(0o600)
    link.symlink_to(file)
    with pytest.raises(KeyboardInterrupt), locate(str(link)).replacing() as draft:
        draft.write_bytes(b"half")
        raise KeyboardInterrupt
    assert (file.read_text(), sorted(os.listdir(tmp_path))) == ("{}", ["link", "report"])
    locate(str(link)).write_bytes(b"new")
    assert (file.read_text(), file.stat().st_mode & 0o777, link.is_symlink()) == ("new", 0o600, True)


def test_a_store_that_cannot_rename_copies(tmp_path):
    class Flat(fs.LocalFileSystem):
        def move(self, source, target):
            raise NotImplementedError

    Location(Flat(), str(tmp_path / "a")).write_bytes(b"x")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"a": "x"}
