"""Each reader, profile and command, and input of awkward shapes."""

import json
import os
import random
import subprocess
from collections.abc import Callable
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq

from benchmarks import corpora
from benchmarks.measure import OUT, asreval, program, report, run
from benchmarks.targets import CLUSTER_ROWS, SENTENCES


def _kept(path: Path, write: Callable[[Path], object]) -> Path:
    if not path.exists():
        write(draft := path.with_name(f"draft-{path.name}"))
        draft.rename(path)
    return path


def _table(folder: Path, name: str, make: Callable[[], dict | pa.Table]) -> Path:
    return _kept(folder / f"{name}.parquet", lambda path: pq.write_table(pa.table(make()), path))


def options(folder: Path) -> None:
    path = corpora.manifest(folder, "en", SENTENCES)
    plain = run(path)
    terms = _kept(
        folder / "terms.txt",
        lambda file: file.write_text("\n".join(corpora.language("en").written[500:10_500].to_pylist())),
    )
    variants = {
        **{f"--profile {name}": [path, "--profile", name] for name in ("none", "verbatim", "lenient", "whisper")},
        "--ref with --hyp": ["--ref", path, "--hyp", path],
        "--keywords, 10,000 terms": [path, "--keywords", terms],
        "--by utt_id, 130,000 slice values": [path, "--by", "utt_id"],
        "two systems and --baseline": [f"a={path}", f"b={path}", "--baseline", "a"],
    }
    for name, arguments in variants.items():
        report(name, run(*arguments), "the plain run", plain)
    report("without --out", asreval("run", path), "the plain run", plain)
    report("check", asreval("check", path), "the plain run", plain)


def commands(folder: Path) -> None:
    out, manifest = folder / "two-nights", corpora.manifest(folder, "en", CLUSTER_ROWS)
    for night in ("first", "second"):
        flags = ["--engine=local", f"--out={out}", f"--run-id={night}", "--overwrite"]
        subprocess.run([program("asreval"), "run", manifest, *flags], check=True, capture_output=True)
    report("show, 5,000,000 utterances", asreval("show", out), target="5 s")
    report("report --html, 5,000,000 utterances", asreval("report", out, "--html", f"{OUT}.html"), target="5 s")
    report("compare, 5,000,000 utterances", asreval("compare", out, watch_memory=True))
    if "ASREVAL_DATABASE_URL" in os.environ:
        report("publish", asreval("publish", out))


def _textgrid(words: list[dict]) -> str:
    intervals = "".join(f'{at}\n{at + 1}\n"{word["word"]}"\n' for at, word in enumerate(words))
    head = f'File type = "ooTextFile"\nObject class = "TextGrid"\n\n0\n{len(words)}\n<exists>\n1\n'
    return f'{head}"IntervalTier"\n"words"\n0\n{len(words)}\n{len(words)}\n{intervals}'


def _write(kind: str, size: int, path: Path) -> None:
    """`size` lines, or files for the formats with one utterance in each."""
    is_timed = kind in ("ctm", "json", "TextGrid")
    table = pa.concat_tables(corpora.chunks("en", size // 18 if kind == "ctm" else size, timed=is_timed))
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


def readers(folder: Path) -> None:
    sizes = dict.fromkeys(("csv", "jsonl", "kaldi", "ctm"), 1_000_000) | dict.fromkeys(("json", "TextGrid"), 10_000)
    for kind, size in sizes.items():
        paths = [_kept(folder / f"{count}.{kind}", partial(_write, kind, count)) for count in (size, size // 10)]
        whole, tenth = (asreval("convert", path, f"{OUT}.parquet", "--format", kind.lower()) for path in paths)
        report(f"convert {size:,} {kind} {'files' if size < 1e5 else 'lines'}", whole, "a tenth", tenth, "at most 12x")


def shapes(folder: Path) -> None:
    rng = random.Random(0)

    def words(count: int, vocabulary: int, prefix: str = "w") -> str:
        return " ".join(prefix + str(rng.randrange(vocabulary)).translate(letters) for _ in range(count))

    def numbers(rows: int) -> dict:
        spec = corpora.language("en")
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
        row = next(corpora.chunks("en", 1, size))
        return row.select(["ref", "hyp"])

    letters = str.maketrans("0123456789", "bcdfghjklm")
    makers: dict[str, tuple[int, Callable[[int], dict]]] = {
        "rows full of numbers": (20_000, numbers),
        "rows of 17 new words each": (130_000, vocabulary),
        "loops of a hypothesis": (10_000, lambda size: {"ref": ["thank you all"], "hyp": ["thank you " * size]}),
        "tokens a side, in one row": (100_000, long_row),
        "tokens a side, nothing in common": (
            100_000,
            lambda size: {"ref": [words(size, 5000, "a")], "hyp": [words(size, 5000, "o")]},
        ),
    }
    for index, (name, (size, make)) in enumerate(makers.items()):
        paths = [_table(folder, f"shape-{index}-{count}", partial(make, count)) for count in (size, size // 10)]
        report(f"{size:,} {name}", run(paths[0], watch_memory=True), "a tenth", run(paths[1]), "at most 12x")
