"""What Whisper, FunASR, NeMo and Lhotse write."""

import json

import pytest
from reading import load, rows, spoken, timed, write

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


def test_whisperx_words_take_the_speaker_of_their_segment_where_they_have_none(tmp_path):
    words = [{"word": "Pay", "start": 0, "end": 1, "score": 0.9, "speaker": "SPEAKER_01"}, {"word": "$5"}]
    segments = [
        {"start": 0, "end": 2, "text": " Pay $5", "speaker": "SPEAKER_00", "words": words},
        {"start": 3, "end": 4, "text": "No.", "speaker": "SPEAKER_01"},
    ]
    for document in (segments, {"segments": segments, "word_segments": words, "language": "en"}):
        table = load(write(tmp_path, "call.json", json.dumps(document)), "hyp")
        assert rows(table, "utt_id", "text") == [("call", "Pay $5 No.")]
        assert spoken(table["words"][0]) == [
            ("Pay", 0, 1, "SPEAKER_01"),
            ("$5", None, None, "SPEAKER_00"),
            ("No.", 3, 4, "SPEAKER_01"),
        ]


def test_funasr_names_speakers_by_the_sentence(tmp_path):
    sentences = [
        {"text": "你好，", "start": 0, "end": 200, "timestamp": [[0, 100], [100, 200]], "spk": 0},
        {"text": "好的。", "start": 300, "end": 500, "timestamp": [[300, 500]], "spk": 1},
    ]
    record = {"key": "a", "text": "你好，好的。", "timestamp": [], "sentence_info": sentences}
    words = load(write(tmp_path, "a.json", json.dumps([record])), "hyp")["words"]
    assert spoken(words[0]) == [("你", 0, 0.1, "0"), ("好", 0.1, 0.2, "0"), ("好的。", 0.3, 0.5, "1")]


def test_nemo_calls_its_timed_words_word(tmp_path):
    words = [{"word": "go", "start_offset": 12, "end_offset": 25, "start": 0.96, "end": 2.0}]
    line = json.dumps({"audio_filepath": "a.wav", "pred_text": "go", "word": words})
    assert timed(load(write(tmp_path, "a.json", f"{line}\n{line}\n"), "hyp")["word"][1]) == [("go", 0.96, 2)]


def cut(id, start):
    supervision = {"id": id, "recording_id": f"r{id}", "start": 0.5, "duration": 1, "channel": 0, "text": "go"}
    supervision["alignment"] = {"word": [["go", start + 0.75, 0.25, None]]}
    recording = {"id": f"r{id}", "sources": [{"type": "file", "channels": [0], "source": f"{id}.wav"}]}
    return {"id": f"c{id}", "start": start, "duration": 2, "supervisions": [supervision], "recording": recording}


def test_a_lhotse_cut_is_timed_from_its_recording_and_a_mix_from_its_own_start(tmp_path):
    padding = {"id": "p", "duration": 1, "feat_value": -23.0, "type": "PaddingCut"}
    inner = {"id": "inner", "tracks": [{"cut": cut("c", 0), "offset": 1}]}
    tracks = [{"cut": cut("b", 20), "offset": 3}, {"cut": padding}, {"cut": inner, "offset": 4}]
    mix = {"id": "mix", "type": "MixedCut", "tracks": [*tracks, {"cut": cut("muted", 0), "mute": True}]}
    table = load(write(tmp_path, "cuts.jsonl", "\n".join(map(json.dumps, [cut("a", 10), padding, mix]))))
    assert rows(table, "id", "recording_id", "start", "audio", "offset") == [
        ("a", "ra", "10.5", "a.wav", "10.5"),
        ("b", "mix", "3.5", None, None),
        ("c", "mix", "5.5", None, None),
    ]
    assert list(map(timed, table["words"])) == [[("go", 10.75, 11)], [("go", 3.75, 4)], [("go", 5.75, 6)]]
    assert load(write(tmp_path, "one.jsonl", json.dumps(mix)))["id"].to_pylist() == ["b", "c"]
