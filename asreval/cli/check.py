import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from asreval.align.limits import require_within_limits
from asreval.cli.arguments import READING, add_settings, settings_from
from asreval.engines.local.engine import LocalEngine
from asreval.metrics.batch import in_parts
from asreval.metrics.rows import Rows
from asreval.run.manifest import build_manifest
from asreval.support.arrays import is_valid, to_arrow
from asreval.support.values import filled
from asreval.views.reference_check import findings
from asreval.views.terminal.text import printable


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("ref", metavar="REFERENCES", help="a file, folder or glob, in any input format")
    add_settings(parser, ("lang", *READING))


def main(arguments: Namespace) -> int:
    table = build_manifest(LocalEngine(), settings_from(arguments)).frame.collect()
    # A manifest repeats each reference for every system.
    lines = dict.fromkeys(line for batch in table.to_batches() for part in in_parts(batch) for line in _lines(part))
    for utt_id, rule, found, suggestion in lines:
        print("\t".join(map(printable, (utt_id or "", rule, found, suggestion))))
    print(f"References: {len(table):,}. Findings: {len(lines):,}.", file=sys.stderr)
    return 1 if lines else 0


def _lines(batch: pa.RecordBatch) -> Iterator[tuple[str, str, str, str]]:
    rows = Rows(batch)
    ids, languages, texts = rows.label("utt_id").to_pylist(), rows.languages, rows.transcripts("ref")
    require_within_limits(texts, lambda row: f"reference {ids[row]!r}")
    for row in (~is_valid(texts)).nonzero()[0].tolist():
        yield (ids[row], "text", "", "the reference is null or not UTF-8; write what was said, or nothing for silence")
    for language in np.unique(languages).tolist():
        members = (languages == language).nonzero()[0]
        for row, rule, found, suggestion in findings(filled(texts).take(to_arrow(members)), language):
            yield ids[members[row]], rule, found, suggestion
