"""cpWER, tcpWER and the speaker error rate."""

import gzip
import json
import random

import meeteval
import pytest
from runs import DAY, by_key, tables_of, values

import asreval


def segment(speaker, start, end, words, recording="m"):
    return {"session_id": recording, "speaker": speaker, "start_time": start, "end_time": end, "words": words}


@pytest.fixture
def judge(tmp_path):
    def evaluate(ref, hyp, **options):
        for name, segments in (("ref", ref), ("hyp", hyp)):
            (tmp_path / f"{name}.json").write_text(json.dumps(segments))
        return asreval.evaluate(
            ref=tmp_path / "ref.json", hyp=tmp_path / "hyp.json", date=DAY, **{"speakers": True} | options
        )

    return evaluate


def summary(results, *names):
    return values(results.table("summary").to_pylist()[0], *names)


def random_meetings(seed, count):
    draw = random.Random(seed)
    sides = [], []
    for recording in range(count):
        for side in sides:
            speakers = draw.randint(1, 4)
            for _ in range(draw.randint(1, 8)):
                start, words = draw.uniform(0, 40), draw.choices(["a", "bb", "cat", "doors"], k=draw.randint(1, 9))
                side.append(
                    segment(
                        f"s{draw.randrange(speakers)}",
                        start,
                        start + draw.uniform(0.1, 9),
                        " ".join(words),
                        f"m{recording}",
                    )
                )
    return sides


def meeteval_errors(ref, hyp, collar):
    ref, hyp = (meeteval.io.SegLST([row | {"words": row["words"].lower()} for row in side]) for side in (ref, hyp))
    cp, tcp = meeteval.wer.cpwer(ref, hyp), meeteval.wer.tcpwer(ref, hyp, collar=collar)
    return {name: (cp[name].errors, tcp[name].errors) for name in cp}


def our_errors(results):
    return {
        name: values(row, "cp_errors", "tcp_errors") for name, row in by_key(results, "recordings", "recording").items()
    }


@pytest.mark.parametrize(("seed", "collar"), [(1, 5), (2, 0), (3, 1), (4, 100)])
def test_random_meetings_have_meeteval_s_errors(judge, seed, collar):
    ref, hyp = random_meetings(seed, 60)
    assert our_errors(judge(ref, hyp, profile="none", collar=collar)) == meeteval_errors(ref, hyp, collar)


@pytest.mark.parametrize("name", ["overlapped", "earnings21"])
def test_real_meetings_have_meeteval_s_errors(judge, corpora, name):
    ref, hyp = (
        json.loads(gzip.decompress((corpora / f"meetings/{name}_{side}.seglst.json.gz").read_bytes()))
        for side in ("ref", "hyp")
    )
    some = sorted({row["session_id"] for row in ref})[:2]
    ref, hyp = ([row for row in side if row["session_id"] in some] for side in (ref, hyp))
    assert our_errors(judge(ref, hyp, profile="none")) == meeteval_errors(ref, hyp, 5)


def test_one_speaker_for_two(judge):
    ref = [segment("Ann", 0, 2, "in twenty oh eight"), segment("Bo", 3, 5, "we left")]
    results = judge(ref, [segment("x", 0, 2, "In 2008"), segment("x", 3, 5, "we left.")], by="speaker")
    assert summary(results, "errors", "cp_errors", "tcp_errors", "speaker_errors") == (0, 4, 4, 2)
    assert json.loads(results.recordings["pairing"][0]) == [
        {"ref": "Ann", "hyp": "x", "ref_tokens": 4, "hyp_tokens": 6, "errors": 2},
        {"ref": "Bo", "hyp": None, "ref_tokens": 2, "hyp_tokens": 0, "errors": 2},
    ]
    slices = by_key(results, "slices", "value")
    assert [values(slices[name], "cpwer", "speaker_error_rate") for name in ("Ann", "Bo")] == [(0, 0), (2, 1)]


def test_readings_are_forgiven_whatever_the_clock_says(judge):
    ref = [segment("A", 0, 2, "二零零八个人"), segment("B", 30, 32, "twelve hundred"), segment("B", 90, 91, "yes")]
    hyp = [segment("1", 89, 90, "2008個人"), segment("2", 30, 32, "1,200"), segment("2", 90, 91, "yes")]
    assert summary(judge(ref, hyp), "cp_errors", "tcp_errors") == (0, 12)


def test_a_recording_with_no_hypothesis_is_all_deletions(judge):
    ref = [segment("A", 0, 1, "yes"), segment("A", 0, 2, "red fox", "silent"), segment("B", 2, 3, "no", "silent")]
    assert our_errors(judge(ref, ref[:1])) == {"m": (0, 0), "silent": (3, 3)}


def test_without_times_only_tcpwer_is_left_out(judge):
    def untimed(*turns):
        return [{"session_id": "m", "speaker": speaker, "words": words} for speaker, words in turns]

    results = judge(
        untimed(("A", "red fox"), ("B", "blue hen"), ("A", "ran")), untimed(("2", "red fox"), ("1", "blue hen ran"))
    )
    assert summary(results, "errors", "cp_errors", "tcp_errors", "tcpwer") == (0, 2, None, None)
    assert "tcpwer was not judged" in results.runs["notes"][0]


def test_the_summary_says_when_speakers_were_not_judged(judge):
    ref = [segment("A", 0, 1, "yes"), segment("B", 2, 3, "no")]
    results = judge(ref, ref, speakers=False)
    assert summary(results, "cpwer") == (None,) and "were not judged" in repr(results)


def test_a_meeting_in_two_languages_has_one_pairing():
    turns = [
        ("A", 0, "de", "guten morgen alle"),
        ("B", 3, "de", "hallo"),
        ("A", 6, "en", "hi"),
        ("B", 9, "en", "good day"),
    ]
    ref = [
        {"recording": "m", "speaker": who, "start": at, "end": at + 2, "lang": lang, "text": text}
        for who, at, lang, text in turns
    ]
    hyp = [
        {name: row[name] for name in ("recording", "start", "end", "text")} | {"speaker": who}
        for row, who in zip(ref, "1221", strict=True)
    ]
    assert summary(asreval.evaluate(ref=ref, hyp=hyp, speakers=True), "errors", "speaker_errors") == (0, 3)


def test_both_engines_agree(judge, spark):
    ref, hyp = random_meetings(5, 20)
    local, on_spark = (tables_of(judge(ref, hyp, by="speaker", engine=engine)) for engine in ("local", "spark"))
    assert local == on_spark
    [row] = local["summary"]
    assert row["cpwer_low"] < row["cpwer"] <= row["tcpwer"] < row["tcpwer_high"]
