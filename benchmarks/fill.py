"""Fills scopes with made-up memories, through the store's own write code and without the judge.

Half are turns, of a user and an assistant. Half are facts, each with a source, an entity and a
verdict; one in twenty supersedes another. The words are made up. A vector is the embedding of one
of 300 subjects, with noise.
"""

import random
import string
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from functools import partial

import numpy as np
from tqdm import tqdm

from graphmem import SyncMemoryClient
from graphmem.inputs import Message, Scope
from graphmem.model import Layer
from graphmem.store.database import Run
from graphmem.store.nodes import sort_key
from graphmem.write.plan import Plan
from graphmem.write.turns import Batch, new_id, store_turns
from graphmem.write.versions import Version

START, DAYS = datetime(2024, 1, 1, tzinfo=UTC), 700
EXCHANGE, SESSION, TRANSACTION = 4, 100, 1000  # in memories
NOISE_DIMENSIONS = 32  # real embeddings, too, vary in far fewer directions than they have
_letters = random.Random(0)
WORDS = ["".join(_letters.choices(string.ascii_lowercase, k=6)) for _ in range(12_000)]
SUBJECTS = [WORDS[start : start + 10] for start in range(0, 3000, 10)]
COMMON, NAMES = WORDS[3000:8000], [word.title() for word in WORDS[8000:]]


def user_of(size: int) -> str:
    return f"size-{size}"


def skewed(chance: random.Random, among: list):
    """The first are by far the most common, as with real words and names."""
    return among[int(len(among) ** chance.random()) - 1]


def question(chance: random.Random) -> str:
    words = [*chance.sample(chance.choice(SUBJECTS), 3), skewed(chance, COMMON)]
    return f"What did I say about {' '.join(words)}?"


class Filler:
    def __init__(self, client: SyncMemoryClient) -> None:
        self._client, self._engine = client, client.engine
        centres = self._engine.space.embed([" ".join(words) for words in SUBJECTS])
        self._centres = _unit(centres - centres.mean(axis=0))
        shape = (len(SUBJECTS), NOISE_DIMENSIONS, centres.shape[1])
        directions = np.random.default_rng(0).standard_normal(shape, np.float32)
        self._directions = _unit(directions) / NOISE_DIMENSIONS**0.5

    def fill(self, sizes: Mapping[str, int]) -> None:
        """Brings each user up to that many memories. What is there already is kept."""
        app_id = self._client.settings.default_app_id
        scopes = self._client.list_scopes(app_id=app_id, limit=10_000_000)
        stored = {scope.user_id: scope.memory_count for scope in scopes}
        missing = {user: range(stored.get(user, 0), size) for user, size in sizes.items()}

        def fill_one(user_id: str) -> None:
            scope, numbers = Scope(app_id, user_id), missing[user_id]
            for start in numbers[::TRANSACTION]:
                part = range(start, min(start + TRANSACTION, numbers.stop))
                self._write(scope, part, timedelta(days=DAYS) / numbers.stop)
                bar.update(len(part))

        total = sum(map(len, missing.values()))
        # Several at a time, so that Python makes one transaction while Neo4j writes another.
        with (
            tqdm(desc="Filling", total=total, delay=5, mininterval=5, smoothing=0.1) as bar,
            ThreadPoolExecutor(3) as pool,
        ):
            list(pool.map(fill_one, sizes))

    def _write(self, scope: Scope, numbers: range, pace: timedelta) -> None:
        engine, chance, plan = self._engine, random.Random(f"{scope.key} {numbers.start}"), Plan()
        sessions = []
        for start in numbers[::SESSION]:
            messages, vectors = {}, []
            for number in range(start, min(start + SESSION, numbers.stop), EXCHANGE):
                at, turn_id = START + number * pace, new_id()
                order = sort_key(at, number // 2 + 1, turn_id)
                first = self._fact(plan, chance, turn_id, at, order, 0)
                second = self._fact(plan, chance, turn_id, at, order, len(first.content) + 1)
                subject = chance.randrange(len(SUBJECTS))
                reply = f"You could {_phrase(chance, subject)}, or {_phrase(chance, subject)}."
                messages[turn_id] = Message(f"{first.content} {second.content}", "user", at)
                messages[new_id()] = Message(reply, "assistant", at)
                vectors += [_unit(first.vector + second.vector), self._vector(chance, subject)]
            batch = Batch(scope, f"session-{start}", {}, messages)
            nodes = batch.nodes(engine.zone, pending=False)
            sessions.append((batch, nodes, [vector[None] for vector in vectors]))
        engine.database.writing(partial(self._store, scope, sessions, plan))

    def _store(self, scope: Scope, sessions: list[tuple], plan: Plan, run: Run) -> None:
        for session in sessions:
            store_turns(run, *session, self._engine.space.name)
        self._engine.committer.write_plan(run, scope, plan)
        run("write/unlock", scope=scope.key, writer=new_id(), changed=True)

    def _fact(
        self, plan: Plan, chance: random.Random, turn_id: str, at: datetime, order: str, start: int
    ) -> Version:
        subject, name = chance.randrange(len(SUBJECTS)), skewed(chance, NAMES)
        text = f"I {_phrase(chance, subject)} with {name}."
        kind = chance.choice(["fact", "fact", "profile", "event", "event"])
        fact = Version(
            memory_id=(memory_id := new_id()),
            content=text,
            statement=text,
            kind=kind,
            layer=Layer.PROFILE if kind == "profile" else Layer.FACT,
            entities=(name,),
            memory_at=at,
            valid_from=at,
            sort_key=f"{order}.{start:06}.{memory_id[:4]}",
            vector=self._vector(chance, subject),
            citation=(turn_id, (start, start + len(text))),
        )
        retired = []
        if kind == "profile" and chance.random() < 0.25:
            standing = [v for v in plan.versions.values() if v.kind == kind and v.is_latest]
            retired = chance.sample(standing, min(len(standing), 1))
        plan.create(fact)
        for old in retired:
            plan.supersede(old, fact, "OVERRIDE")
        relation = "OVERRIDE" if retired else "SUPPLEMENT"
        plan.record(
            "ADD", relation, "none", 1.0, citation=fact.citation, created=fact, retired=retired
        )
        return fact

    def _vector(self, chance: random.Random, subject: int) -> np.ndarray:
        noise = np.array([chance.gauss(0, 1) for _ in range(NOISE_DIMENSIONS)], np.float32)
        return _unit(self._centres[subject] + noise @ self._directions[subject])


def _phrase(chance: random.Random, subject: int) -> str:
    common = [skewed(chance, COMMON) for _ in range(5)]
    return " ".join(chance.sample(SUBJECTS[subject], 3) + common)


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
