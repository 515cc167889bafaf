"""A run fails where rows go astray, or an input changes under it."""

import pytest
from runs import DEMO, pair, write

import asreval
from asreval import AsrevalError
from asreval.engines.local import engine


def test_an_input_that_is_replaced_by_one_as_long(tmp_path, monkeypatch):
    path, split = write(tmp_path / "in.parquet", pair("a")), engine.LocalEngine.split

    def replacing(*arguments):
        write(tmp_path / "next", pair("b")).replace(path)
        return split(*arguments)

    monkeypatch.setattr(engine.LocalEngine, "split", replacing)
    with pytest.raises(AsrevalError, match=r"in\.parquet changed while it was being read"):
        asreval.evaluate(path, out=tmp_path / "out")
    assert not (tmp_path / "out" / "runs").exists()


def test_rows_that_never_reach_the_scorer(monkeypatch):
    in_workers = engine.in_workers

    def losing_a_row(parts, work, **options):
        return in_workers(parts, lambda batches: work(batch[1:] for batch in batches), **options)

    monkeypatch.setattr(engine, "in_workers", losing_a_row)
    with pytest.raises(AsrevalError, match="has 240 rows, but 239 were scored or rejected"):
        asreval.evaluate(DEMO)


def test_rows_that_never_reach_the_files(tmp_path, monkeypatch):
    monkeypatch.setattr(engine, "accept", lambda listings, folder: None)
    with pytest.raises(AsrevalError, match="the files of utterances hold 0 rows of 240"):
        asreval.evaluate(DEMO, out=tmp_path)
    assert not (tmp_path / "runs").exists()
