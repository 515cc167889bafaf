"""Cut a hypothesis into words. Where it has both a text and timed items, the text says what and the items say when."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from rapidfuzz.distance import Levenshtein

from asreval.inputs.matching.neighbours import NOBODY
from asreval.inputs.words import listed
from asreval.support.arrays import Array, bytes_of, offsets_of, run_starts, slices_of, strings, to_arrow, to_numpy
from asreval.support.values import codes, filled, is_true, joined, valid_utf8

# Scripts without spaces are dealt out by the character, with the punctuation that closes it.
_SCRIPTS = "".join(rf"\p{{{name}}}" for name in ("Han", "Hiragana", "Katakana", "Thai", "Lao", "Khmer", "Myanmar"))
_UNSPACED = rf"([{_SCRIPTS}][\p{{M}}\p{{Po}}\p{{Pe}}\p{{Pf}}]*)"
_SPACELESS_MARKS = r"([—，。、？！；：][—，。、？！；：\p{Pe}\p{Pf}]*)"
_CUT = "\ufdd3"  # a noncharacter


def split_words(texts: pa.Array, item_row: Array) -> tuple[pa.Array, Array, Array]:
    """The words in the items, the item of each, and whether a space stands before it."""
    # Where a row's items carry their own leading spaces, one without continues the last.
    is_led = is_true(pc.starts_with(texts, " "))
    continues = ~is_led & (np.bincount(item_row, is_led) > 0)[item_row] & ~run_starts(item_row)
    words, item = _flat(pc.utf8_split_whitespace(texts))
    spaced = ~(run_starts(item) & continues[item])
    if len(words) and bytes_of(words).max() >= 0xE0:  # the first byte of any of those
        words = pc.replace_substring_regex(words, _UNSPACED, rf"{_CUT}\1{_CUT}")
        words, whole = _flat(pc.split_pattern(pc.replace_substring_regex(words, _SPACELESS_MARKS, rf"\1{_CUT}"), _CUT))
        item, spaced = item[whole], spaced[whole] & run_starts(whole)
    return words, item, spaced


def after_spaces(words: pa.Array, spaced: Array) -> pa.Array:
    return pc.binary_join_element_wise(slices_of(b" " * len(words), offsets_of(spaced)), words, strings([""])[0])


def as_in_text(lists: pa.Array, texts: pa.Array) -> pa.Array:
    """TIMED_WORDS, worded as their row's text is. Services leave punctuation, and words that they cannot time, out."""
    counts = to_numpy(lists.value_lengths(), np.int32)
    if not (has_both := (counts > 0) & (to_numpy(pc.binary_length(texts), np.int32) > 0)).any():
        return lists
    items, *timing = lists.flatten().flatten()
    items, item_row = filled(valid_utf8(items)[0]), np.arange(len(lists)).repeat(counts)
    sides = (pc.replace_substring(side, " ", "") for side in (texts, joined(items, offsets_of(counts))))
    if not (differs := has_both & is_true(pc.not_equal(*sides))).any():
        return lists
    rows, chosen = differs.nonzero()[0], differs[item_row].nonzero()[0]
    words, row, spaced = split_words(texts.take(to_arrow(rows)), rows)
    timed, item, _ = split_words(items.take(to_arrow(chosen)), item_row[chosen])
    row, item = rows[row], chosen[item]
    origin = np.append(item, NOBODY)[_counterparts(words, row, timed, item_row[item])]
    first = run_starts(row, origin).nonzero()[0]
    parts = [part.take(to_arrow(origin[first], origin[first] != NOBODY)) for part in timing]
    worded = joined(after_spaces(words, spaced), np.append(first, len(words)))
    reworded = listed([worded, *parts], np.bincount(row[first], minlength=len(lists)), differs)
    return pc.if_else(to_arrow(differs), reworded, lists)


def _counterparts(words: pa.Array, row: Array, others: pa.Array, other_row: Array) -> Array:
    """For each word, the one among the others of its row that stands for it, or NOBODY."""
    letters = pc.replace_substring_regex(pc.utf8_lower(pa.concat_arrays([words, others])), r"[^\pL\pN]", "")
    keys, found = codes(letters).tolist(), np.full(len(words), NOBODY)
    rows = np.unique(row)
    bounds = (owners.searchsorted(rows, side).tolist() for owners in (row, other_row) for side in ("left", "right"))
    for first, last, other_first, other_last in zip(*bounds, strict=True):
        theirs = keys[len(words) + other_first : len(words) + other_last]
        for kind, start, end, other_start, other_end in Levenshtein.opcodes(keys[first:last], theirs, score_hint=32):
            if kind in ("equal", "replace"):
                found[first + start : first + end] = range(other_first + other_start, other_first + other_end)
    return found


def _flat(lists: pa.Array) -> tuple[pa.Array, Array]:
    """The strings in the lists that are not empty, and the list that each is in."""
    texts = lists.flatten()
    kept = to_numpy(pc.binary_length(texts), np.int32) > 0
    return texts.filter(to_arrow(kept)), np.arange(len(lists)).repeat(to_numpy(lists.value_lengths(), np.int32))[kept]
