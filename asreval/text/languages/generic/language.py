"""Any language that has no folder of its own, by CLDR and its data file."""

import re
import unicodedata
from collections.abc import Iterator, Set
from functools import cached_property
from itertools import pairwise

from asreval.text.characters import stands_alone
from asreval.text.forms import Form, Kind, Span
from asreval.text.language import Language, SymbolPlace
from asreval.text.languages.generic.reading import read
from asreval.text.languages.generic.rules import common
from asreval.text.languages.generic.scanning import scan
from asreval.text.languages.generic.wording import wording_for
from asreval.text.numbers import Number
from asreval.text.patterns import Pattern, default_reading
from asreval.text.profiles import Profile

_SHORTEST_PART = 3  # letters, of a compound
_KEY_REACH = 14  # characters
_DRAWN_OUT = re.compile(r"(.)\1\1")
_OPENING = re.compile(r"^(?:\w+|\W)")  # the M of M€, the € of €/kg
_PUNCTUATION = ".,;:!?()[]{}\"'«»„“”…¿¡。、،؟।"


class Generic(Language):
    def __init__(self, code: str, profile: Profile) -> None:
        super().__init__(code, profile)
        self._usual = wording_for(code, usual_only=True)
        self._rules, self._writing = rules, writing = self._usual.rules, self._usual.writing
        self._letters = writing.letters if "spelling" in self.steps else {}
        fillers = rules.fillers if "fillers" in self.steps else []
        self._fillers = {filler for filler in fillers if len(writing.phrase(filler)) == 1}
        self.filler_phrases = [filler for filler in fillers if filler not in self._fillers]
        self._short_forms = rules.short_forms if "spelling" in self.steps else {}
        self.listed = self._fillers | self._short_forms.keys()
        self.lowers_ascii = "I" not in rules.capitals
        self.joins = "splitting" in self.steps
        self.spacing_is_free = self.joins and rules.spacing == "free"

    # Letters and words

    def fold_character(self, character: str) -> str:
        if "width" in self.steps and character.isdecimal():
            return str(unicodedata.decimal(character))
        if character in "٫٬٪" and not self.steps.isdisjoint({"numbers", "punctuation"}):
            point = self._usual.vocabulary.point
            return {"٫": point, "٬": "." if point == "," else ",", "٪": "%"}[character]
        return character.translate(self._letters)

    def fold_case(self, word: str) -> str:
        return self._writing.lower(word)

    def form(self, word: str) -> Form:
        word = word.translate(self._letters)  # again, since a letter and its accent may only now be one character
        if word in self._fillers or (not self.is_plain(word) and _squeezed(word) in map(_squeezed, self._fillers)):
            return Form((word,)).as_filler()
        if word in self._short_forms:
            written, *others = map(self._writing.phrase, [word, *self._short_forms[word]])
            return Form(written, others=tuple(others))
        return Form((word,))

    def is_plain(self, word: str) -> bool:
        return not _DRAWN_OUT.search(word)

    def is_abbreviation(self, written: str) -> bool:
        return self.fold_case(written) in self._rules.short_forms

    def symbol(self, symbol: str, place: SymbolPlace) -> Form | None:
        """A sign is a token, and may be said by its name. That of a range is silent by default, as is the ° of n°."""
        vocabulary, names = self._usual.vocabulary, self._rules.signs.get(symbol, [])
        if symbol == "~" or (symbol, place) == ("°", "after_letter"):
            return Form((), others=tuple(map(self._writing.phrase, names)))
        if unicodedata.category(symbol) != "Sc" and symbol not in common()["signs"]:
            return None
        if currency := vocabulary.currencies.after(symbol, 0):
            names = vocabulary.currency_names(currency.meaning)
        elif unit := vocabulary.units.after(symbol, 0):
            names = [name.replace("{0}", "") for name in vocabulary.unit_names(unit.meaning)]
        return Form((symbol,), others=tuple(map(self._writing.phrase, names)))

    def cue_words(self) -> list[str]:
        names = [name for names in self._short_forms.values() for name in names]
        return [*sorted(self._fillers), *(self._writing.phrase(name)[0] for name in names)]

    def may_join(self, parts: list[str], hyphenated: list[bool]) -> bool:
        rules = self._rules
        if any(first[-1].isdecimal() and second[0].isdecimal() for first, second in pairwise(parts)):
            return False
        if rules.spacing == "free" or (len(parts) == 2 and parts[0] in rules.prefixes):
            return True
        are_words = all(len(part) >= _SHORTEST_PART and part not in rules.never_joined for part in parts)
        if rules.spacing == "compounds" and (are_words or all(hyphenated)):
            return True
        return "numbers" in self.steps and self._is_one_numeral(parts)

    def _is_one_numeral(self, parts: list[str]) -> bool:
        pieces = wording_for(self.code).numerals.pieces
        *firsts, last = parts
        return pieces("cardinal").issuperset(firsts) and (last in pieces("cardinal") or last in pieces("ordinal"))

    def doubts(self, form: Form, written: str) -> bool:
        return written in ("*", "＊") or (form.kind == Kind.FILLER and len(written) > 1 and written.isupper())

    def in_context(self, spans: list[Span], index: int, text: str) -> Form:
        """Among words in lower case, a filler in capitals is a name. Beside a word for pressing, * is a key."""
        form, start, end = spans[index]
        if form.kind == Kind.FILLER:
            return form if text.isupper() else form.kept()
        near = self.fold_case(text[max(start - _KEY_REACH, 0) : end + _KEY_REACH])
        is_key = text[start:end] == "*" and "**" not in near and any(word in near for word in self._rules.key_words)
        return Form(("*",), others=tuple(map(self._writing.phrase, self._rules.signs["*"]))) if is_key else form

    # Numbers

    def find_numbers(self, text: str) -> Iterator[Number]:
        for start, end, shape, currency in scan(text, self._usual):
            yield Number(start, end, shape, currency, default_reading(read(shape, self._usual)))

    def read_number(self, number: Number) -> Pattern:
        return read(number.parsed, wording_for(self.code))

    @cached_property
    def _context(self) -> frozenset[str]:
        terms = [*self._usual.vocabulary.written_terms, self._usual.numerals.ordinal_affixes[0], "<", ">"]
        pieces = [piece for term in terms if term for piece in (term if stands_alone(term[0]) else term.split())]
        return frozenset(map(self.fold_case, pieces))

    def is_number_context(self, piece: str) -> bool:
        bare = piece.strip(_PUNCTUATION)
        return not self._context.isdisjoint([piece, bare, *_OPENING.findall(bare)])

    def is_link(self, word: str) -> bool:
        return word in ("-", "–", "~")

    def is_numeral(self, token: str) -> bool:
        return token in self._usual.numerals.words

    def is_part_of_numbers(self, token: str) -> bool:
        return token in self._usual.numerals.pieces("cardinal")

    def number_words(self) -> Set[str]:
        return self._context | self._usual.numerals.pieces("cardinal")


def _squeezed(word: str) -> str:
    return re.sub(r"(.)\1+", r"\1", word)
