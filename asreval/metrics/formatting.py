"""Punctuation, capitals and the written form of numbers, judged through the alignment of the words."""

import re
import unicodedata
from functools import cache, cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from asreval.align.scorer import Compared
from asreval.align.second_look import Respelled
from asreval.metrics.columns import Sums
from asreval.metrics.labelled import Entries, LabelledMetric, label_tables
from asreval.metrics.metric import Ratio, Report
from asreval.metrics.rates import precision_recall
from asreval.metrics.scored import Scored
from asreval.metrics.slicing import Coded, is_overall
from asreval.metrics.written import Written
from asreval.support import arrays
from asreval.support.arrays import Array, strings, to_numpy
from asreval.text.forms import Kind

_COUNTS = ("ref_count", "hyp_count", "hits")
_RATES = ("precision", "recall", "f1", "f1_low", "f1_high")
# Each kind of mark, and the words for it in Unicode's names of characters.
_MARKS = {"comma": "COMMA", "period": "FULL STOP|EXCLAMATION MARK|DANDA|ELLIPSIS", "question": "QUESTION MARK"}
_KINDS = (*_MARKS, "capital", "number")
_CAPITAL, _DIGIT, _OTHER = range(len(_MARKS), len(_KINDS) + 1)
# A side may lack either altogether.
_WRITING = {"punctuation": tuple(_MARKS), "capitals in the words that were recognized": ("capital",)}
_LONGEST_ABBREVIATION = 12  # bytes
_MIXER = 0x9E3779B1

_Found = tuple[Array, Array, Array]  # the row of each one in the reference, in the hypothesis, and of each hit


class Formatting(LabelledMetric):
    name, label_column, label_counts = "formatting", "kind", _COUNTS
    report_tables = label_tables(("formatting", "formatting_slices"), "kind", _COUNTS, _RATES)

    def entries(self, scored: Scored) -> Entries:
        ref, hyp, size = _Signs(scored.written("ref")), _Signs(scored.written("hyp")), scored.rows.size
        compared, hyp_forms = scored.compared, _written_forms(scored.compared)
        found = [
            *_marks(scored, ref, hyp),
            _capitals(compared, hyp_forms, ref, hyp),
            _numbers(compared, hyp_forms[0], ref, hyp),
        ]
        by_count = zip(_COUNTS, zip(*found, strict=True), strict=True)
        counts = {
            name: np.stack([np.bincount(rows, minlength=size) for rows in kinds], 1).ravel() for name, kinds in by_count
        }
        kinds = Coded(np.tile(np.arange(len(_KINDS)), size), strings(_KINDS))
        return Entries(np.arange(size).repeat(len(_KINDS)), kinds, counts)

    def headline(self, counts: Sums) -> Ratio:
        return Ratio(self.name, 2 * counts["hits"], counts["ref_count"] + counts["hyp_count"], is_share=True)

    def label_figures(self, totals: pa.Table, interval: tuple[Array, Array]) -> Report:
        """Where a side never writes a mark or a capital, a 0 would mislead, so a note stands in its place."""
        sums = arrays.numeric_columns(totals)
        rates = precision_recall("", sums["hits"], sums["hyp_count"], sums["ref_count"])
        rates |= {"f1_low": interval[0], "f1_high": interval[1]}
        systems, kinds = Coded.of(arrays.one_chunk(totals["system"])), np.array(totals["label"].to_pylist())
        notes = []
        for writing, members in _WRITING.items():
            is_member = np.isin(kinds, members)
            said, heard = (
                np.bincount(systems.codes, sums[name] * is_member * is_overall(totals)) for name in _COUNTS[:2]
            )
            for rate in rates.values():
                rate[is_member & (said * heard == 0)[systems.codes]] = np.nan
            if not said.all():
                notes.append(f"The references have no {writing}, so that was not judged.")
            silent = systems.values.filter(arrays.to_arrow((said > 0) & (heard == 0))).to_pylist()
            notes += [f"{system} writes no {writing}, so that was not judged." for system in silent]
        return Report(dict(rates), notes=notes)


@cache
def _sign(code_point: int) -> tuple[int, int]:
    """A character's place in `_KINDS`, or `_OTHER`; and its code point at plain width."""
    character = chr(code_point)
    name, plain = unicodedata.name(character, ""), ord(unicodedata.normalize("NFKC", character)[0])
    if unicodedata.category(character) == "Po" and "INVERTED" not in name:
        return next((kind for kind, words in enumerate(_MARKS.values()) if re.search(words, name)), _OTHER), plain
    return _CAPITAL if character.isupper() else _DIGIT if character.isdecimal() else _OTHER, plain


class _Signs:
    """The marks, capitals and digits of one side."""

    def __init__(self, text: Written) -> None:
        self.text = text
        # Han characters begin with the bytes E4 to E9, and are none of these.
        may_begin = np.array(
            [
                _sign(byte)[0] != _OTHER if byte < 0x80 else byte >= 0xC2 and not 0xE4 <= byte <= 0xE9
                for byte in range(256)
            ]
        )
        self._places = may_begin.take(text.data).nonzero()[0]
        lead = text.data[self._places]
        characters = Coded.of(
            text.texts(self._places, self._places + 1 + (lead >= 0xC0) + (lead >= 0xE0) + (lead >= 0xF0))
        )
        signs = np.array([_sign(ord(character)) for character in characters.values.to_pylist()], np.int64)
        self._kinds, self._plain = signs.reshape(-1, 2)[characters.codes].T

    def marks(self) -> tuple[Array, Array, Array]:
        """The row, the kind and the next token of each mark that is no part of a word or a number."""
        text, chosen = self.text, (self._kinds < len(_MARKS)).nonzero()[0]
        places, kinds, plain = self._places[chosen], self._kinds[chosen], self._plain[chosen]
        rows = text.rows_of(places)
        begun = text.forms_begun(rows, places)
        padded = np.append(text.data, np.uint8(0))
        before = padded[places - 1] * (places > text.row_starts[rows])
        after = padded[places + 1] * (places + 1 < text.row_starts[rows + 1])
        is_dot = padded[places] == ord(".")
        inside = (
            (_is_digit(before) & _is_digit(after))
            | (is_dot & _is_alphanumeric(before) & _is_alphanumeric(after))
            | (is_dot & (before <= ord(" ")) & _is_digit(after))
            | ((text.side.kinds[begun - 1] == Kind.NUMBER) & (begun > 0) & (places + 1 < text.ends[begun - 1]))
        )
        repeats = np.zeros(len(places), bool)  # as in ... and ！！
        repeats[1:] = (
            (np.diff(places) == np.where(padded[places[:-1]] < 0x80, 1, 3))
            & (np.diff(plain) == 0)
            & (np.diff(rows) == 0)
        )
        counted = ~(inside | repeats)
        dots = (counted & is_dot).nonzero()[0]
        counted[dots] = ~self._end_abbreviations(rows[dots], places[dots])
        return rows[counted], kinds[counted], text.side.form_offsets[begun[counted]]

    def _end_abbreviations(self, rows: Array, dots: Array) -> Array:
        text = self.text
        nearby = text.texts(np.maximum(dots - _LONGEST_ABBREVIATION, text.row_starts[rows]), dots).view(pa.binary())
        words = Coded.of(pc.replace_substring_regex(nearby, r"(?s)^.*[^A-Za-z0-9.'\x80-\xff]", ""))
        is_abbreviation = text.side.lexicon.normalizer.language.is_abbreviation
        return np.array([is_abbreviation(word.decode(errors="ignore")) for word in words.values.to_pylist()], bool)[
            words.codes
        ]

    def capitals(self, first_forms: Array, last_forms: Array) -> Array:
        """For stretches of forms, a digest of their capitals and of whether one leads; 0 where they have none."""
        is_capital = self._kinds == _CAPITAL
        places, digests = self._places[is_capital], (self._plain[is_capital] * _MIXER) ** 2 >> 40 & 0xFFFFFF | 1
        forms = self.text.forms_ended(self.text.rows_of(places), places)
        starts, size = self.text.starts[forms], len(self.text.starts)
        of_forms = np.bincount(forms, 2 * digests * (starts <= places), size).astype(np.int64)
        leads = np.bincount(forms[starts == places], minlength=size)
        total = arrays.sums_between(of_forms, first_forms, last_forms + 1)
        return total + leads[first_forms] * (total > 0)

    @cached_property
    def numbers(self) -> tuple[Array, Array]:
        """The row of each form that is written with digits, and the form."""
        text, digits = self.text, self._places[self._kinds == _DIGIT]
        rows = text.rows_of(digits)
        forms = text.forms_ended(rows, digits)
        is_said = (text.starts[forms] <= digits) & (text.side.token_counts[forms] > 0)  # and not in a tag
        first = arrays.run_starts(forms[is_said])
        return rows[is_said][first], forms[is_said][first]

    def number_texts(self, forms: Array) -> pa.Array:
        """A profile that keeps punctuation leaves it in the form."""
        return pc.utf8_rtrim(self.text.texts(self.text.starts[forms], self.text.ends[forms]), ".,!?;:")


def _is_digit(data: Array) -> Array:
    return (data >= ord("0")) & (data <= ord("9"))


def _is_alphanumeric(data: Array) -> Array:
    return _is_digit(data) | (((data | 0x20) >= ord("a")) & ((data | 0x20) <= ord("z")))


def _marks(scored: Scored, ref: _Signs, hyp: _Signs) -> list[_Found]:
    """A gap is known by how many hits and substitutions come before it."""
    alignment, respelled = scored.compared.alignment, scored.compared.respelled
    (ref_rows, ref_kinds, ref_next), (hyp_rows, hyp_kinds, hyp_next) = ref.marks(), hyp.marks()
    hyp_next = _after_respelling(hyp_next, respelled) if respelled else hyp_next
    ref_gaps, hyp_gaps = (
        ref_next - alignment.deleted.searchsorted(ref_next),
        hyp_next - alignment.inserted.searchsorted(hyp_next),
    )
    found = []
    for kind in range(len(_MARKS)):
        rows, said, heard = ref_rows[ref_kinds == kind], ref_gaps[ref_kinds == kind], hyp_gaps[hyp_kinds == kind]
        earlier_in_gap = np.arange(len(said)) - said.searchsorted(said)
        is_hit = earlier_in_gap < heard.searchsorted(said, "right") - heard.searchsorted(said)
        found.append((rows, hyp_rows[hyp_kinds == kind], rows[is_hit]))
    return found


def _after_respelling(places: Array, edits: Respelled) -> Array:
    """Where places between the hypothesis's tokens have gone. One inside an edit stays inside it."""
    shifts = arrays.offsets_of(edits.sizes - (edits.token_ends - edits.token_starts))
    done = np.minimum(edits.token_ends.searchsorted(places, "right"), edits.token_starts.searchsorted(places))
    next_end = np.append(edits.token_starts + edits.sizes, places.max(initial=0))[done]
    return np.minimum(places, next_end) + shifts[done]


def _written_forms(compared: Compared) -> tuple[Array, Array]:
    """The first and the last form of the hypothesis that each of its scored tokens stands for."""
    forms, edits = compared.hyp.token_forms, compared.respelled
    if not edits:
        return forms, forms
    return edits.carry(forms, edits.form_starts.repeat(edits.sizes)), edits.carry(
        forms, (edits.form_ends - 1).repeat(edits.sizes)
    )


def _capitals(compared: Compared, hyp_forms: tuple[Array, Array], ref: _Signs, hyp: _Signs) -> _Found:
    """Hits that share a written form on either side are one word, as in `Wi-Fi` against `WiFi`."""
    alignment = compared.alignment
    forms, (first, last) = (
        compared.ref.token_forms[alignment.ref_hits],
        (edge[alignment.hyp_hits] for edge in hyp_forms),
    )
    opens = np.append(True, (np.diff(forms) > 0) & (first[1:] > last[:-1]))
    starts, ends = opens.nonzero()[0], np.append(opens[1:], True).nonzero()[0]
    said, heard = ref.capitals(forms[starts], forms[ends]), hyp.capitals(first[starts], last[ends])

    def rows(words: Array) -> Array:
        return alignment.ref_ends.searchsorted(alignment.ref_hits[starts[words]])

    return rows(said > 0), rows(heard > 0), rows((said > 0) & (said == heard))


def _numbers(compared: Compared, first_forms: Array, ref: _Signs, hyp: _Signs) -> _Found:
    (rows, forms), (hyp_rows, hyp_forms) = ref.numbers, hyp.numbers
    alignment, of_tokens = compared.alignment, np.full(len(compared.ref.tokens), -1)
    for said, heard in ((alignment.ref_hits, alignment.hyp_hits), alignment.substituted):
        of_tokens[said] = first_forms[heard]
    partners = of_tokens[compared.ref.form_offsets[forms]]
    paired = arrays.is_among(partners, hyp_forms).nonzero()[0]
    same = pc.equal(ref.number_texts(forms[paired]), hyp.number_texts(partners[paired]))
    return rows, hyp_rows, rows[paired[to_numpy(same.cast(pa.int8()), np.int8) > 0]]
