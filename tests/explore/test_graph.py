import subprocess
import sys

import pytest

from graphmem import GraphMemError, LimitError, SyncMemoryClient
from graphmem.explore.graph import nodes_of, targets
from tests.explore.conftest import BIKE, STORY, TRAM
from tests.scripted import ScriptedExtractor, ScriptedJudge


def test_the_graph_agrees_with_list(story):
    graph = story.client.to_networkx(story.user)
    listed = story.client.list(story.user, layers=["L0", "L1", "L2", "L3"], include_history=True)
    assert nodes_of(graph, "Memory").keys() == {memory.memory_id for memory in listed}
    for memory in listed:
        node = graph.nodes[memory.memory_id]
        assert node == {name: getattr(memory, name, "Memory") for name in node}


def test_edges_are_keyed_by_type(story):
    graph, ids = story.explorer.graph, story.ids
    step = graph.edges[ids["My city is Graz."], ids["我搬到上海了。"], "SUPERSEDES"]
    assert step == {"type": "SUPERSEDES", "relation": "OVERRIDE"}
    assert targets(graph, ids[TRAM], "EXCEPTION_TO") == [ids[BIKE]]
    [decision] = story.said["My city is Graz."].decisions
    assert targets(graph, decision.verdict_id, "RETIRED") == [ids["我搬到上海了。"]]
    assert "Priya" in {node["name"] for node in nodes_of(graph, "Entity").values()}


def test_a_filter_leaves_no_dangling_edge(story):
    graph = story.client.to_networkx(story.user, since="2024-01-01", until="2024-02-15")
    assert [node["content"] for node in nodes_of(graph, "Memory").values()] == [
        "My city is Graz."
    ] * 2
    assert all("type" in node for _, node in graph.nodes(data=True))
    assert not story.client.to_networkx(story.user, agent_ids=["other"])


def test_too_many_memories_are_refused(story, monkeypatch):
    monkeypatch.setattr("graphmem.explore.graph.MAX_MEMORIES", 5)
    with pytest.raises(LimitError, match="narrow"):
        story.client.to_networkx(story.user)


def test_dataframe(story):
    frame = story.explorer.dataframe()
    assert list(frame[frame.layer == "L0_RAW"].content) == [text for _, text in STORY]
    beijing = frame.loc[story.ids["My city is Beijing."]]
    assert (beijing.valid_until - beijing.valid_from).days == 420
    assert (beijing.entities, beijing.superseded_by) == (["Beijing"], story.ids["我搬到上海了。"])
    empty = story.client.explore(f"{story.user}-nobody").dataframe()
    assert empty.empty and list(empty.columns) == list(frame.columns)


def test_times_are_in_the_users_zone_however_far_off(connection, user):
    providers = {"extractor": ScriptedExtractor(), "judge": ScriptedJudge()}
    with SyncMemoryClient(**connection, **providers, timezone="Asia/Shanghai") as client:
        client.add("My ship is Argo.", user_id=user, memory_at="1500-01-01T12:00")
        client.add("My ship is Nostromo.", user_id=user, memory_at="2999-12-31T20:00:00Z")
        explorer = client.explore(user)
    assert [time.year for time in explorer.dataframe().memory_at] == [1500, 1500, 3000, 3000]
    assert explorer.evolution()._repr_png_().startswith(b"\x89PNG")


def test_a_missing_extra_is_named(story, monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(GraphMemError, match=r'need pandas: pip install "\.\[explore\]"'):
        story.explorer.dataframe()


def test_the_client_and_html_import_nothing_heavy():
    program = (
        "import sys, graphmem.client.sync, graphmem.explore.html;"
        "print({'networkx', 'matplotlib'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"
