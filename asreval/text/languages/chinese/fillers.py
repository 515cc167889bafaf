"""Whether a character that can be a filler stands where it is one."""

from functools import lru_cache
from typing import Any

from asreval.text.characters import is_han


@lru_cache(maxsize=4096)
def is_word(text: str) -> bool:
    """Whether jieba's dictionary has these two or more characters."""
    import rjieba

    return len(text) > 1 and text in rjieba.cut_all(text)


class Fillers:
    """The lists are explained in `words.toml`. `before` and `after` are up to two Han characters each."""

    def __init__(self, lists: dict[str, Any]) -> None:
        self.always: str = lists["always"]
        self.by_place: str = "".join(
            lists[place] for place in ("anywhere", "closing", "after_word", "between", "alone")
        )
        self._lists = lists
        self._openers, self._before_pause = tuple(lists["openers"]), tuple(lists["before_pause"])

    def has_place(self, before: str, run: str, after: str) -> bool:
        """Whether a run of one character stands where a filler would."""
        character, lists = run[0], self._lists
        if character in lists["anywhere"] or (len(run) > 1 and character in lists["laughter"]):
            return True
        if character in lists["between"] and {before[-1:], after[:1]} <= set(lists["numerals"]):
            return True
        if not (self._is_pause(after[:1]) or after.startswith(self._openers)):
            return False
        if character in lists["closing"] or self._is_pause(before[-1:]):
            return True
        if character in lists["alone"] or len(run) > 1:
            return False
        return before.endswith(self._before_pause) or (character in lists["after_word"] and is_word(before))

    def stays(self, before: str, run: str, after: str) -> bool:
        """Whether it may be a word, or part of one, even in such a place."""
        if run[0] in self._lists["never_dropped"]:
            return True
        if any(run[0] in word and word in before + run + after for word in self._lists["words"]):
            return True
        longer = {before[start:] + run + after[:end] for start in range(3) for end in range(3)} - {run}
        # The dictionary has phrases such as 好呀, so it is not asked about characters that are hardly ever words.
        fillers = self.always + self.by_place
        return run[0] not in self._lists["anywhere"] and any(is_word(word) for word in longer if word.strip(fillers))

    def _is_pause(self, character: str) -> bool:
        return not character or character in self.always or character in self._lists["anywhere"]


def han_around(text: str, start: int, end: int) -> tuple[str, str]:
    """Up to two Han characters on each side."""
    before, after = text[max(start - 2, 0) : start], text[end : end + 2]
    while not all(map(is_han, before)):
        before = before[1:]
    while not all(map(is_han, after)):
        after = after[:-1]
    return before, after
