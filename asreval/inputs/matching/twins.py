"""Equal words that two people say at once. Words are dealt out blind to speakers, and so may go crosswise."""

from collections import Counter

import numpy as np

from asreval.inputs.matching.placing import Segments
from asreval.inputs.matching.spoken import Spoken
from asreval.support.arrays import Array
from asreval.support.values import codes

_MOST_AT_ONCE = 4


def uncrossed(words: Spoken, places: Array, segments: Segments, ref_speakers: Array) -> Array:
    """The words' order after equal ones have changed places to join their speakers' other words. No text changes."""
    begun, ended = segments.start.searchsorted(words.middle, "right"), np.sort(segments.end).searchsorted(words.middle)
    order, in_overlap = np.arange(len(words)), (begun - ended > 1).nonzero()[0]
    texts, said, heard = codes(words.text), ref_speakers[places].tolist(), codes(words.speaker).tolist()
    shared = Counter(zip(said, heard, strict=True))
    twins = in_overlap[np.lexsort((words.middle[in_overlap], texts[in_overlap]))]
    for step in range(1, _MOST_AT_ONCE):
        ones, others = twins[:-step], twins[step:]
        may_swap = texts[ones] == texts[others]
        for word, place in ((ones, places[others]), (others, places[ones])):
            may_swap &= (segments.start[place] <= words.middle[word]) & (words.middle[word] <= segments.end[place])
        for one, other in zip(ones[may_swap].tolist(), others[may_swap].tolist(), strict=True):
            first, second = heard[order[one]], heard[order[other]]
            # The two words themselves are no evidence for where they are now.
            kept = shared[said[one], first] + shared[said[other], second] - 2
            if shared[said[one], second] + shared[said[other], first] > kept:
                shared.subtract([(said[one], first), (said[other], second)])
                shared.update([(said[one], second), (said[other], first)])
                order[[one, other]] = order[[other, one]]
    return order
