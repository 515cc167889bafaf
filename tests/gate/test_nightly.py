"""The commands of docs/nightly.md, over five nights of real recognizers."""

import re
import shlex

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from postgres_server import create_views, new_database, query, running_server
from runs import ROOT

from asreval.cli import main

CORPORA = {"librispeech_clean": ("rnnt_lm", "rnnt"), "aishell1": ("attention_rescoring", "ctc_greedy_search")}


def tonight(corpora, is_weaker, is_mended):
    parts = []
    for dataset, systems in CORPORA.items():
        rows = pq.read_table(corpora / f"{dataset}.parquet", filters=[("system", "=", systems[is_weaker])])
        for index, row in enumerate(rows.select(["utt_id", "ref", "hyp"]).to_pylist()):
            typo = " zzz" * (index % 10 == 0 and not is_mended)
            parts.append(row | {"dataset": dataset, "ref": row["ref"] + typo})
    return pa.Table.from_pylist(parts)


@pytest.mark.slow
def test_five_nights(corpora, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "conf").mkdir()
    commands = re.findall(r"^asreval (.*)", (ROOT / "docs" / "nightly.md").read_text().split("```")[1], re.M)

    def night(day, url, profile="standard", is_weaker=False, is_mended=True):
        pq.write_table(tonight(corpora, is_weaker, is_mended), "tonight.parquet")
        config = f'manifests = ["tonight.parquet"]\nout = "out/nightly"\nprofile = "{profile}"\n'
        (tmp_path / "conf" / "nightly.toml").write_text(config)
        lines = (re.sub(r"postgresql://\S+", url, line).replace("$day", f"2026-01-0{day}") for line in commands)
        return [main(shlex.split(line)) for line in lines]

    with running_server() as server:
        url = new_database(server)
        assert night(1, url, "none", is_mended=False) == [0, 1, 0]
        assert night(2, url, "none") == [0, 0, 0]
        assert night(3, url) == [0, 0, 0]
        assert night(4, url, is_weaker=True) == [0, 3, 0]
        assert main(["accept", "out/nightly"]) == main(["publish", "out/nightly", "--to", url]) == 0
        assert night(5, url, is_weaker=True) == [0, 0, 0]
        create_views(url)
        verdicts = [verdict for (verdict,) in query(url, "SELECT verdict FROM verdict_history ORDER BY time")]
    assert verdicts == ["passed", "passed", "failed", "accepted", "passed"]
