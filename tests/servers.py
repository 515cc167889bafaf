"""Servers that the tests start, each on loopback."""

import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

LOOPBACK = "127.0.0.1"


def free_port():
    with socket.create_server((LOOPBACK, 0)) as server:
        return server.getsockname()[1]


def wait_for(condition, what, seconds=180):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.1)
    return result


def is_listening(port):
    with socket.socket() as client:
        return client.connect_ex((LOOPBACK, port)) == 0


@contextmanager
def running(command, log, **options):
    """The process and its children end with the block."""
    with open(log, "w") as output:
        process = subprocess.Popen(
            list(map(str, command)), stdout=output, stderr=output, start_new_session=True, **options
        )
    try:
        yield process
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def spark_home():
    import pyspark

    return Path(pyspark.__file__).parent


def spark_environment(**more):
    """Nothing in it leads to this checkout or to its environment's Python."""
    kept = {name: os.environ[name] for name in ("HOME", "JAVA_HOME", "LANG") if name in os.environ}
    path = [folder for folder in os.environ["PATH"].split(os.pathsep) if not folder.startswith(sys.prefix)]
    spark = {"SPARK_HOME": str(spark_home()), "SPARK_LOCAL_IP": LOOPBACK, "SPARK_LOCAL_HOSTNAME": LOOPBACK}
    return kept | spark | {"PATH": os.pathsep.join(path)} | more


def submit_command(master, **settings):
    settings |= {"spark.ui.enabled": "false", "spark.driver.host": LOOPBACK}
    pairs = [part for key, value in settings.items() for part in ("--conf", f"{key}={value}")]
    return [spark_home() / "bin" / "spark-submit", "--master", master, *pairs]


@contextmanager
def connect_server(folder):
    port = free_port()
    settings = {
        "spark.connect.grpc.binding.address": LOOPBACK,
        "spark.connect.grpc.binding.port": port,
        "spark.driver.memory": "3g",
        "spark.sql.shuffle.partitions": 8,
    }
    server = ["--class", "org.apache.spark.sql.connect.service.SparkConnectServer", "spark-internal"]
    command = [*submit_command("local[2]", **settings), *server]
    with running(command, folder / "log", cwd=folder, env=spark_environment(PYSPARK_PYTHON=sys.executable)):
        wait_for(lambda: is_listening(port), "Spark Connect")
        yield f"sc://{LOOPBACK}:{port}"
