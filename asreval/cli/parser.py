"""An argument parser that drops no option in silence, and echoes nothing that may be a password."""

import re
from argparse import Action, ArgumentParser, Namespace
from typing import Any, NoReturn

_ECHOES = re.compile(r"unrecognized arguments:|ambiguous option:|ignored explicit argument|invalid \w+( value)?:")
_OPTION = re.compile(r"(?<!\S)--[a-z][a-z-]*(?![^\s=,])")


class Parser(ArgumentParser):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        for name in (None, "store"):
            self.register("action", name, _Once)

    def error(self, message: str) -> NoReturn:
        """Of what was not understood, only the names of options are repeated."""
        if echo := _ECHOES.search(message):
            rest = message[echo.end() :]
            choices = re.findall(r"\(choose from [^()]*\)$", rest)
            message = " ".join([message[: echo.end()], *_OPTION.findall(rest), *choices]).replace(": (", " (")
        super().error(message.removesuffix(":"))


class _Once(Action):
    _is_given = False

    def __call__(self, parser: ArgumentParser, namespace: Namespace, value: Any, option: str | None = None) -> None:
        if option and self._is_given and value != getattr(namespace, self.dest):
            parser.error(f"{option} is given twice, and takes one value")
        self._is_given = True
        setattr(namespace, self.dest, value)
