"""The people and things that matter: entities that are central to what a speaker says."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from statistics import median

import networkx as nx

from graphmem.digest.facts import Fact, Finding, days_of, evidence_from, turns_of
from graphmem.digest.phrases import Phrases
from graphmem.text.tokens import terms

MOST_ENTITIES, MOST_COMPANIONS = 12, 2
LEAST_MENTIONS = 3


def key_entities(facts: Sequence[Fact], speakers: Collection[str]) -> Iterator[Finding]:
    """Ranked by PageRank over one speaker's turns and the entities that they name."""
    about = defaultdict[str, list[Fact]](list)
    for fact in facts:
        for name in fact.entities:
            if fact.stands and name not in speakers:
                about[name].append(fact)
    least_days = min(2, len(days_of(facts)))
    frequent = [
        name
        for name, some in about.items()
        if min(len({fact.statement for fact in some}), len(turns_of(some))) >= LEAST_MENTIONS
        and len(days_of(some)) >= least_days
    ]
    if not frequent:
        return
    graph: nx.Graph[str | tuple[str]] = nx.Graph(
        (name, (turn,)) for name, some in about.items() for turn in turns_of(some)
    )
    rank = nx.pagerank(graph, tol=1e-9, max_iter=500)
    # Where many come up about equally often, none of them stands out.
    bar = 2 * median(rank[name] for name in about) if len(frequent) > MOST_ENTITIES else 0
    best = sorted(frequent, key=lambda name: (-round(rank[name], 9), name))[:MOST_ENTITIES]
    for place, name in enumerate(best):
        short_form = any(set(terms(name)) < set(terms(other)) for other in best[:place])
        if rank[name] >= bar and not short_form:
            yield _finding(name, about[name], speakers)


def _finding(name: str, members: list[Fact], speakers: Collection[str]) -> Finding:
    say = Phrases.of(members)
    others = Counter(o for f in members for o in f.entities if o != name and o not in speakers)
    companions = {
        other: next(fact for fact in members if other in fact.entities)
        for other, count in others.most_common(MOST_COMPANIONS)
        if count >= max(LEAST_MENTIONS, len(members) / 5)
    }
    count, span = len(turns_of(members)), say.span(days_of(members))
    sentences = [say("key_entity", name=name, count=count, span=span)]
    sentences += [say("along_with", say.joined("comma", companions))] if companions else []
    return Finding(
        kind="key_entity",
        speaker=members[0].speaker,
        subject=name,
        text=say.joined("space", sentences),
        members=members,
        evidence=evidence_from(members, companions.values()),
    )
