"""Profiles: which normalization steps run, with the user's own additions."""

import hashlib
import os
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, TypeAlias

from asreval.support.errors import UsageError
from asreval.text.rules_version import RULES_VERSION

# Every step, in the order that `--explain` shows them, with the libraries whose rules it uses.
STEPS: dict[str, tuple[str, ...]] = {
    "case": (),
    "width": (),
    "script": ("opencc", "rjieba"),
    "capital_numerals": (),
    "tags": (),
    "marks": (),
    "numbers": ("num2words", "babel", "unicode-rbnf"),
    "punctuation": (),
    "splitting": (),
    "spelling": ("breame",),
    "contractions": (),
    "fillers": ("rjieba",),
    "answer_fillers": (),
    "lemmas": ("simplemma",),
    "erhua": (),
    "same_sounds": (),
    "whisper": ("whisper-normalizer",),
}
_LENIENT = frozenset(STEPS) - {"whisper"}
_STANDARD = _LENIENT - {"answer_fillers", "lemmas", "erhua", "same_sounds"}
_BUILT_IN = {
    "none": frozenset({"case"}),
    "verbatim": _STANDARD - {"contractions", "fillers"},
    "standard": _STANDARD,
    "lenient": _LENIENT,
    "whisper": frozenset({"case", "whisper"}),
}


@dataclass(frozen=True)
class Profile:
    name: str
    steps: frozenset[str]
    fillers: tuple[str, ...] = ()
    equivalences: tuple[tuple[str, ...], ...] = ()

    def as_settings(self) -> dict[str, Any]:
        """What `load_profile` turns back into this profile."""
        return {
            "name": self.name,
            "steps": {step: step in self.steps for step in STEPS},
            "fillers": list(self.fillers),
            "equivalences": [list(group) for group in self.equivalences],
        }

    def signature(self) -> str:
        """Names everything that can change a score."""
        import unicodedata
        from importlib.metadata import version

        own = repr((sorted(self.steps), sorted(self.fillers), sorted(map(sorted, self.equivalences))))
        libraries = sorted({"rapidfuzz"}.union(*(STEPS[step] for step in self.steps)))
        parts = {
            "profile": self.name,
            "steps": hashlib.sha256(own.encode()).hexdigest()[:8],
            "rules": RULES_VERSION,
            "unicode": unicodedata.unidata_version,
        } | {library: version(library) for library in libraries}
        return "|".join(f"{key}:{value}" for key, value in parts.items())


ProfileLike: TypeAlias = "str | os.PathLike[str] | Mapping[str, Any] | Profile"


def read_toml(path: "str | os.PathLike[str]") -> dict[str, Any]:
    try:
        with open(path, encoding="utf-8-sig") as file:
            return tomllib.loads(file.read())
    except (OSError, ValueError) as error:
        raise UsageError(f"cannot read {path}: {error}") from None


def load_profile(profile: ProfileLike) -> Profile:
    """A built-in profile by name, or a custom one from a TOML file or its settings."""
    if isinstance(profile, Profile):
        return profile
    if isinstance(profile, Mapping):
        return _custom(profile)
    name = os.fspath(profile)
    if name in _BUILT_IN:
        return _built_in(name)
    if not name.endswith(".toml"):
        raise UsageError(f"unknown profile {name!r}; choose {', '.join(_BUILT_IN)} or a .toml file")
    settings = read_toml(name)
    return load_profile(settings.get("profile", settings))


@cache
def _built_in(name: str) -> Profile:
    if name == "whisper":
        from importlib.util import find_spec

        if not find_spec("whisper_normalizer"):
            raise UsageError("the whisper profile needs one more package: pip install whisper-normalizer")
    return Profile(name, _BUILT_IN[name])


def _custom(settings: Mapping[str, Any]) -> Profile:
    known = ("name", "base", "steps", "fillers", "equivalences")
    if unknown := sorted(set(settings) - set(known)):
        raise UsageError(f"unknown profile key {unknown[0]!r}; the keys are {', '.join(known)}")
    base = load_profile(settings.get("base", "standard"))
    switches = settings.get("steps", {})
    if not isinstance(switches, Mapping) or not all(isinstance(on, bool) for on in switches.values()):
        raise UsageError("profile steps must be a table of true and false, such as case = false")
    if unknown := sorted(set(switches) - set(STEPS)):
        raise UsageError(f"unknown step {unknown[0]!r}; the steps are {', '.join(STEPS)}")
    groups = settings.get("equivalences", [])
    if not isinstance(groups, list | tuple) or any(len(_texts(group, "an equivalence")) < 2 for group in groups):
        raise UsageError('equivalences must be lists of two or more phrases, such as [["wifi", "wireless"]]')
    return replace(
        base,
        name=str(settings.get("name", "custom")),
        steps=frozenset(step for step in STEPS if switches.get(step, step in base.steps)),
        fillers=base.fillers + _texts(settings.get("fillers", []), "fillers"),
        equivalences=base.equivalences + tuple(map(tuple, groups)),
    )


def _texts(value: Any, what: str) -> tuple[str, ...]:
    if not isinstance(value, list | tuple) or not all(isinstance(item, str) and item.strip() for item in value):
        raise UsageError(f"{what} must be a list of words or phrases, not {value!r}")
    return tuple(value)
