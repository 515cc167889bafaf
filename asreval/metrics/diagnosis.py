"""Per-utterance counts that tell one kind of fault from another."""

import numpy as np

from asreval.align.scorer import Compared, Counts
from asreval.metrics.sounds import are_homophones
from asreval.support.arrays import Array, offsets_of, ranges
from asreval.text.forms import Kind
from asreval.text.tokenizer import Tokenized
from asreval.text.tokens import ROW_END

FLAGS = ("hallucinations", "loops", "long_deletions")
HAN_COUNTS = ("han_tokens", "han_errors", "han_substitutions", "homophones")

LONG_DELETION = 10  # tokens in a row
LOOP_REPEATS = 4  # times that a phrase is said...
LOOP_WORDS = 8  # ...over at least this many words or characters
LONGEST_LOOPING_PHRASE = 40


def flags(compared: Compared) -> Counts:
    alignment, counts = compared.alignment, compared.token_counts
    ref, hyp = compared.ref, compared.hyp
    is_silent = counts["ref_tokens"] == 0
    # A loop leaves words that the reference lacks, or fillers; other rows need no search.
    fillers = np.diff((hyp.kinds == Kind.FILLER).nonzero()[0].searchsorted(hyp.row_end_forms), prepend=0)
    surplus = counts["insertions"] + counts["substitutions"] + fillers
    loops = _loops(hyp, (surplus >= LOOP_WORDS // 2).nonzero()[0], surplus)
    return {
        "hallucinations": is_silent & (counts["insertions"] > 0),
        "loops": loops & ~_loops(ref, loops.nonzero()[0], np.full(len(loops), LONGEST_LOOPING_PHRASE * LOOP_REPEATS)),
        "long_deletions": alignment.row_sums(alignment.gaps.deletions >= LONG_DELETION) > 0,
    }


def _loops(side: Tokenized, rows: Array, surplus: Array) -> Array:
    """Which of these rows repeat one phrase over and over. Forms are compared, so fillers count."""
    looping = np.zeros(len(surplus), bool)
    ends = side.row_end_forms
    sizes = np.diff(ends, prepend=-1)
    forms, of_row = np.zeros(0, int), rows
    searched = -1
    for period in range(1, LONGEST_LOOPING_PHRASE + 1):
        needed = max(LOOP_REPEATS * period, LOOP_WORDS) - period
        rows = rows[(sizes[rows] > needed + period) & (2 * surplus[rows] >= needed)]
        if not len(rows):
            break
        if searched != len(rows):
            searched = len(rows)
            forms = side.written_forms.take(ranges(ends[rows] - sizes[rows] + 1, sizes[rows]))
            of_row = rows.repeat(sizes[rows])
        repeats = ((forms[period:] == forms[:-period]) & (forms[period:] != ROW_END)).nonzero()[0]
        starts = repeats[: max(len(repeats) - needed + 1, 0)]
        starts = starts[repeats[needed - 1 :] - starts == needed - 1]
        looping[of_row[starts[of_row[starts] == of_row[starts + period]]]] = True
    return looping


def han_counts(compared: Compared) -> Counts:
    """An insertion belongs to the script of the inserted token, and other errors to the reference token's."""
    alignment, lexicon = compared.alignment, compared.lexicon
    is_han = lexicon.tokens["han"]
    ref_han = is_han.take(alignment.ref)
    said, heard = alignment.substituted
    gaps = alignment.gaps

    def per_row(marks: Array, sizes: Array) -> Array:
        return alignment.row_sums(np.diff(offsets_of(marks)[offsets_of(sizes)]))

    substitutions = per_row(ref_han[said], gaps.substitutions)
    insertions = per_row(is_han.take(alignment.hyp[alignment.inserted]), gaps.insertions)
    return {
        "han_tokens": np.add.reduceat(ref_han, alignment.ref_starts, dtype=np.int64),
        "han_errors": substitutions + insertions + per_row(ref_han[alignment.deleted], gaps.deletions),
        "han_substitutions": substitutions,
        "homophones": per_row(are_homophones(lexicon, alignment.ref[said], alignment.hyp[heard]), gaps.substitutions),
    }
