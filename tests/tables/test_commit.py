"""A run is all there or not there at all."""

import errno
import itertools
import os
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from pyarrow import fs
from runs import DAY, DEMO, pair, staged, stored_tables, write

import asreval
from asreval import AsrevalError
from asreval.engines.local.engine import LocalEngine
from asreval.support.errors import UsageError
from asreval.support.storage import Location, locate
from asreval.tables.commit import staged_run
from asreval.tables.store import list_runs


class FailingFiles(fs.LocalFileSystem):
    """Calls `fail` in place of one of its changes. A file that was being written is left half done."""

    def __init__(self, changes_allowed, fail):
        super().__init__()
        self._left, self._fail = changes_allowed, fail

    def _count(self, half_done=None):
        self._left -= 1
        if self._left == -1:
            if half_done:
                with open(half_done, "wb") as file:
                    file.write(b"PAR1")
            self._fail()

    def open_output_stream(self, path, **options):
        self._count(path)
        return super().open_output_stream(path, **options)

    def move(self, source, target):
        self._count()
        super().move(source, target)

    def delete_file(self, path):
        self._count()
        super().delete_file(path)

    def delete_dir(self, path):
        self._count()
        super().delete_dir(path)


def kill():
    os.kill(os.getpid(), signal.SIGKILL)


def fill_disk():
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def run(path, out, run_id="r", **options):
    return asreval.evaluate(path, out=out, run_id=run_id, date=DAY, engine="local", profile="none", **options)


def run_until(moment, fail, path, out):
    """In a child process. Whether it got to the end before that moment."""
    if not (child := os.fork()):
        status = 1
        try:
            files = FailingFiles(moment, fail)
            LocalEngine.locate = lambda self, uri: Location(files, uri)
            try:
                run(path, out, overwrite=True)
            except AsrevalError as error:
                assert "No space left" in str(error)
            status = 0 if files._left >= 0 else errno.ENOSPC
        finally:
            os._exit(status)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert status in (0, -signal.SIGKILL if fail is kill else errno.ENOSPC)
    return status == 0


def run_ids(out):
    return [run.run_id for run in list_runs(locate(str(out)))]


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize("fail", [kill, fill_disk])
@pytest.mark.parametrize("is_overwrite", [False, True], ids=["run", "overwrite"])
def test_failure_at_every_change_to_the_files(tmp_path, fail, is_overwrite):
    old_input, new_input = (
        write(tmp_path / "old.parquet", pair("a")),
        write(tmp_path / "new.parquet", pair("b", hyp=[""])),
    )
    start, out = tmp_path / "start", tmp_path / "out"
    run(new_input, tmp_path / "new")
    for run_id in ["earlier", "r"][: 1 + is_overwrite]:
        run(old_input, start, run_id, word_table=True)
    old, new = stored_tables(start), stored_tables(tmp_path / "new")
    outcomes = []
    for moment in itertools.count():
        shutil.copytree(start, out)
        if run_until(moment, fail, new_input, out):
            break
        assert stored_tables(out, "earlier") == old
        found = stored_tables(out, "r") if "r" in run_ids(out) else None
        assert found in (new, old if is_overwrite else None)
        outcomes.append(found == new)
        if list(out.glob("runs/run_id=r/*")):  # what other readers go by
            summary, rows = (list(out.glob(f"{name}/run_id=r/*")) for name in ("summary", "utterances"))
            assert summary[0].name == rows[0].name == next(out.glob("runs/run_id=r/*")).name
        if found and moment % 2:
            with pytest.raises(AsrevalError, match="already has a run 'r'"):
                run(new_input, out)
            assert stored_tables(out, "r") == found
        else:
            run(new_input, out, overwrite=bool(found))
            assert stored_tables(out, "r") == new
            assert not (out / "words" / "run_id=r").exists()
        assert not staged(out)
        shutil.rmtree(out)
    assert len(outcomes) >= 20
    assert outcomes == sorted(outcomes) and outcomes[-1] and not outcomes[0]


def test_a_disk_that_really_fills(tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    mount = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    script = 'mount -t tmpfs -o size=600k tmpfs "$0"'
    if not shutil.which("unshare") or subprocess.run([*mount, script, disk], capture_output=True).returncode:
        pytest.skip("mounting a small file system is not allowed here")
    script += """
        run() {
            "$1" -m asreval run "$2" --out "$0/out" --run-id r --overwrite --profile "$3" > /dev/null; echo $?
        }
        run "$1" "$2" none
        head -c 20000 /dev/zero > "$0/spare"; cat /dev/zero > "$0/filler" 2> /dev/null; rm "$0/spare"
        cp -r "$0/out" "$0/../before"; run "$1" "$2" standard; cp -r "$0/out" "$0/../after"
        rm "$0/filler"; run "$1" "$2" standard
    """
    result = subprocess.run([*mount, script, disk, sys.executable, DEMO], capture_output=True, text=True)
    assert result.stdout.split() == ["0", "1", "0"], result.stderr
    assert "No space left" in result.stderr and "Traceback" not in result.stderr
    assert stored_tables(tmp_path / "after") == stored_tables(tmp_path / "before")
    assert not staged(tmp_path / "after")


def test_two_runs_at_once(tmp_path):
    path, out = write(tmp_path / "in.parquet", pair("a")), tmp_path / "out"
    command = [sys.executable, "-m", "asreval", "run", path, "--out", out, "--run-id"]
    with staged_run(locate(str(out)), "busy", False) as first:
        with ThreadPoolExecutor() as pool, pytest.raises(AsrevalError, match="another process is writing"):
            pool.submit(run, path, out, "busy").result()
        others = [subprocess.Popen([*command, name], stderr=subprocess.PIPE, text=True) for name in ("busy", "a", "b")]
        messages = [process.communicate()[1] for process in others]
        assert [process.returncode for process in others] == [1, 0, 0]
        assert "another process is writing the run 'busy'" in messages[0]
        assert not first.is_displaced
    assert sorted(run_ids(out)) == ["a", "b"]
    assert not staged(out)


@pytest.mark.parametrize(
    "run_id", ["../up", "/root", "a/b", "..", ".", "", "_staging", "a b", "a=b", "a\n", "a\0", "*", "x" * 129]
)
def test_a_run_id_cannot_lead_elsewhere(tmp_path, run_id):
    with pytest.raises(UsageError, match="bad run-id"):
        run(DEMO, tmp_path / "out", run_id)
    assert not list(tmp_path.iterdir())
