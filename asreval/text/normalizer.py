"""Reading a short text, a word or a stretch that needs context, into forms."""

import re
from collections.abc import Iterator
from functools import cache, cached_property

from asreval.text import alternatives
from asreval.text.characters import CharacterMap, half_width, is_invisible
from asreval.text.forms import Form, Kind, Span
from asreval.text.language import Language
from asreval.text.languages.registry import language_for
from asreval.text.markup import TAG_START, compiled, find_tags
from asreval.text.profiles import Profile
from asreval.text.words import Words

DIGIT = re.compile("[0-9¼-¾⅐-⅞]")

_PLAIN_WORD = re.compile(r"([A-Za-z]+)[,.?!]? ?")
_ALTERNATIVES = re.compile(f"{alternatives.BEGIN}([^{alternatives.BEGIN}{alternatives.END}]*){alternatives.END}")
_MARKERS = alternatives.BEGIN + alternatives.OR + alternatives.END
_FIRST_OPTION = re.compile(rf"[^\s{_MARKERS}]([^{_MARKERS}]*[^\s{_MARKERS}])?")
_MARKUP = re.compile(f"{TAG_START}|{alternatives.BEGIN}")
_ANY_DIGIT = re.compile(r"\d")
# Digits with the signs that their value hangs on, and the letters written against them.
_CURRENCY = "[$¢-¥₠-⃀＄￠￡￥]"
_FIGURE = (
    rf"(?:(?<![A-Za-z\d.%)-])[-−－±])?(?:{_CURRENCY}-?)?(?:(?<![\w.])[.．])?(?<![A-Za-z\d])[A-Za-z]*+"
    rf"\d+(?:[^\w\s，、。]\d+|[A-Za-z]+\d*)*+(?:'s\b|{_CURRENCY}|‰)?"
)


class Normalizer:
    """A profile's steps, by the rules of one family of languages."""

    def __init__(self, profile: Profile, family: str = "") -> None:
        self.steps = profile.steps
        self.language = language_for(family, profile)
        self._words = Words(self.language, self.steps)
        self.word = self._words.form
        self.spoken_token = cache(self.language.spoken_token)
        self._folded = CharacterMap(self._fold_character)
        self._resized: set[str] = set()  # the characters met so far that fold to none, or to several
        self._forms: dict[object, Form] = {}  # of numbers and alternatives
        self._number_spans = cache(self._read_numbers)
        self._drops_punctuation = "punctuation" in self.steps

    def read(self, text: str, member: Language | None = None, in_context: bool = True) -> list[Span]:
        """The forms of a text. `member` decides the default reading of numbers."""
        if self._drops_punctuation and (plain := _PLAIN_WORD.fullmatch(text)):
            return [(self.word(plain[1]), 0, plain.end(1))]
        language, member = self.language, member or self.language.members[0]
        folded = self.fold(text)
        resolved: dict[int, Form] = {}
        if in_context and not language.ambiguous.isdisjoint(folded):
            folded, resolved = language.resolve(folded, text)
        spans = list((self._blocks if _MARKUP.search(folded) else self._numbers)(folded, 0, len(folded), member))
        for index, (form, start, end) in enumerate(spans if in_context else ()):
            if start in resolved:
                spans[index] = (resolved[start], start, end)
            elif (form.kind or form.others) and language.doubts(form, folded[start:end]):
                spans[index] = (language.in_context(spans, index, folded), start, end)
        if folded is text or self._resized.isdisjoint(text):
            return spans
        origin = [place for place, character in enumerate(text) for _ in self._folded[ord(character)]]
        return [(form, origin[start], origin[end - 1] + 1) for form, start, end in spans]

    def fold(self, text: str) -> str:
        """The steps that change one character at a time."""
        return text if text.isascii() and "`" not in text else text.translate(self._folded)

    def _fold_character(self, character: str) -> str:
        if self._drops_punctuation and is_invisible(character):
            plain = ""
        else:
            plain = half_width(character) if "width" in self.steps or self._would_be_lost(character) else character
        if not plain.isascii():
            plain = "".join(map(self.language.fold_character, plain))
        if len(plain) != 1:
            self._resized.add(character)
        return plain

    def _would_be_lost(self, character: str) -> bool:
        """Unfolded, these would go as punctuation, and −8 would be 8."""
        return self._drops_punctuation and character in "−－＋％：．／＄￥"

    @cached_property
    def respelled_characters(self) -> frozenset[str]:
        """Of each word that has another spelling, a character that shows it: the one that changes, if it can."""
        spellings = self.language.other_spellings.items()
        return frozenset(word[word[0] == other[0] and not word[1].isascii()] for word, other in spellings)

    @cached_property
    def listed_words(self) -> frozenset[bytes]:
        """The words that some rule names, without a full stop."""
        words = [*self.language.cue_words(), *self.language.listed]
        words += self.language.number_words() if "numbers" in self.steps else ()
        return frozenset(word.rstrip(".").lower().encode() for word in words)

    def _blocks(self, text: str, position: int, end: int, member: Language) -> Iterator[Span]:
        for block in _ALTERNATIVES.finditer(text, position, end):
            yield from self._tags(text, position, block.start(), member)
            first, *others = (
                tuple(token for form, _, _ in self.read(option, member) for token in form.tokens)
                for option in block[1].split(alternatives.OR)
            )
            # The markers have no times, so the form stands where its first words do.
            words = _FIRST_OPTION.search(text, *block.span()) or block
            yield self._forms.setdefault((first, *others), Form(first, Kind.ALTERNATIVES, tuple(others))), *words.span()
            position = block.end()
        yield from self._tags(text, position, end, member)

    def _tags(self, text: str, position: int, end: int, member: Language) -> Iterator[Span]:
        for tag in find_tags(text, position, end) if "tags" in self.steps else ():
            yield from self._numbers(text, position, tag.start, member)
            if tag.is_unclear and "marks" in self.steps:
                yield self._words.marks["*"], tag.start, tag.end
            position = tag.end
        yield from self._numbers(text, position, end, member)

    def _numbers(self, text: str, position: int, end: int, member: Language) -> Iterator[Span]:
        if "numbers" in self.steps and DIGIT.search(text, position, end):
            offset, stop = member.number_bounds(text, position, end)
            for form, start, after in self._number_spans(text[offset:stop], member):
                if position < offset + start:
                    yield from self._figures(text, position, offset + start)
                position = offset + after
                yield form, offset + start, position
        if position < end:
            yield from self._figures(text, position, end)

    def _read_numbers(self, text: str, member: Language) -> list[Span]:
        spans = []
        for number in member.find_numbers(text):
            written = text[number.start : number.end]
            key = (written, number.tokens, number.parsed, number.currency)
            if (form := self._forms.get(key)) is None:
                digits = "".join(DIGIT.findall(written))
                form = self._forms[key] = Form(number.tokens, Kind.NUMBER, number=number, digits=digits)
            spans.append((form, number.start, number.end))
        return spans

    def _figures(self, text: str, position: int, end: int) -> Iterator[Span]:
        """Digits that no rule has read are one token with their signs. Without them, $1.50 would be 150."""
        if self._drops_punctuation and _ANY_DIGIT.search(text, position, end):
            for figure in compiled(_FIGURE).finditer(text, position, end):
                yield from self._words.read(text, position, figure.start())
                yield self.word(figure[0]), *figure.span()
                position = figure.end()
        yield from self._words.read(text, position, end)
