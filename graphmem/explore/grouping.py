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
    example: str
    is_rest: bool = False


def mine_topics(database: Database, graph: Graph) -> Iterator[tuple[str, list[str]]]:
    """Each topic's name and facts, its example first, in each scope that the graph draws on."""
    from graphmem.digest.load import load_facts
    from graphmem.digest.speakers import speaker_names
    from graphmem.digest.topics import topics

    user_id, zone = graph.graph["user_id"], graph.graph["loaded_at"].tzinfo
    owners = {(node["app_id"], node["agent_id"]) for node in nodes_of(graph, "Memory").values()}
    for app_id, agent_id in sorted(owners):
        facts = load_facts(database, Scope(app_id, user_id, agent_id), zone)
        for topic in topics(facts, speaker_names(facts)):
            name = attributed(topic.name, topic.speaker)
            yield name, [fact.memory_id for fact in (topic.example, *topic.facts)]


def group(graph: Graph, topics: Iterable[tuple[str, Sequence[str]]]) -> list[Group]:
    """From each topic's name and facts. Versions stay together; a pattern joins its evidence."""
    names, homes, examples = list[str](), dict[str, int](), dict[int, str]()
    for name, facts in topics:
        for fact in facts:
            if fact in graph and fact not in homes:
                homes |= dict.fromkeys(chain(graph, fact), len(names))
                examples.setdefault(len(names), fact)
        names.append(name)
    members = defaultdict(list)
    for key in known(graph):
        related = (homes[k] for k in (key, *targets(graph, key, "DERIVED_FROM")) if k in homes)
        members[next(related, None)].append(key)
    found = [Group(names[at], keys, examples[at]) for at, keys in members.items() if at is not None]
    found.sort(key=lambda each: -len(each.members))
    rest = members[None]
    return [*found, Group("No topic", rest, rest[-1], is_rest=True)] if rest else found


def largest(graph: Graph, groups: Sequence[Group], most: int) -> list[Group]:
    """At most `most` topics, and one group for all else."""
    if all(each.is_rest for each in groups[most:]):
        return list(groups)
    small = {key for each in groups[most:] for key in each.members}
    rest = [key for key in graph if key in small]
    return [*groups[:most], Group("Everything else", rest, rest[-1], is_rest=True)]
