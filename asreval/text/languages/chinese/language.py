"""Chinese steps that look at a character's neighbours: script, capital numerals, fillers and erhua."""

from functools import cache
from itertools import accumulate
from typing import Any

from asreval.text import rule_data
from asreval.text.characters import is_han
from asreval.text.forms import Form
from asreval.text.language import SymbolPlace
from asreval.text.languages.chinese import amounts, numbers
from asreval.text.languages.mixed.numbers import SharedNumbers
from asreval.text.languages.mixed.roles import Habits
from asreval.text.numbers.shapes import Amount, Shape
from asreval.text.patterns import Pattern
from asreval.text.profiles import Profile

ERHUA = "儿"
_NAME_TAGS = ("nr", "ns", "nt", "nz")


@cache
def _opencc() -> Any:
    from opencc import OpenCC

    return OpenCC("t2s")


class Chinese(SharedNumbers):
    habits = Habits(bare_years=False, year_first=True)

    def __init__(self, code: str, profile: Profile) -> None:
        super().__init__(code, profile)
        self._symbols = rule_data.load("languages/chinese/symbols")
        data = self._data = rule_data.load("languages/chinese/words")
        self.settled = frozenset(data["protected_words"])
        self._everyday = dict(zip(data["capital_numerals"], data["everyday_numerals"], strict=True))
        self.fillers = data["fillers"] if "fillers" in self.steps else ""
        self.droppable = data["ambiguous_fillers"] + ERHUA
        by_step = {
            "script": data["simplified_by_word"] + "著",
            "capital_numerals": data["capital_numerals"],
            "fillers": data["ambiguous_fillers"],
            "erhua": ERHUA,
        }
        self.ambiguous = frozenset("".join(by_step[step] for step in by_step if step in self.steps))

    def read_shape(self, shape: Shape) -> Pattern:
        return numbers.read(shape)

    def common_default(self, amount: Amount) -> tuple[str, ...] | None:
        return amounts.common_default(amount)

    def symbol(self, symbol: str, place: SymbolPlace) -> Form | None:
        readings = self._symbols[place].get(symbol)
        return Form.read_as(readings) if readings else None

    def form(self, word: str) -> Form:
        return Form((word,)).as_filler() if word in self.fillers else Form((word,))

    def cue_words(self) -> list[str]:
        return [*self.fillers, *self.droppable]

    def fold_character(self, character: str) -> str:
        if "script" not in self.steps or character in self.ambiguous or not is_han(character):
            return character
        return self._data["variants"].get(character) or _opencc().convert(character)

    def resolve(self, text: str, written: str) -> tuple[str, set[int]]:
        """Settle the ambiguous characters. Returns a text of the same length, and the places of those to drop."""
        # Spaces between Han characters mean nothing, so words are looked up without them.
        places = [place for place, character in enumerate(text) if not character.isspace()]
        packed = "".join(text[place] for place in places)
        characters, dropped = list(text), set()
        for index, character in enumerate(packed):
            if character not in self.ambiguous or self._is_protected(packed, index):
                continue
            if character in self._data["variants"]:
                characters[places[index]] = self._data["variants"][character]
            elif character in self._data["simplified_by_word"]:
                source = written if len(written) == len(text) else text
                nearby = "".join(source[place] for place in places[max(index - 2, 0) : index + 3])
                characters[places[index]] = _opencc().convert(nearby.replace("\0", " "))[min(index, 2)]
            elif character in self._everyday:
                if self._is_in_number(packed, index):
                    characters[places[index]] = self._everyday[character]
            elif character == ERHUA:
                if index and is_han(packed[index - 1]):
                    dropped.add(places[index])
            elif self._is_filler(packed[max(index - 2, 0) : index + 3], min(index, 2)):
                dropped.add(places[index])
        return "".join(characters), dropped

    def _is_protected(self, text: str, index: int) -> bool:
        return text[index : index + 2] in self.settled or text[max(index - 1, 0) : index + 1] in self.settled

    def _is_in_number(self, text: str, index: int) -> bool:
        if text[index] not in self._data["ambiguous_capitals"]:
            return True
        before, after, beyond = (text[max(index - 1, 0) : index], text[index + 1 : index + 2], text[index + 2 :][:1])
        shared, units = set(self._data["shared_numerals"]), set(self._data["money_units"])
        return (
            (before in self._everyday and not self._is_protected(text, index - 1))
            or (after in self._everyday and not self._is_protected(text, index + 1))
            or after in units
            or (after in shared and (not beyond or beyond in units or beyond in self._everyday or beyond in shared))
            or (before in shared and text[max(index - 2, 0)] in self._everyday and index > 1)
        )

    def _is_filler(self, text: str, index: int) -> bool:
        """True unless the character is part of a word in jieba's dictionary, or of what it takes for a name."""
        import rjieba

        fillers = self._data["fillers"] + self._data["ambiguous_fillers"]
        if _word_at(rjieba.cut(text, False), index).strip(fillers):
            return False
        if text[index] != "哈":
            return True
        tags = dict(tagged := rjieba.tag(text))
        word = _word_at([word for word, _ in tagged], index)
        return not (word.strip(fillers) and word[-1] != "哈" and tags[word].startswith(_NAME_TAGS))

    def is_inside_word(self, tokens: list[str], start: int, length: int) -> bool:
        """Whether these Han tokens are cut out of a longer word."""
        if not is_han(tokens[start][0]):
            return False
        import rjieba

        text = "".join(token if len(token) == 1 else " " for token in tokens)
        edges = set(accumulate(map(len, rjieba.cut(text, False)), initial=0))
        return not {start, start + length} <= edges


def _word_at(words: list[str], index: int) -> str:
    for word in words:
        if index < len(word):
            return word
        index -= len(word)
    return ""
