import csv
import io
import json

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from reading import load, refusal, rows, timed, write

from asreval.inputs.readers.tabular.csv_rows import RowSplitter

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


@given(st.lists(st.tuples(*[st.lists(st.sampled_from(["a", ", ", '"', "\n", " "])).map("".join)] * 3)))
def test_what_the_csv_module_writes_is_read_back(cells):
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(cells)
    assert [tuple(row) for _, row in RowSplitter(",").rows(text.getvalue(), 3)] == cells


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


WHISPER_WORDS = [{"word": " Hi", "start": 0, "end": 1}, {"word": " 42", "start": "1.0", "end": 2}]


@pytest.mark.parametrize(
    ("document", "words"),
    [
        (
            {"text": " Hi 42", "segments": [{"id": 0, "text": " Hi 42", "words": WHISPER_WORDS}]},
            [(" Hi", 0, 1), (" 42", 1, 2)],
        ),
        ([{"id": 1, "seek": 0, "start": 0, "end": 2, "text": " Hi 42", "words": None}], [(" Hi 42", 0, 2)]),
        (
            {"segments": [{"start": 0, "end": 2, "text": "Hi 42", "words": [{"word": "Hi"}, {"word": "42"}]}]},
            [("Hi", None, None), ("42", None, None)],
        ),
        ({"text": "Hi 42", "chunks": [{"text": " Hi 42", "timestamp": [0, None]}]}, [(" Hi 42", 0, None)]),
        ({"text": "Hi 42", "timestamp": [[0, 500], [500, 900]]}, [("Hi", 0, 0.5), ("42", 0.5, 0.9)]),
        ({"text": "Hi 42", "alignment": {"word": [["Hi", 0.1, 0.2, None], ["", 0.3, 1]]}}, [("Hi", 0.1, 0.3)]),
    ],
)
def test_recognizer_output_is_one_utterance_named_by_its_file(tmp_path, document, words):
    table = load(write(tmp_path, "call.json", json.dumps(document)), "hyp")
    assert [(id, text.strip()) for id, text in rows(table, "utt_id", "text")] == [("call", "Hi 42")]
    assert timed(table["words"][0]) == words


def test_funasr_times_skip_punctuation_and_are_dropped_when_they_do_not_fit(tmp_path):
    pairs = [[0, 100], [100, 200], [200, 300]]
    records = [{"key": "a", "text": "你好，OK。", "timestamp": pairs}, {"key": "b", "text": "你", "timestamp": pairs}]
    words = load(write(tmp_path, "a.json", json.dumps(records)), "hyp")["words"]
    assert timed(words[0]) == [("你", 0, 0.1), ("好", 0.1, 0.2), ("OK", 0.2, 0.3)]
    assert words[1].as_py() is None


def test_folder_of_results_is_keyed_by_stem_even_where_one_failed(tmp_path):
    write(tmp_path, "a.json", '{"id": "request-1", "text": "x"}')
    write(tmp_path, "b.json", '{"error": "timeout"}')
    write(tmp_path, "c.json", '[{"key": "rand_key_2y", "text": "y"}]')
    assert rows(load(tmp_path, "hyp"), "utt_id", "text") == [("a", "x"), ("b", None), ("c", "y")]


def test_rows_of_units_and_totals_are_no_utterances(tmp_path):
    path = write(tmp_path, "a.csv", "id,ref,hyp,duration\n,,,s\nu1,,,2\nTotal,,,2\n")
    assert load(path, "paired")["id"].to_pylist() == ["u1"]
