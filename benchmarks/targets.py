"""The headline comparisons."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pyarrow.parquet as pq

import asreval
from benchmarks import corpora
from benchmarks.measure import OUT, ROUNDS, Cost, call, medians, peer, print_line, process, program, report, run

USUAL = "Whisper's normalizer + jiwer"
SENTENCES = 130_000
CLUSTER_ROWS = 5_000_000


def english(folder: Path) -> None:
    path = corpora.manifest(folder, "en", SENTENCES)
    report("130,000 English sentences", run(path), USUAL, peer("usual_stack", path), "20x faster")


def chinese(folder: Path) -> None:
    path = corpora.manifest(folder, "zh", 200_000)
    report("200,000 Chinese sentences", run(path), "OpenCC + cn2an + jiwer", peer("chinese_stack", path), "5x faster")


def _lists(folder: Path) -> tuple[list[str], list[str]]:
    table = pq.read_table(corpora.manifest(folder, "en", SENTENCES))
    return table["ref"].to_pylist(), table["hyp"].to_pylist()


def raw(folder: Path) -> None:
    import werx

    refs, hyps = _lists(folder)

    def ours() -> object:
        score = asreval.score(refs, hyps, profile="none")
        return [score.counts(name) for name in ("substitutions", "deletions", "insertions")]

    def first_call() -> object:
        with ThreadPoolExecutor(1) as thread:  # each thread remembers its own words
            return thread.submit(ours).result()

    theirs = call(lambda: werx.analysis(refs, hyps))
    report("score(profile='none'), 130,000 pairs", call(ours), "werx.analysis", theirs, "2x faster")
    report("the same, with every word new", call(first_call), "werx.analysis", theirs, "2x faster")
    table = call(lambda: asreval.score(refs, hyps, profile="none").utterances)
    report("the same, with CER and alignments", table, "werx.analysis", theirs)


def single(folder: Path) -> None:
    import jiwer
    from whisper_normalizer.english import EnglishTextNormalizer

    pairs, normalize = list(zip(*_lists(folder), strict=True)), EnglishTextNormalizer()
    # Every attempt gets new pairs, so that nothing is remembered but words.
    ours, theirs = (iter([pairs[start : start + 5000] for start in range(0, 5000 * ROUNDS, 5000)]) for _ in range(2))
    report(
        "score() on one pair, 5,000 times",
        call(lambda: [asreval.score(ref, hyp).wer for ref, hyp in next(ours)]),
        USUAL,
        call(lambda: [jiwer.wer(normalize(ref), normalize(hyp)) for ref, hyp in next(theirs)]),
        "no slower",
    )


def calls(folder: Path) -> None:
    path = corpora.manifest(folder, "en", 150, length=9_000)
    report("150 hour-long calls", run(path), USUAL, peer("usual_stack", path), "10x faster")


def cold(folder: Path) -> None:
    path = corpora.manifest(folder, "en", 2_620)
    report("2,620 utterances from a cold start", run(path), USUAL, peer("usual_stack", path), "2x faster")


def timed(folder: Path) -> None:
    for rows in (25_000, 250_000):
        with_times, as_text = (run(corpora.manifest(folder, "en", rows, timed=timed)) for timed in (True, False))
        report(f"{rows:,} rows with word times", with_times, "the same as text", as_text, "at most 2x the time")


def spark(folder: Path) -> None:
    path, tenth = (corpora.manifest(folder, "en", rows) for rows in (CLUSTER_ROWS, CLUSTER_ROWS // 10))
    ours, identity = medians(run(path, engine="spark"), peer("spark_identity", path))
    print_line("5,000,000 sentences on Spark", ours, "identity mapInArrow", identity, "at most 3x the time")
    usual = Cost(10 * peer("spark_usual_stack", tenth)().seconds)
    print_line("the same, by rows a second", ours, "the usual stack, pandas_udf", usual, "12x faster")


def sizes(folder: Path) -> None:
    path, tenth = (corpora.manifest(folder, "en", rows) for rows in (CLUSTER_ROWS, CLUSTER_ROWS // 10))
    root = Path(__file__).parents[1]
    submit = [program("spark-submit"), "--master", "local[*]", "--conf", "spark.ui.enabled=false"]
    submit += ["--conf", "spark.driver.bindAddress=127.0.0.1", "--conf", "spark.driver.host=127.0.0.1"]
    submit.append(str(root / "jobs" / "evaluate.py"))
    # With spark-submit's default heap of 1 GB, to show that memory need not grow.
    four_systems = [f"{system}={path}" for system in "abcd"]
    for rows, manifests in ((CLUSTER_ROWS // 10, [tenth]), (CLUSTER_ROWS, [path]), (4 * CLUSTER_ROWS, four_systems)):
        report(f"{rows:,} through spark-submit", process(*submit, *manifests, "--out", OUT, watch_memory=True))
    for rows, manifest in ((CLUSTER_ROWS // 10, tenth), (CLUSTER_ROWS, path)):
        report(f"{rows:,} sentences in process", run(manifest, watch_memory=True))
