"""Latin text is English and Han text is Chinese, within one row too."""

from collections.abc import Iterable, Set
from functools import cache

import numpy as np

from asreval.support.arrays import Array, offsets_of, ranges
from asreval.text.characters import stands_alone
from asreval.text.flags import Flag, Stretches
from asreval.text.forms import Form, Kind, Span
from asreval.text.language import Language, SymbolPlace
from asreval.text.languages.chinese.language import Chinese
from asreval.text.languages.english.language import English
from asreval.text.languages.mixed import numbers, tables
from asreval.text.languages.mixed.numbers import SharedNumbers
from asreval.text.profiles import Profile

_KEY_REACH = 16  # characters on each side of a * or a # that can show it to be a key


class Mixed(Language):
    def __init__(self, chinese: Chinese, profile: Profile) -> None:
        super().__init__(chinese.code, profile)
        self._english, self._chinese = English("en", profile), chinese
        self.joins, self.listed = self._english.joins, self._english.listed
        self.ambiguous, self.settled = chinese.ambiguous, chinese.settled
        self.other_spellings = chinese.other_spellings
        self._key = cache(self._key_form)

    def _owner(self, word: str) -> Language:
        return self._english if word.isascii() or not stands_alone(word[0]) else self._chinese

    def fold_character(self, character: str) -> str:
        return self._chinese.fold_character(character)

    def form(self, word: str) -> Form:
        return self._owner(word).form(word)

    def is_plain(self, word: str) -> bool:
        return self._english.is_plain(word)

    def is_one_word(self, written: str) -> bool:
        return self._english.is_one_word(written)

    def is_abbreviation(self, written: str) -> bool:
        return self._english.is_abbreviation(written)

    def symbol(self, symbol: str, place: SymbolPlace) -> Form | None:
        english, chinese = (member.symbol(symbol, place) for member in self.members)
        if not (english and chinese):
            return english or chinese
        return Form(english.tokens, others=(*english.others, *chinese.others))

    def cue_words(self) -> list[str]:
        places = ("anywhere", "before_letter", "between_letters")
        rows = [member.symbols.get(place, {}) for member in (self._english, self._chinese) for place in places]
        symbols = [text.split()[0] for table in rows for row in table.values() for text in row[1:]]
        frequent = tables.load("words")["frequent_cues"].split()
        return [*frequent, *self._chinese.cue_words(), *self._english.cue_words(), *symbols]

    def is_standard_filler(self, written: str) -> bool:
        return self._owner(written).is_standard_filler(written)

    def pronunciations(self, token: str) -> frozenset[str]:
        return self._owner(token).pronunciations(token)

    def may_join(self, parts: list[str], hyphenated: list[bool]) -> bool:
        return self._english.may_join(parts, hyphenated)

    def resolve(self, text: str, written: str) -> tuple[str, dict[int, Form]]:
        return self._chinese.resolve(text, written)

    def doubts(self, form: Form, written: str) -> bool:
        return written in ("*", "#", "＊", "＃") or self._english.doubts(form, written)

    def in_context(self, spans: list[Span], index: int, text: str) -> Form:
        form, start, end = spans[index]
        if form.kind == Kind.FILLER:
            return self._english.in_context(spans, index, text)
        before, after = text[max(start - _KEY_REACH, 0) : start], text[end : end + _KEY_REACH]
        if text[start:end] in ("*", "#") and not (before.endswith("*") or after.startswith("*")):
            for member in (self._chinese, self._english):
                if member.names_a_key(before, after):
                    return self._key(text[start], member)
        return form

    def _key_form(self, key: str, default: SharedNumbers) -> Form:
        members = dict.fromkeys([default, self._english, self._chinese])
        return Form.read_as(reading for member in members for reading in member.symbols["keys"][key])

    def is_inside_word(self, tokens: list[str], start: int, length: int) -> bool:
        return self._owner(tokens[start]).is_inside_word(tokens, start, length)

    def spoken_token(self, token: str) -> str:
        return self._english.spoken_token(token)

    def is_number_context(self, piece: str) -> bool:
        return numbers.is_number_context(piece)

    def is_link(self, word: str) -> bool:
        return word in tables.word_list("links")

    def is_numeral(self, token: str) -> bool:
        return token in tables.numerals()

    def is_part_of_numbers(self, token: str) -> bool:
        return token == "and" or token in tables.numerals()

    def number_words(self) -> Set[str]:
        return tables.context_words() | tables.word_list("links") | tables.numerals()

    def number_sign(self, token: str) -> str:
        return self._english.number_sign(token) if self._owner(token) is self._english else token[0]

    @property
    def spoken_numbers(self) -> dict[str, list[str]]:
        english, chinese = map(numbers.spoken_kinds, ("english", "chinese"))
        return {kind: [chinese[kind], english[kind]] for kind in english}

    @property
    def members(self) -> tuple[Language, ...]:
        return self._english, self._chinese

    def spoken_in(self, tokens: Iterable[str]) -> tuple[Language, ...]:
        """Readings in a language that no token has cannot be shared."""
        scripts = set(map(str.isascii, tokens))
        return self.members if len(scripts) != 1 else (self._english,) if True in scripts else (self._chinese,)

    def default_members(self, stretches: Stretches) -> Array:
        """Numbers are Chinese beside Han text, and in a Chinese row unless they stand between Latin words."""
        starts, ends, flags, present, row_ends, labels = stretches
        rows = row_ends.searchsorted(starts)
        in_chinese_row = labels[rows] == self._chinese.code
        beside_han = np.zeros(len(starts), bool)
        if present & Flag.ALONE and len(starts):
            widened = np.maximum(starts - 1, 0)
            sizes = ends + 1 - widened
            beside_han = (
                np.bitwise_or.reduceat(flags[ranges(widened, sizes)], offsets_of(sizes)[:-1]) & Flag.ALONE
            ) > 0
            of_rows = np.bitwise_or.reduceat(flags, np.append(0, row_ends[:-1] + 1))
            in_chinese_row |= ((of_rows[rows] & Flag.ALONE) > 0) & (labels[rows] != self._english.code)
        return beside_han | (in_chinese_row & ((flags[starts - 1] & flags[ends] & Flag.LETTERS) == 0))
