"""English steps: spellings, contractions, fillers and lemmas."""

import re
from functools import cache, cached_property

from asreval.text import rule_data
from asreval.text.characters import without_accents
from asreval.text.forms import Form, Kind, Span
from asreval.text.language import SymbolPlace
from asreval.text.languages.english import amounts, numbers
from asreval.text.languages.mixed.numbers import SharedNumbers
from asreval.text.languages.mixed.roles import Habits
from asreval.text.languages.mixed.tables import numerals
from asreval.text.numbers.shapes import Amount, Shape
from asreval.text.patterns import Pattern
from asreval.text.profiles import Profile

AMBIGUOUS_FILLERS = ("oh", "mm", "er")
_DRAWN_OUT = re.compile(r"(.)\1+")
_DIGIT_WORDS = frozenset(["oh", "zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"])


class English(SharedNumbers):
    habits = Habits(bare_years=True, year_first=False)

    def __init__(self, code: str, profile: Profile) -> None:
        super().__init__(code, profile)
        self.joins = "splitting" in self.steps
        self._symbols = rule_data.load("languages/english/symbols")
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

    def common_default(self, amount: Amount) -> tuple[str, ...] | None:
        return amounts.common_default(amount)

    def symbol(self, symbol: str, place: SymbolPlace) -> Form | None:
        readings = self._symbols[place].get(symbol)
        return Form.read_as(readings) if readings else None

    def spoken_token(self, token: str) -> str:
        return self._spoken_token(token)

    def _as_a_word(self, token: str) -> str:
        tokens = self.form(token).tokens if token.isascii() else ()
        return tokens[0] if len(tokens) == 1 else token

    def is_plain(self, word: str) -> bool:
        return "lemmas" not in self.steps and not is_drawn_out(word)

    def is_abbreviation(self, written: str) -> bool:
        is_initials = all(len(part) == 1 for part in written.split(".")) and written.replace(".", "").isalpha()
        is_initials &= "." in written or (written.isupper() and written != "I")
        return is_initials or written.casefold() in self._data["abbreviations"] + self._data["other_abbreviations"]

    def doubts(self, form: Form) -> bool:
        return form.kind == Kind.FILLER and form.others[0][0].casefold() in AMBIGUOUS_FILLERS

    def in_context(self, spans: list[Span], index: int, text: str) -> Form:
        return spans[index][0].kept() if is_meant(spans, index, text) else spans[index][0]

    def is_clitic(self, word: str) -> bool:
        """Some recognizers write "company 's" and "do n't"."""
        return word.casefold() in self._clitics

    @cached_property
    def _clitics(self) -> dict[str, list[str]]:
        return self._data["contractions"]["after_hosts"] | self._data["contractions"]["after_any_word"]

    def may_join(self, parts: list[str], hyphenated: list[bool]) -> bool:
        """Whether several tokens are the same as one word made of them."""
        if not "".join(parts).isascii():
            return False
        if "".join(parts).casefold() in self._joins or self.is_clitic(parts[-1]):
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
        symbols = [text.split()[0] for table in self._symbols.values() for row in table.values() for text in row[1:]]
        return [*self._data["fillers"], *self._data["answer_fillers"], "has", "had", *cues, *symbols]

    def form(self, word: str) -> Form:
        if not word.isascii() and "spelling" in self.steps:
            word = without_accents(word)
        key = word.casefold()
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
        if lemma == key or is_comparative or key in self._data["not_lemmatized"] or not lemma.isalpha():
            return word
        lemma = self._spellings.get(lemma, lemma)
        return word if " " in lemma else lemma.capitalize() if word[0].isupper() else lemma


def is_drawn_out(word: str) -> bool:
    return len(word) > 2 and word[-1] == word[-2] == word[-3]


def is_meant(spans: list[Span], index: int, text: str) -> bool:
    """Whether an ambiguous filler is a word here: oh as a digit, five mm, the ER."""
    form, start, end = spans[index]

    def neighbour(step: int) -> str:
        """The word that many places away, unless punctuation parts them."""
        if not 0 <= index + step < len(spans):
            return ""
        left, right = spans[index + step - (step > 0)], spans[index + step + (step < 0)]
        other = spans[index + step][0]
        if text[left[2] : right[1]].strip(" \t\r\n-"):
            return ""
        if other.kind == Kind.NUMBER:
            return "one" if len(other.digits) == 1 else "hundred"
        return " ".join(other.others[0] if other.kind == Kind.FILLER else other.tokens).casefold()

    match form.others[0][0].casefold():
        case "oh":
            before = neighbour(-2) if neighbour(-1) == "oh" else neighbour(-1)
            follows_number = before in (*_DIGIT_WORDS, "point", "double") or (
                before in numerals() and neighbour(1) in _DIGIT_WORDS
            )
            follows_number &= before != "oh"
            following = {neighbour(1), neighbour(2)}
            return follows_number or (following <= _DIGIT_WORDS and following != {"oh"})
        case "mm":
            return text[start:end].casefold() == "mm" and neighbour(-1) in numerals()
        case "er":
            return text[start:end] == "ER" and not (text.isupper() and text.isascii())
    return False
