"""Where a memory came from."""

from attrs import evolve

from graphmem.explore.captions import BEARINGS, counted
from graphmem.explore.cards import Column, draw_columns
from graphmem.explore.graph import Graph, oldest_first, origins, targets, turns_behind
from graphmem.explore.sheet import Picture
from graphmem.model import Layer

MAX_SOURCES = 7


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
        heading, width, via = "Evidence", 200, "DERIVED_FROM"
        steps = oldest_first(graph, targets(graph, key, via))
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
    for kind in ("SUPERSEDES", "EXCEPTION_TO", "CONFLICTS_WITH", "SUPPLEMENTS"):
        outward, inward = BEARINGS[kind]
        bearings |= dict.fromkeys(targets(graph, key, kind), outward)
        bearings |= dict.fromkeys(origins(graph, key, kind), inward)
    column = Column.of(graph, "Related", 190, list(bearings), MAX_SOURCES)
    cards = {k: evolve(c, text=f"{bearings[k]}: {c.text}") for k, c in column.cards.items()}
    return evolve(column, cards=cards)
