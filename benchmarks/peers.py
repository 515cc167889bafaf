"""What asreval is timed against. Each runs as a process of its own: python -m benchmarks.peers NAME INPUT... OUT"""

import sys
from collections.abc import Callable, Iterator
from typing import Any

_ROWS_A_CALL = 1_000


def _calls(path: str) -> Iterator[tuple[list[str], list[str]]]:
    import pyarrow.parquet as pq

    for batch in pq.ParquetFile(path).iter_batches(_ROWS_A_CALL, columns=["ref", "hyp"]):
        yield batch["ref"].to_pylist(), batch["hyp"].to_pylist()


def _usual_scores(refs: list[str], hyps: list[str], normalize: Callable[[str], str]) -> tuple[float, float]:
    import jiwer

    refs, hyps = list(map(normalize, refs)), list(map(normalize, hyps))
    return jiwer.wer(refs, hyps), jiwer.cer(refs, hyps)


def usual_stack(path: str, out: str) -> None:
    """Whisper's normalizer with jiwer's WER and CER."""
    from whisper_normalizer.english import EnglishTextNormalizer

    normalize = EnglishTextNormalizer()
    print([_usual_scores(refs, hyps, normalize) for refs, hyps in _calls(path)][-1])


def chinese_stack(path: str, out: str) -> None:
    import re

    import cn2an
    import jiwer
    from opencc import OpenCC

    simplify, punctuation = OpenCC("t2s").convert, re.compile(r"[\W_]+")

    def normalize(text: str) -> str:
        return punctuation.sub("", cn2an.transform(simplify(text), "an2cn"))

    print([jiwer.cer(list(map(normalize, refs)), list(map(normalize, hyps))) for refs, hyps in _calls(path)][-1])


def meeteval_both(ref: str, hyp: str, out: str) -> None:
    from meeteval.io import SegLST
    from meeteval.wer import combine_error_rates, cpwer, tcpwer

    sides = SegLST.load(ref), SegLST.load(hyp)
    print(combine_error_rates(cpwer(*sides)), combine_error_rates(tcpwer(*sides, collar=5)))


def _session() -> Any:
    """The same session that asreval would start."""
    from asreval.engines.spark.session import open_session

    return open_session(None)


def spark_identity(path: str, out: str) -> None:
    rows = _session().read.parquet(path)
    rows.mapInArrow(lambda batches: batches, rows.schema).write.parquet(out)


def spark_usual_stack(path: str, out: str) -> None:
    import pandas as pd
    from pyspark.sql.functions import pandas_udf

    def scores(refs: pd.Series, hyps: pd.Series) -> pd.DataFrame:
        from whisper_normalizer.english import EnglishTextNormalizer

        normalize, figures = EnglishTextNormalizer(), []
        for start in range(0, len(refs), _ROWS_A_CALL):
            said, heard = (side[start : start + _ROWS_A_CALL].tolist() for side in (refs, hyps))
            figures += [_usual_scores(said, heard, normalize)] * len(said)
        return pd.DataFrame(figures, columns=["wer", "cer"])

    rows = _session().read.parquet(path)
    rows.withColumn("scores", pandas_udf(scores, "wer double, cer double")("ref", "hyp")).write.parquet(out)


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
