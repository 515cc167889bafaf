"""For the generic language's first number reader."""

from asreval.text.languages.mixed.tables import word_list
from asreval.text.numbers.neighbours import FIRST_HAN
from asreval.text.patterns import either

__all__ = ["FIRST_HAN", "either", "word_list"]
