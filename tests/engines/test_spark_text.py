import gzip
import json

import pytest
from reading import detect, load, write

from asreval.engines.spark.errors import clear_errors
from asreval.engines.spark.text import read_on_executors
from asreval.inputs.options import ReadOptions
from asreval.support.errors import AsrevalError


def on_executors(spark, path, **options):
    return read_on_executors(spark, *detect(path, **options), "paired", ReadOptions(**options))


def assert_same_rows(spark, path):
    found = [row.asDict(recursive=True) for row in on_executors(spark, path).collect()]
    assert sorted(found, key=lambda row: row["id"]) == load(path, "paired").to_pylist()


def test_jsonl_with_a_column_that_appears_late(spark, tmp_path):
    records = [{"id": f"{index:05}", "ref": 1.5, "more": {"a": None}} for index in range(12_000)]
    records[-1] |= {"hyp": "x", "hyp_words": [{"word": "x", "start": 1}], "more": {"b": 2}}
    text = "\ufeff" + "\r\n".join(map(json.dumps, records))
    assert_same_rows(spark, write(tmp_path, "odd [1] name.jsonl.gz", gzip.compress(text.encode())))


def test_partitioned_csv_files_with_different_layouts(spark, tmp_path):
    write(tmp_path, "system=007/a.csv", '\ufeffTitle\n\nid;ref;hyp\r\n1;"a;b";5" nail\r\n;;\r\n')
    write(tmp_path, "system=b/a.csv", "hyp,id,ref,speaker,\n,2,NA,ann,\n")
    assert_same_rows(spark, tmp_path)


def test_malformed_line_is_placed(spark, tmp_path):
    path = write(tmp_path, "a.csv", "id,ref,hyp\r\n1,a,b\r\n2,é,b,c\r\n")
    with pytest.raises(AsrevalError, match=r"a\.csv, line 3: the header has 3 cells"):
        on_executors(spark, path)


def test_what_needs_the_whole_file_is_left_to_the_driver(spark, tmp_path):
    assert on_executors(spark, write(tmp_path, "a.csv", 'id,ref,hyp\n1,"a\nb",c\n')) is None
    assert on_executors(spark, write(tmp_path, "b.csv", "id,ref,hyp\n1,a,c\n"), encoding="gbk") is None
    assert on_executors(spark, write(tmp_path, "a.json", '[{"id": 1},\n{"id": 2}]')) is None


def test_a_cut_off_file_fails_even_where_the_session_skips_bad_files(spark, tmp_path):
    lines = "".join(json.dumps({"id": index, "ref": "a", "hyp": str(index**3)}) + "\n" for index in range(100_000))
    whole = gzip.compress(lines.encode())
    path = write(tmp_path, "a.jsonl.gz", whole[: len(whole) * 3 // 4])
    spark.conf.set("spark.sql.files.ignoreCorruptFiles", "true")
    try:
        with pytest.raises(AsrevalError, match="Spark failed"), clear_errors():
            on_executors(spark, path).count()
    finally:
        spark.conf.unset("spark.sql.files.ignoreCorruptFiles")
