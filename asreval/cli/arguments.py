"""Arguments that several commands share."""

from argparse import ArgumentParser, Namespace, _ActionsContainer
from collections.abc import Iterable
from typing import Any

from asreval.run.settings import OPTIONS, Settings, load_settings

GATE_FAILED = 3  # the exit status
READING = ("column", "format", "encoding", "tier")


def add_settings(parser: _ActionsContainer, names: Iterable[str]) -> None:
    for name in names:
        option, flag = OPTIONS[name], "--" + name.replace("_", "-")
        if name == "manifests":
            parser.add_argument(name, nargs="*", metavar=option["metavar"], help=option["help"])
        elif not option["metavar"]:
            parser.add_argument(flag, action="store_true", default=None, help=option["help"])
        else:
            action = "append" if option["repeats"] else "store"
            parser.add_argument(flag, action=action, metavar=option["metavar"], help=option["help"])


def settings_from(arguments: Namespace, **others: Any) -> Settings:
    given = {name: value for name, value in vars(arguments).items() if name in OPTIONS}
    return load_settings(given | others, getattr(arguments, "config", None))


def add_run_choice(parser: ArgumentParser) -> None:
    parser.add_argument("dir", metavar="DIR", help="the --out of `asreval run`")
    parser.add_argument("--run-id", metavar="ID", help="default: the latest run")
