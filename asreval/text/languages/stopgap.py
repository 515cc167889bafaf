"""Any other language: plain cardinals and decimals."""

from collections.abc import Iterator

from asreval.text.language import Language
from asreval.text.languages.generic import numbers
from asreval.text.numbers import Number
from asreval.text.patterns import Pattern, default_reading


class Generic(Language):
    def find_numbers(self, text: str) -> Iterator[Number]:
        for start, end, shape, currency in numbers.scan(text, self.code):
            yield Number(start, end, shape, currency, default_reading(numbers.read(shape, self.code) or ()))

    def read_number(self, number: Number) -> Pattern:
        return numbers.read(number.parsed, self.code) or number.tokens
