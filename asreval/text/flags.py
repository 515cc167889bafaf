"""What a piece of text, a word or a character that stands alone, holds or needs from its neighbours."""

from typing import NamedTuple

from asreval.support.arrays import Array


class Flag:
    """Plain integers, which are quicker than an enumeration's members."""

    DIGIT = 1
    NUMBER_CONTEXT = 2
    ALONE = 4  # has a character that is a token by itself
    LETTERS = 8
    AMBIGUOUS_CHARACTER = 16
    DOUBTED_WORD = 32
    OPENS_TAG = 64
    CLOSES_TAG = 128
    OPENS_ALTERNATIVES = 256
    CLOSES_ALTERNATIVES = 512
    LINK = 1024
    ONE_CHARACTER = 2048  # is just such a character
    TEXT = 4096  # anything but a row's end
    LEADING_POINT = 8192  # .5, whose point is a full stop if it follows a Han character
    OTHER_SPELLING = 1 << 14  # has a character that some word spells in two ways
    COLON = 1 << 15  # as labels and time stamps have
    LEFTOVER = 1 << 16  # of HTML or of a terminal's colours


class Stretches(NamedTuple):
    """Runs of a batch's pieces that are read together."""

    starts: Array
    ends: Array
    flags: Array  # of every piece
    present: int  # the flags that any piece has
    row_ends: Array
    labels: Array  # each row's language code
