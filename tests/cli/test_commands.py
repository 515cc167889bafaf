import json
import subprocess
import sys

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import asreval
from asreval.cli import main
from asreval.run.settings import load_settings
from asreval.support.errors import AsrevalError


@pytest.fixture
def manifest(tmp_path):
    path = tmp_path / "m.parquet"
    pq.write_table(pa.table({"id": [1, 2], "reference": ["I'm here", "p q"], "prediction": ["i am here", "p"]}), path)
    return str(path)


@pytest.mark.parametrize("wrap", [list, tuple, pd.Series, pa.array, lambda texts: pa.chunked_array([texts]), iter])
def test_score_takes_any_column_of_strings(wrap):
    score = asreval.score(wrap(["the cat sat", "好的"]), wrap(["the hat sat", None]))
    assert (score.wer, score.cer, score.ser, score.missing) == (3 / 5, 3 / 11, 1, 1)
    assert score.utterances.ops.tolist() == ["CSC", "DD"]


@pytest.mark.parametrize(("refs", "hyps"), [(["a"], ["a", "b"]), ([None], ["a"]), ([1], ["a"])])
def test_score_refuses_what_it_cannot_pair(refs, hyps):
    with pytest.raises(AsrevalError):
        asreval.score(refs, hyps)


def test_a_small_run_needs_neither_java_nor_spark_nor_pandas(manifest):
    script = (
        "import sys; from asreval.cli import main; main(sys.argv[1:]); print({'pandas', 'pyspark'} & set(sys.modules))"
    )
    done = subprocess.run(
        [sys.executable, "-c", script, "run", manifest], capture_output=True, text=True, env={"PATH": ""}
    )
    assert "20.00%" in done.stdout and done.stdout.endswith("set()\n")
    assert done.stderr == ""


def test_flags_win_over_the_config_file(manifest, tmp_path):
    config = tmp_path / "run.toml"
    config.write_text(
        f'manifests = ["{manifest}"]\nprofile = "none"\ndate = 2026-05-01\n[label]\nstep = 7\nteam = "a"\n'
    )
    assert (
        main(
            [
                "run",
                "--config",
                str(config),
                "--out",
                str(tmp_path / "out"),
                "--profile",
                "standard",
                "--label",
                "team=b",
            ]
        )
        == 0
    )
    run = pd.read_parquet(tmp_path / "out" / "runs").iloc[0]
    assert (run.profile, str(run.date), json.loads(run.labels)) == (
        "standard",
        "2026-05-01",
        {"step": "7", "team": "b"},
    )


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        (["--by", "accent"], 1, "no column 'accent'; columns found: id, reference, prediction"),
        (["--baseline", "x"], 1, "no system 'x'"),
        (["absent.parquet"], 1, "no such file"),
        (["--profile", "strict"], 2, "unknown profile"),
        (["--tolerance-ms", "-5"], 2, "tolerance-ms"),
        (["--date", "May"], 2, "date"),
        (["--column", "text=x"], 2, "choose from"),
        (["--ref", "x"], 2, "either"),
        (["--max-regression", "0.1"], 2, "--baseline"),
    ],
)
def test_a_failure_is_one_line_and_a_status(manifest, capsys, options, status, message):
    assert main(["run", manifest, *options]) == status
    out, err = capsys.readouterr()
    assert (out, err.count("\n")) == ("", 1)
    assert message in err


def test_an_unknown_config_key_is_an_error(manifest, tmp_path, capsys):
    (tmp_path / "run.toml").write_text('profil = "none"\n')
    assert main(["run", manifest, "--config", str(tmp_path / "run.toml")]) == 2
    assert "did you mean 'profile'" in capsys.readouterr().err


def test_a_spark_connect_token_is_not_recorded():
    assert load_settings({"master": "sc://host:443/;token=secret"}).as_record()["master"] == "sc://host:443/"


def test_escape_codes_in_a_name_stay_text(manifest, capsys):
    assert main(["run", f"\x1b[2J={manifest}"]) == 0
    assert "\\x1b[2J" in capsys.readouterr().out


def test_normalize(capsys):
    assert main(["normalize", "Um, it's $10"]) == 0
    assert capsys.readouterr().out == "it is ten dollars\n"
    assert main(["normalize", "--", "-5%"]) == 0
    assert capsys.readouterr().out == "minus five percent\n"
    assert main(["normalize", "--explain", "$10"]) == 0
    assert "ten bucks" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("text", "rules"),
    [
        ("um I I met {Ann Lee} on * five G, 5G, COVID-19 and NASA 嗯", []),
        ("it cost $5", ["numbers"]),
        ("花了２００元", ["numbers"]),
        ("in the U.S. on the BBC", ["acronyms", "acronyms"]),
        ("{Ann said {}", ["names", "names"]),
        ("we <inaudible> grew xxx", ["unclear", "unclear"]),
        ("umm Mr. Lee & co", ["fillers", "full-forms", "symbols"]),
        (None, ["text"]),
    ],
)
def test_check(tmp_path, capsys, text, rules):
    pq.write_table(pa.table({"utt_id": ["u1", "u2"], "text": [text, "fine"]}), tmp_path / "refs.parquet")
    assert main(["check", str(tmp_path / "refs.parquet")]) == (1 if rules else 0)
    lines = [line.split("\t") for line in capsys.readouterr().out.splitlines()]
    assert [line[:2] for line in lines] == [["u1", rule] for rule in rules]
    assert all(line[3] for line in lines)


def test_converted_files_score_as_the_originals_do(tmp_path, capsys):
    (tmp_path / "r.stm").write_text(
        "rec A ann 0 2 { okay / right } we (uh) go\n"
        "rec A ann 2 3 ignore_time_segment_in_scoring\nrec A bob 3 5 stop now\n"
    )
    (tmp_path / "h.ctm").write_text(
        "".join(f"rec a {at * 0.6} 0.2 {word}\n" for at, word in enumerate(["right", "we", "go", ".", "x", "stop"]))
    )
    stm, ctm, ref, hyp, both = (
        str(tmp_path / name) for name in ("r.stm", "h.ctm", "r.parquet", "h.parquet", "m.parquet")
    )
    assert main(["convert", stm, ref]) == main(["convert", ctm, "--out", hyp]) == 0
    assert main(["convert", "--ref", stm, "--hyp", ctm, "--out", both]) == 0
    for inputs in ({"ref": stm, "hyp": ctm}, {"ref": ref, "hyp": hyp}, {"data": both}):
        summary = asreval.evaluate(**inputs, profile="verbatim", by="speaker").summary
        assert (summary.ref_tokens[0], summary.errors[0]) == (6, 1)
    assert main(["convert", stm, ref]) == 1
    assert "--overwrite" in capsys.readouterr().err


def test_convert_names_columns_by_role_and_keeps_the_rest(tmp_path):
    (tmp_path / "m.csv").write_text("ID;Reference;Prediction;Duration;Accent\n007;NA;null;1,5;us\n")
    assert main(["convert", str(tmp_path / "m.csv"), str(tmp_path / "m.parquet")]) == 0
    assert pq.read_table(tmp_path / "m.parquet").to_pylist() == [
        {"utt_id": "007", "ref": "NA", "hyp": "null", "duration": 1.5, "Accent": "us"}
    ]
