"""How a recording's words fall into the reference's segments."""

import gzip
import json
import random

import meeteval
import pytest
from inputs.meetings import cut_every, dealt, errors, meeting, misheard, rows_of, segment
from reading import write

import asreval
from asreval import AsrevalError

STM = """Rec a ann 0 2 one two
Rec a ann 2 4 IGNORE_TIME_SEGMENT_IN_SCORING
Rec a ann 5 6 three
Rec a ann 6 7
Rec a ann 7 8 four
"""
TWO = [segment("A", 0, 2, "good morning"), segment("B", 3, 5, "bye now")]


def timed(*words, id="m"):
    return [{"id": id, "words": [dict(zip(("word", "start", "end", "speaker"), word, strict=False)) for word in words]}]


@pytest.mark.parametrize("size", [1, 2, 5])
def test_a_perfect_transcript_of_overlap_is_right_however_it_is_cut(size):
    ref = [said for seed in range(5) for said in meeting(seed, recording=f"m{seed}")]
    assert errors(ref, cut_every(size, ref)) <= 0.005 * sum(len(said["words"].split()) for said in ref)


@pytest.mark.parametrize("late", [-0.1, 0, 0.1])
@pytest.mark.parametrize("pace", [0.5, 1.2], ids=["overlap", "in turn"])
def test_the_same_cut_a_little_shifted_is_right_whatever_repeats(late, pace):
    draw, ref = random.Random(0), []
    for recording in range(40):
        time, phrases = 1, draw.sample(["go", "go on", "on go", "go go on", "go on go on go"], draw.randint(1, 3))
        for words in draw.choices(phrases, k=8):
            length = len(words.split()) * draw.uniform(0.4, 1)
            ref.append(segment("A", time, time + length, words, f"m{recording}"))
            time += length * draw.uniform(pace, 1.5)
    assert errors(ref, [said | {edge: said[edge] + late for edge in ("start_time", "end_time")} for said in ref]) == 0


@pytest.mark.parametrize("times", [(6, None), (None, None), (6, float("inf"))])
def test_a_segment_that_lacks_a_time_keeps_its_place(times):
    whole, lacking = ([*TWO, segment("A", *edges, "see you soon")] for edges in ((6, 8), times))
    assert errors(whole, lacking) == errors(lacking, whole) == 0


def test_times_that_are_all_zero_are_no_times():
    assert errors(TWO, [said | {"start_time": 0, "end_time": 0} for said in TWO]) == 0


def test_the_example_of_mingled_speakers():
    ref = [segment("A", 0, 4, "we paid all of the bill"), segment("B", 2, 3, "the end")]
    assert dealt(ref, [segment("x", 0, 4, "we paid all of the end the bill")]) == [said["words"] for said in ref]


@pytest.mark.parametrize("seed", range(3))
def test_no_word_is_lost_and_labels_and_row_order_change_nothing(seed):
    ref = meeting(seed)
    hyp = cut_every(3, misheard(seed, ref, 0.4))
    rows = dealt(ref, hyp)
    assert sorted(" ".join(rows).split()) == sorted(" ".join(said["words"] for said in hyp).split())
    assert dealt(ref[::-1], [said | {"speaker": "x"} for said in hyp[::-1]]) == rows


def test_errors_are_within_a_point_of_tcorc_wer():
    ref = [said for seed in range(3) for said in meeting(seed, recording=f"m{seed}")]
    hyp = cut_every(4, misheard(0, ref))
    theirs = meeteval.wer.combine_error_rates(meeteval.wer.tcorcwer(*map(meeteval.io.SegLST, (ref, hyp)), collar=5))
    assert errors(ref, hyp, profile="none") / theirs.length == pytest.approx(theirs.error_rate, abs=0.01)


# meeteval 0.4.3 with a collar of 5 s, in lower case. In the calls, the hypothesis's speakers were taken as one.
@pytest.mark.parametrize(("name", "tcorc_wer"), [("overlapped", 0.0365), ("earnings21", 0.2582)])
def test_public_meetings_are_within_a_point_of_tcorc_wer(corpora, name, tcorc_wer):
    ref, hyp = (
        json.loads(gzip.decompress((corpora / f"meetings/{name}_{side}.seglst.json.gz").read_bytes()))
        for side in ("ref", "hyp")
    )
    assert asreval.evaluate(ref=ref, hyp=hyp, profile="none").summary["wer"][0] == pytest.approx(tcorc_wer, abs=0.01)


def test_right_words_at_the_wrong_time_or_out_of_turn_are_errors():
    far = [segment("A", 0, 2, "good morning"), segment("B", 60, 62, "bye now")]
    assert errors(far, [segment("x", 0, 2, "good morning bye now")]) == 4
    assert errors(TWO, [segment("x", 0, 2, "bye now"), segment("x", 3, 5, "good morning")]) == 4


def test_chinese_is_dealt_by_the_character_and_keeps_its_spacing():
    ref = [segment("A", 0, 3, "今天下午开会"), segment("B", 1, 2, "好的"), segment("A", 3, 5, "有二十个人")]
    hyp = [segment("x", 0, 1.5, "今天下"), segment("y", 1, 2, "好的。"), segment("x", 1.5, 5, "午開會，有20个人")]
    assert dealt(ref, hyp) == ["今天下 午開會，", "好的。", "有20个人"]


@pytest.mark.parametrize(
    ("first", "second", "heard", "lang"),
    [
        ("hello there", "good day", "hello there [background noise] good day", "en"),
        ("wait for me", "no way", "wait for me—no way", "en"),
        ("我用iPhone", "OK好的", "我用iPhone，OK好的", "zh"),
        ("สวัสดีครับ", "ขอบคุณมาก", "สวัสดีครับขอบคุณมาก", "th"),
    ],
)
def test_a_text_is_cut_where_its_tokens_part(first, second, heard, lang):
    assert errors([segment("A", 0, 2, first), segment("B", 2, 4, second)], [segment("x", 0, 4, heard)], lang=lang) == 0


def test_the_order_of_references_with_the_same_times_does_not_count():
    ref = [segment("C", 4, 8, "red cat"), segment("B", 4, 8, "dog"), segment("B", 8, 10, "cat green")]
    hyp = [segment("y", 8, 10, "green red blue")]
    assert dealt(ref, hyp) == dealt(ref[::-1], hyp)


@pytest.mark.parametrize("is_timed", [True, False])
def test_a_reading_stays_with_its_number(is_timed):
    ref = [segment("A", 0, 2, "we all left"), segment("B", 2, 5, "1,200 stayed")]
    hyp = [segment("x", 0, 2, "we all"), segment("x", 2, 5, "twelve hundred stayed")]
    assert errors(ref, hyp if is_timed else [{"id": "m", "text": "we all twelve hundred stayed"}]) == 1


def test_segments_without_times_are_taken_in_the_order_written():
    ref = [{"session_id": "m", "speaker": "A", "words": f"word{'x' * number} end"} for number in range(12)]
    rows = rows_of(ref, [{"session_id": "m", "words": " ".join(said["words"] for said in ref)}])
    assert [row["hyp"] for row in rows] == [said["words"] for said in ref]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("Rec.srt", "1\n00:00:00,100 --> 00:00:01,900\nOne two.\n\n2\n00:00:05,000 --> 00:00:08,000\nThree, four!\n"),
        ("rec.txt", "One two. Three, four!"),
        ("h.stm", "rec A x 0.2 5.5 One two. Three,\nrec A x 7 8 four!\n"),
    ],
)
def test_an_stm_takes_subtitles_plain_text_and_other_segments(tmp_path, name, text):
    assert dealt(write(tmp_path, "r.stm", STM), write(tmp_path, name, text)) == ["One two.", "Three,", "", "four!"]


@pytest.mark.parametrize(
    ("profile", "expected"),
    [("none", ["one", "three", "", "four late"]), ("standard", ["one two", "three", "", "four late"])],
)
def test_nist_files_keep_sclites_rule_under_none(tmp_path, profile, expected):
    words = {"one": 0, "two": 1.8, "ignored": 3, "three": 5, "four": 7, "late": 9}
    ctm = "".join(f"REC A {start} 0.5 {word}\n" for word, start in words.items()) + "other A 0 1 stray\n"
    results = asreval.evaluate(ref=write(tmp_path, "r.stm", STM), hyp=write(tmp_path, "h.ctm", ctm), profile=profile)
    assert results.utterances.sort_values("utt_id")["hyp"].tolist() == expected
    assert results.rejects["utt_id"].tolist() == ["other"]


def test_channels_go_by_name_and_one_without_a_name_serves_all(tmp_path):
    stm = write(tmp_path, "r.stm", "r A s 0 2 yes\nr B t 0 2 no\nr B t 3 4 bye\n")
    assert dealt(stm, write(tmp_path, "h.ctm", "r a 0 1 no\nr b 0 1 yes\n")) == ["no", "yes", ""]
    assert dealt(stm, timed(("no", 0, 1), ("yes", 1, 2), id="r")) == ["yes", "no", ""]


def test_a_recording_with_no_hypothesis_is_missing():
    rows = rows_of([*TWO, segment("A", 0, 1, "lost words", "silent")], TWO)
    assert [(row["missing"], row["deletions"]) for row in rows] == [(False, 0), (False, 0), (True, 2)]


def test_segments_are_joined_for_a_reference_of_whole_recordings(tmp_path):
    assert dealt([{"id": "rec", "text": "x"}], write(tmp_path, "h.stm", STM)) == ["one two three four"]


def test_equal_ids_pair_only_where_their_times_agree():
    def numbered(segments):
        return [said | {"id": number} for number, said in enumerate(segments)]

    swapped = [TWO[0] | {"words": "good"}, TWO[1] | {"words": "morning bye now"}]
    assert errors(numbered(TWO), numbered(swapped)) == 2
    assert errors(numbered(TWO), numbered([segment("x", 0, 1, "good"), segment("x", 1, 5, "morning bye now")])) == 0


def test_segments_may_be_numbered_anew_in_each_recording():
    both = [said | {"id": number, "session_id": name} for name in "mn" for number, said in enumerate(TWO)]
    assert dealt(both, both) == ["good morning", "bye now"] * 2


def test_the_time_unit_applies_before_words_are_dealt():
    words = timed(("good", 100, 400), ("morning", 500, 900), ("bye", 3000, 3400), ("now", 3500, 3900))
    segments = [said | {edge: 1000 * said[edge] for edge in ("start_time", "end_time")} for said in TWO]
    for hyp in (words, segments):
        assert errors(TWO, hyp, hyp_time_unit="ms") == 0
        with pytest.raises(AsrevalError, match="--hyp-time-unit ms"):
            errors(TWO, hyp)
    with pytest.raises(AsrevalError, match="leave out --hyp-time-unit"):
        errors(TWO, timed(("good", 0.1, 0.4)), hyp_time_unit="ms")


def spoken(rows):
    return [[tuple(word.values()) for word in row["hyp_spoken"]] for row in rows]


def test_spoken_words_share_their_segment_by_characters():
    hyp = [segment("y", 3, 5, "bye now"), segment("x", 0, 11, "good morning")]
    assert spoken(rows_of(TWO, hyp, speakers=True)) == [
        [("good", 0, 4, "x", 0), ("morning", 4, 11, "x", 1)],
        [("bye", 3, 4, "y", 2), ("now", 4, 5, "y", 3)],
    ]


@pytest.mark.parametrize("step", [1, -1])
def test_equal_words_said_at_once_stay_with_their_speakers(step):
    ref = [*TWO, segment("A", 6, 7, "yeah"), segment("B", 6, 7, "yeah"), segment("C", 6, 8, "yeah right")]
    assert sum(row["speaker_errors"] for row in rows_of(ref, ref[::step], speakers=True)) == 0


def test_the_order_of_segments_that_start_together_does_not_count():
    hyp = [segment("x", 0, 1, "good"), segment("y", 0, 2, "morning")]
    assert errors(TWO[:1], hyp) == errors(TWO[:1], hyp[::-1]) == 0


def test_speakers_are_judged_where_rows_are_paired_or_joined_by_id():
    ref = [said | {"id": said["speaker"]} for said in TWO]
    hyp = [{"id": said["id"], "text": said["words"], "speaker": "x"} for said in ref]
    paired = [said | {"ref": said["words"], "hyp": said["words"], "hyp_speaker": "x"} for said in ref]
    for inputs in ({"ref": ref, "hyp": hyp}, {"data": paired}):
        assert asreval.evaluate(**inputs, speakers=True).summary["cp_errors"][0] == 4


def test_words_and_cues_can_name_the_speakers_of_either_side(tmp_path):
    words = timed(("good", 0, 1, "A"), ("morning", 1, 2, "A"), ("bye", 3, 4, "B"), ("now", 4, 5, "B"))
    cues = "WEBVTT\n\n00:00.000 --> 00:02.000\n<v A>good morning\n\n00:03.000 --> 00:05.000\n<v B>bye now\n"
    for side in (words, write(tmp_path, "m.vtt", cues)):
        for ref, hyp in ((TWO, side), (side, TWO)):
            rows = rows_of(ref, hyp, speakers=True)
            assert [(row["speaker"], row["ref_tokens"], row["tcp_errors"]) for row in rows] == [
                ("A", 2, 0),
                ("B", 2, 0),
            ]


@pytest.mark.parametrize(
    ("ref", "hyp", "message"),
    [
        (TWO, [said | {"speaker": None} for said in TWO], "needs a hypothesis whose segments or words name speakers"),
        (TWO, timed(("good", 0, 1)), "needs a hypothesis whose segments or words name speakers"),
        ([{"id": "m", "text": "hello"}], TWO, "needs the speaker of each reference segment"),
        ([TWO[0], TWO[1] | {"speaker": None}], TWO, "'m_0003.000_0005.000' has no speaker"),
    ],
)
def test_a_side_without_speakers_cannot_be_judged(ref, hyp, message):
    with pytest.raises(AsrevalError, match=message):
        rows_of(ref, hyp, speakers=True)


@pytest.mark.parametrize(
    ("text", "words", "expected"),
    [
        ("Good morning. Bye now!", "good morning bye now", ["Good morning.", "Bye now!"]),
        ("good morning 25 times bye now", "good morning bye now", ["good morning 25 times", "bye now"]),
        ("good morning now", "good morning bye now", ["good morning", "now"]),
        ("早上好。再见！", "早上 好 再 见", ["早上好。", "再见！"]),
    ],
)
def test_the_text_says_what_was_heard_and_the_words_when(text, words, expected):
    ref = TWO if text.isascii() else [segment("A", 0, 2, "早上好"), segment("B", 3, 5, "再见")]
    [hyp] = timed(*((word, start, start + 1) for word, start in zip(words.split(), (0, 1, 3, 4), strict=True)))
    assert dealt(ref, [hyp | {"text": text}]) == expected
