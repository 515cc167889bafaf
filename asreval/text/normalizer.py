"""Reading a short text, a word or a stretch that needs context, into forms."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache, cached_property

from asreval.text import alternatives, rule_data
from asreval.text.characters import CharacterMap, half_width, is_invisible, shape
from asreval.text.forms import Form, Kind, Span
from asreval.text.language import Language, SymbolPlace
from asreval.text.languages.registry import language_for
from asreval.text.profiles import Profile

DIGIT = re.compile("[0-9¼-¾⅐-⅞]")
OPENING_BRACKETS, CLOSING_BRACKETS = "[<(【", "]>)】"

_PLAIN_WORD = re.compile(r"([A-Za-z]+)[,.?!]? ?")
_ALTERNATIVES = re.compile(f"{alternatives.BEGIN}([^{alternatives.BEGIN}{alternatives.END}]*){alternatives.END}")
_MARKERS = alternatives.BEGIN + alternatives.OR + alternatives.END
_FIRST_OPTION = re.compile(rf"[^\s{_MARKERS}]([^{_MARKERS}]*[^\s{_MARKERS}])?")
_BRACKETED = re.compile(r"<\|[^|<>]{0,30}\|>|[\[<(【]([^][<>()【】]{1,40})[]>)】]")
_MARKUP = re.compile(f"[{re.escape(OPENING_BRACKETS)}{alternatives.BEGIN}]")
_TAG_TIME = re.compile(r"\s+\d+(:\d\d)+$")
_MARKS = {"*": Kind.UNCLEAR, "{": Kind.NAME_START, "}": Kind.NAME_END}
# These run on the shapes of characters; see `characters.shape`.
_WORDS_AND_SYMBOLS = re.compile(r"HM*|[LM]+(?:['[-][LM]+)*|[.*]")
_DOTTED = re.compile(r"[LM]{1,4}+(?:\.[LM]{1,4}+){1,3}+(?![LM])")
_UNBROKEN_RUNS = re.compile(r"HM*|\*|[^H* ]+")


class Normalizer:
    """A profile's steps, by the rules of one family of languages."""

    def __init__(self, profile: Profile, family: str = "") -> None:
        self.steps = profile.steps
        self.language = language_for(family, profile)
        self.number_languages = (self.language,)
        self.english = self.language if self.language.joins else None
        self._symbols = rule_data.load("symbols")
        self._folded = CharacterMap(self._fold_character)
        self._resized: set[str] = set()  # the characters met so far that fold to none, or to several
        self._shapes = CharacterMap(self._shape)
        self._marks = {mark: Form((), kind) for mark, kind in _MARKS.items()}
        self._words: dict[str, Form] = {}
        self._variants: dict[object, Form] = {}
        self._number_spans = cache(self._read_numbers)
        self.spoken_token = cache(self.language.spoken_token)
        self._symbol_form = cache(self.language.symbol)
        self._drops_punctuation = "punctuation" in self.steps
        self._folds_case = "case" in self.steps

    def read(self, text: str, member: Language | None = None, in_context: bool = True) -> list[Span]:
        """The forms of a text. `member` decides the default reading of numbers."""
        if self._drops_punctuation and (plain := _PLAIN_WORD.fullmatch(text)):
            return [(self.word(plain[1]), 0, plain.end(1))]
        language, member = self.language, member or self.language.members[0]
        folded = self.fold(text)
        dropped: set[int] = set()
        if in_context and not language.ambiguous.isdisjoint(folded):
            folded, dropped = language.resolve(folded, text)
        spans = list((self._blocks if _MARKUP.search(folded) else self._numbers)(folded, 0, len(folded), member))
        for index, (form, start, end) in enumerate(spans if in_context else ()):
            if start in dropped:
                spans[index] = (form.silenced(Kind.FILLER if folded[start] != "儿" else Kind.WORD), start, end)
            elif language.doubts(form):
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
            plain = half_width(character) if "width" in self.steps else character
        if not plain.isascii():
            plain = "".join(map(self.language.fold_character, plain))
        if len(plain) != 1:
            self._resized.add(character)
        return plain

    def _shape(self, character: str) -> str:
        if character in _MARKS and "marks" in self.steps:
            return "*"
        return "H" if self.language.stands_alone(character) else shape(character)

    def word(self, word: str) -> Form:
        form = self._words.get(word)
        if form is None:
            plain = self.language.fold_case(word) if self._folds_case else word
            if not plain.isascii() and "width" in self.steps:
                plain = unicodedata.normalize("NFC", plain.replace("i\u0307", "i"))
            form = self._words.get(plain) or self.language.form(plain)
            self._words[word] = self._words[plain] = form
        return form

    def _variant(self, key: object, form: Form) -> Form:
        return self._variants.setdefault(key, form)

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
            key = (first, *others)
            # The markers have no times, so the form stands where its first words do.
            words = _FIRST_OPTION.search(text, *block.span()) or block
            yield self._variant(key, Form(first, Kind.ALTERNATIVES, tuple(others))), *words.span()
            position = block.end()
        yield from self._tags(text, position, end, member)

    def _tags(self, text: str, position: int, end: int, member: Language) -> Iterator[Span]:
        for tag in _BRACKETED.finditer(text, position, end) if "tags" in self.steps else ():
            is_unclear = self._is_unclear_tag(tag)
            if is_unclear is not None:
                yield from self._numbers(text, position, tag.start(), member)
                if is_unclear and "marks" in self.steps:
                    yield self._marks["*"], tag.start(), tag.end()
                position = tag.end()
        yield from self._numbers(text, position, end, member)

    def _is_unclear_tag(self, tag: re.Match[str]) -> bool | None:
        """True for unclear speech, False for other sounds, None for brackets that hold speech."""
        if tag[1] is None:
            return False
        name = " ".join(_TAG_TIME.sub("", tag[1]).casefold().replace("_", " ").replace("-", " ").split())
        name = name if name.isascii() else name.replace(" ", "")
        if tag[0][0] != "<" and name in self._symbols["angle_brackets_only"]:
            return None
        if name in self._symbols["unclear_tags"]:
            return True
        return False if name in self._symbols["non_speech_tags"] else None

    def _numbers(self, text: str, position: int, end: int, member: Language) -> Iterator[Span]:
        if "numbers" in self.steps and DIGIT.search(text, position, end):
            offset, stop = member.number_bounds(text, position, end)
            for form, start, after in self._number_spans(text[offset:stop], member):
                if position < offset + start:
                    yield from self._plain(text, position, offset + start)
                position = offset + after
                yield form, offset + start, position
        if position < end:
            yield from self._plain(text, position, end)

    def _read_numbers(self, text: str, member: Language) -> list[Span]:
        spans = []
        for number in member.find_numbers(text):
            written = text[number.start : number.end]
            key = (written, number.tokens, number.parsed, number.currency)
            if (form := self._variants.get(key)) is None:
                digits = "".join(DIGIT.findall(written))
                form = self._variants[key] = Form(number.tokens, Kind.NUMBER, number=number, digits=digits)
            spans.append((form, number.start, number.end))
        return spans

    def _plain(self, text: str, offset: int, end: int) -> Iterator[Span]:
        text = text[offset:end]
        shapes = text.translate(self._shapes)
        if not shapes.rstrip(" ").strip("H"):
            for place, character in enumerate(text[: shapes.count("H")], offset):
                yield self._words.get(character) or self.word(character), place, place + 1
            return
        taken = 0
        for match in (_WORDS_AND_SYMBOLS if self._drops_punctuation else _UNBROKEN_RUNS).finditer(shapes):
            start, stop = match.span()
            written = text[start:stop]
            if start < taken:
                continue
            if match[0] == "*":
                yield self._marks[written], offset + start, offset + stop
            elif not self._drops_punctuation:
                yield self.word(written), offset + start, offset + stop
            elif match[0] == ".":
                if symbol := self._symbol(text, shapes, start):
                    yield symbol, offset + start, offset + stop
            elif (dotted := _DOTTED.match(shapes, start)) and self.language.is_one_word(text[start : dotted.end()]):
                taken = dotted.end()
                yield self.word(text[start:taken]), offset + start, offset + taken
            elif "[" in match[0]:  # an editor's brackets inside a word: [t]hey
                yield self.word(written.replace("[", "").replace("]", "")), offset + start, offset + stop
            elif "-" in written and not self.language.is_one_word(written):
                yield from self._hyphenated(written, offset + start)
            elif start and self.language.is_clitic(text[start - 1 : stop]) and shapes[stop:][:1] != "'":
                yield self.word(text[start - 1 : stop]), offset + start - 1, offset + stop
            else:
                yield self.word(written), offset + start, offset + stop

    def _hyphenated(self, written: str, position: int) -> Iterator[Span]:
        if "splitting" not in self.steps:
            yield self.word(written), position, position + len(written)
            return
        for part in written.split("-"):
            yield self.word(part).variant(hyphenated=True), position, position + len(part)
            position += len(part) + 1

    def _symbol(self, text: str, shapes: str, place: int) -> Form | None:
        """A symbol that is or may be read aloud; None for plain punctuation."""
        symbol = text[place]
        before = place - 1 - (place > 1 and text[place - 1] == symbol)
        after_letter = place > 0 and shapes[before] == "L"
        places: list[SymbolPlace] = ["between_letters"] if after_letter and shapes[place + 1 : place + 2] == "L" else []
        if after_letter and not places:
            places.append("after_letter")
        places.append("anywhere")
        for where in places:
            if form := self._symbol_form(symbol, where):
                return form
        return None
