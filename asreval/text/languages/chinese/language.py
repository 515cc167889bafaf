"""Mandarin: script, variants, capital numerals, fillers and erhua."""

import re
from functools import cache
from itertools import accumulate
from typing import Any

from asreval.text import rule_data
from asreval.text.characters import is_han
from asreval.text.forms import Form, Kind
from asreval.text.languages.chinese import amounts, numbers, numerals
from asreval.text.languages.chinese.fillers import Fillers, han_around, is_word
from asreval.text.languages.mixed.numbers import SharedNumbers
from asreval.text.languages.mixed.roles import Habits
from asreval.text.numbers.cardinals import Cardinals
from asreval.text.numbers.shapes import Amount, Shape
from asreval.text.patterns import Pattern
from asreval.text.profiles import Profile

_ERHUA, _ZHU, _ZHE = "儿著着"


@cache
def _opencc() -> Any:
    from opencc import OpenCC

    return OpenCC("t2s")


@cache
def _pinyin(character: str) -> frozenset[str]:
    from pypinyin.constants import PINYIN_DICT

    return frozenset(PINYIN_DICT.get(ord(character), "").split(",")) - {""}


def simplified(character: str) -> str:
    return rule_data.load("languages/chinese/words")["variants"].get(character) or _opencc().convert(character)


class Chinese(SharedNumbers):
    habits = Habits(bare_years=False, year_first=True)

    def __init__(self, code: str, profile: Profile) -> None:
        super().__init__(code, profile)
        self.symbols = rule_data.load("languages/chinese/symbols")
        data = self._data = self.word_lists()
        self.settled = frozenset(data["protected_words"])
        self.other_spellings = data["other_spellings"] if "script" in self.steps else {}
        self._everyday = dict(zip(data["capital_numerals"], data["everyday_numerals"], strict=True))
        self._fillers = Fillers(data["fillers"])
        self._readings = {**data["readings"]} if "spelling" in self.steps else {}
        self._readings |= data["same_sounds"] if "same_sounds" in self.steps else {}
        self._form = cache(self._new_form)
        by_step = {
            "script": data["simplified_by_word"] + _ZHU,
            "capital_numerals": data["capital_numerals"] + data["round_zeros"],
            "fillers": self._fillers.by_place,
            "erhua": _ERHUA,
        }
        self.ambiguous = frozenset("".join(by_step[step] for step in by_step if step in self.steps))

    def word_lists(self) -> dict[str, Any]:
        return rule_data.load("languages/chinese/words")

    def read_shape(self, shape: Shape) -> Pattern:
        return numbers.read(shape)

    def cardinals(self) -> Cardinals:
        return numerals.cardinals()

    def common_default(self, amount: Amount) -> tuple[str, ...] | None:
        return amounts.common_default(amount)

    def fold_character(self, character: str) -> str:
        if "script" not in self.steps or character in self.ambiguous or not is_han(character):
            return character
        return simplified(character)

    def form(self, word: str) -> Form:
        return self._form(word)

    def _new_form(self, word: str) -> Form:
        form = Form.read_as(word + self._readings[word]) if word in self._readings else Form((word,))
        return form.as_filler() if "fillers" in self.steps and word in self._fillers.always else form

    def cue_words(self) -> list[str]:
        others = "".join([*self._readings.values(), *self._data["fillers"]["spellings"].values()])
        return [*self._fillers.always, *self._fillers.by_place, _ERHUA, *others]

    def pronunciations(self, token: str) -> frozenset[str]:
        return _pinyin(token[0])

    def resolve(self, text: str, written: str) -> tuple[str, dict[int, Form]]:
        # Spaces between Han characters mean nothing, so words are looked up without them.
        places = [place for place, character in enumerate(text) if not character.isspace()]
        packed = "".join(text[place] for place in places)
        characters = list(text)
        forms: dict[int, Form] = {}
        for run in re.finditer(r"(.)\1*", packed):
            if (character := run[1]) not in self.ambiguous:
                continue
            before, after = han_around(packed, *run.span())
            if before[-1:] + character in self.settled or character + after[:1] in self.settled:
                continue
            if character in self._fillers.by_place + _ERHUA + _ZHU:
                if form := self._form_between(before, run[0], after):
                    forms |= dict.fromkeys(places[run.start() : run.end()], form)
                continue
            for index in range(*run.span()):
                if character in self._data["simplified_by_word"]:
                    source = written if len(written) == len(text) else text
                    nearby = "".join(source[place] for place in places[max(index - 2, 0) : index + 3])
                    characters[places[index]] = _opencc().convert(nearby.replace("\0", " "))[min(index, 2)]
                elif self._is_in_number(before, run[0], after):
                    characters[places[index]] = self._everyday.get(character, "零")
                    if character == "贰":  # on a cheque, it stands for both
                        forms[places[index]] = self._form("二").variant(others=(("两",),))
        return "".join(characters), forms

    def _form_between(self, before: str, run: str, after: str) -> Form | None:
        character = run[0]
        if character == _ZHU:
            return self._zhu_or_zhe(before, after)
        if character == _ERHUA:
            return self._form(character).silenced(Kind.WORD) if before else None
        if not self._fillers.has_place(before, run, after):
            return None
        form = self._form(character)
        spellings = self._data["fillers"]["spellings"].get(character, "")
        form = form.variant(others=(*form.others, *((other,) for other in spellings)))
        return form if self._fillers.stays(before, run, after) else form.silenced()

    def _zhu_or_zhe(self, before: str, after: str) -> Form:
        """Taiwan writes 著 for 着 too. In 带著书包, the word 著书 is only there by chance."""
        words = self._data["zhu_words"]
        ends_word, begins_word = before[-1:] + _ZHU in words, _ZHU + after[:1] in words
        if not (ends_word or begins_word):
            return self._form(_ZHE)
        follows_verb = begins_word and bool(before) and is_word(before[-1] + _ZHE)
        has_rival = is_word(before if ends_word else after)
        if not (follows_verb or has_rival):
            return self._form(_ZHU)
        default, other = (_ZHE, _ZHU) if follows_verb and has_rival else (_ZHU, _ZHE)
        return self._form(default).variant(others=((other,),))

    def _is_in_number(self, before: str, run: str, after: str) -> bool:
        data = self._data
        if run[0] in data["round_zeros"]:
            return not {before[-1:], after[:1]}.isdisjoint(data["everyday_numerals"])
        if run[0] not in data["ambiguous_capitals"]:
            return True
        last, first, beyond = before[-1:], after[:1], after[1:]
        shared, units = set(data["shared_numerals"]), set(data["money_units"])
        return (
            (last in self._everyday and before not in self.settled)
            or (first in self._everyday and after not in self.settled)
            or first in units
            or (run[0] in "佰仟" and last in {*data["everyday_numerals"], "两"})
            or (last in units and first == "分")
            or (first in shared and (not beyond or beyond in units or beyond in self._everyday or beyond in shared))
            or (last in shared and (before[:-1] in self._everyday or first == "分"))
        )

    def is_inside_word(self, tokens: list[str], start: int, length: int) -> bool:
        import rjieba

        text = "".join(token if len(token) == 1 else " " for token in tokens)
        edges = set(accumulate(map(len, rjieba.cut(text, False)), initial=0))
        return not {start, start + length} <= edges
