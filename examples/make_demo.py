"""Writes the demo manifest: made-up sentences, with errors and word times drawn from a seed."""

import argparse
import json
import random
import re
from pathlib import Path
from typing import Any

# `said/heard` is a likely mistake. `spoken=written` is no mistake: one phrase in two forms.
SENTENCES = {
    ("assistant", "zh"): [
        "嗯 帮我 给 {李珊}/李山 打个 电话。",
        "明天 上午 八点=8点 提醒我 去 机场/鸡场。",
        "把 客厅的 空调 调到/掉到 二十六=26 度。",
        "从 杭州/航州 到 南京 的 高铁 还有 票吗？",
        "呃 播放 {周晓雯}/周小文 的 新歌/新课。",
        "今天 下雨的 概率 是 百分之三十=30%。",
        "附近 有没有 安静/干净 一点的 咖啡店？",
    ],
    ("assistant", "en"): [
        "Um, set a timer/time for fifteen=15 minutes.",
        "Call {Maren}/Marin and say I_am=I'm running late.",
        "What is the weather/whether like in Lisbon/listen?",
        "Add flour/flower and two=2 lemons to my list.",
        "Turn the kitchen lights/light down to forty_percent=40%.",
        "Uh, when is my/the next flight to Oslo/also?",
    ],
    ("support", "en"): [
        "I was charged/charge twenty_dollars=$20 twice. Can you check?",
        "The router/route drops the signal every night/knight.",
        "Uh, I would like a refund/fund for that order.",
        "Your parcel/partial left the depot on Monday.",
        "This is {Tobias}/Tobia from billing/building. How can I help?",
    ],
    ("support", "zh"): [
        "我的 订单 还 没有 发货/发火。 请 帮我 查一下。",
        "退款/推广 会在 三=3 个 工作日 内 到账/到帐。",
        "嗯 这个 套餐 每月 五十八=58 元。",
        "发票 的 抬头 写错了， 需要 重开/从开。",
    ],
    ("meetings", "zh"): [
        "这个 feature/future 下周 可以 上线/上限 吗？",
        "我们 先 review 一下 {王骏}/王军 的 方案。",
        "呃 新的 model/modal 延迟 降了 百分之十二=12%。",
        "deadline 是 周五/中午， 记得 更新 dashboard。",
        "二零二五年=2025年 的 roadmap 还在 讨论。",
    ],
}
SPEAKERS, UTTERANCES_EACH = 12, 10
ACCENTS = {"northern": 0.8, "southern": 1.4, "coastal": 1.0}  # how much harder each is
# The chance of a likely mistake, and the lag and spread of word times in seconds.
SYSTEMS = {"baseline": (0.5, 0.03, 0.05), "candidate": (0.24, 0.005, 0.03)}
FILLERS = {"嗯", "呃", "Um,", "Uh,"}
STRAY_WORDS = {"zh": ["的", "了", "就"], "en": ["the", "a", "and"]}
HAN = "[\u3000-\u9fff\uff00-\uffef]"

Word = dict[str, Any]


def timed(text: str, start: float, end: float) -> Word:
    return {"word": text, "start": round(max(start, 0), 2), "end": round(max(end, start + 0.02, 0.02), 2)}


def spoken(sentence: str, pace: random.Random) -> list[Word]:
    words, clock = [], pace.uniform(0.1, 0.5)
    for item in sentence.split():
        said = re.sub(r"[/=][\w$%']+", "", item).replace("_", " ")
        length = (0.1 + 0.055 * len(said.encode())) * pace.uniform(0.8, 1.3)
        words.append(timed(said, clock, clock + length))
        clock += length + pace.choice([0, 0, 0.05, 0.2])
    return words


def heard(sentence: str, said: list[Word], lang: str, system: str, ease: float, luck: random.Random) -> list[Word]:
    chance, lag, spread = SYSTEMS[system]
    chance, words = chance / ease, []
    for item, word in zip(sentence.split(), said, strict=True):
        text = word["word"]
        if "=" in item or ("/" in item and luck.random() < chance):
            text = re.split("[/=]", item)[1]
        elif luck.random() < (0.6 if item in FILLERS else chance / 14):
            continue
        start, end = (word[edge] + luck.gauss(lag, spread) for edge in ("start", "end"))
        words.append(timed(re.sub("[{}.,?。，？]", "", text).lower(), start, end))
        if luck.random() < chance / 25:
            words.append(timed(luck.choice(STRAY_WORDS[lang]), end, end + 0.08))
    return words


def repeated(phrase: list[str], start: float) -> list[Word]:
    return [timed(text, start + 0.2 * at, start + 0.2 * (at + 1)) for at, text in enumerate(phrase)]


def text_of(words: list[Word]) -> str:
    return re.sub(f"(?<={HAN}) | (?={HAN})", "", " ".join(word["word"] for word in words))


def rows(night: int) -> list[dict[str, Any]]:
    """The references are the same every night; the errors differ, and the candidate slowly improves."""
    pace, luck, made = random.Random(0), random.Random(night + 1), []
    sentences = [(*group, sentence) for group, texts in SENTENCES.items() for sentence in texts]
    for number in range(SPEAKERS * UTTERANCES_EACH):
        speaker, turn = divmod(number, UTTERANCES_EACH)
        dataset, lang, sentence = sentences[number % len(sentences)]
        accent = list(ACCENTS)[speaker % len(ACCENTS)]
        sentence = "" if number == 37 else sentence
        said = spoken(sentence, pace)
        end = said[-1]["end"] if said else 2.0
        for system in SYSTEMS:
            ease = (1 + 0.06 * night * (system == "candidate")) / ACCENTS[accent]
            words = heard(sentence, said, lang, system, ease, luck)
            if system == "baseline" and not said:
                words = repeated(["thanks", "for", "watching"], 0.6)
            if system == "baseline" and number == 70:
                words += repeated(["thank", "you"] * 5, end)
            row = {"utt_id": f"s{speaker + 1:02}-{turn:02}", "system": system, "dataset": dataset}
            row |= {"lang": lang, "speaker": f"s{speaker + 1:02}", "accent": accent}
            texts = {"ref": text_of(said), "hyp": text_of(words), "ref_words": said, "hyp_words": words}
            made.append({**row, "duration": round(end + 0.3, 2), **texts})
    return made


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path", nargs="?", type=Path, default=Path(__file__).with_name("demo.jsonl"))
    parser.add_argument("--night", type=int, default=0, metavar="N", help="a variant with other errors")
    arguments = parser.parse_args()
    lines = (json.dumps(row, ensure_ascii=False, separators=(",", ":")) for row in rows(arguments.night))
    arguments.path.write_text("".join(line + "\n" for line in lines), encoding="utf-8")


if __name__ == "__main__":
    main()
