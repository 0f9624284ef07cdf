"""Every memory of a graph in one group: the topics that digest finds, and the rest."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from attrs import frozen

from graphmem.explore.graph import Graph, chain, known, nodes_of, targets
from graphmem.inputs import Scope
from graphmem.store.database import Database
from graphmem.text.wording import attributed


@frozen
class Group:
    """`members` run oldest first. The group of what fits no topic comes last."""

    name: str
    members: list[str]
    is_rest: bool = False


def mine_topics(database: Database, graph: Graph) -> Iterator[tuple[str, list[str]]]:
    """The name and the facts of each topic, in each scope that the graph draws on."""
    from graphmem.digest.load import load_facts
    from graphmem.digest.topics import topics

    user_id, zone = graph.graph["user_id"], graph.graph["loaded_at"].tzinfo
    owners = {(node["app_id"], node["agent_id"]) for node in nodes_of(graph, "Memory").values()}
    for app_id, agent_id in sorted(owners):
        for topic in topics(load_facts(database, Scope(app_id, user_id, agent_id), zone)):
            name = ", ".join(topic.labels)
            yield attributed(name, topic.speaker), [fact.memory_id for fact in topic.facts]


def group(graph: Graph, topics: Iterable[tuple[str, Sequence[str]]]) -> list[Group]:
    """From each topic's name and facts. Versions stay together; a pattern joins its evidence."""
    names, homes = list[str](), dict[str, int]()
    for name, facts in topics:
        for fact in facts:
            if fact in graph and fact not in homes:
                homes |= dict.fromkeys(chain(graph, fact), len(names))
        names.append(name)
    members = defaultdict(list)
    for key in known(graph):
        related = (homes[k] for k in (key, *targets(graph, key, "DERIVED_FROM")) if k in homes)
        members[next(related, None)].append(key)
    found = [Group(names[home], keys) for home, keys in members.items() if home is not None]
    found.sort(key=lambda each: -len(each.members))
    return found + [Group("No topic", members[None], is_rest=True)] * bool(members[None])


def largest(graph: Graph, groups: Sequence[Group], most: int) -> list[Group]:
    """At most `most` topics, and one group for all else."""
    if all(each.is_rest for each in groups[most:]):
        return list(groups)
    small = {key for each in groups[most:] for key in each.members}
    return [*groups[:most], Group("Everything else", [k for k in graph if k in small], True)]
