"""Tell the format of an input, and which of its files hold transcripts."""

import re

from asreval.inputs.options import ReadOptions
from asreval.inputs.readers.reading import FORMATS
from asreval.inputs.readers.source import AUDIO_EXTENSIONS, split_name
from asreval.support.errors import AsrevalError, UsageError
from asreval.support.storage import InputFile

_BY_EXTENSION = {name: name for name in FORMATS if name not in ("txt", "lines", "kaldi")} | {
    "parq": "parquet",
    "pq": "parquet",
    "ndjson": "jsonl",
    "xlsm": "xlsx",
    "xls": "xlsx",
    "ods": "xlsx",
}
_SAME_READER = {"jsonl": "json", "tsv": "csv"}
# Formats whose content leaves no doubt.
_EVIDENT = {"parquet", "xlsx", "json", "textgrid", "srt", "vtt", "ctm", "stm"}
_STRAY_EXTENSIONS = AUDIO_EXTENSIONS | {
    *("png", "jpg", "jpeg", "pdf", "html", "md", "log", "yaml", "yml", "toml", "ini", "conf", "py", "sh"),
    *("npy", "npz", "pt", "ark", "scp", "crc", "md5", "zip", "tar", "db", "bak", "rttm", "uem", "glm"),
}
_STRAY_STEM = re.compile(r"README|[Rr]eadme|LICEN[CS]E|~\$.*|(utt|spk|reco)2[a-z_]+")
_KALDI_FOLDER_FILES = ("segments", "frame_shift")


def detect(files: list[InputFile], options: ReadOptions) -> tuple[str, list[InputFile]]:
    """The format of one input (a file, folder or glob), and the files to read."""
    if options.format not in (None, *FORMATS):
        raise UsageError(f"--format: unknown format {options.format!r}; choose from {', '.join(FORMATS)}")
    by_extension: dict[str, list[InputFile]] = {}
    for file in files:
        stem, extension = split_name(file.location.path)
        if len(files) == 1 or not _is_stray(stem, extension):
            by_extension.setdefault(extension, []).append(file)
    if not by_extension or by_extension.keys() <= AUDIO_EXTENSIONS:
        raise AsrevalError(f"{files[0].root}: no transcripts, only files such as {files[0].location.name}")
    if options.format:
        return _as_told(options.format, by_extension, options)
    found = {
        _BY_EXTENSION.get(extension) or _by_content(group, options): group[0]
        for extension, group in by_extension.items()
    }
    if len(set(map(_family, found))) > 1:
        examples = ", ".join(f"{name} ({file.location.name})" for name, file in found.items())
        raise AsrevalError(
            f"{files[0].root}: files of several formats: {examples}. Choose with a glob or with --format"
        )
    return min(found), _merged(list(by_extension.values()))


def _is_stray(stem: str, extension: str) -> bool:
    is_kaldi_table = not extension and stem in _KALDI_FOLDER_FILES
    return extension in _STRAY_EXTENSIONS or is_kaldi_table or _STRAY_STEM.fullmatch(stem) is not None


def _family(format: str) -> str:
    return _SAME_READER.get(format, format)


def _merged(groups: list[list[InputFile]]) -> list[InputFile]:
    return sorted((file for group in groups for file in group), key=str)


def _by_content(files: list[InputFile], options: ReadOptions) -> str:
    from asreval.inputs.readers.sniffing import format_of_content

    return format_of_content(files, options)


def _as_told(
    format: str, by_extension: dict[str, list[InputFile]], options: ReadOptions
) -> tuple[str, list[InputFile]]:
    from asreval.inputs.readers.sniffing import sniff

    named = {extension: _family(_BY_EXTENSION.get(extension, "")) for extension in by_extension}
    for wanted in (_family(format), ""):
        if groups := [group for extension, group in by_extension.items() if named[extension] == wanted]:
            return format, _merged(groups)
    # One --format serves both sides of a run, so it yields where a file's name and content agree on another.
    files = _merged(list(by_extension.values()))
    own, *others = set(named.values())
    if not others and own in _EVIDENT and sniff(files[0], options) == own:
        return own, files
    return format, files
