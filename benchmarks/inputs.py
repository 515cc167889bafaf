"""Each reader, and input of awkward shapes. All of this text is generated."""

import json
import random
from collections.abc import Callable
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.csv

from benchmarks import generated
from benchmarks.corpora import Corpora, write_parquet
from benchmarks.measure import OUT, Bench, asreval, run

_LINEAR = "at most 12x the time"


def _textgrid(words: list[dict]) -> str:
    intervals = "".join(f'{at}\n{at + 1}\n"{word["word"]}"\n' for at, word in enumerate(words))
    head = f'File type = "ooTextFile"\nObject class = "TextGrid"\n\n0\n{len(words)}\n<exists>\n1\n'
    return f'{head}"IntervalTier"\n"words"\n0\n{len(words)}\n{len(words)}\n{intervals}'


def _write(kind: str, size: int, path: Path) -> None:
    """`size` lines, or files for the formats with one utterance in each."""
    is_timed = kind in ("ctm", "json", "TextGrid")
    table = pa.concat_tables(generated.chunks("en", size // 18 if kind == "ctm" else size, timed=is_timed))
    if kind == "csv":
        pyarrow.csv.write_csv(table, path)
        return
    rows = table.to_pylist()
    if kind in ("json", "TextGrid"):
        path.mkdir()
        for row in rows:
            words = row["ref_words"]
            (path / f"{row['utt_id']}.{kind}").write_text(
                json.dumps({"words": words}) if kind == "json" else _textgrid(words)
            )
        return
    line = {
        "jsonl": json.dumps,
        "kaldi": lambda row: f"utt_{row['utt_id']} {row['ref']}",
        "ctm": lambda row: "\n".join(
            f"{row['utt_id']} A {w['start']} 0.3 {w['word'].split()[0]}" for w in row["ref_words"]
        ),
    }[kind]
    path.write_text("\n".join(map(line, rows)))


def readers(bench: Bench, corpora: Corpora) -> None:
    """convert of each kind of file, against a tenth of it"""
    sizes = dict.fromkeys(("csv", "jsonl", "kaldi", "ctm"), 1_000_000) | dict.fromkeys(("json", "TextGrid"), 10_000)
    for kind, full in sizes.items():
        size = corpora.scaled(full)
        paths = [corpora.kept(f"{count}.{kind}", partial(_write, kind, count)) for count in (size, size // 10)]
        whole, tenth = (asreval("convert", path, f"{OUT}.parquet", "--format", kind.lower()) for path in paths)
        bench.report(f"convert {size:,} {kind} {'files' if full < 1e5 else 'lines'}", whole, "a tenth", tenth, _LINEAR)


def _write_shape(make: Callable[[int], dict], size: int, path: Path) -> None:
    write_parquet([pa.table(make(size))], path)


def shapes(bench: Bench, corpora: Corpora) -> None:
    """awkward input, against a tenth of it"""
    rng = random.Random(0)

    def words(count: int, vocabulary: int, prefix: str = "w") -> str:
        return " ".join(prefix + str(rng.randrange(vocabulary)).translate(letters) for _ in range(count))

    def numbers(rows: int) -> dict:
        spec = generated.language("en")
        picks = [[rng.randrange(spec.word_count, len(spec.written)) for _ in range(12)] for _ in range(rows)]
        written, heard = spec.written.to_pylist(), spec.heard.to_pylist()
        return {
            "ref": [", ".join(written[i] for i in row) for row in picks],
            "hyp": [", ".join(heard[i] for i in row) for row in picks],
        }

    def vocabulary(rows: int) -> dict:
        refs = [words(15, 10**9) for _ in range(rows)]
        return {"ref": refs, "hyp": [f"{ref} {words(2, 10**9)}" for ref in refs]}

    def long_row(size: int) -> dict:
        row = next(generated.chunks("en", 1, size))
        return row.select(["ref", "hyp"])

    def unclear(size: int) -> dict:
        heard = words(size, 500).split()
        return {
            "ref": [" ".join("*" if at % 3 == 2 else word for at, word in enumerate(heard))],
            "hyp": [" ".join(heard)],
        }

    letters = str.maketrans("0123456789", "bcdfghjklm")
    makers: dict[str, tuple[int, Callable[[int], dict]]] = {
        "rows full of numbers": (20_000, numbers),
        "rows of 17 new words each": (130_000, vocabulary),
        "loops of a hypothesis": (10_000, lambda size: {"ref": ["thank you all"], "hyp": ["thank you " * size]}),
        "loops on a number": (10_000, lambda size: {"ref": ["thank you all"], "hyp": ["2019 " * size]}),
        "words, every third unclear": (10_000, unclear),
        "tokens a side, in one row": (100_000, long_row),
        "tokens a side, nothing in common": (
            100_000,
            lambda size: {"ref": [words(size, 5000, "a")], "hyp": [words(size, 5000, "o")]},
        ),
    }
    for name, (full, make) in makers.items():
        size = corpora.scaled(full)
        whole, tenth = (
            corpora.kept(f"{count}-{name.replace(' ', '-')}.parquet", partial(_write_shape, make, count))
            for count in (size, size // 10)
        )
        bench.report(
            f"{size:,} {name}", run(whole, "--lang=en", watch_memory=True), "a tenth", run(tenth, "--lang=en"), _LINEAR
        )
