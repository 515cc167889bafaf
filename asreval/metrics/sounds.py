"""Which Han characters sound alike."""

from functools import cache

import numpy as np

from asreval.support.arrays import Array
from asreval.text.lexicon import Lexicon


@cache
def _pronunciations(token: str) -> frozenset[str]:
    from pypinyin.constants import PINYIN_DICT

    return frozenset(PINYIN_DICT.get(ord(token[0]), "").split(",")) - {""}


def are_homophones(lexicon: Lexicon, said: Array, heard: Array) -> Array:
    """For pairs of tokens, whether both are Han characters with a syllable and tone in common."""
    alike = np.zeros(len(said), bool)
    han = (lexicon.tokens["han"].take(said) & lexicon.tokens["han"].take(heard)).nonzero()[0]
    if len(han):
        words = lexicon.tokens.words
        sounds = (map(_pronunciations, map(words.__getitem__, side[han].tolist())) for side in (said, heard))
        alike[han] = ~np.fromiter(map(frozenset.isdisjoint, *sounds), bool, len(han))
    return alike
