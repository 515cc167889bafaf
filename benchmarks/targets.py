"""The headline comparisons, each with its target."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import count
from pathlib import Path

import pyarrow.parquet as pq

import asreval
from benchmarks import measure
from benchmarks.corpora import CLUSTER_ROWS, SENTENCES, Corpora
from benchmarks.measure import Bench, Cost, call, peer, run

USUAL = "Whisper's normalizer + jiwer"


def _against_the_usual_stack(bench: Bench, work: str, path: Path, target: str) -> None:
    bench.report(work, run(path), USUAL, peer("usual_stack", path), target)


def english(bench: Bench, corpora: Corpora) -> None:
    """English sentences against Whisper's normalizer with jiwer"""
    rows = corpora.scaled(SENTENCES)
    _against_the_usual_stack(bench, f"{rows:,} English sentences", corpora.english(rows), "36x faster")


def calls(bench: Bench, corpora: Corpora) -> None:
    """hour-long calls against the same"""
    rows = corpora.scaled(154)
    _against_the_usual_stack(bench, f"{rows:,} hour-long calls", corpora.calls(rows), "18x faster")


def cold(bench: Bench, corpora: Corpora) -> None:
    """a small test set against the same"""
    rows = corpora.scaled(2_900)
    _against_the_usual_stack(bench, f"{rows:,} utterances from a cold start", corpora.english(rows), "3.5x faster")


def chinese(bench: Bench, corpora: Corpora) -> None:
    """Chinese sentences, a fifth with digits, against OpenCC, cn2an and jiwer"""
    path = corpora.chinese(rows := corpora.scaled(200_000))
    bench.report(
        f"{rows:,} Chinese sentences", run(path), "OpenCC + cn2an + jiwer", peer("chinese_stack", path), "8x faster"
    )


def _lists(corpora: Corpora) -> tuple[list[str], list[str]]:
    table = pq.read_table(corpora.english(corpora.scaled(SENTENCES)))
    return table["ref"].to_pylist(), table["hyp"].to_pylist()


def _first_call(work: Callable[[], object]) -> object:
    with ThreadPoolExecutor(1) as thread:  # each thread remembers its own words
        return thread.submit(work).result()


def raw(bench: Bench, corpora: Corpora) -> None:
    """score(profile="none") against werx"""
    import werx

    refs, hyps = _lists(corpora)

    def counts() -> object:
        score = asreval.score(refs, hyps, profile="none")
        return [score.counts(name) for name in ("substitutions", "deletions", "insertions")]

    def utterances() -> object:
        return asreval.score(refs, hyps, profile="none").utterances

    against = "werx.analysis", call(lambda: werx.analysis(refs, hyps))
    bench.report(f"score().utterances, {len(refs):,} pairs", call(utterances), *against, "no slower")
    bench.report("score().counts, on a first call", call(lambda: _first_call(counts)), *against, "2x faster")
    bench.report("score().counts, with the words met before", call(counts), *against)


def single(bench: Bench, corpora: Corpora) -> None:
    """score on one pair at a time"""
    import jiwer
    from whisper_normalizer.english import EnglishTextNormalizer

    pairs, normalize = list(zip(*_lists(corpora), strict=True)), EnglishTextNormalizer()
    # Every attempt gets other pairs, so that little is remembered but words.
    step = 26
    ours, theirs = count(), count()
    bench.report(
        f"score() on one pair, {len(pairs) // step:,} times",
        call(lambda: [asreval.score(ref, hyp).wer for ref, hyp in pairs[next(ours) :: step]]),
        USUAL,
        call(lambda: [jiwer.wer(normalize(ref), normalize(hyp)) for ref, hyp in pairs[next(theirs) :: step]]),
        "no slower",
    )


def timed(bench: Bench, corpora: Corpora) -> None:
    """rows with word times against the same as text"""
    for rows in map(corpora.scaled, (25_000, 250_000)):
        with_times, as_text = run(corpora.timed(rows)), run(corpora.timed(rows, as_text=True))
        bench.report(f"{rows:,} rows with word times", with_times, "the same as text", as_text, "1.7x the time")


def text_files(bench: Bench, corpora: Corpora) -> None:
    """JSONL and CSV against Parquet"""
    parquet = run(corpora.english(rows := corpora.scaled(SENTENCES)))
    for kind, path in (("JSONL", corpora.jsonl(rows)), ("CSV", corpora.csv(rows))):
        bench.report(f"{rows:,} sentences as {kind}", run(path), "the same as Parquet", parquet, "1.2x the time")


def spark(bench: Bench, corpora: Corpora) -> None:
    """Spark against an identity mapInArrow"""
    path = corpora.english(rows := corpora.scaled(CLUSTER_ROWS))
    ours, identity = run(path, engine="spark"), peer("spark_identity", path)
    bench.report(f"{rows:,} sentences on Spark", ours, "identity mapInArrow", identity, "2.2x the time")


def udf(bench: Bench, corpora: Corpora) -> None:
    """Spark against the usual stack in a pandas_udf, which is given a tenth"""
    rows = corpora.scaled(CLUSTER_ROWS)
    tenth = peer("spark_usual_stack", corpora.english(rows // 10))
    ours = run(corpora.english(rows), engine="spark")
    bench.report(f"{rows:,} sentences on Spark", ours, "pandas_udf, 10 x a tenth", lambda: Cost(10 * tenth().seconds))


def memory(bench: Bench, corpora: Corpora) -> None:
    """peak memory of two nights on the local engine, and of compare, at a tenth of the size and at the whole"""
    once, flat = replace(bench, repeats=min(bench.repeats, 1)), "1,200 MB, and flat"
    for rows in (corpora.scaled(CLUSTER_ROWS // 10), corpora.scaled(CLUSTER_ROWS)):
        out = corpora.scratch / f"memory-{rows}"
        for night, path in (("first", corpora.english(rows)), ("second", corpora.changed(rows))):
            stored = measure.asreval(
                "run", path, "--engine=local", f"--out={out}", f"--run-id={night}", watch_memory=True
            )
            once.report(f"{rows:,} sentences in process, {night} night", stored, target=flat)
        compare = measure.asreval("compare", out, "--engine=local", watch_memory=True)
        once.report(f"{rows:,} sentences in process, compare", compare, target=flat)
