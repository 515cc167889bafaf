"""Written numbers apart from any language: their shapes and values."""

from asreval.text.numbers.number import Number

__all__ = ["Number"]
