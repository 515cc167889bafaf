"""Counts for terms that are tracked: from a list, from a row's own keywords and from `{name}` marks."""

from collections.abc import Iterator
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
import pyarrow as pa

from asreval.align.scorer import Compared, Scorer
from asreval.metrics import tallies
from asreval.metrics.columns import COUNT, RATE, TEXT, columns, sums_schema
from asreval.metrics.metric import Gathered, Measured, Metric, Report
from asreval.metrics.rates import precision_recall
from asreval.metrics.scored import Scored
from asreval.metrics.slicing import Coded
from asreval.metrics.sounds import are_homophones
from asreval.support.arrays import Array, build_table, in_order, is_among, numeric_columns, ratio, strings, to_arrow
from asreval.text.languages.codes import UNKNOWN
from asreval.text.tokens import ROW_END

_COUNTS = ("ref_count", "hyp_count", "hits", "sound_hits")
_LONGEST_TERM = 64  # tokens

_Phrase = tuple[int, ...]
_listed: "WeakKeyDictionary[Scorer, tuple[tuple[str, ...], _Trie]]" = WeakKeyDictionary()

_KEYWORDS = pa.schema(
    [
        *columns(TEXT, "system", "keyword"),
        *columns(COUNT, *_COUNTS),
        *columns(RATE, "precision", "recall", "f1", "sound_recall"),
    ]
)


class Keywords(Metric):
    report_tables = {"keywords": _KEYWORDS}
    sum_tables = {"keywords": sums_schema(("system", "keyword"), _COUNTS)}

    def measure(self, scored: Scored) -> Measured:
        found = _count(scored, self.plan.keywords)
        system = scored.labels.system
        keys = [{"system": system.of_entries(part.row), "keyword": Coded.of(part.keyword)} for part in found]
        return Measured(
            tables=[("keywords", tallies.by_keys(key, part.counts)) for key, part in zip(keys, found, strict=True)]
        )

    def report(self, gathered: Gathered) -> Report:
        counts = in_order(gathered.tables["keywords"], "system", "-ref_count", "keyword")
        sums = numeric_columns(counts)
        figures = {
            **{name: counts[name] for name in counts.schema.names},
            **precision_recall("", sums["hits"], sums["hyp_count"], sums["ref_count"]),
            "sound_recall": ratio(sums["sound_hits"], sums["ref_count"]),
        }
        return Report(tables={"keywords": build_table(_KEYWORDS, figures, len(counts))})


class _Trie:
    """Finds all of many phrases at once, one token of depth at a time. Phrases that are equal count once."""

    def __init__(self, labels: list[str], phrases: list[_Phrase]) -> None:
        self.labels, self.phrases = strings(labels), set(phrases)
        children: dict[int, int] = {}
        self.phrase_of = np.zeros(len(phrases), np.int64)  # its last node; 0 for a phrase with no tokens
        for index, phrase in enumerate(phrases):
            node = 0
            for token in phrase if len(phrase) <= _LONGEST_TERM else ():
                node = children.setdefault(node << 32 | token, len(children) + 1)
            self.phrase_of[index] = node
        self._keys = np.array([*sorted(children), -1], np.int64)
        self._nodes = np.array([*map(children.get, self._keys[:-1].tolist()), 0], np.int64)
        self._first_tokens = self._keys[:-1][self._keys[:-1] < 1 << 32]
        self._ends_phrase = np.zeros(len(children) + 1, bool)
        self._ends_phrase[self.phrase_of] = True

    def find(self, tokens: Array) -> Iterator[tuple[Array, Array, int]]:
        """For each length, where phrases start and their last nodes."""
        begins = np.zeros(max(tokens.max(), self._first_tokens.max(initial=0)) + 1, bool)
        begins[self._first_tokens] = True
        starts = begins.take(tokens).nonzero()[0]
        nodes, length = np.zeros(len(starts), np.int64), 0
        while len(starts):
            keys = nodes << 32 | tokens[starts + length]
            found = self._keys[:-1].searchsorted(keys)
            goes_on = self._keys[found] == keys
            starts, nodes, length = starts[goes_on], self._nodes[found[goes_on]], length + 1
            ends = self._ends_phrase[nodes]
            yield *_without_overlaps(starts[ends], nodes[ends], length), length


def _without_overlaps(starts: Array, nodes: Array, length: int) -> tuple[Array, Array]:
    """哈哈 occurs once in 哈哈哈."""
    if length == 1 or not (np.diff(starts) < length).any():
        return starts, nodes
    free: dict[int, int] = {}
    kept = []
    for index, (start, node) in enumerate(zip(starts.tolist(), nodes.tolist(), strict=True)):
        if start >= free.get(node, 0):
            free[node] = start + length
            kept.append(index)
    return starts[kept], nodes[kept]


@dataclass
class Occurrences:
    """One entry for each time that a term occurs on either side."""

    row: Array
    keyword: pa.Array
    counts: dict[str, Array]


def _count(scored: Scored, listed: tuple[str, ...]) -> list[Occurrences]:
    """`listed` terms are tracked in every row; a row's own terms and marked names only there."""
    scorer, compared, own = scored.scorer, scored.compared, scored.rows.keywords()
    found = []
    everywhere: set[_Phrase] = set()
    if listed:
        if _listed.get(scorer, ((), None))[0] != listed:
            phrases = dict(zip(_phrases(scorer, list(listed))[::-1], listed[::-1], strict=True))
            _listed[scorer] = listed, _Trie(list(phrases.values()), list(phrases))
        trie = _listed[scorer][1]
        everywhere = trie.phrases
        found.append(_occurrences(compared, trie, None))
    terms: dict[tuple[int, _Phrase], str] = {}
    if own:
        pairs = [(row, term.strip()) for row, row_terms in enumerate(own) for term in row_terms or () if term]
        distinct = list({term for _, term in pairs})
        phrase_of = dict(zip(distinct, _phrases(scorer, distinct), strict=True))
        for row, term in pairs:
            terms.setdefault((row, phrase_of[term]), term)
    for row, phrase, name in _names(scored):
        terms.setdefault((row, phrase), name)
    terms = {key: term for key, term in terms.items() if key[1] and key[1] not in everywhere}
    if terms:
        trie = _Trie(list(terms.values()), [phrase for _, phrase in terms])
        found.append(_occurrences(compared, trie, np.array([row for row, _ in terms])))
    return found


def _phrases(scorer: Scorer, terms: list[str]) -> list[_Phrase]:
    if not terms:
        return []
    tokens = scorer.tokenize(strings(terms), np.full(len(terms), UNKNOWN)).tokens
    ends, flat = (tokens == ROW_END).nonzero()[0].tolist(), tokens.tolist()
    return [tuple(flat[start + 1 : end]) for start, end in zip([-1, *ends], ends, strict=False)]


def _names(scored: Scored) -> Iterator[tuple[int, _Phrase, str]]:
    alignment, tokens = scored.compared.alignment, scored.compared.lexicon.tokens
    for start, end in zip(*scored.marked_names(), strict=True):
        phrase = tuple(alignment.ref[start:end].tolist())
        separator = "" if tokens["han"][list(phrase)].all() else " "
        yield (
            int(alignment.ref_ends.searchsorted(start)),
            phrase,
            separator.join(tokens.words[token] for token in phrase),
        )


def _occurrences(compared: Compared, trie: _Trie, term_rows: Array | None) -> Occurrences:
    """A term is a hit when its tokens are hits with nothing between them; by sound, homophones pass too."""
    alignment = compared.alignment
    partner = np.full(len(alignment.ref), -1)
    partner[alignment.ref_hits] = alignment.hyp_hits
    by_sound = partner.copy()
    said, heard = alignment.substituted
    alike = are_homophones(compared.lexicon, alignment.ref[said], alignment.hyp[heard])
    by_sound[said[alike]] = heard[alike]

    def is_whole(partners: Array, starts: Array, length: int) -> Array:
        steps = partners[starts[:, None] + np.arange(length)]
        return (steps[:, 0] >= 0) & (np.diff(steps) == 1).all(axis=1)

    parts = [np.zeros((6, 0), np.int64)]
    for starts, nodes, length in trie.find(alignment.ref):
        hits, sound_hits = is_whole(partner, starts, length), is_whole(by_sound, starts, length)
        ones = np.ones_like(nodes)
        parts.append(np.array([alignment.ref_ends.searchsorted(starts), nodes, ones, ones * 0, hits, sound_hits]))
    for starts, nodes, _ in trie.find(alignment.hyp):
        zeros = np.zeros_like(nodes)
        parts.append(np.array([alignment.hyp_ends.searchsorted(starts), nodes, zeros, zeros + 1, zeros, zeros]))
    rows, nodes, *counts = np.concatenate(parts, axis=1)
    tracked, keys = (
        (trie.phrase_of, nodes) if term_rows is None else (term_rows << 32 | trie.phrase_of, rows << 32 | nodes)
    )
    order = tracked.argsort()
    wanted = is_among(keys, tracked[order])
    labels = trie.labels.take(to_arrow(order[tracked[order].searchsorted(keys[wanted])]))
    return Occurrences(rows[wanted], labels, {name: count[wanted] for name, count in zip(_COUNTS, counts, strict=True)})
