"""How well the default judge and extractor keep a memory true, through the public client."""

import random
import uuid
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from statistics import mean

from benchmarks.histories import read_lines, sessions
from benchmarks.stores import load_history, parser_for, store_folder
from graphmem import SyncMemoryClient
from graphmem.ports import Claim

START = datetime(2025, 1, 1, tzinfo=UTC)


class KeepEverything:
    """Fills a scope quickly: every turn is a fact, and none bears on another."""

    name = "filler"

    def extract(self, turns, before):
        return [Claim(t.content, "profile", i, (0, len(t.content))) for i, t in enumerate(turns)]

    def judge(self, pairs):
        return [{"unrelated": 1.0}] * len(pairs)


def run_case(client, case, user_id):
    """Which earlier statements ended up retired (None: gave no memory), and the last write."""
    said = [*case["earlier"], case["new"]]
    results = [
        client.add(
            text, user_id=user_id, memory_at=START + timedelta(days=day), session_id=case["id"]
        )
        for day, text in enumerate(said)
    ]
    cited = {s.memory_id for m in client.list(user_id, session_ids=[case["id"]]) for s in m.sources}
    retired = [
        result.source_ids[0] not in cited if result.decisions else None for result in results[:-1]
    ]
    # Leave the scope as it was, for the next case.
    for decision in (d for result in reversed(results) for d in reversed(result.decisions)):
        client.undo(decision.verdict_id)
    client.delete_bulk(user_id, session_ids=[case["id"]], confirm=True)
    return retired, results[-1]


def score_updates(client, cases, user_id):
    outcomes = defaultdict(list)
    for case in cases:
        retired, last = run_case(client, case, user_id)
        for index, gone in enumerate(retired):
            if index in case["retired"]:
                outcomes[f"stale statements caught, {case['lang']}"].append(gone is True)
            else:
                outcomes["true statements wrongly retired"].append(gone is not False)
        if case["kind"] == "duplicate":
            outcomes["repeats that add no memory"].append(not last.memories)
    return outcomes


def unrelated_statements(data, count):
    """Third-person facts, and first-person sentences from real chats and Chinese notes."""
    turns = {
        name: [t["text"] for h in read_lines(data / f"{name}.jsonl") for t in h["turns"]]
        for name in ("facts", "realtalk", "lifebench")
    }
    pools = [
        turns["facts"],
        [text for text in turns["realtalk"] if text.startswith("I ") and 30 < len(text) < 140],
        [text for text in turns["lifebench"] if len(text) < 50],
    ]
    rng = random.Random(0)
    return [
        text
        for pool in pools
        for text in rng.sample(sorted(set(pool)), min(len(set(pool)), count // 3 + 1))
    ]


def score_extraction(client, history):
    user_id = load_history(client, "memora", history)
    cited = {s.message_id for m in client.list(user_id, include_history=True) for s in m.sources}
    outcomes = defaultdict(list)
    for chat in sessions(history["turns"]):
        said = [turn for turn in chat if turn["role"] == "user"]
        if memorable := [turn["id"] for turn in said if turn["memorable"]]:
            outcomes["kept"].append(bool(cited.intersection(memorable)))
        if not chat[0]["operation"]:
            outcomes["junk"] += [turn["id"] in cited for turn in said]
    return outcomes


def show(title, outcomes):
    for name, values in sorted(outcomes.items()):
        print(f"{title}: {name}: {mean(values):.1%} ({sum(values)} of {len(values)})", flush=True)


if __name__ == "__main__":
    parser = parser_for(__doc__)
    parser.add_argument("--parts", nargs="+", default=["updates", "crowded", "memora"])
    flags = parser.parse_args()
    updates = read_lines(flags.data / "updates.jsonl")
    with store_folder(flags.storage_dir) as folder, SyncMemoryClient(storage_dir=folder) as memory:
        if "updates" in flags.parts:
            show("updates", score_updates(memory, updates, uuid.uuid4().hex))
        if "crowded" in flags.parts:
            crowded, filler = uuid.uuid4().hex, KeepEverything()
            others = [
                {"role": "user", "content": t} for t in unrelated_statements(flags.data, 1000)
            ]
            with SyncMemoryClient(storage_dir=folder, extractor=filler, judge=filler) as filling:
                filling.add(messages=others, user_id=crowded, memory_at=START - timedelta(days=30))
            show(
                f"among {len(memory.list(crowded))} others", score_updates(memory, updates, crowded)
            )
        if "memora" in flags.parts:
            show("memora", score_extraction(memory, read_lines(flags.data / "memora.jsonl")[0]))
