"""The job as it is shipped: on a standalone cluster, from a wheel and from Git. Most need `make dist`."""

import os
import signal
import subprocess
import sys
import tarfile
from contextlib import ExitStack
from pathlib import Path

import pyarrow as pa
import pytest
from runs import DAY, DEMO, ROOT, demo_table, stored_tables, write
from servers import LOOPBACK, free_port, running, spark_environment, spark_home, submit_command, wait_for

pytestmark = pytest.mark.slow
OPTIONS = ["--baseline=baseline", "--by=accent", f"--date={DAY}", "--run-id=r"]


@pytest.fixture(scope="module")
def dist():
    assert (ROOT / "dist" / "asreval-env.tar.gz").exists(), "run `make dist` first"
    return ROOT / "dist"


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """Its master's URL and its folder."""
    folder, port = tmp_path_factory.mktemp("cluster"), free_port()
    url = f"spark://{LOOPBACK}:{port}"
    environment = spark_environment(SPARK_MASTER_OPTS="-Dspark.master.rest.enabled=false")
    with ExitStack() as stack:

        def start(name, kind, *arguments):
            command = [spark_home() / "bin" / "spark-class", f"org.apache.spark.deploy.{kind.lower()}.{kind}"]
            command += ["--host", LOOPBACK, "--webui-port", free_port(), *arguments]
            stack.enter_context(running(command, folder / f"{name}.log", cwd=folder, env=environment))

        start("master", "Master", "--port", port)
        for name in ("one", "two"):
            start(name, "Worker", "--cores", 1, "--memory", "2g", "--work-dir", folder / name, url)
        wait_for(lambda: (folder / "master.log").read_text().count("Registering worker") >= 2, "the workers")
        yield url, folder


def executors_below(folder):
    for process in Path("/proc").glob("[0-9]*"):
        try:
            is_executor = b"CoarseGrainedExecutorBackend" in (process / "cmdline").read_bytes()
            if is_executor and (home := (process / "cwd").resolve()).is_relative_to(folder):
                yield int(process.name), home
        except OSError:  # it has ended
            continue


def scoring_executor(folder):
    for pid, home in executors_below(folder):
        path = home / "stderr"
        log = path.read_text() if path.exists() else ""  # the worker opens it after the process has started
        if "Initialized Parquet WriteSupport" in log or "Output Committer" in log:
            return pid
    return None


@pytest.mark.parametrize("kills_executor", [False, True], ids=["whole", "executor killed"])
def test_standalone_cluster(cluster, dist, tmp_path, kills_executor):
    url, folder = cluster
    demo = demo_table()
    ids = demo["utt_id"].to_pylist()
    copies = [demo.set_column(0, "utt_id", [[f"{copy}-{key}" for key in ids]]) for copy in range(50)]
    path = write(tmp_path / "in.parquet", pa.concat_tables(copies))
    archive = dist / "asreval-env.tar.gz"
    with tarfile.open(archive) as packed:
        packed.extractall(tmp_path / "env", filter="fully_trusted")
    python = tmp_path / "env" / "bin" / "python"
    # The archive's own scorer, which may be older than the checkout's.
    subprocess.run([python, "-m", "asreval", "run", path, "--out=local", *OPTIONS], cwd=tmp_path, check=True)
    command = [*submit_command(url), "--properties-file", ROOT / "conf" / "spark-defaults.conf"]
    command += ["--archives", f"{archive}#env", "--executor-memory", "1g", ROOT / "jobs" / "evaluate.py"]
    environment = spark_environment(PYSPARK_DRIVER_PYTHON=str(python), PYSPARK_PYTHON="./env/bin/python")
    with running([*command, path, "--out=spark", *OPTIONS], tmp_path / "log", cwd=tmp_path, env=environment) as job:
        if kills_executor:
            os.kill(wait_for(lambda: scoring_executor(folder), "an executor to score", 400), signal.SIGKILL)
        status = job.wait(600)
    log = (tmp_path / "log").read_text()
    assert status == 0, log[-3000:]
    assert ("Lost task" in log) == kills_executor
    assert stored_tables(tmp_path / "spark") == stored_tables(tmp_path / "local")


def test_a_worker_that_does_not_share_the_output_folder(cluster, tmp_path):
    url, folder = cluster
    texts = [os.urandom(10_000).hex() for _ in range(400)]
    path = write(tmp_path / "in.parquet", {"utt_id": list(map(str, range(400))), "ref": texts, "hyp": texts})
    # An executor works two folders below its worker's, so this one path leads to a folder of each worker's own.
    (out := tmp_path / "mount").symlink_to("/proc/self/cwd/../..")
    (beside_first := folder / "one" / "driver" / "0").mkdir(parents=True)
    settings = {"spark.excludeOnFailure.enabled": "true", "spark.scheduler.minRegisteredResourcesRatio": 1}
    command = [*submit_command(url, **settings), "--total-executor-cores", 2, ROOT / "jobs" / "evaluate.py"]
    environment = spark_environment(PYSPARK_PYTHON=sys.executable, PYTHONPATH=str(ROOT))
    with running([*command, path, f"--out={out}/out"], tmp_path / "log", cwd=beside_first, env=environment) as job:
        status = job.wait(600)
    log = (tmp_path / "log").read_text()
    assert status == 1, log[-3000:]
    assert "400 rows, but 200 were scored" in log and "every worker must see the same --out" in log
    assert not (folder / "one" / "out" / "runs").exists()


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_installed_outside_the_checkout(dist, tmp_path, source):
    package = next(dist.glob("*.whl")) if source == "wheel" else f"git+{ROOT.as_uri()}"
    scripts = tmp_path / "venv" / "bin"
    subprocess.run([sys.executable, "-m", "venv", scripts.parent], check=True)
    subprocess.run([scripts / "pip", "install", "--quiet", "--no-compile", package], check=True)
    for engine in ("local", "spark"):
        command = [scripts / "asreval", "run", DEMO, f"--engine={engine}", f"--out={engine}", *OPTIONS]
        subprocess.run(command, cwd=tmp_path, check=True)
    tables = stored_tables(tmp_path / "local")
    assert len(tables["utterances"]) == len(demo_table())
    assert stored_tables(tmp_path / "spark") == tables
