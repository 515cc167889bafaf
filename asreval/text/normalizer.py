"""Reading a short text, a word or a stretch that needs context, into forms."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, cached_property

from asreval.text import alternatives, rule_data
from asreval.text.characters import CharacterMap, half_width, is_invisible, shape
from asreval.text.forms import Form, Kind, Span
from asreval.text.languages.chinese.words import ERHUA, Chinese
from asreval.text.languages.english.words import English, is_meant
from asreval.text.numbers import find_numbers, number_bounds, number_words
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
_UNBROKEN_RUNS = re.compile(r"HM*|\*|[^H* ]+")


class Normalizer:
    """A profile's steps for English and Chinese or, given `other_language`, those that suit any language."""

    def __init__(self, profile: Profile, other_language: str = "") -> None:
        self.steps = profile.steps
        self.number_languages = (other_language,) if other_language else ("en", "zh")
        self.english = None if other_language else English(profile)
        self.chinese = None if other_language else Chinese(profile)
        self._symbols = rule_data.load("symbols")
        self._folded = CharacterMap(self._fold_character)
        self._resized: set[str] = set()  # the characters met so far that fold to none, or to several
        self._shapes = CharacterMap(lambda c: "*" if c in _MARKS and "marks" in self.steps else shape(c))
        self._marks = {mark: Form((), kind) for mark, kind in _MARKS.items()}
        self._words: dict[str, Form] = {}
        self._variants: dict[object, Form] = {}
        self._number_spans = cache(self._read_numbers)
        self.spoken_token = cache(self._spoken_token)
        self._drops_punctuation = "punctuation" in self.steps
        self._folds_case = "case" in self.steps

    def read(self, text: str, language: str = "", in_context: bool = True) -> list[Span]:
        """The forms of a text. `language` decides the default reading of numbers."""
        if self._drops_punctuation and (plain := _PLAIN_WORD.fullmatch(text)):
            return [(self.word(plain[1]), 0, plain.end(1))]
        language = language if language in self.number_languages else self.number_languages[0]
        folded = self.fold(text)
        dropped: set[int] = set()
        if in_context and self.chinese and not self.chinese.ambiguous.isdisjoint(folded):
            folded, dropped = self.chinese.resolve(folded, text)
        spans = list((self._blocks if _MARKUP.search(folded) else self._numbers)(folded, 0, len(folded), language))
        for index, (form, start, end) in enumerate(spans if in_context else ()):
            if start in dropped:
                spans[index] = (self.silenced(form, is_filler=folded[start] != ERHUA), start, end)
            elif form.kind == Kind.FILLER and self.english and is_meant(spans, index, folded):
                spans[index] = (self.kept(form), start, end)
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
        if self.chinese:
            plain = "".join(map(self.chinese.simplified, plain))
        if len(plain) != 1:
            self._resized.add(character)
        return plain

    def word(self, word: str) -> Form:
        form = self._words.get(word)
        if form is None:
            plain = word.casefold() if self._folds_case else word
            if not plain.isascii() and "width" in self.steps:
                plain = unicodedata.normalize("NFC", plain.replace("i\u0307", "i"))
            form = self._words.get(plain)
            if form is None:
                form = self.english.form(plain) if self.english else Form((plain,))
                if self.chinese and len(plain) == 1 and plain in self.chinese.fillers:
                    form = form.as_filler()
            self._words[word] = self._words[plain] = form
        return form

    def _spoken_token(self, token: str) -> str:
        """A token of a number's reading, after the steps that words go through."""
        tokens = self.word(token).tokens if token.isascii() and self.english else ()
        return tokens[0] if len(tokens) == 1 else token

    def kept(self, filler: Form) -> Form:
        """A dropped filler, put back."""
        return self._variant(("kept", filler), Form(filler.others[0], others=filler.others[1:]))

    def silenced(self, form: Form, is_filler: bool = True) -> Form:
        return self._variant(("silent", form), replace(form.as_filler(), kind=Kind.FILLER if is_filler else Kind.WORD))

    def _variant(self, key: object, form: Form) -> Form:
        return self._variants.setdefault(key, form)

    @cached_property
    def listed_words(self) -> frozenset[bytes]:
        """The words that some rule names, without a full stop."""
        words = [*self.cue_words(), *(self.english.listed if self.english else ())]
        words += number_words() if "numbers" in self.steps else ()
        return frozenset(word.rstrip(".").lower().encode() for word in words)

    def cue_words(self) -> list[str]:
        """Tokens that set another reading of a word or symbol apart from its default, frequent forms first."""
        if not (self.english and self.chinese):
            return []
        tables = [self._symbols[place] for place in ("anywhere", "between_letters")]
        symbols = [text.split()[0] for table in tables for row in table.values() for text in row[1:]]
        cues = [*self.chinese.fillers, *self.chinese.droppable, *self.english.cue_words(), *symbols]
        return list(dict.fromkeys(cues))

    def _blocks(self, text: str, position: int, end: int, language: str) -> Iterator[Span]:
        for block in _ALTERNATIVES.finditer(text, position, end):
            yield from self._tags(text, position, block.start(), language)
            first, *others = (
                tuple(token for form, _, _ in self.read(option, language) for token in form.tokens)
                for option in block[1].split(alternatives.OR)
            )
            key = (first, *others)
            # The markers have no times, so the form stands where its first words do.
            words = _FIRST_OPTION.search(text, *block.span()) or block
            yield self._variant(key, Form(first, Kind.ALTERNATIVES, tuple(others))), *words.span()
            position = block.end()
        yield from self._tags(text, position, end, language)

    def _tags(self, text: str, position: int, end: int, language: str) -> Iterator[Span]:
        for tag in _BRACKETED.finditer(text, position, end) if "tags" in self.steps else ():
            is_unclear = self._is_unclear_tag(tag)
            if is_unclear is not None:
                yield from self._numbers(text, position, tag.start(), language)
                if is_unclear and "marks" in self.steps:
                    yield self._marks["*"], tag.start(), tag.end()
                position = tag.end()
        yield from self._numbers(text, position, end, language)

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

    def _numbers(self, text: str, position: int, end: int, language: str) -> Iterator[Span]:
        if "numbers" in self.steps and DIGIT.search(text, position, end):
            offset, stop = number_bounds(text, position, end, language)
            for form, start, after in self._number_spans(text[offset:stop], language):
                if position < offset + start:
                    yield from self._plain(text, position, offset + start)
                position = offset + after
                yield form, offset + start, position
        if position < end:
            yield from self._plain(text, position, end)

    def _read_numbers(self, text: str, language: str) -> list[Span]:
        spans = []
        for number in find_numbers(text, language):
            written = text[number.start : number.end]
            key = (written, number.tokens, number.parsed, number.currency)
            if (form := self._variants.get(key)) is None:
                tokens, digits = tuple(map(self.spoken_token, number.tokens)), "".join(DIGIT.findall(written))
                form = self._variants[key] = Form(tokens, Kind.NUMBER, number=number, digits=digits)
            spans.append((form, number.start, number.end))
        return spans

    def _plain(self, text: str, offset: int, end: int) -> Iterator[Span]:
        text = text[offset:end]
        shapes = text.translate(self._shapes)
        if not shapes.rstrip(" ").strip("H"):
            for place, character in enumerate(text[: shapes.count("H")], offset):
                yield self._words.get(character) or self.word(character), place, place + 1
            return
        for match in (_WORDS_AND_SYMBOLS if self._drops_punctuation else _UNBROKEN_RUNS).finditer(shapes):
            start, stop = match.span()
            written = text[start:stop]
            if match[0] == "*":
                yield self._marks[written], offset + start, offset + stop
            elif not self._drops_punctuation:
                yield self.word(written), offset + start, offset + stop
            elif match[0] == ".":
                if symbol := self._symbol(text, shapes, start):
                    yield symbol, offset + start, offset + stop
            elif "[" in match[0]:  # an editor's brackets inside a word: [t]hey
                yield self.word(written.replace("[", "").replace("]", "")), offset + start, offset + stop
            elif "-" in written and not (self.english and self.english.is_one_word(written)):
                yield from self._hyphenated(written, offset + start)
            elif start and self.english and self.english.is_clitic(text[start - 1 : stop]) and shapes[stop:][:1] != "'":
                yield self.word(text[start - 1 : stop]), offset + start - 1, offset + stop
            else:
                yield self.word(written), offset + start, offset + stop

    def _hyphenated(self, written: str, position: int) -> Iterator[Span]:
        if "splitting" not in self.steps:
            yield self.word(written), position, position + len(written)
            return
        for part in written.split("-"):
            form = self.word(part)
            if self.english and part.casefold() in self.english.function_words:
                form = self._variant(("hyphenated", form), replace(form, hyphenated=True, id=-1))
            yield form, position, position + len(part)
            position += len(part) + 1

    def _symbol(self, text: str, shapes: str, place: int) -> Form | None:
        """A symbol that is or may be read aloud; None for plain punctuation."""
        symbol = text[place]
        before = place - 1 - (place > 1 and text[place - 1] == symbol)
        after_letter = place > 0 and shapes[before] == "L"
        places = ["between_letters"] if after_letter and shapes[place + 1 : place + 2] == "L" else []
        if after_letter and not places:
            places.append("after_letter")
        for where in (*places, "anywhere") if self.english else ():
            if symbol in self._symbols[where]:
                return self._variant((where, symbol), Form.read_as(self._symbols[where][symbol]))
        return None
