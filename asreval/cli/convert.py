import os
import sys
from argparse import ArgumentParser, Namespace
from dataclasses import replace

import pyarrow as pa
import pyarrow.parquet as pq

from asreval.cli.arguments import READING, add_settings, settings_from
from asreval.engines.local.engine import LocalEngine
from asreval.engines.local.operations import selected
from asreval.inputs.readers.reading import with_notes
from asreval.inputs.roles import Side, find_roles
from asreval.inputs.segments import segment_ids
from asreval.metrics.columns import KEY
from asreval.metrics.rows import Rows, slice_column
from asreval.run.manifest import build_manifest
from asreval.run.settings import Settings
from asreval.run.sources import open_input
from asreval.support.errors import AsrevalError, UsageError
from asreval.support.storage import locate
from asreval.support.values import as_floats

_CARRIED = ("speaker", "recording")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", metavar="INPUT [OUTPUT]", help="a file, folder or glob; the Parquet file")
    parser.add_argument("--out", metavar="FILE", help="the Parquet file to write")
    parser.add_argument("--side", choices=("ref", "hyp"), help="name the text of a one-sided input so, not `text`")
    parser.add_argument("--overwrite", action="store_true", help="replace the file if it exists")
    add_settings(parser, ("ref", "hyp", "profile", *READING))


def main(arguments: Namespace) -> int:
    settings = settings_from(arguments)
    paths = [*arguments.paths, *filter(None, [settings.out])]
    if len(paths) != (1 if settings.hyp else 2) or bool(settings.hyp) != bool(settings.ref):
        raise UsageError("give INPUT, or --ref with --hyp, and then the file to write")
    target = locate(paths[-1])
    if target.exists() and not settings.overwrite:
        raise AsrevalError(f"{target} exists; add --overwrite to replace it")
    table = _paired(settings) if settings.hyp else _single(paths[0], settings, arguments.side)
    sink = pa.BufferOutputStream()
    pq.write_table(table, sink, row_group_size=100_000)
    draft = target.at(f"{target.path.rpartition('/')[0]}/.{os.urandom(6).hex()}.tmp")
    draft.write_bytes(sink.getvalue())
    target.filesystem.move(draft.path, target.path)
    print(f"Wrote {len(table):,} rows to {target}", file=sys.stderr)
    return 0


def _single(path: str, settings: Settings, only: Side | None) -> pa.Table:
    """Every column is kept, and those with a role get its name."""
    sides: list[Side] = [only] if only else ["ref", "hyp"]
    problems = []
    for side in sides:
        try:
            table = open_input(LocalEngine(), path, side, settings.read_options).collect()
            roles = find_roles(table.schema, side, settings.column, path)
            break
        except AsrevalError as problem:
            problems.append(problem)
    else:
        raise problems[0]
    if not only:
        try:
            roles = find_roles(table.schema, "paired", settings.column, path)
        except AsrevalError:  # one side alone, which may serve as either
            roles = {{side: "text", f"{side}_words": "words"}.get(role, role): path for role, path in roles.items()}
    if "audio" not in settings.column and roles.get("audio") != roles.get("utt_id"):
        roles.pop("audio", None)  # the column may hold more than the path
    others = {name: (name,) for name in table.schema.names if (name,) not in roles.values() and name not in roles}
    converted = selected(table, roles | others)
    for role in roles.keys() & {"start", "end", "duration"}:
        seconds = as_floats(converted[role].combine_chunks())
        converted = converted.set_column(converted.schema.get_field_index(role), role, seconds)
    if "utt_id" not in roles and roles.keys() >= {"recording", "start", "end"} and not converted["start"].null_count:
        converted = converted.add_column(0, "utt_id", segment_ids(path, "", Rows(converted)))
    return with_notes(converted.replace_schema_metadata(table.schema.metadata), ignored=[])


def _paired(settings: Settings) -> pa.Table:
    schema = open_input(LocalEngine(), settings.ref, "ref", settings.read_options).shards[0].schema
    carried = [role for role in _CARRIED if role in find_roles(schema, "ref", settings.column, settings.ref)]
    table = build_manifest(LocalEngine(), replace(settings, by=(tuple(carried),), cluster_by="utt_id")).frame.collect()
    table = table.rename_columns({slice_column(role): role for role in carried})
    filled = [name for name in table.schema.names if table[name].null_count < len(table) or name in ("ref", "hyp")]
    kept = [name for name in filled if name not in ("has_ref", "cluster")]
    return table.select(sorted(kept, key=lambda name: name not in KEY))
