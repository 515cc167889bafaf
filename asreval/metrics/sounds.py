"""Which Han characters sound alike."""

import numpy as np

from asreval.support.arrays import Array
from asreval.text.lexicon import Lexicon


def are_homophones(lexicon: Lexicon, said: Array, heard: Array) -> Array:
    """For pairs of tokens, whether both are Han characters with a syllable and tone in common."""
    alike = np.zeros(len(said), bool)
    han = (lexicon.tokens["han"].take(said) & lexicon.tokens["han"].take(heard)).nonzero()[0]
    if len(han):
        words, pronunciations = lexicon.tokens.words, lexicon.normalizer.language.pronunciations
        sounds = (map(pronunciations, map(words.__getitem__, side[han].tolist())) for side in (said, heard))
        alike[han] = ~np.fromiter(map(frozenset.isdisjoint, *sounds), bool, len(han))
    return alike
