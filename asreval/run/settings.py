"""The settings of a run. Each is an option of `run`, a key of its config file and an argument of `evaluate`."""

import datetime
import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from typing import Any

from asreval.inputs import FORMATS
from asreval.inputs.options import ReadOptions
from asreval.inputs.roles import ROLES
from asreval.support.errors import UsageError
from asreval.support.storage import without_credentials
from asreval.text.profiles import Profile, load_profile, read_toml

MS_PER_UNIT = {"s": 1000.0, "ms": 1.0, "cs": 10.0, "us": 0.001}
_RUN_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,127}")


def _text(value: Any) -> str:
    if not isinstance(value, str | os.PathLike) or not os.fspath(value):
        raise ValueError("expected text")
    return os.fspath(value)


def _flag(value: Any) -> bool:
    if not isinstance(value, bool):
        raise ValueError("expected true or false")
    return value


def _number(kind: type, highest: float = float("inf")) -> Callable[[Any], Any]:
    def parse(value: Any) -> Any:
        number = float(value)
        if isinstance(value, bool) or not 0 <= number <= highest or kind(number) != number:
            limit = f"from 0 to {highest}" if highest < float("inf") else "of 0 or more"
            raise ValueError(f"expected a {'whole ' * (kind is int)}number {limit}")
        return kind(number)

    return parse


def _one_of(*choices: str) -> Callable[[Any], str]:
    def parse(value: Any) -> str:
        if value not in choices:
            raise ValueError(f"choose from {', '.join(choices)}")
        return value

    return parse


def _each(parse: Callable[[Any], Any]) -> Callable[[Any], tuple]:
    return lambda value: tuple(map(parse, value if isinstance(value, list | tuple) else [value]))


def _pairs(parse: Callable[[Any], Any], keys: tuple[str, ...] = ()) -> Callable[[Any], dict]:
    def parse_all(value: Any) -> dict:
        pairs = (
            list(value.items()) if isinstance(value, Mapping) else [text.split("=", 1) for text in _each(_text)(value)]
        )
        if any(len(pair) != 2 or not pair[0] for pair in pairs):
            raise ValueError("expected KEY=VALUE")
        if clashing := [key for key, item in pairs if dict(pairs)[key] != item]:
            raise ValueError(f"{clashing[0]} is given twice")
        return {_one_of(*keys)(key) if keys else key: parse(item) for key, item in pairs}

    return parse_all


def _inputs(value: Any) -> tuple[tuple[str | None, Any], ...]:
    """Pairs of a system's name and its data. `a=b` names a system unless a file or folder is called that."""

    def named(source: Any) -> tuple[str | None, Any]:
        if not isinstance(source, str):
            return None, os.fspath(source) if isinstance(source, os.PathLike) else source
        name, equals, path = source.partition("=")
        is_path = os.path.exists(source) or os.path.exists(f"{name}={path.partition('/')[0]}")
        in_folder = "/" in name and (os.path.isdir(os.path.dirname(name)) or re.search(r":/|[*?]", name))
        return (name, path) if name and equals and not (is_path or in_folder) else (None, source)

    if isinstance(value, Mapping):
        return tuple(
            (str(name), os.fspath(data) if isinstance(data, os.PathLike) else data) for name, data in value.items()
        )
    are_rows = isinstance(value, list) and isinstance(value[0], Mapping)
    return ((None, value),) if are_rows else _each(named)(value)


def _data(value: Any) -> Any:
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def _date(value: Any) -> datetime.date:
    day = datetime.date.fromisoformat(value) if isinstance(value, str) else value
    return datetime.date(day.year, day.month, day.day)


def parse_run_id(value: Any) -> str:
    if not _RUN_ID.fullmatch(str(value)):
        raise ValueError("use up to 128 letters, digits, dots, hyphens and underscores, the first a letter or digit")
    return str(value)


def _crossed(value: Any) -> tuple[str, ...]:
    return tuple(_text(name.strip()) for name in (value.split(",") if isinstance(value, str) else value))


def _edges(value: Any) -> tuple[float, ...]:
    return tuple(sorted({float(edge) for edge in (value.split(",") if isinstance(value, str) else value)}))


def _terms(value: Any) -> str | tuple[str, ...]:
    return _each(_text)(value) if isinstance(value, list | tuple) else _text(value)


def _option(parse: Callable[[Any], Any], metavar: str, help: str, default: Any = None, repeats: bool = False) -> Any:
    notes = {"parse": parse, "metavar": metavar, "help": help, "repeats": repeats}
    return field(default_factory=lambda: default, metadata=notes)


@dataclass(frozen=True)
class Settings:
    manifests: tuple[tuple[str | None, Any], ...] = _option(
        _inputs, "[NAME=]MANIFEST", "rows that hold ref and hyp; NAME is their system", ()
    )
    ref: Any = _option(_data, "PATH", "references, joined with each --hyp on the id")
    hyp: tuple[tuple[str | None, Any], ...] = _option(_inputs, "[NAME=]PATH", "one system's hypotheses", (), True)
    out: str | None = _option(_text, "DIR", "write the tables there; without it, only print the summary")
    profile: Profile = _option(
        load_profile,
        "NAME",
        "none, verbatim, standard (the default), lenient, whisper or a .toml file",
        load_profile("standard"),
    )
    lang: str | None = _option(_text, "CODE", "the language of rows that name none")
    dataset: str | None = _option(_text, "NAME", "the dataset of rows that name none")
    column: dict[str, str] = _option(
        _pairs(_text, ROLES), "ROLE=NAME", "a column with another name, or nested: hyp=result.text", {}, True
    )
    format: str | None = _option(_one_of(*FORMATS), "NAME", f"the input's format: {', '.join(FORMATS)}")
    encoding: str | None = _option(_text, "NAME", "of text files; default UTF-8")
    tier: str | None = _option(_text, "NAME", "the TextGrid tier to read")
    metadata: Any = _option(_data, "FILE", "more columns, joined by utterance or recording")
    date: datetime.date | None = _option(_date, "DAY", "the day that the run stands for; default today, UTC")
    label: dict[str, str] = _option(_pairs(str), "KEY=VALUE", "a free label, such as a checkpoint", {}, True)
    by: tuple[tuple[str, ...], ...] = _option(
        _each(_crossed),
        "COLUMN[,COLUMN]",
        "a slice; a comma crosses columns; ref_tokens is the reference's length",
        (),
        True,
    )
    bins: dict[str, tuple[float, ...]] = _option(
        _pairs(_edges), "COLUMN=EDGE,EDGE", "slice a numeric column by these ranges", {}, True
    )
    cluster_by: str | None = _option(
        _text, "COLUMN", "the independent unit for intervals; default speaker, recording or utt_id"
    )
    keywords: str | tuple[str, ...] | None = _option(_terms, "FILE", "terms to track, one a line")
    max_confusions: int = _option(
        _number(int), "N", "rows of `confusions` for each system and op; default 1000; 0 keeps all", 1000
    )
    max_rejects: float = _option(
        _number(float, 1), "SHARE", "the share of references that may be unusable; default 0.01", 0.01
    )
    tolerance_ms: tuple[int, ...] = _option(
        _each(_number(int)), "N", "for on-time figures; default 20, 50, 100, 200", (20, 50, 100, 200), True
    )
    ref_time_unit: str = _option(
        _one_of(*MS_PER_UNIT), "UNIT", "of reference word times: s (the default), ms, cs or us", "s"
    )
    hyp_time_unit: str = _option(_one_of(*MS_PER_UNIT), "UNIT", "the same for hypotheses", "s")
    ref_offset: str | None = _option(_text, "COLUMN", "seconds to add to each row's reference word times")
    hyp_offset: str | None = _option(_text, "COLUMN", "the same for hypotheses")
    ignore_times: bool = _option(_flag, "", "score the text alone", False)
    word_table: bool = _option(_flag, "", "also write `words`, with a row for each aligned pair", False)
    measure: tuple[str, ...] = _option(
        _each(_one_of("entities", "formatting")), "NAME", "also measure entities or formatting", (), True
    )
    speakers: bool = _option(_flag, "", "also judge who said what: cpwer, tcpwer and speaker_error_rate", False)
    collar: float = _option(_number(float), "SECONDS", "how far apart words may pair in tcpwer; default 5", 5.0)
    baseline: str | None = _option(_text, "SYSTEM", "compare every other system with this one")
    max_regression: float | None = _option(_number(float), "DELTA", "exit 3 if wer rises by more than this")
    max_timing_regression: float | None = _option(_number(float), "MS", "the same for mae_ms")
    gate_by: tuple[str, ...] = _option(_each(_text), "COLUMN", "gate this slice too, like dataset and lang", (), True)
    json: str | None = _option(_text, "FILE", "write the verdict as JSON")
    markdown: str | None = _option(_text, "FILE", "write the verdict as Markdown")
    junit: str | None = _option(_text, "FILE", "write the verdict as JUnit XML")
    run_id: str | None = _option(parse_run_id, "ID", "default: run-, the UTC time and a unique suffix")
    overwrite: bool = _option(_flag, "", "replace a finished run with this id", False)
    engine: str = _option(
        _one_of("auto", "local", "spark"), "auto|local|spark", "auto: in process unless the input is large", "auto"
    )
    master: str | None = _option(_text, "URL", "Spark's master, or sc://... for Spark Connect")

    def __post_init__(self) -> None:
        if "whisper" in self.profile.steps and self.measure:
            raise UsageError("--measure needs the text as it is written, which the profile whisper rewrites")

    @property
    def read_options(self) -> ReadOptions:
        return ReadOptions(self.format, self.encoding, self.tier, self.column)

    def require_both_sides(self) -> None:
        if bool(self.manifests) == (self.ref is not None or bool(self.hyp)):
            raise UsageError("give either manifests that hold both sides, or --ref with --hyp")
        if (self.ref is None) != (not self.hyp):
            raise UsageError("--ref and --hyp go together")

    def as_record(self) -> dict[str, Any]:
        """Plain values for the `runs` table, free of credentials."""

        def plain(value: Any) -> Any:
            if isinstance(value, Profile):
                return value.as_settings()
            if isinstance(value, dict):
                return {key: plain(item) for key, item in value.items()}
            if isinstance(value, tuple):
                return [plain(item) for item in value]
            if isinstance(value, str | datetime.date):
                return without_credentials(str(value))
            return value if value is None or isinstance(value, int | float) else f"<{type(value).__name__}>"

        return {option.name: plain(getattr(self, option.name)) for option in fields(self)}


OPTIONS = {option.name: option.metadata for option in fields(Settings)}
_PLURALS = {"columns": "column", "labels": "label"}


def load_settings(given: Mapping[str, Any], config: "str | os.PathLike[str] | None" = None) -> Settings:
    """What is `given` wins over the config file; None is not given."""
    saved = read_toml(config) if config else {}
    saved.pop("compare", None)  # that command's own table
    values = _parsed(saved, f"{config}: ")
    overrides = _parsed(given, "")
    if overrides.keys() & {"manifests"}:
        values = {name: value for name, value in values.items() if name not in ("ref", "hyp")}
    elif overrides.keys() & {"ref", "hyp"}:
        values.pop("manifests", None)
    for name, value in overrides.items():
        values[name] = (
            values.get(name, {}) | value if isinstance(value, dict) and name in ("column", "label", "bins") else value
        )
    return Settings(**values)


def _parsed(values: Mapping[str, Any], source: str) -> dict[str, Any]:
    parsed = {}
    for key, value in values.items():
        name = _PLURALS.get(key, key.replace("-", "_"))
        if name not in OPTIONS:
            from difflib import get_close_matches

            near = get_close_matches(name, OPTIONS, 1)
            raise UsageError(f"{source}unknown setting {key!r}" + (f"; did you mean {near[0]!r}?" if near else ""))
        if value is None or (isinstance(value, list | tuple) and not value):
            continue
        try:
            parsed[name] = OPTIONS[name]["parse"](value)
        except (ValueError, TypeError, AttributeError, OverflowError) as error:
            raise UsageError(without_credentials(f"{source}bad {key.replace('_', '-')} {value!r}: {error}")) from None
    return parsed
