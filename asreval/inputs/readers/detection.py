"""Tell the format of an input, and which of its files hold transcripts."""

import re

from asreval.inputs.options import ReadOptions
from asreval.inputs.readers.formats import FORMATS
from asreval.inputs.readers.source import AUDIO_EXTENSIONS, is_empty, require_written, split_name
from asreval.support.errors import AsrevalError, UsageError
from asreval.support.storage import InputFile

_BY_EXTENSION = {extension: name for name, format in FORMATS.items() for extension in format.extensions}
_ARCHIVES = ("zip", "tar")
_STRAY_EXTENSIONS = AUDIO_EXTENSIONS | {
    *("png", "jpg", "jpeg", "pdf", "html", "md", "log", "yaml", "yml", "toml", "ini", "conf", "py", "sh"),
    *("npy", "npz", "pt", "ark", "scp", "crc", "md5", "db", "bak", "rttm", "uem", "glm", *_ARCHIVES),
}
_STRAY_NAME = re.compile(
    r"(README|[Rr]eadme|LICEN[CS]E)(\.(txt|TXT|rst))?|~\$.*"
    r"|(utt|spk|reco)2[a-z_]+|segments|frame_shift|feats_type|audio_format"  # Kaldi's and ESPnet's
)
_KALDI_SPLIT = re.compile(r"(.*)/split\d+(?:utt)?/\d+/[^/]+")

_Groups = dict[str, list[InputFile]]  # by extension


def detect(files: list[InputFile], options: ReadOptions) -> tuple[str, list[InputFile]]:
    """The format of one input (a file, folder or glob), and the files to read."""
    if options.format not in (None, *FORMATS):
        raise UsageError(f"--format: unknown format {options.format!r}; choose from {', '.join(FORMATS)}")
    groups: _Groups = {}
    for file in files if len(files) == 1 else _without_strays(files):
        groups.setdefault(split_name(file.location.path)[1], []).append(file)
    if not groups or groups.keys() <= AUDIO_EXTENSIONS:
        raise AsrevalError(f"{files[0].root}: no transcripts, only files such as {files[0].location.name}")
    format, chosen = _as_told(options.format, groups, options) if options.format else _as_found(groups, options)
    if len(chosen) > 1 and not FORMATS[format].may_be_empty:
        require_written(chosen)
    return format, chosen


def _without_strays(files: list[InputFile]) -> list[InputFile]:
    paths = {file.location.path for file in files}
    kept = []
    for file in files:
        stem, extension = split_name(file.location.path)
        if extension in _ARCHIVES and split_name(stem)[1] in _BY_EXTENSION:
            raise AsrevalError(f"{file}: an archive of transcripts cannot be read; unpack it, or choose with a glob")
        # Kaldi copies a data folder's rows into split2/1/, split2/2/ and so on.
        is_copy = (split := _KALDI_SPLIT.fullmatch(file.location.path)) and f"{split[1]}/text" in paths
        is_stray = extension in _STRAY_EXTENSIONS or _STRAY_NAME.fullmatch(file.location.name)
        if not (is_copy or is_stray or _is_empty_part(file)):
            kept.append(file)
    return kept


def _is_empty_part(file: InputFile) -> bool:
    """Spark writes 0 bytes for a partition with no rows, and marks the folder when the job has succeeded."""
    folder, _, name = file.location.path.rpartition("/")
    return name.startswith("part-") and is_empty(file) and file.location.at(f"{folder}/_SUCCESS").exists()


def _as_found(groups: _Groups, options: ReadOptions) -> tuple[str, list[InputFile]]:
    found = {_BY_EXTENSION.get(ending) or _by_content(group, options): group[0] for ending, group in groups.items()}
    if len(set(map(_reader, found))) > 1:
        examples = ", ".join(f"{name} ({file.location.name})" for name, file in found.items())
        root = next(iter(found.values())).root
        raise AsrevalError(f"{root}: files of several formats: {examples}. Choose with a glob or with --format")
    return min(found), _merged(list(groups.values()))


def _by_content(files: list[InputFile], options: ReadOptions) -> str:
    from asreval.inputs.readers.sniffing import format_of_content

    return format_of_content(files, options)


def _as_told(format: str, groups: _Groups, options: ReadOptions) -> tuple[str, list[InputFile]]:
    from asreval.inputs.readers.sniffing import sniff

    named = {extension: _reader(_BY_EXTENSION.get(extension)) for extension in groups}
    unnamed = [group for extension, group in groups.items() if not named[extension]]
    if fitting := [group for extension, group in groups.items() if named[extension] == _reader(format)]:
        # A shard that has lost its extension is not passed over.
        alike = [group for group in unnamed if _reader(sniff(group[0], options)) == _reader(format)]
        return format, _merged(fitting + alike)
    if unnamed:
        return format, _merged(unnamed)
    # One --format serves both sides of a run, so it yields where a file's name and content agree on another.
    files = _merged(list(groups.values()))
    own = min(_BY_EXTENSION[extension] for extension in groups)
    readers = {*named.values(), _reader(sniff(files[0], options))} if FORMATS[own].is_evident else set()
    return (own if len(readers) == 1 else format), files


def _reader(format: str | None) -> str | None:
    """Formats that one module reads may be mixed."""
    return (FORMATS[format].module or format) if format in FORMATS else None


def _merged(groups: list[list[InputFile]]) -> list[InputFile]:
    return sorted((file for group in groups for file in group), key=str)
