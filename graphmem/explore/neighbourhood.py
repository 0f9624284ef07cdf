"""What surrounds an entity."""

from collections import Counter
from difflib import get_close_matches

from attrs import evolve

from graphmem.errors import NotFoundError
from graphmem.explore.captions import counted
from graphmem.explore.cards import Card, Column, draw_columns
from graphmem.explore.graph import Graph, nodes_of, oldest_first, origins, targets
from graphmem.explore.sheet import INK, Picture
from graphmem.text.tokens import fold

MAX_NEIGHBOURS = 10


def neighbourhood(graph: Graph, name: str) -> Picture:
    """Each agent's scope has an entity of its own, so entities go by name here."""
    names = {key: node["name"] for key, node in nodes_of(graph, "Entity").items()}
    centres = [key for key, other in names.items() if fold(other) == fold(name.strip())]
    if not centres:
        close = get_close_matches(name, set(names.values()), cutoff=0.5)
        hint = f"; the closest are {', '.join(map(repr, close))}" if close else ""
        raise NotFoundError(f"no entity is named {name!r}{hint}")
    about = (fact for centre in centres for fact in origins(graph, centre, "ABOUT"))
    facts = [f for f in oldest_first(graph, about)[::-1] if graph.nodes[f]["status"] != "archived"]
    company = {
        fact: [names[e] for e in targets(graph, fact, "ABOUT") if e not in centres]
        for fact in facts
    }
    shared = Counter(other for others in company.values() for other in others)
    # The newest memory that it shares with each frequent neighbour is sure of a place.
    facts.sort(key=lambda fact: graph.nodes[fact]["status"] != "current")
    frequent = [other for other, _ in shared.most_common(MAX_NEIGHBOURS)]
    examples = [next(fact for fact in facts if other in company[fact]) for other in frequent]
    memories = Column.of(graph, "Memories", 330, [*dict.fromkeys(examples + facts)], MAX_NEIGHBOURS)
    memories = evolve(memories, cards={f: memories.cards[f] for f in facts if f in memories.cards})
    links = [
        (fact, other) for fact in memories.cards for other in company[fact] if other in frequent
    ]
    cards = {
        other: Card(other, counted(shared[other], "shared memory", "shared memories"), INK)
        for _, other in links
    }
    return draw_columns(
        f"Neighbourhood of {names[centres[0]]}",
        f"{counted(len(facts), 'memory', 'memories')}, "
        f"{counted(len(shared), 'other entity', 'other entities')}.",
        [
            Column.of(graph, "Entity", 120, centres[:1], 1),
            memories,
            Column("Named with it", 150, cards, len(shared) - len(cards)),
        ],
        links + [(centres[0], fact) for fact in memories.cards],
    )
