"""What each option and command costs."""

import os

from benchmarks.corpora import CLUSTER_ROWS, SENTENCES, Corpora
from benchmarks.measure import OUT, Bench, asreval, peer, run
from benchmarks.ways import nights


def speakers(bench: Bench, corpora: Corpora) -> None:
    """--speakers against meeteval's cpWER and tcpWER, which are spared normalizing"""
    if corpora.real:
        sets = {name: corpora.real_meetings(name) for name in ("earnings21", "overlapped")}
    else:
        sets = {"generated": corpora.meetings(corpora.scaled(10_000))}
    for name, (ref, hyp) in sets.items():
        ours, theirs = run("--ref", ref, "--hyp", hyp, "--speakers"), peer("meeteval_both", ref, hyp)
        bench.report(f"--speakers, {name} meetings", ours, "meeteval: cpWER + tcpWER", theirs, "5x faster")


def measures(bench: Bench, corpora: Corpora) -> None:
    """each --measure against the plain run"""
    path = corpora.english(rows := corpora.scaled(SENTENCES))
    for name in ("entities", "formatting"):
        bench.report(f"--measure {name}, {rows:,} sentences", run(path, "--measure", name), "the plain run", run(path))


def languages(bench: Bench, corpora: Corpora) -> None:
    """ten languages in one run against English, both generated"""
    rows = corpora.scaled(SENTENCES)
    ten, english = run(corpora.languages(rows)), run(corpora.languages(rows, ("en",)))
    bench.report(f"{rows:,} sentences in ten languages", ten, "in English", english, "2x the time")


def options(bench: Bench, corpora: Corpora) -> None:
    """profiles, joins, keywords, slices and check against the plain run"""
    path = corpora.english(rows := corpora.scaled(SENTENCES))
    attempts = {
        **{f"--profile {name}": run(path, "--profile", name) for name in ("none", "verbatim", "lenient", "whisper")},
        "--ref with --hyp": run("--ref", path, "--hyp", path),
        "--keywords, 10,000 terms": run(path, "--keywords", corpora.terms()),
        f"--by utt_id, {rows:,} slice values": run(path, "--by", "utt_id"),
        "two systems and --baseline": run(f"a={path}", f"b={corpora.changed(rows)}", "--baseline", "a"),
        "without --out": asreval("run", path),
        "check": asreval("check", path),
    }
    for name, attempt in attempts.items():
        bench.report(name, attempt, "the plain run", run(path))


def commands(bench: Bench, corpora: Corpora) -> None:
    """show, report, compare and, where ASREVAL_DATABASE_URL is set, publish"""
    out = nights(corpora, rows := corpora.scaled(CLUSTER_ROWS))
    bench.report(f"show, {rows:,} utterances", asreval("show", out), target="5 s")
    bench.report(f"report --html, {rows:,} utterances", asreval("report", out, "--html", f"{OUT}.html"), target="5 s")
    bench.report(f"compare, {rows:,} utterances", asreval("compare", out, watch_memory=True))
    if "ASREVAL_DATABASE_URL" in os.environ:
        bench.report("publish", asreval("publish", out))
