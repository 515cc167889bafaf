import gzip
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


def test_reading_imports_no_heavy_library(tmp_path):
    files = {
        "a.txt": "u1 a\nu2\n",
        "a.csv": "id,text\nu1,a\n",
        "a.trn": "a (U1)\n",
        "a.jsonl": '{"id": 1, "text": "a", "words": [{"word": "a"}], "more": {"b": null}}',
    }
    script = """if True:
        import sys
        from asreval import inputs
        from asreval.support import storage
        from asreval.inputs.options import ReadOptions
        for path in sys.argv[1:]:
            found = inputs.detect(storage.list_files(storage.locate(path)), ReadOptions())
            table = inputs.read(*found, "ref", ReadOptions())
            inputs.match_sides(table, table)
        print(sorted({"pandas", "pyspark", "pyarrow.dataset"} & set(sys.modules)))"""
    paths = [write(tmp_path, name, content) for name, content in files.items()]
    assert subprocess.check_output([sys.executable, "-c", script, *paths], text=True).strip() == "[]"
