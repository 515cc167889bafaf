"""Whisper's normalizer, for comparison with public leaderboards."""

from collections.abc import Callable, Iterable
from functools import cache

from asreval.text.characters import is_han
from asreval.text.languages.codes import UNKNOWN


@cache
def _normalizers() -> tuple[Callable[[str], str], Callable[[str], str]]:
    from whisper_normalizer.basic import BasicTextNormalizer
    from whisper_normalizer.english import EnglishTextNormalizer

    return EnglishTextNormalizer(), BasicTextNormalizer()


def whisper_texts(texts: list[str], languages: Iterable[str]) -> list[str]:
    """English goes through its English rules, and other languages through its basic ones."""
    english, basic = _normalizers()

    def normalized(text: str, language: str) -> str:
        if language == "en" or (language == UNKNOWN and (text.isascii() or not any(map(is_han, text)))):
            try:
                return english(text)
            except (ValueError, ArithmeticError, AssertionError):  # it fails on very long numbers
                pass
        return basic(text)

    return [normalized(text, language) for text, language in zip(texts, languages, strict=True)]
