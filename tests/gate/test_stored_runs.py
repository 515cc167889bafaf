import shutil

import pytest
from gate.small_runs import night

from asreval import AsrevalError
from asreval.support.storage import locate
from asreval.tables.store import open_run


@pytest.fixture
def run(tmp_path):
    night(tmp_path, "r", {"word_table": True})
    return open_run(locate(str(tmp_path)))


@pytest.mark.parametrize("table", ["summary", "utterances", "verdicts"])
def test_a_run_that_was_overwritten_reads_nothing_of_the_new_one(tmp_path, run, table):
    night(tmp_path, "r", {"overwrite": True})
    with pytest.raises(AsrevalError, match="overwritten meanwhile"):
        run.read(table)


@pytest.mark.parametrize("table", ["utterances", "words", "keywords"])
def test_a_table_that_is_gone_is_not_an_empty_one(tmp_path, run, table):
    shutil.rmtree(tmp_path / table)
    with pytest.raises(AsrevalError, match=f"table '{table}' of the run 'r' are gone"):
        run.read(table)


def test_some_of_the_utterances_are_not_all(tmp_path, run):
    night(tmp_path, "fewer", rows=range(30))
    shutil.rmtree(tmp_path / "utterances/run_id=r")
    (tmp_path / "utterances/run_id=fewer").rename(tmp_path / "utterances/run_id=r")
    with pytest.raises(AsrevalError, match="are gone"):
        run.read("utterances")


def test_a_table_that_was_never_written_is_empty(run):
    assert len(run.read("verdicts")) == 0
