"""Fits the ranking's weights, one set for all data, and writes graphmem/recall/weights.json.

It also prints recall with each history held out of the fit, which is what to expect on new data.
"""

import json
from collections import defaultdict
from datetime import UTC, datetime

import numpy as np
from attrs import define
from scipy.optimize import minimize

from benchmarks.histories import note_histories, read_lines, recall_sets, with_keyword_questions
from benchmarks.stores import load_history, parser_for, store_folder
from graphmem import SyncMemoryClient
from graphmem.recall.features import first_features
from graphmem.recall.feedback import feedback_features
from graphmem.recall.gather import gather
from graphmem.recall.matches import Matches
from graphmem.recall.question import Question
from graphmem.recall.rank import WEIGHTS, WEIGHTS_FILE, weighted
from graphmem.recall.seats import Seats

RIDGE, FOLDS = 2e-4, 3
# These sets are there to teach entity hops, lone notes and one-word queries,
# not to outvote conversations.
SHARES = {"facts": 0.3, "notes": 0.5, "keywords": 0.15}


@define
class Case:
    data_set: str
    fold: int
    question: Question
    pool: object
    relevant: set[int]  # slots
    evidence_count: int

    def prepare(self):
        matches, seats = Matches.of(self.pool, self.question), Seats.of(self.pool)
        truth = np.isin(seats.slots, list(self.relevant)) / self.evidence_count
        return matches, seats, first_features(self.pool, self.question, matches, seats), truth


def collect(client, name, histories, counted_as=None):
    engine = client.engine
    for number, history in enumerate(histories):
        user_id = load_history(client, name, history)
        only = engine.browser(user_id, None, None).selection.only()
        rows = client.cypher(
            "MATCH (t:GraphMem:L0_RAW {owner: $owner}) RETURN t.message_id AS id, t.slot AS slot",
            owner=only["owners"][0],
        )
        slots = {row["id"]: row["slot"] for row in rows}
        for index, asked in enumerate(history["questions"]):
            question = Question.of(asked["text"], datetime.now(UTC))
            embedded = engine.space.embed([asked["text"]])[0].copy
            pool = gather(engine.database.read, engine.space, question, embedded, only, 10)
            evidence = set(asked.get("evidence") or answering(history, asked, pool, slots))
            fold = (number if len(histories) >= FOLDS else index) % FOLDS
            if evidence:
                yield Case(
                    counted_as or name,
                    fold,
                    question,
                    pool,
                    {slots.get(e, -1) for e in evidence},
                    len(evidence),
                )


def answering(history, asked, pool, slots):
    """Where questions carry answers and no evidence: the gathered turns that end in an answer."""
    gathered = set(Seats.of(pool).slots.tolist())
    ending = tuple(f"{answer}." for answer in asked["answers"])
    return [
        t["id"]
        for t in history["turns"]
        if t["text"].endswith(ending) and slots[t["id"]] in gathered
    ]


def fit(features, truths, shares):
    """Softmax regression: within each pool, push the evidence up."""
    names = list(features[0])
    table = np.concatenate([np.array([*some.values()]).T for some in features])
    sizes = [len(truth) for truth in truths]
    starts, mass = np.cumsum([0, *sizes[:-1]]), np.array([t.sum() for t in truths]) * shares
    wanted = np.concatenate(truths) * np.repeat(shares, sizes)

    def loss(weights):
        logits = table @ weights
        powers = np.exp(logits - np.repeat(np.maximum.reduceat(logits, starts), sizes))
        odds = powers / np.repeat(np.add.reduceat(powers, starts), sizes)
        value = -wanted @ np.log(odds + 1e-300) + RIDGE * weights @ weights
        return value, table.T @ (odds * np.repeat(mass, sizes) - wanted) + 2 * RIDGE * weights

    # A better match must never count against a memory, whatever this data happens to reward.
    bounds = [
        (0 if name.startswith(("vector.", "keyword.", "entity.")) else None, None) for name in names
    ]
    best = minimize(
        loss,
        np.zeros(len(names)),
        jac=True,
        bounds=bounds,
        method="L-BFGS-B",
        options={"ftol": 1e-6},
    )
    return {name: round(float(weight), 3) for name, weight in zip(names, best.x, strict=True)}


def fit_both_passes(cases, prepared, chosen):
    """Returns the weights fitted on the `chosen` cases, and every case's recall@10 under them."""
    counts = defaultdict(int)
    for index in chosen:
        counts[cases[index].data_set] += 1
    names = [cases[index].data_set for index in chosen]
    shares = np.array([SHARES.get(name, 1) * counts[name] ** -0.5 for name in names])

    def fitted(features):
        return fit(
            [features[i] for i in chosen], [prepared[i][3] for i in chosen], shares / shares.sum()
        )

    first = fitted([features for _, _, features, _ in prepared])
    both = [
        features
        | feedback_features(case.pool, case.question, matches, seats, weighted(features, first))
        for case, (matches, seats, features, _) in zip(cases, prepared, strict=True)
    ]
    second = fitted(both)
    recalls = [
        truth[np.argsort(-weighted(features, second))[:10]].sum()
        for features, (*_, truth) in zip(both, prepared, strict=True)
    ]
    return {"first": first, "second": second}, recalls


def fit_and_report(cases):
    prepared, held_out = [case.prepare() for case in cases], defaultdict(list)
    for fold in range(FOLDS):
        _, recalls = fit_both_passes(
            cases, prepared, [i for i, c in enumerate(cases) if c.fold != fold]
        )
        for case, value, (*_, truth) in zip(cases, recalls, prepared, strict=True):
            if case.fold == fold:
                held_out[case.data_set].append((value, truth.sum()))
    for name, values in held_out.items():
        print("{}: held-out recall@10 {:.3f}; in the pool {:.3f}".format(name, *np.mean(values, 0)))
    return fit_both_passes(cases, prepared, range(len(cases)))[0]


def collect_all(client, data):
    facts = data / "facts.jsonl"
    sets = recall_sets(data) | ({"facts": read_lines(facts)} if facts.exists() else {})
    sets["notes"] = note_histories()
    cases = [case for name, histories in sets.items() for case in collect(client, name, histories)]
    for name, (history, *_) in recall_sets(data).items():
        cases += collect(client, name, [with_keyword_questions(history)], "keywords")
    return cases


if __name__ == "__main__":
    flags = parser_for(__doc__).parse_args()
    with store_folder(flags.storage_dir) as folder, SyncMemoryClient(storage_dir=folder) as memory:
        collected = collect_all(memory, flags.data)
    WEIGHTS_FILE.write_text(json.dumps(WEIGHTS | fit_and_report(collected), indent=1) + "\n")
