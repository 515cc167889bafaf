"""The Spark engine as a process of its own."""

import os
import re
import signal
import subprocess
import sys

import psutil
import pytest
from runs import ROOT, pair, staged, write
from servers import running, spark_environment, submit_command, wait_for

RUN = [sys.executable, "-m", "asreval", "run"]


def finished(command, folder, **environment):
    return subprocess.run(command, cwd=folder, env=spark_environment(**environment), capture_output=True, text=True)


def test_without_java(tmp_path):
    path = write(tmp_path / "in.parquet", pair("a"))
    small, spark = (finished([*RUN, path, *more], tmp_path, PATH="", JAVA_HOME="") for more in ([], ["--engine=spark"]))
    assert (small.returncode, spark.returncode) == (0, 1)
    assert re.match(r"asreval: Spark \S+ needs Java .*17.*: install it", spark.stderr)


def test_an_ordinary_run_is_quiet(tmp_path):
    write(tmp_path / "in.parquet", pair("a"))
    result = finished([*RUN, "in.parquet", "--engine=spark", "--out=out", "--run-id=r"], tmp_path)
    assert (result.returncode, result.stderr) == (0, "Wrote r to out\n")
    assert "50.00%" in result.stdout
    assert {path.name for path in tmp_path.iterdir()} == {"in.parquet", "out"}


@pytest.mark.slow
@pytest.mark.parametrize("engine", ["local", "spark"])
@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT], ids=lambda stop: stop.name)
def test_a_signal_leaves_no_process_and_no_file(tmp_path, engine, stop):
    texts = [f"it cost ${n}.50 on day {n % 977} or so " * 8 for n in range(300_000)]
    write(tmp_path / "in.parquet", {"ref": texts, "hyp": texts[::-1]})
    (temporary := tmp_path / "tmp").mkdir()
    command = [*RUN, "in.parquet", f"--engine={engine}", "--out=out"]
    with running(command, tmp_path / "log", cwd=tmp_path, env=spark_environment(TMPDIR=str(temporary))) as job:
        wait_for(lambda: list(tmp_path.glob("out/_staging/*/*/written/*")), "a worker to write")
        children = psutil.Process(job.pid).children(recursive=True)
        (os.killpg if stop == signal.SIGINT else os.kill)(job.pid, stop)  # Ctrl-C reaches the whole group
        assert job.wait(60) == 128 + stop
        assert not psutil.wait_procs(children, 30)[1]
    assert (tmp_path / "log").read_text() == f"asreval: stopped by {stop.name} before it had finished\n"
    assert not staged(tmp_path / "out") and not list(temporary.iterdir())


def test_spark_submit_passes_on_the_exit_status(tmp_path):
    columns = {"id": ["a", "a"], "system": ["old", "new"], "ref": ["a b"] * 2, "hyp": ["a b", "a"]}
    job = [ROOT / "jobs" / "evaluate.py", write(tmp_path / "in.parquet", columns), "--out=out"]
    submit = [*submit_command("local[2]"), "--properties-file", ROOT / "conf" / "spark-defaults.conf"]
    result = finished([*submit, *job, "--baseline=old", "--max-regression=0"], tmp_path, PYSPARK_PYTHON=sys.executable)
    assert result.returncode == 3, result.stderr
    assert "wer is 0.5000 above the baseline's" in result.stdout
