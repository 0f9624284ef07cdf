"""Topics: communities in a graph of similar facts and the entities that they name."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

import networkx as nx
from attrs import evolve, frozen

from graphmem.digest.facts import Fact, Finding, by_speaker, days_of, evidence_from, turns_of
from graphmem.digest.likeness import centred, neighbours, typicality
from graphmem.digest.phrases import Phrases
from graphmem.digest.words import Vocabulary, content_terms
from graphmem.ports import Vectors
from graphmem.text.tokens import fold

MOST_FACTS = 20_000
LEAST_FACTS, LEAST_TURNS = 4, 3
NEIGHBOURS, LABELS_IN_A_NAME = 8, 3
LINKED, SHARED_TERM_BONUS, ENTITY_WEIGHT = 0.33, 0.15, 0.15
TIGHT, COHESIVE, BELONGS, BELONGS_UNLABELLED = 0.3, 0.22, 0.14, 0.25
# In a large graph Louvain lumps subjects together, so a larger community is divided unless TIGHT.
MOST_UNDIVIDED = 60


@frozen
class Topic:
    """`facts` run oldest first; `labels` best first, each with a fact that holds the word."""

    speaker: str | None
    labels: dict[str, Fact]
    facts: list[Fact]
    example: Fact

    @property
    def name(self) -> str:
        return Phrases.of(self.facts).joined("comma", [*self.labels][:LABELS_IN_A_NAME])


def topics(facts: Sequence[Fact], names: Collection[str]) -> list[Topic]:
    """Each speaker's topics, largest first, among the newest facts that still stand.

    `names` are those of the speakers.
    """
    standing = [fact for fact in facts if fact.stands and fact.vector is not None][-MOST_FACTS:]
    found: dict[tuple[str | None, str], Topic] = {}
    for topic in (topic for own in by_speaker(standing).values() for topic in _topics(own, names)):
        # A subject that fills much of a scope falls apart into communities with one name.
        same = found.setdefault(key := (topic.speaker, topic.name), topic)
        if same is not topic:
            found[key] = evolve(same, facts=sorted(same.facts + topic.facts, key=_said_at))
    return sorted(found.values(), key=lambda topic: -len(topic.facts))


def _topics(facts: list[Fact], speakers: Collection[str]) -> Iterator[Topic]:
    # A sentence said many times would fill all of its own neighbours' places.
    copies = defaultdict[str, list[Fact]](list)
    for fact in facts:
        copies[fact.statement].append(fact)
    distinct = [same[0] for same in copies.values()]
    if len(distinct) < LEAST_FACTS:
        return
    vectors, vocabulary = centred(distinct), Vocabulary(distinct, speakers)
    graph: nx.Graph[int] = nx.Graph()  # of numbers, which unlike text hash alike in every process
    for one, other, likeness in neighbours(vectors, NEIGHBOURS, LINKED - SHARED_TERM_BONUS):
        worded_alike = vocabulary.share_a_rare_term(distinct[one], distinct[other])
        if (weight := likeness + SHARED_TERM_BONUS * worded_alike) >= LINKED:
            graph.add_edge(one, other, weight=weight)
    entities: dict[str, int] = {}
    for index in list(graph):
        for name in distinct[index].entities:
            if name not in speakers:
                entity = entities.setdefault(name, -1 - len(entities))
                graph.add_edge(index, entity, weight=ENTITY_WEIGHT)
    if not graph:
        return
    least_days = min(2, len(days_of(facts)))
    for community in _communities(graph, vectors):
        rows = _on_subject(community, distinct, vectors, vocabulary)
        if len(rows) < LEAST_FACTS or typicality(vectors[rows]).mean() < COHESIVE:
            continue
        group = [distinct[row] for row in rows]
        members = sorted((f for one in group for f in copies[one.statement]), key=_said_at)
        recurs = len(turns_of(members)) >= LEAST_TURNS and len(days_of(members)) >= least_days
        labels = vocabulary.labels(group) if recurs else {}
        uses = [[fact for fact in group if _names(label, fact)] for label in labels]
        if max(map(len, uses), default=0) >= min(len(group) / 3, 6):  # some word runs through it
            fits = dict(zip(group, typicality(vectors[rows]).round(3).tolist(), strict=True))
            yield Topic(facts[0].speaker, labels, members, max(uses[0], key=fits.__getitem__))


def _names(label: str, fact: Fact) -> bool:
    return any(word in fold(fact.statement) for word in fold(label).split())


def _communities(graph: "nx.Graph[int]", vectors: Vectors) -> Iterator[list[int]]:
    """The facts of each. Entities are the nodes below zero."""
    found = nx.community.louvain_communities(graph, seed=0)
    for community in found:
        rows = sorted(node for node in community if node >= 0)
        loose = len(rows) > MOST_UNDIVIDED and typicality(vectors[rows]).mean() < TIGHT
        if loose and len(found) > 1:
            edges = graph.edges(sorted(community), data=True)
            yield from _communities(nx.Graph(e for e in edges if e[1] in community), vectors)
        else:
            yield rows


def _on_subject(
    rows: list[int], facts: list[Fact], vectors: Vectors, vocabulary: Vocabulary
) -> list[int]:
    """A community also draws in what is only phrased alike. Its labels say what it is about."""
    labels = vocabulary.labels([facts[row] for row in rows]) if len(rows) >= LEAST_FACTS else {}
    wanted = {term for label in labels for term in content_terms(label)}
    core = [row for row in rows if wanted & vocabulary.terms[facts[row]]]
    if len(core) < 2:
        return []
    fits = dict(zip(rows, (vectors[rows] @ vectors[core].mean(axis=0)).tolist(), strict=True))
    near = {row for row in set(rows).difference(core) if fits[row] >= BELONGS_UNLABELLED}
    own = zip(core, typicality(vectors[core]).tolist(), strict=True)
    return sorted(near.union(row for row, fit in own if fit >= BELONGS))


def _said_at(fact: Fact) -> float:
    return fact.said_at.timestamp()


def topic_finding(topic: Topic) -> Finding:
    say = Phrases.of(topic.facts)
    return Finding(
        kind="topic",
        speaker=topic.speaker,
        text=say(
            "topic",
            labels=topic.name,
            count=len(turns_of(topic.facts)),
            span=say.span(days_of(topic.facts)),
            quote=say.quote(topic.example),
        ),
        members=topic.facts,
        evidence=evidence_from(topic.facts, [topic.example, *topic.labels.values()]),
    )
