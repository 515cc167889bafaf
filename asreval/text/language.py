"""What a language decides. Each has a folder in `languages/`, and overrides what it needs."""

from collections.abc import Iterable, Mapping, Sequence, Set
from types import MappingProxyType
from typing import Literal, TypeAlias

import numpy as np

from asreval.support.arrays import Array
from asreval.text.characters import stands_alone
from asreval.text.flags import Stretches
from asreval.text.forms import Form, Span
from asreval.text.numbers import Number
from asreval.text.patterns import Pattern
from asreval.text.profiles import Profile

SymbolPlace: TypeAlias = Literal["anywhere", "after_letter", "before_letter", "between_letters"]


class Language:
    """One language's rules under one profile. By default a word is itself, and nothing has another reading."""

    lowers_ascii = True  # False where I is not the capital of i
    joins = False  # whether `may_join` can hold
    spacing_is_free = False  # whether words may also be cut in different places on the two sides, as in Korean
    listed: Set[str] = frozenset()  # the words whose form is not just the word
    filler_phrases: Sequence[str] = ()  # fillers of several tokens
    ambiguous: Set[str] = frozenset()  # the characters that `resolve` must see with their neighbours
    settled: Set[str] = frozenset()  # words of two characters in which the second needs no such look
    other_spellings: Mapping[str, str] = MappingProxyType({})  # of words of two characters that stand alone

    def __init__(self, code: str, profile: Profile) -> None:
        self.code, self.steps = code, profile.steps

    # Letters

    def fold_character(self, character: str) -> str:
        """What stands for a character outside ASCII: itself, others, or nothing."""
        return character

    def fold_case(self, word: str) -> str:
        return word.casefold()

    def stands_alone(self, character: str) -> bool:
        """Whether the character is a token, rather than a part of a word."""
        return stands_alone(character)

    # Words

    def form(self, word: str) -> Form:
        """The tokens and other readings of a folded word."""
        return Form((word,))

    def is_plain(self, word: str) -> bool:
        """Whether `form` leaves this word alone, given that it is ASCII, in lower case and not listed."""
        return True

    def is_one_word(self, written: str) -> bool:
        """Whether `form` takes this word whole, with its hyphens, inner dots or outer apostrophe."""
        return self.fold_case(written) in self.listed

    def is_abbreviation(self, written: str) -> bool:
        """Whether a dot after this word is part of it, and need not end a sentence."""
        return False

    def symbol(self, symbol: str, place: SymbolPlace) -> Form | None:
        """A symbol that is or may be read aloud; None for plain punctuation."""
        return None

    def cue_words(self) -> list[str]:
        """Tokens that set another reading apart from its default, frequent ones first. They only save time."""
        return []

    def is_standard_filler(self, written: str) -> bool:
        """Whether transcribers are asked to spell a filler this way."""
        return True

    def pronunciations(self, token: str) -> frozenset[str]:
        """Two tokens that share one are homophones."""
        return frozenset()

    def may_join(self, parts: list[str], hyphenated: list[bool]) -> bool:
        """Whether several tokens are the same as one word made of them."""
        return False

    # Words that depend on their neighbours

    def resolve(self, text: str, written: str) -> tuple[str, dict[int, Form]]:
        """Settle the `ambiguous` characters: a folded text of the same length, and the forms that some places take."""
        return text, {}

    def doubts(self, form: Form, written: str) -> bool:
        """Whether `in_context` must see this form, which is no plain word, with two words on each side."""
        return False

    def in_context(self, spans: list[Span], index: int, text: str) -> Form:
        """The form that a doubted one has among these."""
        return spans[index][0]

    def is_inside_word(self, tokens: list[str], start: int, length: int) -> bool:
        """Whether these tokens are cut out of a longer word, so that a user's filler must not take them."""
        return False

    # Numbers

    def find_numbers(self, text: str) -> Iterable[Number]:
        """The written numbers of a folded text, left to right."""
        return ()

    def number_bounds(self, text: str, start: int, end: int) -> tuple[int, int]:
        """A part of the text in which `find_numbers` finds the same, so that more texts can share its answer."""
        return start, end

    def read_number(self, number: Number) -> Pattern:
        """All the readings of a written number."""
        return number.tokens

    def spoken_token(self, token: str) -> str:
        """A token of a number's reading, after the steps that words go through."""
        return token

    def is_number_context(self, piece: str) -> bool:
        """Whether `find_numbers` must see this case-folded piece when it stands beside a number."""
        return False

    def is_link(self, word: str) -> bool:
        """Whether `find_numbers` must see this case-folded word when it stands between two numbers."""
        return False

    def is_numeral(self, token: str) -> bool:
        return False

    def is_part_of_numbers(self, token: str) -> bool:
        """Whether a number's reading may well hold this token, so that a hit on it can be chance."""
        return self.is_numeral(token)

    def number_words(self) -> Set[str]:
        """Every ASCII word for which one of the four tests above holds."""
        return frozenset()

    def number_sign(self, token: str) -> str:
        """The character that stands for a token in `spoken_numbers`; a space if it is no part of any."""
        return "n" if self.is_numeral(token) else " "

    @property
    def spoken_numbers(self) -> Mapping[str, list[str]]:
        """For each kind of number, regular expressions that find it in words. See `number_spans.py`."""
        return {"CARDINAL": ["n+"]}

    # Languages that share a row

    @property
    def members(self) -> "tuple[Language, ...]":
        return (self,)

    def spoken_in(self, tokens: Iterable[str]) -> "tuple[Language, ...]":
        """The members in which a number among these tokens may have been said."""
        return self.members

    def default_members(self, stretches: Stretches) -> Array:
        """For each stretch, the index of the member that gives its numbers their default reading."""
        return np.zeros(len(stretches.starts), int)
