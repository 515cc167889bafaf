"""Reading text that has no tags and no numbers left into words and symbols."""

import re
import unicodedata
from collections.abc import Iterator, Set
from functools import cache

from asreval.text.characters import CharacterMap, shape
from asreval.text.forms import Form, Kind, Span
from asreval.text.language import Language, SymbolPlace

_MARKS = {"*": Kind.UNCLEAR, "{": Kind.NAME_START, "}": Kind.NAME_END}
# These run on the shapes of characters; see `characters.shape`.
_WORDS_AND_SYMBOLS = re.compile(r"HM*|(?P<plain>(?<!')[LM]++(?!['[-]|\.L))|[LM]+(?:['[-][LM]+)*|[.*-]")
_DOTTED = re.compile(r"[LM]{1,4}+(?:\.[LM]{1,4}+){1,3}+(?![LM])")
_UNBROKEN_RUNS = re.compile(r"HM*|\*|[^H* ]+")


class Words:
    def __init__(self, language: Language, steps: Set[str]) -> None:
        self._language, self._steps = language, steps
        self._drops_punctuation = "punctuation" in steps
        self._shapes = CharacterMap(self._shape)
        self._forms: dict[str, Form] = {}
        self._symbol_form = cache(language.symbol)
        self.marks = {mark: Form((), kind) for mark, kind in _MARKS.items()}

    def _shape(self, character: str) -> str:
        if character in _MARKS and "marks" in self._steps:
            return "*"
        return "H" if self._language.stands_alone(character) else shape(character)

    def form(self, word: str) -> Form:
        form = self._forms.get(word)
        if form is None:
            plain = self._language.fold_case(word) if "case" in self._steps else word
            if not plain.isascii() and "width" in self._steps:
                plain = unicodedata.normalize("NFC", plain.replace("i\u0307", "i"))
            form = self._forms.get(plain) or self._language.form(plain)
            self._forms[word] = self._forms[plain] = form
        return form

    def read(self, text: str, offset: int, end: int) -> Iterator[Span]:
        shapes = text[offset:end].translate(self._shapes)
        if not shapes.rstrip(" ").strip("H"):
            for place in range(offset, offset + shapes.count("H")):
                yield self._forms.get(text[place]) or self.form(text[place]), place, place + 1
            return
        taken = offset
        for match in (_WORDS_AND_SYMBOLS if self._drops_punctuation else _UNBROKEN_RUNS).finditer(shapes):
            start, stop = offset + match.start(), offset + match.end()
            if start < taken:
                continue
            if match[0] == "*":
                yield self.marks[text[start]], start, stop
            elif match[0][0] == "H" or not self._drops_punctuation or match["plain"]:
                yield self.form(text[start:stop]), start, stop
            elif match[0] in ".-":
                yield from self._symbol(text, start)
            elif (dotted := _DOTTED.match(shapes, match.start())) and self._language.is_one_word(
                text[start : offset + dotted.end()]
            ):
                taken = offset + dotted.end()
                yield self.form(text[start:taken]), start, taken
            else:
                yield from self._word(text, start, stop)

    def _word(self, text: str, start: int, stop: int) -> Iterator[Span]:
        written = text[start:stop]
        opens, closes = text[start - 1 : start] == "'", text[stop : stop + 1] == "'"
        # An apostrophe on just one side may be the word's own: 'em, goin'.
        if opens != closes and self._language.is_one_word(whole := text[start - opens : stop + closes]):
            yield self.form(whole), start - opens, stop + closes
        elif "[" in written or "]" in written:  # an editor's brackets inside a word: [t]hey
            yield self.form(written.replace("[", "").replace("]", "")), start, stop
        elif "-" in written and "splitting" in self._steps and not self._language.is_one_word(written):
            for part in written.split("-"):
                yield self.form(part).variant(hyphenated=True), start, start + len(part)
                start += len(part) + 1
                if start < stop and not self._language.is_numeral(part.casefold()):  # twenty-one is not 20-1
                    yield from self._symbol(text, start - 1)
        else:
            yield self.form(written), start, stop

    def _symbol(self, text: str, place: int) -> Iterator[Span]:
        """A symbol that is or may be read aloud; nothing for plain punctuation."""
        symbol = text[place]
        before = text[max(place - 2, 0) : place].removesuffix(symbol)[-1:]  # the C of C++, for both signs
        follows, precedes = (side.translate(self._shapes) == "L" for side in (before, text[place + 1 : place + 2]))
        places: dict[SymbolPlace, bool] = {
            "between_letters": follows and precedes,
            "after_letter": follows and not precedes and before.isalpha(),
            "before_letter": precedes,
            "anywhere": True,
        }
        for where, holds in places.items():
            if holds and (form := self._symbol_form(symbol, where)):
                yield form.variant(hyphenated=True) if symbol == "-" else form, place, place + 1
                return
