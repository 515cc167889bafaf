"""English steps: spellings, contractions, fillers and lemmas."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from itertools import pairwise

from asreval.text import rule_data
from asreval.text.characters import without_accents
from asreval.text.forms import Form, Kind, Span
from asreval.text.languages.english import amounts, numbers, numerals
from asreval.text.languages.english.fillers import is_meant
from asreval.text.languages.mixed.numbers import SharedNumbers
from asreval.text.languages.mixed.roles import Habits
from asreval.text.languages.mixed.tables import ordinals
from asreval.text.numbers import Number
from asreval.text.numbers.cardinals import Cardinals
from asreval.text.numbers.shapes import Amount, Shape
from asreval.text.patterns import Pattern
from asreval.text.profiles import Profile

_PAUSE = re.compile(r"(?<=[0-9])(?:,? [A-Za-z]{2,3}){1,3},?(?= (?:thousand|[mb]illion|trillion|[ap]\.?m\b))")
_DRAWN_OUT = re.compile(r"(.)\1+")


class English(SharedNumbers):
    habits = Habits(bare_years=True, year_first=False)

    def __init__(self, code: str, profile: Profile) -> None:
        super().__init__(code, profile)
        self.joins = "splitting" in self.steps
        self.symbols = rule_data.load("languages/english/symbols")
        self._spoken_token = cache(self._as_a_word)
        data = rule_data.load("languages/english/words")
        self._data = data
        self._spellings: dict[str, str] = {}
        self._readings: dict[str, list[str]] = {}
        if "spelling" in self.steps:
            from breame.data.spelling_constants import BRITISH_ENGLISH_SPELLINGS

            self._readings |= data["readings"]
            british = {word: us for word, us in BRITISH_ENGLISH_SPELLINGS.items() if word not in self._readings}
            self._spellings = british | data["spellings"]
        if "contractions" in self.steps:
            self._readings |= data["contractions"]["whole"]
        self._all_fillers = frozenset(data["fillers"] + data["answer_fillers"])
        self._fillers = {word for step in ("fillers", "answer_fillers") if step in self.steps for word in data[step]}
        self.listed = self._spellings.keys() | self._readings.keys() | self._all_fillers
        self.function_words = frozenset(data["function_words"])
        self._joins = frozenset(data["joins"])

    def read_shape(self, shape: Shape) -> Pattern:
        return numbers.read(shape)

    def cardinals(self) -> Cardinals:
        return numerals.cardinals()

    def common_default(self, amount: Amount) -> tuple[str, ...] | None:
        return amounts.common_default(amount)

    def find_numbers(self, text: str) -> Iterator[Number]:
        """A filler does not part an amount from its magnitude, as in "$181, uh, million"."""
        places: Sequence[int] = range(len(text))  # of the characters that stay
        if pauses := [pause for pause in _PAUSE.finditer(text) if self._fillers.issuperset(_words_of(pause[0]))]:
            skipped = {place for pause in pauses for place in range(*pause.span())}
            places = [place for place in places if place not in skipped]
            text = "".join(text[place] for place in places)
        for number in super().find_numbers(text):
            number.start, number.end = places[number.start], places[number.end - 1] + 1
            yield number

    def spoken_token(self, token: str) -> str:
        return self._spoken_token(token)

    def _as_a_word(self, token: str) -> str:
        tokens = self.form(token).tokens if token.isascii() else ()
        return tokens[0] if len(tokens) == 1 else token

    def number_sign(self, token: str) -> str:
        return _number_signs().get(token.casefold(), " ")

    def is_plain(self, word: str) -> bool:
        return "lemmas" not in self.steps and not is_drawn_out(word)

    def is_abbreviation(self, written: str) -> bool:
        is_initials = all(len(part) == 1 for part in written.split(".")) and written.replace(".", "").isalpha()
        is_initials &= "." in written or (written.isupper() and written != "I")
        return is_initials or written.casefold() in self._data["abbreviations"]

    def is_standard_filler(self, written: str) -> bool:
        return written.casefold() in self._data["fillers"] + self._data["standard_spellings"]

    def doubts(self, form: Form, written: str) -> bool:
        return form.kind == Kind.FILLER and form.others[0][0].casefold() in self._data["doubted_fillers"]

    def in_context(self, spans: list[Span], index: int, text: str) -> Form:
        return spans[index][0].kept() if is_meant(spans, index, text) else spans[index][0]

    def is_one_word(self, written: str) -> bool:
        """Some recognizers write "company 's" and "do n't"."""
        word = written.casefold()
        return word in self.listed or word in self._clitics or self._is_clipped(word)

    def _is_clipped(self, word: str) -> bool:
        return "spelling" in self.steps and len(word) > 4 and word.endswith("in'") and "-" not in word

    @cached_property
    def _clitics(self) -> dict[str, list[str]]:
        return self._data["contractions"]["after_hosts"] | self._data["contractions"]["after_any_word"]

    def may_join(self, parts: list[str], hyphenated: list[bool]) -> bool:
        """Whether several tokens are the same as one word made of them."""
        if not "".join(parts).isascii() or any(a[-1].isdigit() and b[0].isdigit() for a, b in pairwise(parts)):
            return False
        if "".join(parts).casefold() in self._joins or parts[-1].casefold() in self._clitics:
            return True
        is_letter = [len(part.removesuffix("'s")) == 1 for part in ["", *parts, ""]]
        return all(
            part.casefold() not in self.function_words
            or hyphenated[index]
            or (is_letter[index + 1] and (is_letter[index] or is_letter[index + 2]))
            for index, part in enumerate(parts)
        )

    def cue_words(self) -> list[str]:
        forms = [Form.read_as(row) for row in self._readings.values()]
        cues = [form.cue(reading) for form in forms for reading in form.others]
        return [*self._data["fillers"], *self._data["answer_fillers"], "has", "had", *cues]

    def form(self, word: str) -> Form:
        if not word.isascii() and "spelling" in self.steps:
            word = without_accents(word)
        key = word.casefold()
        if self._is_clipped(key):  # or it ends a quotation, so the default is as written
            return Form.read_as([self.lemma(word[:-1]), self.lemma(word[:-1] + "g")])
        if key not in self.listed and is_drawn_out(key):
            key = self._undrawn.get(_DRAWN_OUT.sub(r"\1", key), key)
        if key not in self.listed and "'" not in key:
            return Form((self.lemma(word),))
        stem = key.removesuffix("'s")
        key = self._spellings.get(key) or self._spellings.get(stem, stem) + key[len(stem) :]
        readings = self._readings.get(key) or self._expanded(key)
        if readings[0] == word.casefold():
            readings = [word, *readings[1:]]
        elif word[0].isupper():
            readings = [reading.capitalize() for reading in readings]
        form = Form.read_as(" ".join(map(self.lemma, reading.split())) for reading in readings)
        return form.as_filler() if key in self._fillers else form

    @cached_property
    def _undrawn(self) -> dict[str, str]:
        """Fillers by their letters said once, so that "ummmm" is found."""
        if not self._fillers and "spelling" not in self.steps:
            return {}
        return {_DRAWN_OUT.sub(r"\1", word): word for word in sorted(self._all_fillers, key=lambda w: (-len(w), w))}

    def _expanded(self, word: str) -> list[str]:
        if "contractions" not in self.steps:
            return [word]
        if word in self._clitics:
            return [word, *self._clitics[word]]
        rules = self._data["contractions"]
        endings: list[str] = []
        while word not in self._readings and len(endings) < 3:
            clitic = next((clitic for clitic in self._clitics if word.endswith(clitic)), "")
            host = word.removesuffix(clitic)
            if not clitic or not host or (clitic in rules["after_hosts"] and host not in rules["hosts"]):
                break
            word = host
            endings = [f"{first} {rest}" for first in self._clitics[clitic] for rest in endings or [""]]
        stems = self._readings.get(word) or [self._spellings.get(word, word)]
        return [f"{stem} {ending}".strip() for stem in stems for ending in endings or [""]]

    def lemma(self, word: str) -> str:
        if "lemmas" not in self.steps or not (word.isascii() and word.isalpha()):
            return word
        from simplemma import lemmatize

        key = word.lower()
        lemma = lemmatize(key, lang="en").lower()
        is_comparative = key.endswith(("er", "est")) and not lemma.endswith(("er", "est"))
        is_number = lemma in ordinals()  # the nineties are not ninety
        if lemma == key or is_comparative or is_number or key in self._data["not_lemmatized"] or not lemma.isalpha():
            return word
        lemma = self._spellings.get(lemma, lemma)
        return word if " " in lemma else lemma.capitalize() if word[0].isupper() else lemma


def _words_of(text: str) -> list[str]:
    return text.casefold().replace(",", "").split()


@cache
def _number_signs() -> dict[str, str]:
    signs = rule_data.load("languages/english/spoken")["signs"]
    return dict.fromkeys(ordinals().values(), "o") | {word: sign for sign in signs for word in signs[sign].split()}


def is_drawn_out(word: str) -> bool:
    return len(word) > 2 and word[-1] == word[-2] == word[-3]
