"""Where a memory came from, and what surrounds an entity."""

from collections import Counter
from difflib import get_close_matches

from attrs import evolve

from graphmem.errors import NotFoundError
from graphmem.explore.captions import counted
from graphmem.explore.cards import Card, Column, draw_columns
from graphmem.explore.graph import Graph, nodes_of, oldest_first, origins, targets, turns_behind
from graphmem.explore.sheet import INK, Picture
from graphmem.model import Layer
from graphmem.text.tokens import fold

MAX_SOURCES, MAX_NEIGHBOURS = 7, 10
# An edge's meaning, read from its start and from its end.
_BEARINGS = {
    "SUPERSEDES": ("It replaced", "Replaced by"),
    "EXCEPTION_TO": ("An exception to", "An exception"),
    "CONFLICTS_WITH": ("Conflicts with", "Conflicts with"),
    "SUPPLEMENTS": ("Adds to", "Added to by"),
}


def provenance(graph: Graph, key: str) -> Picture:
    node = graph.nodes[key]
    title = f"Provenance of “{node['content']}”"
    itself = Column.of(graph, "Memory", 200, [key], 1)
    if node["layer"] == Layer.RAW:
        facts = origins(graph, key, "DERIVED_FROM")
        columns = [itself, Column.of(graph, "Taken from it", 260, facts, MAX_SOURCES)]
        summary = f"A turn is its own source. {counted(len(facts), 'memory', 'memories')} cite it."
        return draw_columns(title, summary, columns, [(key, fact) for fact in facts])

    turns = turns_behind(graph, key)
    if node["layer"] == Layer.DERIVED:
        facts = [fact for fact in targets(graph, key, "DERIVED_FROM") if fact not in set(turns)]
        heading, width, via = "Evidence", 200, "DERIVED_FROM"
        steps = oldest_first(graph, facts)
    else:
        verdicts = origins(graph, key, "CREATED") + origins(graph, key, "CONFIRMED")
        heading, width, via = "Verdicts", 150, "PROMPTED_BY"
        steps = verdicts + origins(graph, key, "RETIRED")
    links = [(turn, step) for step in steps for turn in targets(graph, step, via)]
    # The turn that retired a memory is no source of it, yet explains the verdict.
    said = oldest_first(graph, [*turns, *(turn for turn, _ in links)])
    first_said = {step: said.index(turn) for turn, step in reversed(links)}
    steps.sort(key=lambda step: first_said.get(step, len(said)))
    explained = {turn for turn, _ in links}
    links += [(one, key) for one in (*steps, *turns) if one not in explained]
    related = _related(graph, key)
    columns = [
        Column.of(graph, "Said", 200, said, MAX_SOURCES),
        _with_effects(graph, key, Column.of(graph, heading, width, steps, MAX_SOURCES)),
        itself,
        related,
    ]
    summary = f"It rests on {counted(len(turns), 'turn')}."
    return draw_columns(title, summary, columns, links + [(key, one) for one in related.cards])


def _with_effects(graph: Graph, key: str, column: Column) -> Column:
    """A verdict's name does not tell whether it created this memory or retired it."""
    cards = dict(column.cards)
    for step, card in column.cards.items():
        for effect in graph.succ[step].get(key, []):
            cards[step] = evolve(card, note=f"{effect.lower()} it · {card.note}")
    return evolve(column, cards=cards)


def _related(graph: Graph, key: str) -> Column:
    bearings: dict[str, str] = {}
    for kind, (outward, inward) in _BEARINGS.items():
        bearings |= dict.fromkeys(targets(graph, key, kind), outward)
        bearings |= dict.fromkeys(origins(graph, key, kind), inward)
    column = Column.of(graph, "Related", 190, list(bearings), MAX_SOURCES)
    cards = {k: evolve(c, text=f"{bearings[k]}: {c.text}") for k, c in column.cards.items()}
    return evolve(column, cards=cards)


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
