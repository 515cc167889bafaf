"""Integer ids for tokens, and what array operations need to know of each."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa

from asreval.support.arrays import Array, strings, to_arrow
from asreval.text.characters import is_han
from asreval.text.growing import GrowingColumns

ROW_END = 1  # the id of the piece, the form and the token that close every row; no token has id 0
HASH_MODULUS = 2_147_483_629


class Tokens:
    def __init__(self, stands_alone: Callable[[str], bool]) -> None:
        self._stands_alone = stands_alone
        self.words = ["", ""]
        self.ids: dict[str, int] = {}
        self._columns = GrowingColumns(length=np.int32, han=bool, alone=bool, hash=np.int64, shift=np.int64)
        self._described = 0
        self._texts = strings([])  # each token bare, then with a space

    def id(self, token: str) -> int:
        number = self.ids.get(token)
        if number is None:
            number = self.ids[token] = len(self.words)
            self.words.append(token)
        return number

    def add_new(self, tokens: list[str]) -> None:
        self.ids.update(zip(tokens, range(len(self.words), len(self.words) + len(tokens)), strict=True))
        self.words += tokens

    def __getitem__(self, column: str) -> Array:
        """`length`, `han`, `alone`, `hash` or `shift`.

        Two joined words have hash(first) * shift(second) + hash(second). A token that stands alone has shift 0.
        """
        if self._described < len(self.words):
            add = self._columns.append
            for token in self.words[self._described :]:
                if not token.isascii() and self._stands_alone(token[0]):
                    add((len(token), is_han(token[0]), True, 0, 0))
                else:
                    data = token.encode()
                    shift = (1 << 8 * len(data)) % HASH_MODULUS if token else 0
                    add((len(token), False, False, int.from_bytes(data) % HASH_MODULUS, shift))
            self._described = len(self.words)
        return self._columns[column]

    def texts(self, tokens: Array, spaced: Array | None = None) -> pa.Array:
        """The tokens as strings, with a space after those that are `spaced`."""
        if len(self._texts) < 2 * len(self.words):
            both = [text for token in self.words[len(self._texts) // 2 :] for text in (token, token and token + " ")]
            self._texts = pa.concat_arrays([self._texts, strings(both)])
        return self._texts.take(to_arrow(2 * tokens if spaced is None else 2 * tokens + spaced))
