import gzip
import json
import subprocess
import sys

import pytest
from reading import detect, load, refusal, rows, write


@pytest.mark.parametrize(
    ("name", "content", "format"),
    [
        ("a.CSV", "", "csv"),
        ("part-0", b"PAR1\xff", "parquet"),
        ("a.jsonl.gz", gzip.compress(b"{}"), "jsonl"),
        ("out", '{"id": 1}\n', "json"),
        ("a.txt", "u1 hello\nu2\n", "kaldi"),
        ("a.txt", "1 hello\n2 there\n", "kaldi"),
        ("a.txt", "first file\thello\nsecond\tthere\n", "kaldi"),
        ("text", "alpha hello\nbeta there\n", "kaldi"),
        ("a.txt", "id\ttext\na\thello\n", "csv"),
        ("a.ref", "hello (u1)\nthere (u2)\n", "trn"),
        ("a.hyp", "r A 0.1 0.2 hello\n", "ctm"),
        ("a.ref", "r A ann 0.1 0.2 hello there\n", "stm"),
        ("a.txt", "[noise] hello there\n", "txt"),
    ],
)
def test_format_comes_from_the_extension_or_the_content(tmp_path, name, content, format):
    assert detect(write(tmp_path, name, content))[0] == format


@pytest.mark.parametrize(
    "text",
    [
        "hello there\ngood morning\n",
        "10 dollars please\n25 people came\n",
        "5G is here\n3rd time lucky\n",
        "2008年北京\n有3个人\n",
        "u1 hello\nu2 there\nu3 this one\nwraps around\n",
    ],
)
def test_a_first_word_is_never_taken_for_an_id(tmp_path, text):
    message = refusal(write(tmp_path, "a.txt", text))
    assert "--format kaldi" in message and "--format lines" in message


def test_folder_of_texts_ignores_audio_and_uses_stems(tmp_path):
    for name, text in {"a.wav.txt": "hello there\nagain\n", "007.txt": "", "a.wav": "RIFF", "README": "x"}.items():
        write(tmp_path, name, text)
    assert rows(load(tmp_path), "utt_id", "text") == [("007", ""), ("a", "hello there\nagain")]


def test_mixed_formats_need_a_choice(tmp_path):
    write(tmp_path, "a.json", '{"text": "hello"}')
    write(tmp_path, "a.txt", "hello there")
    assert "--format" in refusal(tmp_path)
    assert [file.location.name for file in detect(tmp_path, format="txt")[1]] == ["a.txt"]


def test_format_meant_for_the_other_side_yields_to_an_evident_one(tmp_path):
    assert detect(write(tmp_path, "a.json", '{"text": "hi"}'), format="kaldi")[0] == "json"
    assert detect(write(tmp_path, "b.json", "u1 hi"), format="kaldi")[0] == "kaldi"


def test_undecodable_file_names_the_line_and_the_option(tmp_path):
    path = write(tmp_path, "a.txt", "u1 ok\nu2 你好\n".encode("gbk"))
    assert "a.txt, line 2" in refusal(path) and "--encoding" in refusal(path)
    assert load(path, encoding="gbk")["text"].to_pylist() == ["ok", "你好"]


def test_broken_gzip_is_named(tmp_path):
    assert "a.csv.gz: cannot be read" in refusal(write(tmp_path, "a.csv.gz", "id,text\n"))


def test_partition_folders_become_columns(tmp_path):
    write(tmp_path, "system=007/a.csv", "id,text\nu1,a\n")
    write(tmp_path, "system=b/a.csv", "id,text\nu1,b\n")
    assert rows(load(tmp_path), "system", "text") == [("007", "a"), ("b", "b")]


def test_a_run_on_text_files_imports_no_heavy_library(tmp_path):
    ref = write(tmp_path, "a.csv", "id,text\nu1,a\nu2,b\n")
    hyp = write(tmp_path, "a.jsonl", '{"id": "u1", "words": ["a"], "more": {"b": null}}\n{"id": "u2", "text": "b"}')
    command = [sys.executable, "-X", "importtime", "-m", "asreval", "run", "--ref", ref, "--hyp", hyp]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr.split()
    assert "msgspec" in imported and not {"pandas.core", "pyspark"} & set(imported)


@pytest.mark.parametrize(
    ("extension", "text"),
    [
        (".jsonl", '{"id": 1, "text": "a"}\n{"id": 2, "text": "a"}\n'),
        (".json", '{"id": 1, "text": "a"}\n{"id": 2, "text": "a"}\n'),
        (".json", '[{"id": 1, "text": "a"}, {"id": 2, "text": "a"}]'),
        (".csv", "id,text\n1,a\n2,a\n"),
        (".trn", "a (u1)\na (u2)\n"),
        ("", "u1 a\nu2 a\n"),
    ],
)
def test_a_shard_of_no_bytes_is_refused_unless_spark_vouches_for_it(tmp_path, extension, text):
    write(tmp_path, f"part-0{extension}", text)
    write(tmp_path, f"part-1{extension}", "")
    assert f"part-1{extension}: 0 bytes" in refusal(tmp_path)
    write(tmp_path, "_SUCCESS", "")
    assert len(load(tmp_path)) == 2


def test_a_compressed_shard_of_nothing_is_refused_too(tmp_path):
    write(tmp_path, "a.csv.gz", gzip.compress(b"id,text\n1,a\n"))
    write(tmp_path, "b.csv.gz", gzip.compress(b""))
    assert "b.csv.gz: 0 bytes" in refusal(tmp_path)


def test_seglst_needs_no_times_and_may_have_no_segments(tmp_path):
    write(tmp_path, "a.json", "[]")
    write(
        tmp_path,
        "b.json",
        '[{"session_id": "m", "speaker": 1, "words": "[(laughs)] hi"}, {"session_id": "m", "words": "x"}]',
    )
    write(tmp_path, "c.json", '[{"session_id": "n", "speaker": 2, "words": "bye"}]')
    table = load(tmp_path, "hyp")
    assert rows(table, *table.column_names) == [("m", "1", "[(laughs)] hi"), ("m", None, "x"), ("n", "2", "bye")]


def test_an_empty_result_among_others_is_silence(tmp_path):
    write(tmp_path, "a.json", '{"text": "a"}')
    write(tmp_path, "b.json", "")
    assert rows(load(tmp_path, "hyp"), "utt_id", "text") == [("a", "a"), ("b", "")]


def test_a_kaldi_folder_is_read_without_its_splits(tmp_path):
    for name in ("text", "utt2spk", "feats_type", "split2/1/text", "split2/1/spk2utt", "split4utt/3/text"):
        write(tmp_path, name, "u1 a\nu2 b\n")
    assert len(load(tmp_path)) == len(load(tmp_path / "split2")) == 2


def test_an_utterance_may_be_named_like_a_stray_file(tmp_path):
    for name in ("utt2b.txt", "segments.txt", "README.txt"):
        write(tmp_path, name, "hello there")
    assert load(tmp_path)["utt_id"].to_pylist() == ["segments", "utt2b"]


def test_no_shard_is_passed_over_for_its_name(tmp_path):
    write(tmp_path, "a.jsonl", '{"utt_id": 1, "text": "a"}\n')
    write(tmp_path, "a.jsonl.1", '{"utt_id": 2, "text": "a"}\n')
    assert len(load(tmp_path)) == len(load(tmp_path, format="jsonl")) == 2
    write(tmp_path, "b.jsonl.zip", b"PK")
    assert "b.jsonl.zip: an archive" in refusal(tmp_path)


@pytest.mark.parametrize("name", ["a.jsonl", "a.json", "a.csv", "a.txt", "a.ctm", "a.vtt"])
def test_a_file_that_unpacks_beyond_reason_is_refused(tmp_path, name):
    one_member = gzip.compress(b" " * 10**7)
    assert "more than 100 times its size" in refusal(write(tmp_path, f"{name}.gz", one_member * 5))


def test_a_large_compressed_file_of_real_rows_is_read(tmp_path, monkeypatch):
    monkeypatch.setattr("asreval.inputs.readers.source._ALWAYS_UNPACKED_MB", 0)
    lines = "".join(json.dumps({"id": index, "text": f"the same {index**2}"}) + "\n" for index in range(1000))
    assert len(load(write(tmp_path, "a.jsonl.gz", gzip.compress(lines.encode())))) == 1000
