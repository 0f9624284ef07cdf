"""Hypothesis state machines over a real store. benchmarks/model_test.py runs them for longer."""

import uuid
import zlib
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import hypothesis
import pytest
from hypothesis import HealthCheck, Phase
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from graphmem import ConflictError, NotFoundError
from tests.scripted import ScriptedJudge
from tests.store.reference_model import Model

DAYS = [datetime(2024, 1, 1, tzinfo=UTC) + timedelta(days=10 * n) for n in range(8)]
ATTRIBUTES = ["city", "drink"]
# Few values and few days, so that repeats, returns, ties and late reports are all common.
SENTENCES = [f"My city is {city}." for city in ("Oslo", "Graz", "Lyon")] + ["My drink is Sencha."]
# Ids are random, so a step names its victim by position. That makes a failure repeatable.
POSITIONS = st.integers(0, 23)


def reports(sentences, most):
    report = st.tuples(st.sampled_from(sentences), st.integers(0, len(DAYS) - 1))
    return st.lists(report, min_size=1, max_size=most)


def pick(items, position):
    return items[position % len(items)]


class StoreMachine(RuleBasedStateMachine):
    """One user's memory, which must be sound after every step."""

    def __init__(self, client):
        super().__init__()
        self.client, self.user = client, f"model-{uuid.uuid4().hex}"
        self.facts, self.turns, self.verdicts, self.steps = [], [], [], 0

    def teardown(self):
        self.client.delete_bulk(self.user, confirm=True)

    @precondition(lambda self: self.facts)
    @rule()
    def digest(self):
        """It derives patterns and changes no fact; a second run finds nothing new."""
        self.client.digest(self.user)
        derived = self.stored()
        assert self.stored("L1", "L2") == self.facts
        self.client.digest(self.user)
        assert self.stored() == derived

    @precondition(lambda self: self.facts)
    @rule(wiped=st.booleans())
    def export_and_import(self, wiped):
        """Into an empty store or over itself. Later steps then work on what was imported."""
        before = self.picture()
        with TemporaryDirectory() as folder:
            self.client.export(Path(folder, "memory.jsonl"), self.user)
            if wiped:
                self.client.delete_bulk(self.user, confirm=True)
            self.client.import_file(Path(folder, "memory.jsonl"))
        assert self.picture() == before

    def picture(self):
        return [
            (memory, {*turns_of(memory)}, memory.evolution_chain, {*memory.conflicts})
            for memory in self.stored("L0", "L1", "L2", "L3")
        ]

    def tell(self, reports):
        said = [{"role": "user", "content": text, "at": DAYS[day]} for text, day in reports]
        result = self.client.add(messages=said, user_id=self.user)
        assert not result.pending
        self.turns += result.source_ids
        return result

    def stored(self, *layers):
        return list(self.client.list(self.user, layers=layers or None, include_history=True))

    def having(self, *statuses):
        return [fact for fact in self.facts if fact.status in statuses]

    @invariant()
    def a_sound_graph(self):  # invariants run in the order of their names
        assert self.client.check(self.user) == []
        self.facts = self.stored("L1", "L2")
        self.steps += 1


class Timeline(StoreMachine):
    """Values that override each other, against the reference model."""

    def __init__(self, client):
        super().__init__(client)
        self.model = Model()
        self.set_loose = set()  # turns whose SKIP was undone: mere words, which claim nothing
        self.subject = {}  # by verdict: the turn that prompted it, or those of what it deleted

    def holder(self, turn_id):
        for fact in self.facts:
            if turn_id in turns_of(fact):
                return fact
        return None

    @initialize(reports=reports(SENTENCES, 6))
    def begin(self, reports):
        self.add(reports)

    @rule(reports=reports(SENTENCES, 3))
    def add(self, reports):
        result = self.tell(reports)
        for turn_id, (text, day) in zip(result.source_ids, reports, strict=True):
            self.model.say(turn_id, text, DAYS[day])
        judged = self.model.in_order(result.source_ids)
        for turn_id, decision in zip(judged, result.decisions, strict=True):
            self.note(decision, [turn_id])

    @rule(text=st.sampled_from(SENTENCES), day=st.integers(0, len(DAYS) // 2))
    def report_late(self, text, day):
        self.add([(text, day)])

    def note(self, decision, turn_ids):
        self.verdicts.append(decision)
        self.subject[decision.verdict_id] = turn_ids

    @precondition(lambda self: self.having("current"))
    @rule(position=POSITIONS, value=st.sampled_from(["Oslo", "Rooibos"]))
    def update(self, position, value):
        old = pick(self.having("current"), position)
        new = self.client.update(old.memory_id, f"My {old.content.split()[1]} is {value}.")
        [turn_id] = turns_of(new)
        self.turns.append(turn_id)
        self.model.say(turn_id, new.content, new.memory_at)
        self.note(self.client.explain(new.memory_id).verdicts[0], [turn_id])

    @precondition(lambda self: self.facts)
    @rule(position=POSITIONS)
    def delete(self, position):
        fact = pick(self.facts, position)
        if fact.is_latest:
            self.note(self.client.delete(fact.memory_id), turns_of(fact))
            self.model.hide(turns_of(fact))
        else:
            with pytest.raises(ConflictError):
                self.client.delete(fact.memory_id)

    @precondition(lambda self: self.facts)
    @rule(position=POSITIONS)
    def erase_fact(self, position):
        fact = pick(self.facts, position)
        chain = [version.memory_id for version in fact.evolution_chain]
        self.client.erase(fact.memory_id)
        left = {memory.memory_id for memory in self.stored()}
        gone = [each for each in self.facts if each.memory_id not in left]
        assert fact in gone
        assert {each.memory_id for each in gone} <= set(chain[chain.index(fact.memory_id) :])
        self.model.hide([turn_id for each in gone for turn_id in turns_of(each)])

    @precondition(lambda self: self.turns)
    @rule(position=POSITIONS)
    def erase_turn(self, position):
        turn_id = self.turns.pop(position % len(self.turns))
        fact = self.holder(turn_id)
        self.client.erase(turn_id)
        if fact and self.repeats(turn_id, fact):
            self.model.unsay([turn_id])  # a repeat ended nothing
        else:
            self.model.hide([turn_id])

    def repeats(self, turn_id, fact):
        if turn_id in self.model.in_order(turns_of(fact))[1:]:
            return True
        # A late report or an undo can leave one value as two versions in a row.
        earlier = self.holder(self.model.visible_before(turn_id))
        return (
            earlier in fact.evolution_chain
            and fact.status != "archived"
            and (earlier.content, earlier.valid_until) == (fact.content, fact.valid_from)
        )

    @precondition(lambda self: self.verdicts)
    @rule(position=POSITIONS)
    def undo(self, position):
        verdict = pick(self.verdicts[::-1], position)
        turn_ids = self.subject[verdict.verdict_id]
        fact = next(filter(None, map(self.holder, turn_ids)), None)
        if fact is None:
            refusal = NotFoundError
        elif verdict.action == "DELETE":
            if self.model.said_since(turn_ids):
                return  # refused while a rival stands, which tests/faults/test_undo.py covers
            refusal = None
        else:
            removes_it = verdict.action == "ADD" or turns_of(fact) == turn_ids
            refusal = ConflictError if removes_it and fact.status == "archived" else None
        if refusal:
            with pytest.raises(refusal):
                self.client.undo(verdict.verdict_id)
            return
        assert self.client.undo(verdict.verdict_id).undone
        self.verdicts.remove(verdict)
        if verdict.action == "DELETE":
            self.model.restore(turns_of(fact))
        elif verdict.action == "ADD":
            self.model.unsay(turns_of(fact))
        else:
            self.model.unsay(turn_ids)
            self.set_loose.update(turn_ids)

    @invariant()
    def windows_agree(self):
        for at in self.times():
            valid = [
                fact
                for fact in self.having("current", "superseded", "ended")
                if fact.valid_from <= at and (fact.valid_until is None or at < fact.valid_until)
            ]
            self.agree(valid, at)

    @invariant()
    def search_agrees(self):
        """Now and on two of the days, which move on with each step."""
        for as_of in (None, pick(DAYS, self.steps), pick(DAYS, self.steps + len(DAYS) // 2)):
            hits = self.client.search("my city and drink", self.user, as_of=as_of, limit=50).hits
            true = [hit for hit in hits if hit.status != "ended"]
            facts = [hit for hit in true if hit.layer == "L2_PROFILE"]
            turns = [h for h in true if h.layer == "L0_RAW" and h.memory_id not in self.set_loose]
            self.agree(facts, as_of or datetime.now(UTC), turns)

    def times(self):
        return sorted({DAYS[0] - timedelta(1), *DAYS, *(s.at for s in self.model.sayings.values())})

    def agree(self, facts, at, turns=()):
        for attribute in ATTRIBUTES:
            about = f"My {attribute} "
            said = [fact.content for fact in facts if fact.content.startswith(about)]
            quoted = {hit.content for hit in turns if hit.content.startswith(about)}
            allowed = self.model.answers(attribute, at)
            assert len(said) <= 1, f"two versions hold at {at}: {said}"
            assert ({*said, *quoted} or {None}) <= allowed, (
                f"at {at}: {said} {quoted}, not {allowed}"
            )


class AnyJudge(ScriptedJudge):
    """An arbitrary relation for each pair, the same each time."""

    RELATIONS = (
        "unrelated supplement override negate duplicate merge merge temporal conflict".split()
    )

    def relation(self, earlier, new):
        return pick(self.RELATIONS, zlib.crc32(f"{earlier}|{new}".encode()))


class AnyVerdict(StoreMachine):
    """Every kind of verdict. Whatever the judge says, the graph stays sound and can be erased."""

    SENTENCES = (
        *(f"I keep {animal}." for animal in ("bees", "goats", "hens", "carp")),
        "I have kept Shetland sheep since 2019.",
        "I went to Porto yesterday.",
        "We will shear them next month.",
        "I keep ducks. I keep geese.",
        "Forget that I keep bees.",
    )

    @initialize(reports=reports(SENTENCES, 6))
    def begin(self, reports):
        self.add(reports)

    @rule(reports=reports(SENTENCES, 3))
    def add(self, reports):
        self.verdicts += self.tell(reports).decisions

    @precondition(lambda self: self.having("current", "ended"))
    @rule(position=POSITIONS)
    def update(self, position):
        fact = pick(self.having("current", "ended"), position)
        self.turns += turns_of(self.client.update(fact.memory_id, "I keep quail."))

    @precondition(lambda self: self.turns)
    @rule(position=POSITIONS, turn=st.booleans())
    def delete(self, position, turn):
        ids = [fact.memory_id for fact in self.having("current", "ended") if not turn]
        with suppress(ConflictError):
            self.verdicts.append(self.client.delete(pick(ids or self.turns, position)))

    @precondition(lambda self: self.verdicts)
    @rule(position=POSITIONS)
    def undo(self, position):
        with suppress(ConflictError, NotFoundError):
            self.client.undo(pick(self.verdicts[::-1], position).verdict_id)

    @precondition(lambda self: self.facts)
    @rule(position=POSITIONS)
    def erase_fact(self, position):
        fact = pick(self.facts, position)
        self.client.erase(fact.memory_id)
        assert fact.memory_id not in {memory.memory_id for memory in self.stored()}

    @precondition(lambda self: self.turns)
    @rule(position=POSITIONS)
    def erase_turn(self, position):
        self.client.erase(self.turns.pop(position % len(self.turns)))
        assert self.turns or self.stored() == []


def turns_of(fact):
    return [source.memory_id for source in fact.sources]


JUDGES = {Timeline: ScriptedJudge, AnyVerdict: AnyJudge}


def run(machine, client, histories, steps, seed, phases=(Phase.generate,)):
    """Returns how many steps were checked."""
    machines = []

    @hypothesis.seed(seed)
    def start():
        machines.append(machine(client))
        return machines[-1]

    chosen = hypothesis.settings(
        max_examples=histories,
        stateful_step_count=steps,
        phases=phases,
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
        report_multiple_bugs=False,
    )
    run_state_machine_as_test(start, settings=chosen)
    return sum(each.steps for each in machines)
