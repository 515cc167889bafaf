"""Word lists and unit tables, which lie beside the code that uses them."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any


@cache
def load(path: str) -> dict[str, Any]:
    """The TOML file at this path under `asreval/text`."""
    return tomllib.loads((files("asreval.text") / f"{path}.toml").read_text(encoding="utf-8"))
