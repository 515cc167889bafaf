"""Kaldi's `text`: an id, a space or a tab, and the transcript."""

from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc

from asreval.inputs.options import ReadOptions
from asreval.inputs.readers.line_files import Lines, field, is_filled
from asreval.inputs.readers.sniffing import LINE_WITH_ID
from asreval.inputs.readers.tabular.header import count_known_names
from asreval.inputs.roles import Side
from asreval.support.storage import InputFile


def read(files: list[InputFile], side: Side, options: ReadOptions) -> Iterator[pa.Table]:
    lines = Lines(files, options)
    is_guess = options.format is None and files[0].location.name not in ("text", "text.gz")
    if _tabs_end_ids(lines):
        parts = pc.split_pattern(lines.untrimmed, "\t", max_splits=1)
        if is_guess:
            lines.require(
                pc.invert(pc.match_substring_regex(lines.text, r"\t[^\t]+\t")),
                "more than an id and a text; add a header, or use --format kaldi if the rest is all text",
            )
    else:
        parts = pc.utf8_split_whitespace(lines.text, max_splits=1)
        if is_guess:
            lines.require(
                pc.match_substring_regex(lines.untrimmed, LINE_WITH_ID),
                "the first word does not look like an id; use --format kaldi if it is, else --format lines",
            )
    ids, texts = (pc.utf8_trim_whitespace(field(parts, index)).cast(pa.string()) for index in (0, 1))
    texts = texts.fill_null("")
    lines.require(is_filled(ids), "no id before the tab")
    table = pa.table({"utt_id": ids, "text": texts})
    has_header = len(table) > 0 and count_known_names([ids[0].as_py(), texts[0].as_py()], options) == 2
    yield table.slice(int(has_header))


def _tabs_end_ids(lines: Lines) -> bool:
    """Whether every transcript comes after a tab, in which case an id may hold spaces."""
    has_tab = pc.match_substring(lines.untrimmed, "\t")
    if not pc.any(has_tab).as_py() or not pc.any(pc.match_substring(lines.text, "\t")).as_py():
        return False
    return pc.all(pc.or_(has_tab, pc.invert(pc.match_substring(lines.text, " ")))).as_py()
