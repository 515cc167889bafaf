"""The files that the benchmarks read. Each is made once, and kept."""

import gzip
import json
import random
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq

from benchmarks import generated, spliced

SENTENCES = 130_000
CLUSTER_ROWS = 5_000_000
TEN_LANGUAGES = ("de", "es", "fr", "it", "nl", "pl", "pt", "ru", "sv", "tr")
_CALL_WORDS = 9_000
_SEGMENTS_A_MEETING, _SPEAKERS, _WRONG_SPEAKER = 500, 5, 0.05


def write_parquet(tables: Iterable[pa.Table], path: Path) -> None:
    tables = iter(tables)
    first = next(tables)
    with pq.ParquetWriter(path, first.schema) as writer:
        writer.write_table(first)
        for table in tables:
            writer.write_table(table)


@dataclass(frozen=True)
class Corpora:
    folder: Path
    real: Path | None
    size: float
    scratch: Path  # for what must not outlive this process, such as stored runs

    def scaled(self, rows: int) -> int:
        return max(round(rows * self.size), 1)

    def kept(self, name: str, write: Callable[[Path], object]) -> Path:
        path = self.folder / ("real" if self.real else "generated") / name
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            write(draft := path.with_name(f"draft-{name}"))
            draft.rename(path)
        return path

    def parquet(self, name: str, tables: Callable[[], Iterable[pa.Table]]) -> Path:
        return self.kept(f"{name}.parquet", lambda path: write_parquet(tables(), path))

    def _from(self, source: str, code: str, rows: int, length: int | None = None, timed: bool = False) -> Path:
        if self.real:
            tables = partial(spliced.chunks, self.real / f"{source}.parquet", code, rows, timed)
        else:
            tables = partial(generated.chunks, code, rows, length, timed)
        return self.parquet(f"{source}-{rows}{'-with-times' * timed}", tables)

    def english(self, rows: int) -> Path:
        return self._from("earnings21_sentences", "en", rows)

    def chinese(self, rows: int) -> Path:
        return self._from("aishell1", "zh", rows)

    def calls(self, rows: int) -> Path:
        return self._from("earnings21_calls", "en", rows, _CALL_WORDS)

    def timed(self, rows: int, as_text: bool = False) -> Path:
        return self._from("earnings21_timed", "en", rows, timed=not as_text)

    def changed(self, rows: int) -> Path:
        """The English sentences from a recognizer that is a little worse."""

        def tables() -> Iterator[pa.Table]:
            for table in map(pa.table, pq.ParquetFile(self.english(rows)).iter_batches(generated.CHUNK_ROWS)):
                worse = pc.replace_substring(table["hyp"], " the ", " a ", max_replacements=1)
                hyp = pc.if_else(np.arange(len(table)) % 10 == 0, worse, table["hyp"])
                yield table.drop_columns("hyp").append_column("hyp", hyp)

        return self.parquet(f"changed-{rows}", tables)

    def languages(self, rows: int, codes: tuple[str, ...] = TEN_LANGUAGES) -> Path:
        """Always generated, since there are no real transcripts in them. The languages are shuffled together."""

        def tables() -> Iterator[pa.Table]:
            table = pa.concat_tables(
                chunk.select(["ref", "hyp"]).append_column("lang", pa.repeat(code, len(chunk)))
                for code in codes
                for chunk in generated.chunks(code, -(-rows // len(codes)))
            )
            table = table.take(np.random.default_rng(0).permutation(len(table))[:rows])
            yield pa.table(generated.labels(0, rows) | dict(zip(table.column_names, table.columns, strict=True)))

        return self.parquet(f"{'-'.join(codes)}-{rows}", tables)

    def jsonl(self, rows: int) -> Path:
        def write(path: Path) -> None:
            lines = (json.dumps(row, ensure_ascii=False) for row in pq.read_table(self.english(rows)).to_pylist())
            path.write_text("\n".join(lines), "utf-8")

        return self.kept(f"english-{rows}.jsonl", write)

    def csv(self, rows: int) -> Path:
        return self.kept(
            f"english-{rows}.csv", lambda path: pyarrow.csv.write_csv(pq.read_table(self.english(rows)), path)
        )

    def terms(self) -> Path:
        words = partial(generated.language, "en")
        return self.kept("terms.txt", lambda path: path.write_text("\n".join(words().written[500:10_500].to_pylist())))

    def meetings(self, segments: int) -> list[Path]:
        """The English sentences as turns of meetings: SegLST of the reference and of the hypothesis."""

        def write(side: str, path: Path) -> None:
            speakers, mistakes, turns, clock = random.Random(0), random.Random(1), [], 0.0
            for number, row in enumerate(pq.read_table(self.english(segments)).to_pylist()):
                meeting, turn = divmod(number, _SEGMENTS_A_MEETING)
                start = clock if turn else 0.0
                clock = round(start + row["duration"], 2)
                speaker = speakers.randrange(_SPEAKERS)
                if side == "hyp" and mistakes.random() < _WRONG_SPEAKER:
                    speaker = mistakes.randrange(_SPEAKERS)
                names = {"session_id": f"meeting{meeting}", "speaker": f"{side}{speaker}"}
                turns.append(names | {"start_time": start, "end_time": clock, "words": row[side]})
            path.write_text(json.dumps(turns))

        return [self.kept(f"meetings-{segments}-{side}.json", partial(write, side)) for side in spliced.SIDES]

    def real_meetings(self, name: str) -> list[Path]:
        """The first of the recordings, where `size` is under 1."""

        def write(side: str, path: Path) -> None:
            assert self.real
            turns = json.loads(gzip.decompress((self.real / f"meetings/{name}_{side}.seglst.json.gz").read_bytes()))
            recordings = sorted({turn["session_id"] for turn in turns})
            chosen = recordings[: self.scaled(len(recordings))]
            path.write_text(json.dumps([turn for turn in turns if turn["session_id"] in chosen]))

        return [self.kept(f"{name}-{min(self.size, 1):g}-{side}.json", partial(write, side)) for side in spliced.SIDES]
