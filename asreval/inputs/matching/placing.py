"""The segment that each hypothesis word of one channel of a recording falls to."""

from bisect import bisect_right, insort
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from asreval.align.scorer import Scorer
from asreval.align.word_times import TimedSide, Words, lend_times, words_under_respelled
from asreval.inputs.matching.anchors import REACH, Anchors, HypTokens, RefTokens
from asreval.inputs.matching.gaps import distance, substitutions
from asreval.inputs.matching.neighbours import NOBODY, nearest_marked, neighbours_marked
from asreval.inputs.matching.spoken import Spoken
from asreval.support.arrays import Array, offsets_of, ranges, run_starts, strings, to_arrow
from asreval.support.values import ranks
from asreval.text.tokenizer import Tokenized
from asreval.text.tokens import ROW_END

_LAST = float("inf")


@dataclass
class Segments:
    """In order of time. Times are NaN where there are none."""

    texts: pa.Array
    start: Array
    end: Array
    ignored: Array

    def take(self, rows: Array) -> "Segments":
        return Segments(self.texts.take(to_arrow(rows)), self.start[rows], self.end[rows], self.ignored[rows])


def by_clock(segments: Segments, words: Spoken) -> Array:
    """As in sclite, a segment takes the next words centred before its end; the last takes the rest."""
    # sclite holds a segment's end in single precision, which decides where a word centred on it goes.
    limits = np.maximum.accumulate(segments.end[:-1].astype(np.float32).astype(np.float64))
    return limits.searchsorted(np.maximum.accumulate((words.earliest + words.latest) / 2), "right")


def by_text(segments: Segments, words: Spoken, scorer: Scorer, language: str) -> Array:
    """Hits and substitutions go where the normalized text puts them. Insertions go by their neighbours and times."""
    heard = _tokenized(words, scorer, language)
    # Some tools write 0 for every time that they lack.
    if not (segments.start.min() < segments.end.max() and words.start.min() < words.end.max()):
        return _in_one_stream(segments, words, heard, scorer, language)
    order = np.lexsort((ranks(segments.texts), segments.end, segments.start))  # whatever order they came in
    segments = segments.take(order)
    return order[_in_overlap(segments, scorer.tokenize(segments.texts, np.full(len(order), language)), words, heard)]


def _in_overlap(segments: Segments, said: Tokenized, words: Spoken, heard: TimedSide) -> Array:
    first, last = (under[:-1] for under in heard.under_tokens)
    tokens, ref = heard.tokenized.tokens[:-1], _ref_tokens(segments, said)
    if not len(tokens) or not len(ref.tokens):
        return _nearest(segments, words.middle)
    hyp = HypTokens(tokens, words.span[first], words.middle[first], words.earliest[first], words.latest[last])
    anchors = Anchors(ref, hyp)
    hits, replaced, any_token = (
        _of_words(places, first, last, len(words))
        for places in (anchors.hit_segments(), substitutions(anchors), np.zeros(len(tokens), int))
    )
    # Words without tokens stay together, or a tag such as [background noise] would be torn into two words.
    leads = (any_token != NOBODY) | run_starts(any_token, words.span)
    return _with_insertions(segments, words, hits, replaced)[neighbours_marked(leads)[0]]


def _tokenized(words: Spoken, scorer: Scorer, language: str) -> TimedSide:
    untimed = pa.nulls(len(words), pa.float64())
    whole = Words.of(words.with_spaces(), np.array([len(words)]), np.ones(1, bool), untimed, untimed)
    joined = whole.joined()
    return lend_times(scorer, joined[0], whole, joined, np.array([language]))


def _of_words(places: Array, first: Array, last: Array, size: int) -> Array:
    """From the segments of tokens to those of the words that they lie in."""
    placed = ((places != NOBODY) & (first >= 0)).nonzero()[0]
    counts = last[placed] - first[placed] + 1
    found = np.full(size, NOBODY)
    found[ranges(first[placed], counts)] = places[placed].repeat(counts)
    return found


def _in_one_stream(segments: Segments, words: Spoken, heard: TimedSide, scorer: Scorer, language: str) -> Array:
    """Without times on both sides, the segments are taken in turn, and one alignment places the words."""
    languages, untimed = np.array([language]), pa.nulls(len(segments.texts), pa.float64())
    texts = strings([f" {text}" for text in segments.texts.to_pylist()])
    whole = Words.of(texts, np.array([len(texts)]), np.ones(1, bool), untimed, untimed)
    said = lend_times(scorer, whole.joined()[0], whole, whole.joined(), languages)
    compared = scorer.compare(said.tokenized, heard.tokenized)
    alignment, (first, last, _) = compared.alignment, words_under_respelled(compared, heard)
    places = np.full(len(alignment.hyp), NOBODY)
    for ref, hyp in ((alignment.ref_hits, alignment.hyp_hits), alignment.substituted):
        places[hyp] = said.under_tokens[0][ref]
    places = _of_words(places, first, last, len(words))
    nearest = nearest_marked(places != NOBODY, words.row)
    nearest = np.where(nearest != NOBODY, nearest, nearest_marked(places != NOBODY, np.zeros(len(words))))
    return np.where(nearest != NOBODY, places[nearest], segments.ignored.argmin())


def _ref_tokens(segments: Segments, said: Tokenized) -> RefTokens:
    tokens, counts = said.tokens[said.tokens != ROW_END], said.row_lengths()
    lanes = _lanes(segments)
    order = lanes.argsort(kind="stable")
    segment = order.repeat(counts[order])
    firsts = offsets_of(counts)
    places = ranges(firsts[order], counts[order])
    start, end = segments.start[segment], segments.end[segment]
    letters = offsets_of(said.lexicon.tokens["length"].take(tokens))
    before, totals = letters[firsts[:-1]], np.maximum(np.diff(letters[firsts]), 1)
    time = start + (end - start) * ((letters[places] + letters[places + 1]) / 2 - before[segment]) / totals[segment]
    return RefTokens(tokens[places], segment, lanes[segment], time, start, end)


def _lanes(segments: Segments) -> Array:
    """Each segment joins the lane that fell silent last before it, or opens one."""
    silences: list[tuple[float, int]] = []
    lanes = []
    for start, end in zip(segments.start.tolist(), segments.end.tolist(), strict=True):
        silent = bisect_right(silences, (start, _LAST))
        lanes.append(silences.pop(silent - 1)[1] if silent else len(silences))
        insort(silences, (end, lanes[-1]))
    return np.array(lanes)


def _nearest(segments: Segments, times: Array) -> Array:
    """The segment that each time lies in, or else the nearest. One that is scored comes before one that is not."""

    def among(members: Array) -> tuple[Array, Array]:
        ends = segments.end[members]
        longest = neighbours_marked(ends == np.maximum.accumulate(ends))[0]
        begun = segments.start[members].searchsorted(times, "right")
        choices = members[np.stack([longest[np.maximum(begun - 1, 0)], np.minimum(begun, len(members) - 1)])]
        seconds = distance(times, segments.start[choices], segments.end[choices])
        return np.where(seconds[1] < seconds[0], choices[1], choices[0]), seconds.min(axis=0)

    scored, seconds = among((~segments.ignored).nonzero()[0])
    if not segments.ignored.any():
        return scored
    ignored, ignored_seconds = among(segments.ignored.nonzero()[0])
    return np.where((ignored_seconds == 0) & (seconds > 0), ignored, scored)


def _with_insertions(segments: Segments, words: Spoken, hits: Array, replaced: Array) -> Array:
    """A word that is left joins a placed neighbour: one in its own span, else a substitution, else the nearer.

    Beside a substitution it may be the rest of a longer reading, as "two" is in "two thousand twenty" for 2020.
    """
    by_time = _nearest(segments, words.middle)
    is_ignored = segments.ignored[by_time]
    places = np.where((hits != NOBODY) | is_ignored, hits, replaced)
    choices, costs = [by_time], [distance(words.middle, segments.start[by_time], segments.end[by_time])]
    for neighbour in neighbours_marked(places != NOBODY):
        place = places[neighbour]
        seconds = distance(words.middle, segments.start[place], segments.end[place])
        pull = 2 * REACH * (words.span[neighbour] == words.span) + REACH / 2 * (hits[neighbour] == NOBODY)
        choices.append(place)
        costs.append(np.where((neighbour != NOBODY) & ~is_ignored, seconds - pull, np.inf))
    return np.where(places != NOBODY, places, np.choose(np.argmin(costs, axis=0), choices))
