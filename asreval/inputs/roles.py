"""Which column of an input plays which role."""

from collections.abc import Callable, Iterable, Mapping
from typing import Literal

import pyarrow as pa

from asreval.inputs.words import holds_words
from asreval.support.errors import AsrevalError

Side = Literal["paired", "ref", "hyp", "metadata"]
ColumnPath = tuple[str, ...]

# For each role, names in tiers. The first tier with a match decides; two matches within it are an error.
_NAMES: dict[str, list[set[str]]] = {
    "utt_id": [{"utt_id", "id", "uttid", "utterance_id", "utt"}, {"audio_filepath"}, {"key"}],
    "ref": [{"ref", "reference", "references", "ref_text", "ground_truth"}, {"target"}],
    "hyp": [{"hyp", "hypothesis", "hyp_text", "pred_text", "prediction", "predictions", "pred"}],
    "ref_words": [{"ref_words"}],
    "hyp_words": [{"hyp_words"}],
    "system": [{"system"}],
    "dataset": [{"dataset"}],
    "lang": [{"lang", "language"}],
    "speaker": [{"speaker", "speaker_id"}, {"ref_speaker"}, {"client_id"}],
    "hyp_speaker": [{"hyp_speaker"}, {"pred_speaker"}],
    "recording": [{"recording", "recording_id"}],
    "duration": [{"duration"}],
    "keywords": [{"keywords"}],
}
# Roles whose names are also used for other things. The first column that can hold the role fills it.
_COMMON_NAMES = {
    "start": ("start", "start_time", "begin_time", "begin"),
    "end": ("end", "end_time"),
    "channel": ("channel",),
    "audio": (
        "audio_filepath",
        "audio",
        "audio.path",
        "audio_path",
        "audio_file",
        "audio_url",
        "wav",
        "wav_path",
        "path",
        "file",
    ),
    "offset": ("offset", "audio_offset"),
    "source_file": ("source_file",),
}
_SESSIONS = [{"session_id"}, {"meeting_id"}]  # recordings, where the rows are segments
# Names that do not say which side they hold.
_ANY_TEXT = [{"text"}, {"transcript", "transcription", "sentence"}]
_ANY_WORDS = [{"words"}]

ROLES = (*_NAMES, *_COMMON_NAMES, "entities", "cues")
KNOWN_NAMES = frozenset().union(*(tier for tiers in (*_NAMES.values(), _ANY_TEXT, _ANY_WORDS) for tier in tiers))


def comparable(name: str) -> str:
    """A column's name, less the differences of letter case and spacing that people type."""
    return "_".join(name.lower().replace("-", " ").split())


def find_column(schema: pa.Schema, name: str) -> ColumnPath | None:
    """The column called `name`, or else the nested field that its dots lead to."""
    return _find(list(schema), name)


def _find(fields: list[pa.Field], name: str) -> ColumnPath | None:
    for same in (str, comparable):
        for field in fields:
            if same(field.name) == same(name):
                return (field.name,)
    for field in fields:
        head = field.name.lower() + "."
        is_parent = pa.types.is_struct(field.type) and name.lower().startswith(head)
        if is_parent and (rest := _find(list(field.type), name[len(head) :])):
            return (field.name, *rest)
    return None


def type_at(schema: pa.Schema, path: ColumnPath) -> pa.DataType:
    kind = schema.field(path[0]).type
    for name in path[1:]:
        kind = kind.field(name).type
    return kind


def find_roles(schema: pa.Schema, side: Side, given: Mapping[str, str], source: str) -> dict[str, ColumnPath]:
    """Map each role that the input fills to its column. `given` holds the user's `--column` choices."""
    found = f"columns found: {', '.join(schema.names) or 'none'}"
    if len(set(schema.names)) < len(schema.names):
        repeated = min(name for name in schema.names if schema.names.count(name) > 1)
        raise AsrevalError(f"{source}: more than one column is called {repeated!r}")
    sides = {"paired": ["ref", "hyp"], "metadata": []}.get(side, [side])
    wanted = [role for role in ROLES if role[:3] not in ("ref", "hyp") or role[:3] in sides]
    roles = _Roles(schema, source)
    for role in wanted:
        if role in given and (path := find_column(schema, given[role])):
            roles[role] = path
        elif role in given and (side == "paired" or role in (side, f"{side}_words")):
            raise AsrevalError(f"{source}: no column {given[role]!r} for --column {role}; {found}")
    for role in filter(_NAMES.__contains__, wanted):
        is_nemo_reference = role == "ref" and roles.has_columns("text", "pred_text")
        roles.fill(role, [_NAMES[role][0] | {"text"}] if is_nemo_reference else _NAMES[role])
    roles.fill_transcripts(sides)
    roles.fill_places(side)
    for name in sides:
        if name not in roles and f"{name}_words" not in roles:
            raise AsrevalError(f"{source}: no {name} column; {found}. Name it with --column {name}=NAME")
    return dict(roles)


class _Roles(dict[str, ColumnPath]):
    def __init__(self, schema: pa.Schema, source: str) -> None:
        self._schema, self._source = schema, source
        self._comparable = {name: comparable(name) for name in schema.names}

    def has_columns(self, *names: str) -> bool:
        return set(self._comparable.values()) >= set(names)

    def fill(self, role: str, tiers: list[set[str]]) -> None:
        for tier in tiers if role not in self else []:
            names = [name for name, plain in self._comparable.items() if plain in tier and (name,) not in self.values()]
            if len(names) > 1:
                raise AsrevalError(
                    f"{self._source}: columns {names[0]!r} and {names[1]!r} could both be {role}; "
                    f"choose with --column {role}=NAME"
                )
            if names:
                self[role] = (names[0],)
                return

    def fill_if(self, role: str, names: Iterable[str], fits: Callable[[pa.DataType], bool]) -> None:
        known = (name for name in names if name.partition(".")[0] in self._comparable.values())
        for path in (find_column(self._schema, name) for name in known if role not in self):
            if path and fits(type_at(self._schema, path)):
                self[role] = path

    def fill_transcripts(self, sides: list[str]) -> None:
        open_sides = [name for name in sides if name not in self]
        if len(open_sides) == 1:
            self.fill(open_sides[0], _ANY_TEXT)
        if len(sides) == 1:
            self.fill_if(sides[0], ["words"], _is_text)
            self.fill_if(f"{sides[0]}_words", ["words"], lambda kind: not _is_text(kind))
            self.fill_if("cues", ["cues"], holds_words)
        if sides:  # NeMo's name for the words that it heard
            self.fill_if(f"{sides[-1]}_words", ["word"], holds_words)

    def fill_places(self, side: Side) -> None:
        if "recording" in self and pa.types.is_nested(type_at(self._schema, self["recording"])):
            del self["recording"]  # Lhotse's description of the audio, not a name
        for role, names in _COMMON_NAMES.items():
            self.fill_if(role, names, _is_text if role == "audio" else _is_plain)
        self.fill_if("entities", ["entities"], lambda kind: True)
        if "start" in self or (side in ("ref", "hyp") and "utt_id" not in self):
            self.fill("recording", _SESSIONS)
        # Common Voice. In other manifests that hold both sides, rows need no id, and a path may repeat.
        if "recording" not in self and (side != "paired" or self.has_columns("sentence")):
            self.fill_if("utt_id", ["path"], _is_text)


def _is_text(kind: pa.DataType) -> bool:
    kind = kind.value_type if pa.types.is_dictionary(kind) else kind
    return kind in (pa.string(), pa.large_string(), pa.string_view())


def _is_plain(kind: pa.DataType) -> bool:
    return not pa.types.is_nested(kind) and (pa.types.is_duration(kind) or not pa.types.is_temporal(kind))
