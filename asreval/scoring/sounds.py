"""Which Han characters sound alike."""

from functools import cache

import numpy as np

from asreval.arrays import Array
from asreval.text.lexicon import Lexicon


@cache
def _pronunciations(character: str) -> frozenset[str]:
    from pypinyin.constants import PINYIN_DICT

    return frozenset(PINYIN_DICT.get(ord(character), "").split(",")) - {""}


def are_homophones(lexicon: Lexicon, said: Array, heard: Array) -> Array:
    """For pairs of tokens, whether both are Han characters with a syllable and tone in common."""
    alike = np.zeros(len(said), bool)
    han = (lexicon.tokens["han"].take(said) & lexicon.tokens["han"].take(heard)).nonzero()[0]
    if len(han):
        words = lexicon.tokens.words
        pairs = zip(said[han].tolist(), heard[han].tolist(), strict=True)
        alike[han] = [not _pronunciations(words[a][0]).isdisjoint(_pronunciations(words[b][0])) for a, b in pairs]
    return alike
