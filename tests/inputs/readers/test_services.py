"""One short exchange, as each service writes it."""

import json

import pytest
from reading import load, refusal, rows, spoken, write

# The text, start and end of each word, and which of two speakers said it.
SAID = [("Good", 0.0, 0.4, 0), ("morning.", 0.5, 1.0, 0), ("Hello.", 61.25, 62.0, 1)]
TEXT = "Good morning. Hello."
TURNS = [SAID[:2], SAID[2:]]


def ms(seconds):
    return round(seconds * 1000)


def text_of(words):
    return " ".join(word for word, *_ in words)


def amazon_items(words, named=False):
    for word, start, end, who in words:
        item = {"type": "pronunciation", "start_time": str(start), "end_time": str(end)}
        yield (
            item
            | {"alternatives": [{"content": word.rstrip(".")}]}
            | ({"speaker_label": f"spk_{who}"} if named else {})
        )
        yield from [{"type": "punctuation", "alternatives": [{"content": "."}]}] * word.endswith(".")


def amazon(named=False, **more):
    results = {"transcripts": [{"transcript": TEXT}], "items": list(amazon_items(SAID, named))}
    return {"jobName": "j", "status": "COMPLETED", "results": results | more}


AMAZON_LABELS = {
    "speakers": 2,
    "segments": [
        {"start_time": "0", "speaker_label": "spk_0", "items": [{"start_time": "0.0"}, {"start_time": "0.5"}]},
        {"start_time": "61.0", "speaker_label": "spk_1"},
    ],
}
AMAZON_CHANNELS = [{"channel_label": f"ch_{n}", "items": list(amazon_items(TURNS[1 - n]))} for n in (0, 1)]


def google(words, word, transcript=None, **more):
    alternative = {"transcript": text_of(words) if transcript is None else transcript}
    return {"alternatives": [alternative | {"words": [{"word": said[0]} | word(*said[1:]) for said in words]}]} | more


def v1(start, end, _):
    return {"startTime": f"{start}s", "endTime": f"{end:.3f}s"}


def v1_tagged(start, end, who):
    return v1(start, end, who) | {"speakerTag": who + 1}


def v1_nanos(start, end, who):
    def duration(time):
        return ({"seconds": str(int(time))} if time >= 1 else {}) | (
            {"nanos": ms(time % 1) * 10**6} if time % 1 else {}
        )

    return {"start_time": duration(start), "end_time": duration(end), "speaker_tag": who + 1, "speaker_label": ""}


def v2(start, end, who):
    return ({"startOffset": f"{start}s"} if start else {}) | {"endOffset": f"{end}s", "speakerLabel": str(who)}


GOOGLE_V2 = {"results": [google(turn, v2) for turn in TURNS]}


def azure_times(words, offset, duration, unit):
    start, end = words[0][1], words[-1][2]
    return {offset: unit(start), duration: unit(end - start)}


def azure_batch(words, names=("offsetInTicks", "durationInTicks"), unit=lambda time: ms(time) * 1e4, by="speaker"):
    shown = [{"displayText": said[0]} | azure_times([said], *names, unit) for said in words]
    best = {"lexical": "", "display": text_of(words), "words": [], "displayWords": shown}
    return {"recognitionStatus": "Success", "channel": 0, by: words[0][3], "nBest": [best, {"display": "Could"}]}


def iso(time):
    return f"PT{int(time // 60)}M{time % 60:.2f}S"


def azure_sdk(words):
    names = ("Offset", "Duration", lambda time: ms(time) * 10**4)
    best = {"Display": text_of(words), "Words": [{"Word": said[0]} | azure_times([said], *names) for said in words]}
    result = {"Id": "9f", "RecognitionStatus": "Success", "SpeakerId": f"Guest-{words[0][3]}", "NBest": [best]}
    return result | azure_times(words, *names)


def azure_fast(*names):
    phrases = [
        {
            "speaker": turn[0][3],
            "text": text_of(turn),
            "words": [{"text": w[0]} | azure_times([w], *names, ms) for w in turn],
        }
        for turn in TURNS
    ]
    return {names[1]: 62000, "combinedPhrases": [{"text": TEXT}], "phrases": phrases}


def ibm(words, final=True):
    times = [list(said[:3]) for said in words] + [["%HESITATION", 70, 71]]
    return {"final": final, "alternatives": [{"transcript": f"{text_of(words)} %HESITATION ", "timestamps": times}]}


IBM_LABELS = [{"from": start, "to": end, "speaker": who, "final": False} for _, start, end, who in SAID]
IBM = {"result_index": 0, "results": list(map(ibm, TURNS)), "speaker_labels": IBM_LABELS}


def speechmatics(words, by_channel=False):
    for word, start, end, who in words:
        common = {"start_time": start, "end_time": end} | ({"channel": f"channel_{who}"} if by_channel else {})
        speaker = "UU" if by_channel else f"S{who}"
        yield common | {"type": "word", "alternatives": [{"content": word.rstrip("."), "speaker": speaker}]}
        if word.endswith("."):
            yield common | {"type": "punctuation", "attaches_to": "previous", "alternatives": [{"content": "."}]}


def deepgram(words, named=True):
    items = [
        {"word": word.lower().rstrip("."), "punctuated_word": word, "start": start, "end": end}
        | ({"speaker": who} if named else {})
        for word, start, end, who in words
    ]
    return {"alternatives": [{"transcript": text_of(words), "words": items}]}


def assemblyai(by):
    words = [{"text": w, "start": ms(a), "end": ms(b), "confidence": 0.9, "speaker": None} for w, a, b, _ in SAID]
    words = [word | {by: "AB"[said[3]]} for word, said in zip(words, SAID, strict=True)]
    return {"id": "5f1", "status": "completed", "text": TEXT, "words": words, "utterances": None}


def whisper_cpp(text, start, end, **more):
    return {"text": text, "offsets": {"from": ms(start), "to": ms(end)}} | more


PIECES = [("[_BEG_]", 0, 0), (" Good", 0, 0.4), (" morn", 0.5, 0.8), ("ing", 0.8, 1), (".", 1, 1.2)]


def rev(words):
    elements = []
    for word, start, end, _ in words:
        elements.append({"type": "text", "value": word.rstrip("."), "ts": start, "end_ts": end})
        elements += [{"type": "punct", "value": mark} for mark in "." * word.endswith(".") + " "]
    return {"speaker": words[0][3], "elements": elements}


RESULTS = {
    "amazon": amazon(named=True),
    "amazon, speakers apart": amazon(speaker_labels=AMAZON_LABELS),
    "amazon, a list of speaker labels": amazon(speaker_labels=[AMAZON_LABELS]),
    "amazon, channels": amazon(channel_labels={"channels": AMAZON_CHANNELS}),
    "google v1, repeated": {"results": [*(google(t, v1, channelTag=1) for t in TURNS), google(SAID, v1_tagged, "")]},
    "google v1, tagged twice": {"results": [google(SAID, v1_tagged), google(SAID, v1_tagged, "")]},
    "google v1, growing": {"results": [google(TURNS[0], v1_tagged), google(SAID, v1_tagged, "Hello.")]},
    "google v1, nanos": {"name": "1", "done": True, "response": {"results": [google(SAID, v1_nanos)]}},
    "google v1, channels": {"results": [google(TURNS[1], v1, channelTag=1), google(TURNS[0], v1, channelTag=2)]},
    "google v2": GOOGLE_V2,
    "google v2, inline": {"response": {"results": {"gs://b/x.wav": {"inlineResult": {"transcript": GOOGLE_V2}}}}},
    "azure batch": {"duration": "PT62S", "recognizedPhrases": list(map(azure_batch, TURNS[::-1]))},
    "azure batch, ISO": {"recognizedPhrases": [azure_batch(turn, ("offset", "duration"), iso) for turn in TURNS]},
    "azure batch, channels": {"recognizedPhrases": [azure_batch(turn, by="channel") for turn in TURNS[::-1]]},
    "azure batch v2": {"AudioFileResults": [{"SegmentResults": list(map(azure_sdk, TURNS))}]},
    "azure fast": azure_fast("offsetMilliseconds", "durationMilliseconds"),
    "azure fast, preview": azure_fast("offset", "duration"),
    "ibm": IBM,
    "ibm, a job": {"id": "4b", "status": "completed", "results": [IBM]},
    "speechmatics": {"format": "2.9", "job": {}, "results": list(speechmatics(SAID))},
    "speechmatics, channels": {"results": list(speechmatics(TURNS[1] + TURNS[0], by_channel=True))},
    "speechmatics v1": {
        "job": {},
        "speakers": [
            {"name": "F1", "time": "0.000", "duration": "1"},
            {"name": "M2", "time": "61.25", "duration": "1"},
        ],
        "words": [
            {"name": name, "time": str(start), "duration": str(end - start)}
            for word, start, end, _ in SAID
            for name in word.replace(".", " .").split()
        ],
    },
    "deepgram": {"metadata": {}, "results": {"channels": [deepgram(SAID)], "utterances": [{"transcript": TEXT}]}},
    "deepgram, channels": {"results": {"channels": [deepgram(turn, named=False) for turn in TURNS[::-1]]}},
    "assemblyai": assemblyai("speaker"),
    "assemblyai, channels": assemblyai("channel"),
    "assemblyai, utterances": assemblyai("other")
    | {"utterances": [{"speaker": "A", "start": 0, "text": "x"}, {"speaker": "B", "start": 61250, "text": "x"}]},
    "whisper.cpp, tokens": {
        "result": {"language": "en"},
        "transcription": [
            whisper_cpp(" Good morning.", 0, 2, speaker="0", tokens=[whisper_cpp(*piece) for piece in PIECES]),
            whisper_cpp(" Hello.", 61.25, 62, speaker="1", tokens=[{"text": " Hello"}, {"text": "."}]),
        ],
    },
    "whisper.cpp, a token a segment": {
        "transcription": [
            *(whisper_cpp(*piece, speaker="0") for piece in [("", 0, 0), *PIECES[1:]]),
            whisper_cpp(" Hello.", 61.25, 62, speaker="1"),
        ]
    },
    "rev": {"monologues": list(map(rev, TURNS))},
}
STREAMS = {
    "google": [
        {"results": [{"alternatives": [{"transcript": "could"}], "stability": 0.1}]},
        *({"results": [google(turn, v2, isFinal=True)]} for turn in TURNS),
    ],
    "azure": [
        azure_sdk(TURNS[0]),
        {"Text": "hell", "Offset": 1},
        {"RecognitionStatus": "NoMatch"},
        azure_sdk(TURNS[1]),
    ],
    "ibm": [
        {"state": "listening"},
        {"result_index": 0, "results": [ibm(SAID[:1], final=False)]},
        *({"result_index": index, "results": [ibm(turn)]} for index, turn in enumerate(TURNS)),
        {"speaker_labels": [label | {"speaker": 0} for label in IBM_LABELS]},
        {"speaker_labels": IBM_LABELS},
    ],
    "speechmatics": [
        {"message": "RecognitionStarted", "id": "80"},
        {"message": "AddPartialTranscript", "results": list(speechmatics(SAID[:1]))},
        *({"message": "AddTranscript", "results": list(speechmatics(turn))} for turn in TURNS),
        {"message": "EndOfTranscript"},
    ],
    "deepgram": [
        {"type": "SpeechStarted", "channel": [0, 1], "timestamp": 0},
        {"type": "Results", "channel_index": [0, 1], "is_final": False, "channel": deepgram(SAID[:1])},
        *({"type": "Results", "channel_index": [0, 1], "is_final": True, "channel": deepgram(t)} for t in TURNS),
        {"type": "Metadata", "transaction_key": "deprecated"},
    ],
}


def assert_is_the_exchange(table, row=0):
    words = spoken(table["words"][row])
    assert table["text"][row].as_py() == TEXT
    assert [word[:3] for word in words] == [said[:3] for said in SAID]
    first, second, third = (word[3] for word in words)
    assert first == second != third and None not in (first, third)


@pytest.mark.parametrize("name", RESULTS)
def test_a_result_keeps_its_words_times_and_speakers(tmp_path, name):
    table = load(write(tmp_path, "call.wav.json", json.dumps(RESULTS[name], indent=1)), "hyp")
    assert table["utt_id"].to_pylist() == ["call"]
    assert_is_the_exchange(table)


@pytest.mark.parametrize("name", RESULTS)
def test_results_may_be_the_rows_of_a_manifest(tmp_path, name):
    lines = [json.dumps(RESULTS[name] | {"id": id, "system": "s"}) for id in "ab"]
    table = load(write(tmp_path, "all.jsonl", "\n".join(lines)), "hyp")
    assert rows(table, "id", "system") == [("a", "s"), ("b", "s")]
    assert_is_the_exchange(table, 1)


@pytest.mark.parametrize("name", STREAMS)
def test_a_stream_gives_its_final_results_once(tmp_path, name):
    for text in (json.dumps(STREAMS[name]), "\n".join(map(json.dumps, STREAMS[name]))):
        table = load(write(tmp_path, "call.json", text), "hyp")
        assert table["utt_id"].to_pylist() == ["call"]
        assert_is_the_exchange(table)


@pytest.mark.parametrize(
    ("document", "text"),
    [
        ({"results": {"transcripts": [{"transcript": ""}], "items": []}}, ""),
        ({"totalBilledTime": "15s", "requestId": "1"}, ""),
        ({"results": [{"alternatives": [{}], "resultEndTime": "1s"}]}, ""),
        ({"combinedRecognizedPhrases": [], "recognizedPhrases": []}, ""),
        ({"RecognitionStatus": "InitialSilenceTimeout", "Offset": 5, "Duration": 0}, ""),
        ({"result_index": 0, "results": []}, ""),
        ({"format": "2.9", "job": {"id": "x"}, "results": []}, ""),
        ({"results": {"channels": [{"alternatives": [{"transcript": "", "words": []}]}]}}, ""),
        ({"id": "5f1", "status": "completed", "text": "", "words": [], "audio_url": "u"}, ""),
        ({"id": "5f1", "status": "error", "text": None, "words": None, "audio_url": "u"}, None),
        ({"done": True, "response": {"results": {"gs://b/x": {"error": {"code": 3}}}}}, None),
        ({"transcription": []}, ""),
        ({"monologues": []}, ""),
    ],
)
def test_silence_is_empty_and_a_failure_is_missing(tmp_path, document, text):
    assert rows(load(write(tmp_path, "a.json", json.dumps(document)), "hyp"), "utt_id", "text") == [("a", text)]


def test_a_phrase_said_twice_is_not_taken_for_googles_repetition(tmp_path):
    results = [google([("Yes", 0, 1, 0)], v1), google([("Yes", 2, 3, 0)], v2)]
    assert load(write(tmp_path, "a.json", json.dumps({"results": results})), "hyp")["text"][0].as_py() == "Yes Yes"


def test_a_google_batch_has_a_row_for_each_audio_file(tmp_path):
    files = {f"gs://b/{name}.flac": {"transcript": GOOGLE_V2} for name in ("x.1", "y")}
    assert load(write(tmp_path, "a.json", json.dumps({"results": files})), "hyp")["utt_id"].to_pylist() == ["x.1", "y"]


def test_a_damaged_result_names_its_file_and_its_maker(tmp_path):
    message = refusal(write(tmp_path, "a.json", json.dumps(amazon(items=[{"type": "pronunciation"}]))), "hyp")
    assert "a.json: looks like the output of Amazon Transcribe" in message and "'alternatives'" in message


@pytest.mark.parametrize(
    "more", [{"status": "completed"}, {"results": []}, {"message": "ok", "timestamp": 5}, {"audio_url": "u"}]
)
def test_a_manifest_that_shares_a_services_keys_is_left_alone(tmp_path, more):
    line = json.dumps({"id": "a", "text": "go", "words": [{"text": "go", "start": 1.0, "end": 2.0}]} | more)
    table = load(write(tmp_path, "a.jsonl", f"{line}\n{line}\n"), "hyp")
    assert (table["text"][0].as_py(), spoken(table["words"][0])) == ("go", [("go", 1, 2, None)])
