"""A PostgreSQL server that the tests start for themselves, on loopback."""

import itertools
import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import psycopg
import pytest
from servers import free_port

PASSWORD = "s3cr3t-Pa55"
_database_numbers = itertools.count()


def program(name):
    installed = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), key=lambda path: float(path.parts[-3]))
    initdb = installed[-1] if installed else shutil.which("initdb")
    if not initdb:
        pytest.skip("PostgreSQL's server is not installed (on Debian: apt-get install postgresql)")
    return Path(initdb).resolve().with_name(name)


@contextmanager
def running_server():
    """Yields the server's URL, without a database."""
    initdb, pg_ctl, port = program("initdb"), program("pg_ctl"), free_port()
    owner = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root
    # Not under pytest's own temporary folder, which other users cannot enter.
    with tempfile.TemporaryDirectory(prefix="asreval-postgres-") as folder:

        def call(*command):
            subprocess.run([*command, "-D", "data"], cwd=folder, user=owner, check=True)

        Path(folder, "password").write_text(PASSWORD)
        if owner:
            shutil.chown(folder, owner)
            shutil.chown(Path(folder, "password"), owner)
        call(initdb, "-U", "tester", "--pwfile=password", "--auth=scram-sha-256", "-EUTF8", "--locale=C", "-N")
        options = f"-h 127.0.0.1 -p {port} -c unix_socket_directories= -c fsync=off"
        call(pg_ctl, "start", "--wait", "--log=log", "-o", options)
        try:
            yield f"postgresql://tester:{PASSWORD}@127.0.0.1:{port}"
        finally:
            call(pg_ctl, "stop", "--mode=immediate")


def new_database(server, options=""):
    name = f"test_{next(_database_numbers)}"
    query(f"{server}/postgres", f"CREATE DATABASE {name} {options}")
    return f"{server}/{name}"


def query(url, statement):
    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(statement)
        return cursor.fetchall() if cursor.description else None


def create_views(url):
    """With the command that the docs give."""
    views = Path(__file__).parents[1] / "conf" / "views_postgres.sql"
    subprocess.run([program("psql"), url, "-1", "-v", "ON_ERROR_STOP=1", "-f", views], check=True)
