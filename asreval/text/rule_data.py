"""Word lists and unit tables, which live in `data/`."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any


@cache
def load(name: str) -> dict[str, Any]:
    return tomllib.loads((files("asreval.text") / "data" / f"{name}.toml").read_text(encoding="utf-8"))
