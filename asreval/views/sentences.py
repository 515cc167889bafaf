"""Where the sentences of a raw text end, among the tokens that were scored."""

import re
from bisect import bisect_left
from itertools import accumulate

from rapidfuzz.distance import Levenshtein

from asreval.align.explaining import normalize_texts
from asreval.text.profiles import Profile

# A full stop after an initial or a title ends nothing.
_SENTENCE_END = re.compile(
    r"[。！？\n]+|(?:[!?]|(?<!\b[A-Z])(?<!\bMrs)(?<!\b[MD]r)(?<!\bMs)\.)[\"'”’)]*(?:\s|(?=[\u3400-\u9fff]))"
)


def sentence_ends(text: str, tokens: list[str], profile: Profile, lang: str | None) -> set[int]:
    """For each sentence, the number of `tokens` up to its end."""
    cuts = [match.end() for match in _SENTENCE_END.finditer(text)]
    if not cuts or not tokens:
        return set()
    texts = [text[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True)]
    sentences = normalize_texts(texts, profile, lang)
    # Scoring may have respelled some tokens, so the ends are carried over by aligning the two spellings.
    spelled = [token for sentence in sentences for token in sentence]
    blocks = list(Levenshtein.opcodes(spelled, tokens, score_hint=32))
    block_ends, ends = [block.src_end for block in blocks], set()
    for end in accumulate(map(len, sentences)):
        block = blocks[bisect_left(block_ends, end)]
        ends.add(max(block.dest_start, block.dest_end - (block.src_end - end)))
    return ends
