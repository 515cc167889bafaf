"""Each speaker's words joined in time order, and the errors between a reference's speaker and a hypothesis's."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cpdist

from asreval.align.alignment import Alignment, align, as_strings
from asreval.align.collar import CollarSearch, TimedStreams
from asreval.align.word_times import NO_TIME, Words, lend_times, words_under_respelled
from asreval.metrics.scored import Scored
from asreval.support.arrays import Array, is_valid, offsets_of, ranges, to_numpy
from asreval.support.values import filled
from asreval.text.tokenizer import Tokenized
from asreval.text.tokens import ROW_END

NOBODY = -1  # the partner of a speaker who has none; its stream is empty


class Pairs(NamedTuple):
    """Of a reference's speaker and a hypothesis's, by their numbers."""

    ref: Array
    hyp: Array

    def take(self, which: Array) -> "Pairs":
        return Pairs(self.ref[which], self.hyp[which])


class _Order(NamedTuple):
    """The places of one side's tokens or forms, speaker by speaker."""

    places: Array
    sizes: Array  # of each speaker's stream, and last of nobody's

    @classmethod
    def of(cls, speakers: Array, ranks: Array, speaker_count: int) -> "_Order":
        kept = (speakers != NOBODY).nonzero()[0]
        places = kept[np.lexsort((ranks[kept], speakers[kept]))]
        return cls(places, np.bincount(speakers[kept], minlength=speaker_count + 1))

    def as_rows(self, speakers: Array) -> Array:
        """A row for each of these speakers. Each ends in -1, the place of the side's last row end."""
        sizes = self.sizes[speakers]
        return np.insert(self.places[ranges(offsets_of(self.sizes)[:-1][speakers], sizes)], sizes.cumsum(), -1)


class Streams:
    """Of rows in one language. Both sides have the tokens that `wer` scored."""

    def __init__(self, scored: Scored, of_rows: Array, of_words: Array, speaker_counts: tuple[int, int]) -> None:
        """`of_rows` numbers the speaker of each reference row, and `of_words` that of each spoken word."""
        self._scored, self._alignment = scored, scored.compared.alignment
        self._of_rows, self._of_words, self._speaker_counts = of_rows, np.append(of_words, NOBODY), speaker_counts
        spoken = spoken_words(scored)
        self._spoken = spoken.flatten()
        counts, no_times = to_numpy(spoken.value_lengths(), np.int32), pa.nulls(len(self._spoken), pa.float64())
        words = Words.of(filled(self._spoken.field("word")), counts, is_valid(spoken), no_times, no_times)
        side = lend_times(scored.scorer, filled(scored.texts["hyp"]), words, words.joined(), scored.rows.languages)
        self._ref_rows, self._hyp_rows = _rows_of(self._alignment.ref), _rows_of(self._alignment.hyp)
        self._token_words = _nearest_words(words_under_respelled(scored.compared, side)[0], self._alignment.hyp)
        self._form_words = _nearest_words(side.under_forms[0], side.tokenized.forms)
        self._word_ranks = np.append(to_numpy(self._spoken.field("order"), np.int64), 0)
        self.ref, self.hyp = self._ref_order(self._alignment.ref), self._hyp_order(self._token_words)

    def _ref_order(self, ids: Array) -> _Order:
        rows = _rows_of(ids)
        speakers = np.where(ids == ROW_END, NOBODY, self._of_rows[rows])
        return _Order.of(speakers, self._row_ranks[rows], self._speaker_counts[0])

    def _hyp_order(self, words: Array) -> _Order:
        return _Order.of(self._of_words[words], self._word_ranks[words], self._speaker_counts[1])

    @cached_property
    def _row_ranks(self) -> Array:
        by_id = to_numpy(pc.rank(self._scored.labels.key["utt_id"]), np.uint64)
        return np.lexsort((by_id, self._scored.rows.numbers("start"))).argsort()

    def attributed(self) -> tuple[Array, Pairs]:
        """The row and the two speakers of each hit and substitution of `wer`."""
        alignment = self._alignment
        rows = self._ref_rows[np.concatenate([alignment.ref_hits, alignment.substituted[0]])]
        heard = self._of_words[self._token_words[np.concatenate([alignment.hyp_hits, alignment.substituted[1]])]]
        return rows[heard != NOBODY], Pairs(self._of_rows[rows], heard).take(heard != NOBODY)

    def savings(self, pairs: Pairs) -> Array:
        """The errors that pairing two speakers saves, against leaving each with nobody."""
        sides = (self._alignment.ref, self.ref), (self._alignment.hyp, self.hyp)
        joined = as_strings(*(tokens[order.as_rows(np.arange(len(order.sizes)))] for tokens, order in sides))
        said, heard = (np.array(text.split(chr(ROW_END)), object) for text in joined)
        distances = cpdist(said[pairs.ref], heard[pairs.hyp], scorer=Levenshtein.distance, dtype=np.int64)
        return self.ref.sizes[pairs.ref] + self.hyp.sizes[pairs.hyp] - distances

    def errors(self, pairs: Pairs, savings: Array) -> tuple[Array, Array]:
        """The pair and the row of each error, where `pairs` holds every speaker once.

        A word that fell into the wrong row had no second look against its own reference. That can have happened
        where a speaker's rows are about as wrong as the stream, so those streams get a second look too.
        """
        plain = self.ref.sizes[pairs.ref] + self.hyp.sizes[pairs.hyp] - savings
        in_rows = np.bincount(self._of_rows, self._scored.compared.token_counts["errors"], len(self.ref.sizes))
        doubted = ((savings > 0) & (plain > 0) & (plain <= 2 * in_rows[pairs.ref])).nonzero()[0]
        pair, row = self._respelled_errors(pairs.take(doubted)) if len(doubted) else (doubted, doubted)
        is_mended = np.bincount(pair, minlength=len(doubted)) <= plain[doubted]
        others = np.delete(np.arange(len(plain)), doubted[is_mended])
        other_pair, other_row = self._plain_errors(pairs.take(others)) if len(others) else (others, others)
        kept = is_mended[pair]
        return np.append(doubted[pair[kept]], others[other_pair]), np.append(row[kept], other_row)

    def _plain_errors(self, pairs: Pairs) -> tuple[Array, Array]:
        said, heard = self.ref.as_rows(pairs.ref), self.hyp.as_rows(pairs.hyp)
        alignment = align(self._alignment.ref[said], self._alignment.hyp[heard])
        return _errors(alignment, self._ref_rows[said], self._hyp_rows[heard])

    def _respelled_errors(self, pairs: Pairs) -> tuple[Array, Array]:
        compared = self._scored.compared
        ref, ref_rows = _taken(compared.ref, self._ref_order(compared.ref.forms).as_rows(pairs.ref))
        hyp, hyp_rows = _taken(compared.hyp, self._hyp_order(self._form_words).as_rows(pairs.hyp))
        again, token_rows = self._scored.scorer.compare(ref, hyp), hyp_rows[hyp.token_forms]
        if edits := again.respelled:
            token_rows = edits.carry(token_rows, hyp_rows[edits.form_starts].repeat(edits.sizes))
        return _errors(again.alignment, ref_rows[ref.token_forms], token_rows)

    @cached_property
    def _timed(self) -> tuple[TimedStreams, TimedStreams]:
        """A reference token is a stretch of time. A hypothesis token is the collar around its word's centre."""
        said, heard = self.ref.places, self.hyp.places
        starts, ends = self._ref_times()
        edges = (to_numpy(self._spoken.field(edge), np.float64, np.nan) for edge in ("start", "end"))
        start, end = (times[self._token_words[heard]] for times in edges)
        centres, collar = (np.fmin(start, end) + np.fmax(start, end)) / 2, self._scored.plan.collar
        return (
            TimedStreams(self._alignment.ref[said], starts[said], ends[said], offsets_of(self.ref.sizes)),
            TimedStreams(self._alignment.hyp[heard], centres - collar, centres + collar, offsets_of(self.hyp.sizes)),
        )

    def _ref_times(self) -> tuple[Array, Array]:
        """Tokens without times of their own share their row's by their lengths."""
        scored, alignment, rows = self._scored, self._alignment, self._ref_rows
        characters = offsets_of(scored.compared.lexicon.tokens["length"].take(alignment.ref))
        start, before = scored.rows.numbers("start"), characters[alignment.ref_starts]
        each = (scored.rows.numbers("end") - start) / np.maximum(characters[alignment.ref_ends] - before, 1)
        starts, ends = (
            start[rows] + each[rows] * (edges - before[rows]) for edges in (characters[:-1], characters[1:])
        )
        if timed := scored.timed:
            own = (timed.ref.start != NO_TIME) & (timed.ref.end != NO_TIME)
            starts[own], ends[own] = timed.ref.start[own] / 1000, timed.ref.end[own] / 1000
        return starts, ends

    def rows_without_times(self) -> Array:
        ref, hyp = self._timed
        said, heard = self.ref.places[np.isnan(ref.starts)], self.hyp.places[np.isnan(hyp.starts)]
        return np.append(self._ref_rows[said], self._hyp_rows[heard])

    def collar_search(self, pairs: Pairs) -> CollarSearch:
        return CollarSearch(*self._timed, *pairs)

    def rows_of_timed_errors(self, said: Array, heard: Array) -> Array:
        """Given the tokens that `CollarSearch.chains` pairs."""
        ref, hyp = self._timed
        wrong = np.delete(self.ref.places, said[ref.tokens[said] == hyp.tokens[heard]])
        return np.append(self._ref_rows[wrong], self._hyp_rows[np.delete(self.hyp.places, heard)])


def spoken_words(scored: Scored) -> pa.Array:
    spoken = scored.rows.spoken()
    assert spoken is not None
    return spoken


def _rows_of(ids: Array) -> Array:
    """The row of each token or form."""
    is_end = ids == ROW_END
    return is_end.cumsum() - is_end


def _nearest_words(words: Array, ids: Array) -> Array:
    """A token or form that lies under no word takes the one before it in its row, or else the one after."""
    rows, found = _rows_of(ids), (words >= 0).nonzero()[0]
    lacking = ((words < 0) & (ids != ROW_END)).nonzero()[0]
    words = np.where(ids == ROW_END, -1, words)
    for neighbour in (0, -1) if len(found) else ():
        nearest = found.take(found.searchsorted(lacking) + neighbour, mode="clip")
        in_row = rows[nearest] == rows[lacking]
        words[lacking[in_row]] = words[nearest[in_row]]
    return words


def _taken(side: Tokenized, places: Array) -> tuple[Tokenized, Array]:
    """The forms at these places as a side of their own, and the row that each came from."""
    counts = side.token_counts[places]
    tokens = side.tokens[ranges(side.form_offsets[:-1][places], counts)]
    taken = Tokenized(side.lexicon, side.forms[places], side.written_forms[places], tokens, counts, None)
    return taken, _rows_of(side.forms)[places]


def _errors(alignment: Alignment, ref_rows: Array, hyp_rows: Array) -> tuple[Array, Array]:
    """An insertion is charged to the row that its word fell into, and any other error to its reference token's."""
    said, heard = np.append(alignment.substituted[0], alignment.deleted), alignment.inserted
    pairs = np.append(alignment.ref_ends.searchsorted(said), alignment.hyp_ends.searchsorted(heard))
    return pairs, np.append(ref_rows[said], hyp_rows[heard])
