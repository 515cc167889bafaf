"""Tell a format from the first bytes of files whose names do not."""

import re

from asreval.inputs.options import ReadOptions
from asreval.inputs.readers.formats import FORMATS
from asreval.inputs.readers.source import opened, read_head, stem
from asreval.inputs.readers.tabular.header import count_known_names
from asreval.support.errors import AsrevalError
from asreval.support.storage import InputFile

# An id has a digit or an underscore in it, or a tab after it. The reader holds every line to this.
LINE_WITH_ID = r"^\s*([^\s\d_]*[\d_]|\S[^\t]*\t)"

_SAMPLED_FILES = 8
_SAMPLED_LINES = 200
_MAGIC_BYTES = 100
_TRN_ID = re.compile(r"\((\S+)\)$")
# First words that have a digit and yet are speech: $10, 3rd, 5G, 24-hour, COVID-19, B2B, 2008年.
_SPOKEN = re.compile(
    r"\W?\d[\d.,:]*([%A-Za-z]{0,2}|-[A-Za-z]+)\W?|[A-Z]{2,}-\d\d?|[A-Z]\d[A-Z]|(?i:mp[34]|co2|covid-?19)"
    r"|.*[^\0-\x7f]\D*|.*[,.?!]"
)

# What `sniff` says of text in no format of its own.
_EMPTY, _ONE_SENTENCE, _SENTENCES, _ONE_ID_LINE = "empty", "one sentence", "sentences", "one line with an id"


def format_of_content(files: list[InputFile], options: ReadOptions) -> str:
    step = -(-len(files) // _SAMPLED_FILES)
    kinds = {sniff(file, options) for file in files[::step]} - {_EMPTY}
    if len(files) == 1 and kinds == {_ONE_ID_LINE}:
        return "kaldi"
    if len(files) == 1 and not kinds:
        raise AsrevalError(f"{files[0]}: the file is empty; for one utterance with no words, use --format txt")
    one_utterance_each = {_ONE_SENTENCE} if len(files) == 1 else {_ONE_SENTENCE, _SENTENCES, _ONE_ID_LINE}
    if kinds <= one_utterance_each and kinds != {_ONE_ID_LINE}:
        return "txt"
    if kinds - {_ONE_ID_LINE} == {"kaldi"}:
        return "kaldi"
    if len(kinds) == 1 and not kinds & {_SENTENCES, _ONE_ID_LINE}:
        return kinds.pop()
    raise AsrevalError(
        f"{files[0]}: cannot tell whether the lines start with an id. Use --format kaldi if they do, "
        "--format lines to pair bare sentences by line number, or --format txt if a file is one utterance"
    )


def sniff(file: InputFile, options: ReadOptions) -> str:
    """A file's format, or else the kind of plain text that it holds."""
    with opened(file) as stream:
        first_bytes = stream.read(_MAGIC_BYTES).replace(b"\0", b"")
    for name, format in FORMATS.items():
        if format.magic and re.match(format.magic, first_bytes):
            return name
    text = read_head(file, options).lstrip()
    lines = [line for line in text.split("\n") if line.strip() and not line.startswith(";;")][:_SAMPLED_LINES]
    if not lines:
        return _EMPTY
    for name, format in FORMATS.items():
        if (format.opening and re.match(format.opening, text)) or _is_every_line(format.every_line, lines):
            return name
    if any(count_known_names(re.split(r"[\t,;|]", line), options) > 1 for line in lines[:5]):
        return "csv"
    has_ids = file.location.name in ("text", "text.gz") or _start_with_ids(lines)
    if _end_with_ids(lines) and not has_ids:
        return "trn"
    if has_ids and not _end_with_ids(lines):
        return "kaldi" if len(lines) > 1 or lines[0].split()[0] == stem(file) else _ONE_ID_LINE
    if len(lines) > 1 or has_ids:
        return _SENTENCES
    return "kaldi" if re.match(rf"(?=\S*\d){re.escape(stem(file))}\s+\S", lines[0]) else _ONE_SENTENCE


def _is_every_line(pattern: str | None, lines: list[str]) -> bool:
    """Whether the lines fit a pattern, with times that are not all whole numbers."""
    fit = pattern is not None and all(re.fullmatch(pattern, line.strip()) for line in lines)
    return fit and any(re.search(r"\d\.\d", line) for line in lines)


def _end_with_ids(lines: list[str]) -> bool:
    """Whether the lines are trn. A last line that is cut short does not count: the reader will name it."""
    ids = [found[1] for line in lines if (found := _TRN_ID.search(line.rstrip()))]
    if len(ids) <= len(lines) / 2:
        return False
    return all(re.search(r"\d", id) for id in ids) or len(set(ids)) == len(lines) > 2


def _start_with_ids(lines: list[str]) -> bool:
    if all("\t" in line.strip() or " " not in line.strip() for line in lines) and "\t" in "".join(lines):
        return True
    firsts = [line.split()[0] for line in lines]
    if all(re.fullmatch(r"[0-9]{1,18}", first) for first in firsts):
        numbers = sorted(map(int, firsts))
        count_up = len(numbers) > 1 and numbers == list(range(numbers[0], numbers[0] + len(numbers)))
        return count_up or any(re.match(r"0\d|\d{6}", first) for first in firsts) or len(set(firsts)) > 20
    likely = [first for first in firsts if re.match(LINE_WITH_ID, first) and not _SPOKEN.fullmatch(first)]
    has_text = any(len(line.split()) > 1 for line in lines)
    # With most lines in favour, the reader points at any line that has no id.
    return len(likely) > len(lines) * 2 / 3 and (has_text or all(map(str.isascii, firsts)))
