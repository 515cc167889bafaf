"""One way to write each word, for transcripts and for the words that libraries and data files give."""

import re
import unicodedata

from asreval.text.characters import CharacterMap, half_width, is_invisible, stands_alone
from asreval.text.languages.generic.rules import Rules, common

JOINT = "·"  # between the pieces of a numeral that is written as one word
_BREAKS = re.compile(r"(?:[\s\u200b,.()-]|'\B)+")
_AS_IN_A_TRANSCRIPT = CharacterMap(lambda c: JOINT if c == "\xad" else "" if is_invisible(c) else half_width(c))

Phrase = tuple[str, ...]


class Writing:
    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._capitals = str.maketrans(rules.capitals)
        letters = common()["letters"] | rules.letters
        letters |= {letter.upper(): plain.upper() for letter, plain in letters.items() if len(letter.upper()) == 1}
        self.letters = str.maketrans(letters | dict.fromkeys(rules.unspoken, ""))

    def lower(self, word: str) -> str:
        """Unlike `casefold`, this keeps ß apart from ss."""
        return word.translate(self._capitals).lower().replace("ς", "σ")

    def plain(self, text: str) -> str:
        """As a transcript's text stands after the standard profile's steps, with single spaces between words."""
        if not text.isascii():
            text = text.translate(_AS_IN_A_TRANSCRIPT)
            text = unicodedata.normalize("NFC", text).translate(self.letters)
        return _BREAKS.sub(" ", self.lower(text)).strip()

    def tokens(self, plain: str) -> Phrase:
        text = plain.replace(JOINT, "")
        if any(map(stands_alone, text[:1] + text[-1:])):
            text = "".join(f" {character} " if stands_alone(character) else character for character in text)
        return tuple(text.split())

    def pieces(self, plain: str) -> Phrase:
        """The smallest parts of a numeral, between which a transcript may have a space or none."""
        if self._rules.spacing == "free":
            return tuple(plain.replace(JOINT, "").replace(" ", ""))
        return self.tokens(plain.replace(JOINT, " "))

    def phrase(self, text: str) -> Phrase:
        return self.tokens(self.plain(text))
