"""Ids and recordings that the two sides spell differently."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from asreval.inputs.readers.source import split_name


class Name(NamedTuple):
    """An id or a recording's name and, where the row is one channel of a recording, those two."""

    text: str
    recording: str | None = None
    channel: str | None = None

    def spellings(self, as_file: bool) -> list[str]:
        found = [self.text]
        if self.recording and self.channel:
            found += [f"{self.recording}{joint}{self.channel}" for joint in "_-"]
        if as_file:
            found.append(split_name(self.text + ".")[0].rpartition("\\")[2])
        return list(dict.fromkeys(spelling.casefold() for spelling in found))


def counterparts(refs: Sequence[Name], hyps: Sequence[Name], as_files: bool) -> dict[Name, str]:
    """For each hypothesis that shares a spelling with just one reference, and has no rival for it, that one's name.

    Letter case does not count, and `as_files`, neither do folders and audio extensions.
    """
    exact = {name.text for name in refs}
    owners = defaultdict(set)
    for name in refs:
        for spelling in name.spellings(as_files):
            owners[spelling].add(name.text)
    found = {}
    for name in hyps:
        candidates = next((owners[spelling] for spelling in name.spellings(as_files) if spelling in owners), set())
        if name.text in exact or len(candidates) == 1:
            found[name] = name.text if name.text in exact else min(candidates)
    claims = Counter(theirs for _, theirs in {(name.text, theirs) for name, theirs in found.items()})
    return {name: theirs for name, theirs in found.items() if claims[theirs] == 1 or name.text == theirs}
