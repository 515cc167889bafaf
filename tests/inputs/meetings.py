"""Builders of meetings for the tests of matching."""

import random

import asreval

_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
_WORDS = ["the", "of", "and", "we", *(first + second + "x" for first in _SYLLABLES[:30] for second in _SYLLABLES)]


def segment(speaker, start, end, words, recording="m"):
    return {"session_id": recording, "speaker": speaker, "start_time": start, "end_time": end, "words": words}


def meeting(seed, turns=60, recording="m"):
    """Turns of four speakers, of which many overlap, with words as unevenly frequent as in speech."""
    draw, time, segments = random.Random(seed), 0.0, []
    for turn in range(turns):
        words = draw.choices(_WORDS, [1 / rank for rank in range(2, len(_WORDS) + 2)], k=draw.randint(1, 14))
        length = 0.35 * len(words)
        segments.append(segment(f"s{turn % 4}", round(time, 2), round(time + length, 2), " ".join(words), recording))
        time += length * draw.uniform(0.5, 1.2)
    return segments


def cut_every(size, segments):
    """The same speech in segments of so many words."""
    cut = []
    for said in segments:
        words, start = said["words"].split(), said["start_time"]
        step = (said["end_time"] - start) / len(words)
        for first in range(0, len(words), size):
            part = words[first : first + size]
            times = {"start_time": start + first * step, "end_time": start + (first + len(part)) * step}
            cut.append(said | times | {"words": " ".join(part)})
    return cut


def misheard(seed, segments, share=0.15):
    draw = random.Random(seed)

    def hear(word):
        return (
            word if draw.random() > share else draw.choice(["", draw.choice(_WORDS), f"{word} {draw.choice(_WORDS)}"])
        )

    heard = [said | {"words": " ".join(" ".join(map(hear, said["words"].split())).split())} for said in segments]
    return [said for said in heard if said["words"]]


def rows_of(ref, hyp, **options):
    """The rows of `utterances`, in the order of their ids."""
    return asreval.evaluate(ref=ref, hyp=hyp, **options).table("utterances").sort_by("utt_id").to_pylist()


def dealt(ref, hyp, **options):
    return [row["hyp"] for row in rows_of(ref, hyp, **options)]


def errors(ref, hyp, **options):
    return sum(row["errors"] for row in rows_of(ref, hyp, **options))
