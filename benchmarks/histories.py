"""Reads evaluation data, and scores recall. It imports nothing of graphmem: peers use it too."""

import json
import random
import re
from collections import Counter
from datetime import UTC, datetime
from itertools import cycle, groupby, islice
from pathlib import Path
from statistics import mean

RECALL_SETS = ("locomo", "realtalk", "beam", "lifebench")


def read_lines(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_bytes().splitlines() if line.strip()]


def recall_sets(data: Path) -> dict[str, list[dict]]:
    """From a folder of JSON Lines files, or from the public LoCoMo file."""
    if data.is_file():
        return {"locomo": [_from_locomo(sample) for sample in json.loads(data.read_bytes())]}
    paths = {name: data / f"{name}.jsonl" for name in RECALL_SETS}
    sets = {name: read_lines(path) for name, path in paths.items() if path.exists()}
    if not sets:
        raise SystemExit(f"{data} holds none of {', '.join(path.name for path in paths.values())}")
    return sets


def _from_locomo(sample: dict) -> dict:
    chat, turns = sample["conversation"], []
    for session in (key for key in chat if re.fullmatch(r"session_\d+", key)):
        at = datetime.strptime(chat[f"{session}_date_time"], "%I:%M %p on %d %B, %Y")
        for turn in chat[session]:
            photo = f" [photo: {turn['blip_caption']}]" if turn.get("blip_caption") else ""
            turns.append(
                {"id": turn["dia_id"], "session": session, "at": at.replace(tzinfo=UTC).isoformat()}
                | {"role": "user", "name": turn["speaker"], "text": turn["text"] + photo}
            )
    questions = [
        {"text": qa["question"], "evidence": re.findall(r"D\d+:\d+", " ".join(qa["evidence"]))}
        for qa in sample["qa"]
        if qa["category"] != 5  # those have no answer
    ]
    answerable = [question for question in questions if question["evidence"]]
    return {"id": sample["sample_id"], "turns": turns, "questions": answerable}


def note_histories() -> list[dict]:
    """Separate statements with no session, asked about in other words. Model-written."""
    histories = []
    for number, block in enumerate(
        Path(__file__).with_name("notes.txt").read_text("utf-8").split("\n\n")
    ):
        lines = [line.split(" | ") for line in block.splitlines()]
        said = {"session": "", "role": "user", "at": "2025-01-01"}
        turns = [said | {"id": str(index), "text": line[0]} for index, line in enumerate(lines)]
        questions = [
            {"text": text, "evidence": [str(i)]}
            for i, line in enumerate(lines)
            for text in line[1:]
        ]
        histories.append({"id": str(number), "turns": turns, "questions": questions})
    return histories


def with_keyword_questions(history: dict, count: int = 40) -> dict:
    """Each question is a word that only one turn has, and that turn is its evidence."""
    texts = {turn["id"]: turn["text"].lower() for turn in history["turns"]}
    words = re.findall(r"[a-z]{6,}|[\u4e00-\u9fff]{3}", " ".join(texts.values()))
    rare = [word for word, times in Counter(words).items() if times == 1]
    questions = (
        {"text": word, "evidence": [key for key, text in texts.items() if word[:5] in text]}
        for word in random.Random(0).sample(rare, len(rare))
    )
    return history | {
        "questions": [*islice((q for q in questions if len(q["evidence"]) == 1), count)]
    }


def sessions(turns: list[dict]) -> list[list[dict]]:
    return [list(group) for _, group in groupby(turns, key=lambda turn: turn["session"])]


def as_messages(session: list[dict]) -> list[dict]:
    return [
        {"id": turn["id"], "role": turn["role"], "content": turn["text"], "at": turn["at"]}
        | {"name": turn.get("name")}
        for turn in session
    ]


def one_long_history(sets: dict[str, list[dict]], size: int) -> list[dict]:
    """Chat turns from every history in order, starting over if there are too few."""
    histories = [h for name, some in sets.items() if name != "beam" for h in some]
    turns = [
        turn | {"session": f"{h['id']}/{turn['session']}"} for h in histories for turn in h["turns"]
    ]
    return [turn | {"id": str(index)} for index, turn in enumerate(islice(cycle(turns), size))]


def message_ids(hits) -> list[str]:
    """Each hit's sources, then those of its chain: the first ten that are distinct."""
    versions = (version for hit in hits for version in (hit, *hit.evolution_chain))
    return [*dict.fromkeys(s.message_id for version in versions for s in version.sources)][:10]


def recall(questions: list[dict], found: list[list[str]]) -> float:
    return mean(
        len(set(question["evidence"]) & set(ids)) / len(set(question["evidence"]))
        for question, ids in zip(questions, found, strict=True)
    )
