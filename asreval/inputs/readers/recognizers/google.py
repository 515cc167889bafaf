"""Google Speech-to-Text v1 and v2: responses, operations and streams, as REST or a client library writes them."""

from collections.abc import Iterator
from typing import Any

from asreval.inputs.readers.recognizers.phrases import Phrase, Word, best, failure, folded, folded_keys, utterance
from asreval.inputs.readers.records import Record, is_objects
from asreval.inputs.readers.source import split_name

NAME = "Google Speech-to-Text"
_RESPONSE_KEYS = {"totalbilledtime", "speecheventtype"}
KEYS = {"results", "response", *_RESPONSE_KEYS}
_RESULT_KEYS = {"alternatives", "resultendtime", "resultendoffset"}
_FILE_KEYS = {"transcript", "inlineresult", "cloudstorageresult", "error", "uri"}


def matches(record: Record) -> bool:
    response = _response(record)
    results = response.get("results")
    if isinstance(results, dict):
        return any(_has_any(file, _FILE_KEYS) and ("/" in uri or "done" in record) for uri, file in results.items())
    if results and is_objects(results):
        return any(_has_any(result, _RESULT_KEYS) for result in results)
    # Silence has no results at all.
    is_empty = results == [] and response.keys().isdisjoint(("text", "words", "hyp"))
    return is_empty or "speech" in str(response.get("@type")) or _has_any(response, _RESPONSE_KEYS)


def parse(records: list[Record]) -> list[Record]:
    responses = list(map(_response, records))
    files = responses[0].get("results")
    if not isinstance(files, dict):
        return _recording([result for response in responses for result in folded_keys(response.get("results") or [])])
    # A v2 batch has a result for each audio file, under its URI.
    rows = {uri: _file(folded_keys(file)) for response in responses for uri, file in response["results"].items()}
    return [row | ({"utt_id": split_name(uri + ".")[0]} if len(rows) > 1 else {}) for uri, [row] in rows.items()]


def _response(record: Record) -> Record:
    """An operation wraps its response."""
    return record["response"] if isinstance(record.get("response"), dict) else record


def _has_any(value: Any, keys: set[str]) -> bool:
    return isinstance(value, dict) and not keys.isdisjoint(map(folded, value))


def _file(file: Record) -> list[Record]:
    transcript = (file.get("inlineresult") or file).get("transcript")
    if (file.get("error") or {}).get("code"):
        return failure()
    if transcript is None and (file.get("cloudstorageresult") or file.get("uri")):
        raise ValueError("it only says where in Cloud Storage the transcript is; give that file")
    return _recording((transcript or {}).get("results") or [])


def _recording(results: list[Record]) -> list[Record]:
    # JSON leaves out `isFinal` where it is false.
    is_stream = any("isfinal" in result or "stability" in result for result in results)
    channels: dict[Any, list[Phrase]] = {}
    for phrase in _phrases([result for result in results if result.get("isfinal") or not is_stream]):
        earlier = channels.setdefault(phrase.channel, [])
        if earlier and _starts_over(phrase.words, earlier):
            earlier[:] = [Phrase(phrase.words, channel=phrase.channel)]
        else:
            earlier.append(phrase)
    return utterance(phrase for phrases in channels.values() for phrase in phrases)


def _phrases(results: list[Record]) -> Iterator[Phrase]:
    for result in results:
        alternative = best(result.get("alternatives"))
        words = list(map(_word, alternative.get("words") or []))
        if words or alternative.get("transcript"):
            yield Phrase(words, alternative.get("transcript"), result.get("channeltag") or 1)


def _starts_over(words: list[Word], earlier: list[Phrase]) -> bool:
    """With diarization, a result repeats every word from the start of the audio, now with its speaker."""
    if not words or words[0].speaker is None:
        return False
    first = earlier[0].words[0] if earlier[0].words else Word("")
    if first.end is not None and words[0].end is not None:
        return (words[0].start, words[0].end) == (first.start, first.end)
    return first.speaker is None or (words[0].text == first.text and len(words) > len(earlier[0].words))


def _word(item: Record) -> Word:
    start, end = (_duration(item.get(f"{edge}time", item.get(f"{edge}offset"))) for edge in ("start", "end"))
    if start is None and end is not None:  # a time of 0 is left out
        start = 0.0
    # In Japanese, a word's readings follow it after a bar.
    return Word(item["word"].partition("|")[0], start, end, item.get("speakerlabel") or item.get("speakertag") or None)


def _duration(value: Any) -> float | None:
    """`1.500s`, or seconds and nanos."""
    if isinstance(value, dict):
        return round(float(value.get("seconds") or 0) + float(value.get("nanos") or 0) / 1e9, 9)
    return None if value is None else float(str(value).removesuffix("s"))
