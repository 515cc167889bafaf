"""Flags on rows that tell one kind of fault from another."""

import numpy as np
import pyarrow as pa

from asreval.metrics.columns import COUNT, columns
from asreval.metrics.metric import Measured, Metric
from asreval.metrics.scored import Scored
from asreval.support.arrays import Array, ranges
from asreval.text.forms import Kind
from asreval.text.tokenizer import Tokenized
from asreval.text.tokens import ROW_END

# Each flag's column in `utterances`, and the count of such rows.
FLAGS = {"hallucination": "hallucinations", "loop": "loops", "long_deletion": "long_deletions"}

LONG_DELETION = 10  # tokens in a row
LOOP_REPEATS = 4  # times that a phrase is said...
LOOP_WORDS = 8  # ...over at least this many words or characters
LONGEST_LOOPING_PHRASE = 40


class Flags(Metric):
    utterance_columns = columns(pa.bool_(), *FLAGS)
    summary_columns = columns(COUNT, *FLAGS.values())
    counts = tuple(FLAGS.values())

    def measure(self, scored: Scored) -> Measured:
        alignment, counts = scored.compared.alignment, scored.compared.token_counts
        ref, hyp = scored.compared.ref, scored.compared.hyp
        # A loop leaves words that the reference lacks, or fillers; other rows need no search.
        fillers = np.diff((hyp.kinds == Kind.FILLER).nonzero()[0].searchsorted(hyp.row_end_forms), prepend=0)
        surplus = counts["insertions"] + counts["substitutions"] + fillers
        loops = _loops(hyp, (surplus >= LOOP_WORDS // 2).nonzero()[0], surplus)
        said_too = _loops(ref, loops.nonzero()[0], np.full(len(loops), LONGEST_LOOPING_PHRASE * LOOP_REPEATS))
        flags = {
            "hallucination": (counts["ref_tokens"] == 0) & (counts["insertions"] > 0),
            "loop": loops & ~said_too,
            "long_deletion": alignment.row_sums(alignment.gaps.deletions >= LONG_DELETION) > 0,
        }
        return Measured({FLAGS[name]: rows for name, rows in flags.items()}, dict(flags))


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
