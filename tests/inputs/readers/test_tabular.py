import csv
import io
import json
from contextlib import contextmanager
from unittest import mock

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reading import detect, load, refusal, rows, timed, write

from asreval.inputs.options import ReadOptions
from asreval.inputs.readers import source
from asreval.inputs.readers.reading import read_pieces

EXPECTED = [("007", "NA", "1e5"), ("u2", "null", "")]


@pytest.mark.parametrize(
    "text",
    [
        "id,ref,hyp\n007,NA,1e5\nu2,null,\n",
        "\ufeffid;ref;hyp\r\n007;NA;1e5\r\n;;\r\n\r\nu2;null;",
        "Results, March\n\nid\tref\thyp\n007\tNA\t1e5\nu2\tnull\t\n",
        'sep=|\n"id"|"ref"|"hyp"\n"007"|"NA"|"1e5"\n"u2"|"null"|""\n',
        ",id,ref,hyp,\n,007,NA,1e5,\n,id,ref,hyp,\n, u2 ,null,,\n",
    ],
)
def test_delimited_text_as_people_save_it(tmp_path, text):
    table = load(write(tmp_path, "a.csv", text), "paired")
    assert rows(table, *table.column_names) == EXPECTED


@pytest.mark.parametrize("separator", ",\t")
@pytest.mark.parametrize(
    "cells",
    [
        [("u1", '"hello', "a"), ("u2", "b", "c")],
        [("u1", '"hello', "a"), ("u2", 'bye"', "c")],
        [("u1", '"hello', 'hello"'), ("u2", '"Hi" she said', 'a 5" nail')],
        [("u1", '"', "a"), ("u2", "b", '"')],
    ],
)
def test_lone_quotation_marks_stay_text(tmp_path, separator, cells):
    text = "".join(separator.join(row) + "\n" for row in [("id", "ref", "hyp"), *cells])
    assert rows(load(write(tmp_path, "a.csv", text), "paired"), "id", "ref", "hyp") == cells


@pytest.mark.parametrize(
    ("name", "text", "place"),
    [
        ("a.csv", 'id,ref,hyp\nu1,"a\nb",c\nu2,a,b,c\n', "line 4"),
        ("a.csv", "title\nid,ref,hyp\nu1\n", "line 3"),
        ("a.csv", "id,ref,hyp_words\nu1,a,\nu2,a,[{oops\n", "line 3"),
        ("a.jsonl", '{"id": 1, "ref": "a"}\n\n{"id": 2,\n{"id": 3}\n', "line 3"),
        ("a.jsonl", '{"id": 1, "ref": "a", "hyp": "a"}\n{"id": 2, "ref": "a", "hyp": ["a"]}\n', "line 2"),
        ("a.jsonl", '{"id": 1}\n{"id": 2, "hyp_words": [{"word": "a", "start": "soon"}]}\n', "line 2"),
        ("a.json", '[\n{"id": 1},\n{"id" 2}]', "line 3"),
        ("a.json", '[{"id": 1}, 2]', "item 2"),
        ("a.jsonl", '{"id": 1}\n{"id": 2, "ref": "a\n{"id": 3}\n', "line 2"),
        ("a.jsonl", '{"id": 1}\n{"id": 2}\n{"id": 3\n', "line 3"),
        pytest.param("a.jsonl", "".join(f'{{"u{n}": "a"}}\n' for n in range(2000)), "line 1001", id="ids as keys"),
        ("a.jsonl", '{"id": 1}\n\n[2]\n', "line 3"),
        pytest.param("a.jsonl", '{"id": 1}\n{"x": ' + "[" * 10**5 + "]" * 10**5 + "}", "line 2", id="nested"),
    ],
)
def test_malformed_row_is_placed(tmp_path, name, text, place):
    assert f"{name}, {place}:" in refusal(write(tmp_path, name, text), "paired")


def test_tsv_without_a_header_is_ids_and_texts(tmp_path):
    table = load(write(tmp_path, "a.tsv", "u1\thello\nu2\n"))
    assert rows(table, "utt_id", "text") == [("u1", "hello"), ("u2", "")]


def test_cells_of_json_become_lists(tmp_path):
    text = 'id\tref\thyp_words\tkeywords\nu1\ta\t[{"text": "a", "start_ms": 5}]\t["x y", 7]\nu2\tb\t\t\n'
    table = load(write(tmp_path, "a.tsv", text), "paired")
    assert timed(table["hyp_words"][0]) == [("a", 0.005, None)]
    assert table["keywords"].to_pylist() == [["x y", "7"], None]


def test_workbook_with_a_title_and_a_sheet_of_notes(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet()
    for row in (["Results"], [], ["ID", "Ref", "Hyp"], [12, "007", 2.5], [], ["u2", "NA", None]):
        sheet.append(row)
    book.save(tmp_path / "a.xlsx")
    table = load(tmp_path / "a.xlsx", "paired")
    assert rows(table, "ID", "Ref", "Hyp") == [("12", "007", "2.5"), ("u2", "NA", "")]


def test_json_values_keep_their_spelling_whatever_their_types(tmp_path):
    text = (
        '{"id": 1, "ref": 1e5, "hyp": 1.50, "x": [true]}\n{"id": "007", "ref": "NA", "x": 3}\n'
        '{"id": 3, "ref": "a", "hyp": "\\ud800", "x": NaN}\n'
    )
    table = load(write(tmp_path, "a.jsonl", text), "paired")
    assert rows(table, "id", "ref", "hyp", "x") == [
        ("1", "1e5", "1.50", "[true]"),
        ("007", "NA", None, "3"),
        ("3", "a", None, None),
    ]


def test_nested_column_survives_rows_that_lack_it(tmp_path):
    path = write(tmp_path, "a.jsonl", '{"id": 1, "result": {"text": "a"}}\n{"id": 2, "result": "failed"}\n')
    assert load(path, "hyp", columns={"hyp": "result.text"})["result"].to_pylist() == [{"text": "a"}, None]


@pytest.mark.parametrize(
    "document",
    [
        [{"utt_id": "a", "text": "x"}, {"utt_id": "b", "text": "y"}],
        {"model": "m", "out": {"results": [{"utt_id": "a", "text": "x"}, {"utt_id": "b", "text": "y"}]}},
        {"utt_id": ["a", "b"], "text": ["x", "y"]},
        {"a": "x", "b": "y"},
        {"a": {"text": "x"}, "b": {"text": "y"}},
    ],
)
def test_json_documents_of_many_utterances(tmp_path, document):
    table = load(write(tmp_path, "a.json", json.dumps(document, indent=1)))
    assert rows(table, "utt_id", "text") == [("a", "x"), ("b", "y")]


def test_folder_of_results_is_keyed_by_stem_even_where_one_failed(tmp_path):
    write(tmp_path, "a.json", '{"id": "request-1", "text": "x"}')
    write(tmp_path, "b.json", '{"error": "timeout"}')
    write(tmp_path, "c.json", '[{"key": "rand_key_2y", "text": "y"}]')
    assert rows(load(tmp_path, "hyp"), "utt_id", "text") == [("a", "x"), ("b", None), ("c", "y")]


def test_rows_of_units_and_totals_are_no_utterances(tmp_path):
    path = write(tmp_path, "a.csv", "id,ref,hyp,duration\n,,,s\nu1,,,2\nTotal,,,2\n")
    assert load(path, "paired")["id"].to_pylist() == ["u1"]


@contextmanager
def blocks_of(size):
    with mock.patch.object(source.read_blocks, "__defaults__", (size,)):
        yield


CELLS = st.lists(st.sampled_from(["a", "é", ", ", '"', "\n", " "]), max_size=5).map("".join)


@settings(max_examples=60)
@given(
    st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=20), st.integers(64, 100), st.sampled_from(["\n", "\r\n"])
)
def test_what_the_csv_module_writes_is_read_back_in_pieces(tmp_path_factory, cells, size, line_end):
    cells = [(f"row {index}", *row) for index, row in enumerate(cells)]
    text = io.StringIO()
    csv.writer(text, lineterminator=line_end).writerows([("id", "ref", "hyp"), *cells])
    path = write(tmp_path_factory.getbasetemp(), "a.csv", text.getvalue())
    with blocks_of(size):
        assert rows(load(path, "paired"), "id", "ref", "hyp") == cells


VALUES = st.sampled_from([None, "", "a b", 7, 1.5, float("nan"), {"a": 1}, {"b": {"c": None}}])
WORDS = st.sampled_from([None, "", [], ["a"], [{"word": "a", "start": 1, "end": 1.5}]])


@settings(max_examples=60)
@given(st.lists(st.fixed_dictionaries({}, optional={"x": VALUES, "y": VALUES, "hyp_words": WORDS}), min_size=2))
def test_json_lines_give_the_same_table_however_they_are_cut(tmp_path_factory, records):
    lines = "".join(json.dumps({"utt_id": index, "ref": "a"} | record) + "\n" for index, record in enumerate(records))
    path = write(tmp_path_factory.getbasetemp(), "a.jsonl", lines)
    whole = load(path, "paired")
    with blocks_of(50):
        assert load(path, "paired").equals(whole)


@pytest.mark.parametrize(
    ("name", "top", "line", "fault"),
    [("a.csv", "id,ref,hyp\n", "{},a,b\n", "1,a,b,c"), ("a.jsonl", "\n", '{{"id": {}, "ref": "a"}}\n', "{oops}")],
)
def test_rows_come_in_pieces_before_the_end_is_read(tmp_path, name, top, line, fault):
    path = write(tmp_path, name, top + "".join(map(line.format, range(500))) + fault)
    with blocks_of(200):
        assert 0 < len(next(read_pieces(*detect(path), "ref", ReadOptions()))) < 50
        assert f"{name}, line 502:" in refusal(path)


def test_a_very_wide_table_is_read(tmp_path):
    text = ",".join(["id", "text", *map(str, range(1200))]) + '\n\nu1,"a, b"' + ",x" * 1200
    assert rows(load(write(tmp_path, "a.csv", text)), "id", "text", "1199") == [("u1", "a, b", "x")]


def test_two_columns_of_one_name_are_refused(tmp_path):
    assert "more than one column is called 'ref'" in refusal(write(tmp_path, "a.csv", "id,ref,ref\n1,a,b\n"))


def test_json_nested_600_deep_is_carried_along(tmp_path):
    line = '{"utt_id": "a", "ref": "b", "hyp": "c", "x": ' + '{"a":' * 600 + "1" + "}" * 601 + "\n"
    assert rows(load(write(tmp_path, "a.jsonl", line), "paired"), "ref", "hyp") == [("b", "c")]


def test_one_line_with_words_only_is_a_row(tmp_path):
    words = [{"word": "go", "start": 1, "end": 2}]
    table = load(write(tmp_path, "a.jsonl", json.dumps({"id": "u", "ref_words": words, "hyp_words": words})), "paired")
    assert (table["id"].to_pylist(), timed(table["hyp_words"][0])) == (["u"], [("go", 1, 2)])


def test_common_voice_leaves_its_quotation_marks_unescaped(tmp_path):
    cells = [
        ("c1", "a.mp3", '"Stop, he said.', ""),
        ("c2", "b.mp3", 'And then he left."', ""),
        ("c3", "c.mp3", "x", ""),
    ]
    text = "".join("\t".join(row) + "\n" for row in [("client_id", "path", "sentence", "age"), *cells])
    assert rows(load(write(tmp_path, "test.tsv", text)), "client_id", "path", "sentence", "age") == cells


def test_a_stray_cell_at_the_far_corner_of_a_sheet_is_refused(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["id", "ref", "hyp"])
    book.active["XFD1048576"] = "x"
    book.save(tmp_path / "a.xlsx")
    assert "column XFD and row 1,048,576" in refusal(tmp_path / "a.xlsx")
