"""IBM Watson Speech to Text: a response, an asynchronous job, or a WebSocket's messages."""

from asreval.inputs.readers.recognizers.phrases import Phrase, Word, best, utterance, with_speakers
from asreval.inputs.readers.records import Record, is_objects

NAME = "IBM Watson"
KEYS = {"results", "resultindex", "speakerlabels", "state"}
_HESITATION = "%HESITATION"  # a marker, not a word


def matches(record: Record) -> bool:
    if "result_index" in record or record == {"state": "listening"}:
        return True
    results = record.get("results")
    if not (is_objects(results) and results):
        return False
    alternatives = results[0].get("alternatives")
    if not is_objects(alternatives):
        return "result_index" in results[0]
    return "final" in results[0] or "timestamps" in best(alternatives)


def parse(records: list[Record]) -> list[Record]:
    # A job has responses in the place of results.
    responses = records + [inner for record in records for inner in record.get("results") or []]
    turns = [(float(label["from"]), label["speaker"]) for one in responses for label in one.get("speaker_labels") or []]
    results = [result for response in responses for result in response.get("results") or []]
    phrases = [_phrase(best(result.get("alternatives"))) for result in results if result.get("final", True)]
    named = iter(with_speakers([word for phrase in phrases for word in phrase.words], turns))
    return utterance(phrase._replace(words=[next(named) for _ in phrase.words]) for phrase in phrases)


def _phrase(alternative: Record) -> Phrase:
    times = alternative.get("timestamps") or []
    words = [Word(text, float(start), float(end)) for text, start, end in times if text != _HESITATION]
    return Phrase(words, " ".join(alternative.get("transcript", "").replace(_HESITATION, "").split()))
