"""What the command line says and does when it is misused or stopped."""

import signal
import subprocess
import sys

import pytest
from runs import DEMO, staged

import asreval
from asreval.cli import main, run
from asreval.run.settings import OPTIONS

URL = "postgresql://bi:hunter2@127.0.0.1/asr"


def refusal(arguments, capsys):
    try:
        status = main(arguments)
    except SystemExit as stop:
        status = stop.code
    assert status == 2
    return capsys.readouterr().err


def test_help_lists_every_option_in_one_group():
    assert sorted(" ".join(run.GROUPS.values()).split()) == sorted(OPTIONS)


@pytest.mark.parametrize(
    "arguments",
    [
        ["run", "--ref", "a", "--ref", "b", "--hyp", "h"],
        ["run", "m", "--out", "a", "--out=b"],
        ["run", "m", "--column", "ref=a", "--column", "ref=b"],
        ["show", "o", "--run-id", "a", "--run-id", "b"],
    ],
)
def test_a_second_value_never_wins_in_silence(arguments, capsys):
    assert "given twice" in refusal(arguments, capsys)


@pytest.mark.parametrize(
    "arguments",
    [
        [URL],
        ["compare", "o", "--to", URL],
        ["compare", "o", f"--to={URL}"],
        ["report", "o", "--password", "hunter2"],
        ["report", "o", "host=db password=hunter2"],
        ["show", "o", "--limit", URL],
        ["show", "o", "--sort", URL],
        ["run", "m", f"--overwrite={URL}"],
        ["run", "m", f"--max={URL}"],
        ["run", "m", "--engine", URL],
    ],
)
def test_a_usage_error_echoes_no_password(arguments, capsys):
    message = refusal(arguments, capsys)
    assert message and "hunter2" not in message


def test_a_usage_error_still_names_the_option(capsys):
    assert "unrecognized arguments: --bogus" in refusal(["run", "m", "--bogus", "1"], capsys)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_stopped_run_says_one_line_and_leaves_nothing(stop, tmp_path):
    script = "import sys, time; from asreval.run import pipeline; from asreval.cli import main\n"
    script += "pipeline.check_rows = lambda *_: (print(flush=True), time.sleep(60)); sys.exit(main(sys.argv[1:]))"
    command = [sys.executable, "-c", script, "run", DEMO, "--out", tmp_path]
    restore = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731 - a background shell ignores it
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, preexec_fn=restore
    ) as job:
        job.stdout.readline()
        assert staged(tmp_path)
        job.send_signal(stop)
        assert (job.stderr.read(), job.wait()) == (
            f"asreval: stopped by {stop.name} before it had finished\n",
            128 + stop,
        )
    assert not staged(tmp_path)


def test_the_limit_on_rejects_holds_for_each_system():
    rows = [{"utt_id": n, "system": f"s{system}", "ref": "go", "hyp": "go"} for system in range(10) for n in range(100)]
    for row in rows[:9]:
        row["ref"] = None
    with pytest.raises(asreval.AsrevalError, match="9 of 100 references cannot be scored for the system 's0'"):
        asreval.evaluate(rows)
