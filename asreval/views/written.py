"""How a text as it was written lines up with the tokens that were scored."""

import re
from bisect import bisect_left, bisect_right
from itertools import accumulate

from rapidfuzz.distance import Levenshtein

from asreval.align.explaining import normalize_texts
from asreval.text.profiles import Profile
from asreval.views.alignment import Line, Side

# A full stop after an initial or a title ends nothing.
_SENTENCE_END = re.compile(
    r"[。！？\n]+|(?:[!?]|(?<!\b[A-Z])(?<!\bMrs)(?<!\b[MD]r)(?<!\bMs)\.)[\"'”’)]*(?:\s|(?=[\u3400-\u9fff]))"
)
_FEW_WORDS = re.compile(r".{1,12}\S{0,12}\s*", re.DOTALL)


def sentence_ends(line: Line, side: Side, profile: Profile) -> set[int]:
    """For each sentence, the number of tokens up to its end."""
    cuts = [match.end() for match in _SENTENCE_END.finditer(line.row[side] or "")]
    return set(_tokens_before(cuts, line, side, profile))


class Passages:
    """Finds the written passage behind a stretch of tokens, to within a few words."""

    def __init__(self, line: Line, side: Side, profile: Profile) -> None:
        self._text = line.row[side] or ""
        cuts = [match.end() for match in _FEW_WORDS.finditer(self._text)][:-1]
        self._cuts = [0, *cuts, len(self._text)]
        self._counts = [0, *_tokens_before(cuts, line, side, profile), len(line.tokens[side])]

    def of(self, tokens: range) -> str:
        first = self._cuts[bisect_right(self._counts, tokens.start) - 1]
        last = self._cuts[bisect_left(self._counts, tokens.stop)]
        return "… " * (first > 0) + self._text[first:last].strip() + " …" * (last < len(self._text))


def _tokens_before(cuts: list[int], line: Line, side: Side, profile: Profile) -> list[int]:
    """For each place in the text, how many tokens come before it."""
    text, tokens = line.row[side], line.tokens[side]
    if not cuts or not tokens:
        return [0] * len(cuts)
    texts = [text[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True)]
    pieces = normalize_texts(texts, profile, line.row["lang"])
    # Scoring may have respelled some tokens, so the counts are carried over by aligning the two spellings.
    spelled = [token for piece in pieces for token in piece]
    blocks = list(Levenshtein.opcodes(spelled, tokens, score_hint=32))
    block_ends, counts = [block.src_end for block in blocks], []
    for end in accumulate(map(len, pieces[:-1])):
        block = blocks[bisect_left(block_ends, end)]
        counts.append(max(block.dest_start, block.dest_end - (block.src_end - end)))
    return counts
