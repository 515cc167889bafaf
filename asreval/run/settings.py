"""The settings of a run. Each is an option of `run`, a key of its config file and an argument of `evaluate`."""

import datetime
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from typing import Any

from asreval.inputs import FORMATS
from asreval.inputs.options import ReadOptions
from asreval.inputs.roles import ROLES
from asreval.run.parsing import (
    as_crossed,
    as_data,
    as_date,
    as_edges,
    as_flag,
    as_inputs,
    as_number,
    as_pairs,
    as_terms,
    as_text,
    each,
    one_of,
    parse_run_id,
)
from asreval.support.errors import UsageError
from asreval.support.storage import without_credentials
from asreval.text.profiles import Profile, load_profile, read_toml

MS_PER_UNIT = {"s": 1000.0, "ms": 1.0, "cs": 10.0, "us": 0.001}


def _option(parse: Callable[[Any], Any], metavar: str, help: str, default: Any = None, repeats: bool = False) -> Any:
    notes = {"parse": parse, "metavar": metavar, "help": help, "repeats": repeats}
    return field(default_factory=lambda: default, metadata=notes)


@dataclass(frozen=True)
class Settings:
    manifests: tuple[tuple[str | None, Any], ...] = _option(
        as_inputs, "[NAME=]MANIFEST", "rows that hold ref and hyp; NAME is their system", ()
    )
    ref: Any = _option(as_data, "PATH", "references, joined with each --hyp on the id")
    hyp: tuple[tuple[str | None, Any], ...] = _option(as_inputs, "[NAME=]PATH", "one system's hypotheses", (), True)
    out: str | None = _option(as_text, "DIR", "write the tables there; without it, only print the summary")
    profile: Profile = _option(
        load_profile,
        "NAME",
        "none, verbatim, standard (the default), lenient, whisper or a .toml file",
        load_profile("standard"),
    )
    lang: str | None = _option(as_text, "CODE", "the language of rows that name none")
    dataset: str | None = _option(as_text, "NAME", "the dataset of rows that name none")
    column: dict[str, str] = _option(
        as_pairs(as_text, ROLES), "ROLE=NAME", "a column with another name, or nested: hyp=result.text", {}, True
    )
    format: str | None = _option(one_of(*FORMATS), "NAME", f"the input's format: {', '.join(FORMATS)}")
    encoding: str | None = _option(as_text, "NAME", "of text files; default UTF-8")
    tier: str | None = _option(as_text, "NAME", "the TextGrid tier to read")
    metadata: Any = _option(as_data, "FILE", "more columns, joined by utterance or recording")
    date: datetime.date | None = _option(as_date, "DAY", "the day that the run stands for; default today, UTC")
    label: dict[str, str] = _option(as_pairs(str), "KEY=VALUE", "a free label, such as a checkpoint", {}, True)
    by: tuple[tuple[str, ...], ...] = _option(
        each(as_crossed),
        "COLUMN[,COLUMN]",
        "a slice; a comma crosses columns; ref_tokens is the reference's length",
        (),
        True,
    )
    bins: dict[str, tuple[float, ...]] = _option(
        as_pairs(as_edges), "COLUMN=EDGE,EDGE", "slice a numeric column by these ranges", {}, True
    )
    cluster_by: str | None = _option(
        as_text, "COLUMN", "the independent unit for intervals; default speaker, recording or utt_id"
    )
    keywords: str | tuple[str, ...] | None = _option(as_terms, "FILE", "terms to track, one a line")
    max_confusions: int = _option(
        as_number(int), "N", "rows of `confusions` for each system and op; default 1000; 0 keeps all", 1000
    )
    max_rejects: float = _option(
        as_number(float, 1), "SHARE", "the share of references that may be unusable; default 0.01", 0.01
    )
    tolerance_ms: tuple[int, ...] = _option(
        each(as_number(int)), "N", "for on-time figures; default 20, 50, 100, 200", (20, 50, 100, 200), True
    )
    ref_time_unit: str = _option(
        one_of(*MS_PER_UNIT), "UNIT", "of reference word times: s (the default), ms, cs or us", "s"
    )
    hyp_time_unit: str = _option(one_of(*MS_PER_UNIT), "UNIT", "the same for hypotheses", "s")
    ref_offset: str | None = _option(as_text, "COLUMN", "seconds to add to each row's reference word times")
    hyp_offset: str | None = _option(as_text, "COLUMN", "the same for hypotheses")
    ignore_times: bool = _option(as_flag, "", "score the text alone", False)
    word_table: bool = _option(as_flag, "", "also write `words`, with a row for each aligned pair", False)
    measure: tuple[str, ...] = _option(
        each(one_of("entities", "formatting")), "NAME", "also measure entities or formatting", (), True
    )
    speakers: bool = _option(as_flag, "", "also judge who said what: cpwer, tcpwer and speaker_error_rate", False)
    collar: float = _option(as_number(float), "SECONDS", "how far apart words may pair in tcpwer; default 5", 5.0)
    baseline: str | None = _option(as_text, "SYSTEM", "compare every other system with this one")
    max_regression: float | None = _option(as_number(float), "DELTA", "exit 3 if wer rises by more than this")
    max_timing_regression: float | None = _option(as_number(float), "MS", "the same for mae_ms")
    gate_by: tuple[str, ...] = _option(each(as_text), "COLUMN", "gate this slice too, like dataset and lang", (), True)
    json: str | None = _option(as_text, "FILE", "write the verdict as JSON")
    markdown: str | None = _option(as_text, "FILE", "write the verdict as Markdown")
    junit: str | None = _option(as_text, "FILE", "write the verdict as JUnit XML")
    run_id: str | None = _option(parse_run_id, "ID", "default: run-, the UTC time and a unique suffix")
    overwrite: bool = _option(as_flag, "", "replace a finished run with this id", False)
    engine: str = _option(
        one_of("auto", "local", "spark"), "auto|local|spark", "auto: in process unless the input is large", "auto"
    )
    master: str | None = _option(as_text, "URL", "Spark's master, or sc://... for Spark Connect")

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
