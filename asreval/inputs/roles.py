"""Which column of an input plays which role."""

from collections.abc import Mapping
from typing import Literal

import pyarrow as pa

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
    "speaker": [{"speaker", "speaker_id"}],
    "recording": [{"recording", "recording_id"}],
    "duration": [{"duration"}],
    "keywords": [{"keywords"}],
}
# Names that do not say which side they hold.
_ANY_TEXT = [{"text"}, {"transcript", "transcription", "sentence"}]
_ANY_WORDS = [{"words"}]

ROLES = tuple(_NAMES)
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
    if repeated := {name for name in schema.names if schema.names.count(name) > 1}:
        raise AsrevalError(f"{source}: more than one column is called {min(repeated)!r}")
    sides = {"paired": ["ref", "hyp"], "metadata": []}.get(side, [side])
    wanted = [role for role in ROLES if role[:3] not in ("ref", "hyp") or role[:3] in sides]
    roles: dict[str, ColumnPath] = {}
    for role in wanted:
        if role in given and (path := find_column(schema, given[role])):
            roles[role] = path
        elif role in given and (side == "paired" or role[:3] in sides):
            raise AsrevalError(f"{source}: no column {given[role]!r} for --column {role}; {found}")

    def fill(role: str, tiers: list[set[str]]) -> None:
        for tier in tiers if role not in roles else []:
            names = [n for n in schema.names if comparable(n) in tier and (n,) not in roles.values()]
            if len(names) > 1:
                raise AsrevalError(
                    f"{source}: columns {names[0]!r} and {names[1]!r} could both be {role}; "
                    f"choose with --column {role}=NAME"
                )
            if names:
                roles[role] = (names[0],)
                return

    for role in wanted:
        tiers = _NAMES[role]
        if role == "ref" and {comparable(name) for name in schema.names} >= {"text", "pred_text"}:
            tiers = [tiers[0] | {"text"}, *tiers[1:]]
        fill(role, tiers)
    open_sides = [name for name in sides if name not in roles]
    if len(open_sides) == 1:
        fill(open_sides[0], _ANY_TEXT)
    if len(sides) == 1 and (words := find_column(schema, "words")):
        holds_text = pa.types.is_string(type_at(schema, words))
        fill(side if holds_text else f"{side}_words", _ANY_WORDS)
    for name in sides:
        if name not in roles and f"{name}_words" not in roles:
            raise AsrevalError(f"{source}: no {name} column; {found}. Name it with --column {name}=NAME")
    return roles
