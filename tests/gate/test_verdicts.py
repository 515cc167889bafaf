"""What explains a change, and the forms that a verdict takes."""

import json
from collections import Counter
from xml.etree import ElementTree

import pyarrow as pa
from gate.small_runs import manifest, night, usual
from runs import demo_table

import asreval


def test_changes_are_the_differences_of_uncut_confusions(tmp_path):
    systems = [demo_table().filter(pa.compute.field("system") == name) for name in ("candidate", "baseline")]
    counts = []
    for rows in systems:
        asreval.evaluate(rows, out=tmp_path, max_confusions=1)
        confusions = asreval.evaluate(rows, max_confusions=0).table("confusions").to_pylist()
        counts.append(Counter({(row["op"], row["ref_token"], row["hyp_token"]): row["count"] for row in confusions}))
    before, after = counts
    changes = asreval.compare(tmp_path).table("changes").to_pylist()
    found = {(row["op"], row["ref_token"], row["hyp_token"]): (row["baseline_count"], row["count"]) for row in changes}
    assert found == {key: (before[key], after[key]) for key in before | after if before[key] != after[key]}
    rises = [count - earlier for earlier, count in found.values()]
    assert rises == sorted(rises, reverse=True)


def test_every_form_names_the_words_slices_and_utterances(tmp_path):
    night(tmp_path, "monday")
    night(tmp_path, "tuesday", errors=lambda row: usual(row) + 3 * (row < 10) + 10 * (row == 40))
    files = {form: tmp_path / f"verdict.{form}" for form in ("json", "markdown", "junit")}
    result = asreval.compare(tmp_path, max_regression=0.002, worst=3, **files)
    assert result.slices[["value", "share"]].values.tolist() == [["small", 0.75]]
    assert result.worst.utt_id.tolist() == ["u40", "u0", "u1"]
    for form in (repr(result), *(file.read_text() for file in files.values())):
        assert all(word in form for word in ("lamp", "small", "u40", "overall: wer is 0.0667"))
    assert json.loads(files["json"].read_text())["passed"] is False
    cases = {case.get("name"): len(case) for case in ElementTree.parse(files["junit"]).iter("testcase")}
    assert cases == {"enough to judge": 0, "overall: wer": 1, "dataset large: wer": 0, "dataset small: wer": 1}


def test_users_text_stays_text(tmp_path):
    name = "a|b <img src=x> [c](d) *e*\n\x1b[2J\uffff]]>"
    files = {form: tmp_path / f"verdict.{form}" for form in ("json", "markdown", "junit")}
    systems = {"old": manifest(), name: manifest(lambda row: 3)}
    asreval.evaluate(systems, baseline="old", max_regression=0, **files)
    assert json.loads(files["json"].read_text())["comparisons"][0]["system"] == name
    assert ElementTree.parse(files["junit"]).find(".//failure").text.startswith(r"a|b <img src=x> [c](d) *e*\n\x1b")
    assert r"| a\|b \<img src=x\> \[c\](d) \*e\*\\n\\x1b" in files["markdown"].read_text()
