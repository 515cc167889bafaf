"""Every input format. A new one is a module with `read`, and a line here."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Format:
    """`module` has `read(files, side, options)`, which yields the rows as one table or several."""

    module: str
    extensions: tuple[str, ...] = ()
    # Patterns that leave no doubt of the format, whatever a file is called.
    magic: bytes | None = None  # the first bytes, less any NUL, so that UTF-16 fits too
    opening: str | None = None  # the start of the text
    every_line: str | None = None
    # Whether a file of 0 bytes stands for silence. Otherwise it is a shard that was never written.
    may_be_empty: bool = False

    @property
    def is_evident(self) -> bool:
        return bool(self.magic or self.opening or self.every_line)


_CTM_LINE = r"\S+\s+\S+\s+([\d.]+|\*)\s+([\d.]+|\*)\s+\S+(\s+(-?[\d.]+|NA)(\s+\S+){0,2})?"
_STM_LINE = r"\S+\s+\w{1,2}\s+\S+\s+[\d.]+\s+[\d.]+(\s.*)?"
_PRAAT_MAGIC = rb'(?s).{0,3}(File type *= *"ooText|"ooText|ooBinaryFile|"Praat chronological)'
_JSON_OPENING = r'\{\s*["}]|\[\s*[\[{"\]]'

FORMATS = {
    "parquet": Format("", ("parquet", "parq", "pq"), magic=b"PAR1"),  # the engines read it
    "json": Format("tabular.json_files", ("json",), opening=_JSON_OPENING, may_be_empty=True),
    "jsonl": Format("tabular.json_files", ("jsonl", "ndjson"), opening=_JSON_OPENING),
    "csv": Format("tabular.delimited", ("csv",)),
    "tsv": Format("tabular.delimited", ("tsv",)),
    "xlsx": Format("tabular.xlsx", ("xlsx", "xlsm", "xls", "ods"), magic=b"PK\x03\x04"),
    "kaldi": Format("plain.kaldi"),
    "trn": Format("nist.trn", ("trn",)),
    "txt": Format("plain.txt", may_be_empty=True),
    "lines": Format("plain.bare_lines"),
    "ctm": Format("nist.ctm", ("ctm",), every_line=_CTM_LINE, may_be_empty=True),
    "stm": Format("nist.stm", ("stm",), every_line=_STM_LINE),
    "textgrid": Format("timed_text.textgrid", ("textgrid",), magic=_PRAAT_MAGIC),
    "srt": Format("timed_text.subtitles", ("srt",), opening=r"\d+\s*\n\d+:\d+:\d+[,.]\d+ *-->", may_be_empty=True),
    "vtt": Format("timed_text.subtitles", ("vtt",), opening="WEBVTT", may_be_empty=True),
    "nlp": Format("timed_text.rev_nlp", ("nlp",), opening=r"token\|speaker\|"),
}
