"""Finds every pattern in a scope's facts. Pure: no model, no database, no clock."""

from collections.abc import Callable, Sequence
from datetime import datetime

from graphmem.digest.agenda import agenda
from graphmem.digest.conflicts import conflicts
from graphmem.digest.drift import drifts
from graphmem.digest.entities import key_entities
from graphmem.digest.facts import Fact, Finding, by_speaker, turns_of
from graphmem.digest.habits import habits
from graphmem.digest.speakers import speaker_names
from graphmem.digest.topics import LEAST_FACTS, Topic, topic_finding, topics
from graphmem.digest.words import content_terms
from graphmem.text.wording import RECORD_OF_A_MOMENT

MOST_TOPICS = 50
STEPS = 3


def mine(
    facts: Sequence[Fact], now: datetime, step_done: Callable[[], object] = lambda: None
) -> list[Finding]:
    """`facts` run oldest first."""
    found = [*drifts(facts, now), *conflicts(facts, now)]
    step_done()
    speakers = speaker_names(facts)
    every_topic = topics(facts, speakers)
    step_done()
    for speaker, own in by_speaker(facts).items():
        subjects = [topic for topic in every_topic if topic.speaker == speaker]
        routines = list(habits(own, [topic.facts for topic in subjects], speakers))
        habitual = {fact for habit in routines for fact in habit.members}
        central = [e for e in key_entities(own, speakers) if not habitual.issuperset(e.members)]
        names = {entity.subject for entity in central}
        fresh = [topic for topic in subjects if _says_more(topic, habitual, names)]
        found += [*routines, *central, *map(topic_finding, fresh[:MOST_TOPICS]), *agenda(own, now)]
    step_done()
    return [finding for finding in found if len(turns_of(finding.evidence)) > 1]


def _says_more(topic: Topic, habitual: set[Fact], key_names: set[str]) -> bool:
    """Whether it is more than a habit or a key entity over again, or captions that read alike."""
    others = [f for f in topic.facts if not (f in habitual or RECORD_OF_A_MOMENT.match(f.text))]
    labels = {term for label in topic.labels.keys() - key_names for term in content_terms(label)}
    worded = sum(bool(labels & content_terms(fact.statement)) for fact in others)
    return len(others) >= LEAST_FACTS and worded >= max(2, len(topic.facts) / 3)
