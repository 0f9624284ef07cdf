"""A large scope, without a database."""

import random
from datetime import UTC, datetime, timedelta

from graphmem.explore.explorer import Explorer
from graphmem.explore.graph import Graph

THEMES = "climbing 做饭 piano taxes 旅行 gardening chess pottery 跑步 sailing films bees".split()


def large_explorer(count=10_000, topic_count=200):
    """Every tenth fact is a version of one attribute, and every third names one entity."""
    rng, start = random.Random(0), datetime(2020, 1, 1, tzinfo=UTC)
    graph = Graph(user_id="large", loaded_at=start + timedelta(hours=4 * count))
    names = [f"{THEMES[i % len(THEMES)]} {i}" for i in range(topic_count)]
    topics, previous = {name: [] for name in names}, None

    def add(key, content, layer, kind, at):
        times = {"memory_at": at, "valid_from": at, "valid_until": None}
        who = {"role": "user", "speaker": None, "status": "current"}
        graph.add_node(key, type="Memory", content=content, layer=layer, kind=kind, **times, **who)

    for index in range(count):
        [topic] = rng.choices(names, [1 / rank for rank in range(1, topic_count + 1)])
        key, at, friend = f"fact-{index}", start + timedelta(hours=4 * index), rng.randrange(400)
        text = f"I talked about {topic} with Friend{friend}, and we agreed on plan {index}."
        add(f"turn-{index}", text, "L0_RAW", "turn", at)
        add(key, text, "L1_FACT", "fact", at)
        graph.add_edge(key, f"turn-{index}", "DERIVED_FROM", span=[0, len(text)])
        for name in [f"Friend{friend}"] + ["Hub"] * (index % 3 == 0):
            graph.add_node(name, type="Entity", name=name)
            graph.add_edge(key, name, "ABOUT")
        if index % 10 == 0:
            if previous:
                graph.add_edge(key, previous, "SUPERSEDES", relation="OVERRIDE")
                graph.nodes[previous].update(status="superseded", valid_until=at)
            previous = key
        topics[topic].append(key)
    add("pattern", "You often make plans.", "L3_DERIVED", "habit", at)
    graph.add_edges_from(("pattern", key, "DERIVED_FROM", {}) for key in topics[names[1]])
    return Explorer(graph, topics.items, lambda query: [])
