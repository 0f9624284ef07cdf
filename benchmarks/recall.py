"""Recall@10 through `add` and `search`, and what each signal and edge type adds to it."""

from unittest import mock

from benchmarks.histories import message_ids, read_lines, recall, recall_sets
from benchmarks.stores import load_history, parser_for, store_folder
from graphmem import SyncMemoryClient
from graphmem.recall import rank

# Each names the features whose weights are set to zero. Nothing is refitted.
ABLATIONS = {
    "vectors": "vector",
    "keywords": ("keyword", "coverage"),
    "FOLLOWS": ("follows.", "feedback.before", "feedback.after"),
    "DERIVED_FROM": "facts.",
    "ABOUT": "entity.",
    "session": "session",
    "speaker": "speaker.",
    "dates": "date.",
    "feedback": "feedback.",
    "priors": ("prior.", "answer."),
}


def score_set(client, name, histories, **options):
    questions = [(f"{name}-{h['id']}", q) for h in histories for q in h["questions"]]
    found = [message_ids(client.search(q["text"], user, **options).hits) for user, q in questions]
    return recall([question for _, question in questions], found)


def score_facts(client, history, kind, depth):
    questions = [question for question in history["questions"] if question["kind"] == kind]
    found = 0
    for question in questions:
        hits = client.search(question["text"], f"facts-{history['id']}").hits[:depth]
        found += any(a.lower() in hit.content.lower() for hit in hits for a in question["answers"])
    return found / len(questions)


def without(parts):
    parts = [parts] if isinstance(parts, str) else parts
    return {
        stage: {name: w for name, w in weights.items() if not any(part in name for part in parts)}
        for stage, weights in rank.WEIGHTS.items()
    }


def report(client, data, *, rerank=False, ablate=False, digest=False):
    sets = recall_sets(data)
    facts = read_lines(data / "facts.jsonl") if (data / "facts.jsonl").exists() else []
    named = (sets | {"facts": facts}).items()
    users = [load_history(client, name, history) for name, some in named for history in some]

    def row(label, **options):
        scores = [score_set(client, name, histories, **options) for name, histories in sets.items()]
        scores += [
            score_facts(client, history, "single-hop", 1) for history in facts if not options
        ]
        scores += [
            score_facts(client, history, "multi-hop", 10) for history in facts if not options
        ]
        print(f"| {label} | " + " | ".join(f"{score:.3f}" for score in scores) + " |", flush=True)

    print("| | " + " | ".join([*sets, *["single-hop", "multi-hop"] * len(facts)]) + " |")
    row("graphmem")
    if rerank:
        row("with rerank", rerank=True)
    for label, parts in ABLATIONS.items() if ablate else []:
        with mock.patch.dict(rank.WEIGHTS, without(parts)):
            row(f"without {label}")
    if digest:  # last, since the patterns stay in the store
        for user_id in users:
            client.digest(user_id)
        row("after digest")


if __name__ == "__main__":
    parser = parser_for(__doc__)
    parser.add_argument("--rerank", action="store_true")
    parser.add_argument("--ablate", action="store_true")
    parser.add_argument("--digest", action="store_true", help="the patterns stay in a kept store")
    flags = parser.parse_args()
    with store_folder(flags.storage_dir) as folder, SyncMemoryClient(storage_dir=folder) as memory:
        report(memory, flags.data, rerank=flags.rerank, ablate=flags.ablate, digest=flags.digest)
