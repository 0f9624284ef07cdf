import uuid
from types import SimpleNamespace

import pytest

from graphmem import SyncMemoryClient
from tests.scripted import ScriptedExtractor, ScriptedJudge

HOSTILE = r"My motto is </script><img src=x onerror=alert(1)> & costs $\bad{$ or $5 <!--<script>"
TRAM, BIKE = "For the next two weeks I take the tram.", "I cycle to work."
STORY = [
    ("2022-01-05", "My city is Beijing."),
    ("2022-02-01", BIKE),
    ("2022-03-01", "I went climbing with Priya in Yangshuo."),
    ("2022-04-01", "I went climbing with Priya and Tomas."),
    ("2022-05-01", "I went climbing indoors with Priya."),
    ("2022-05-20", "I went climbing with Priya at dawn."),
    ("2022-06-01", "My secret is marzipan."),
    ("2023-03-01", "我搬到上海了。"),
    ("2023-06-01", "My city is 上海."),
    ("2023-07-01", TRAM),
    ("2023-08-01", "I have one brother."),
    ("2023-09-01", "I am an only child."),
    ("2024-02-01", "My city is Graz."),
    ("2024-03-01", HOSTILE),
]


@pytest.fixture(scope="session")
def story(connection):
    """One user's history with every kind of edge. Tests only read it."""
    judge, user = ScriptedJudge(), f"<i>{uuid.uuid4().hex}</i>"
    judge.rulings = {
        ("My city is Beijing.", "我搬到上海了。"): "override",
        ("我搬到上海了。", "My city is 上海."): "duplicate",
        ("我搬到上海了。", "My city is Graz."): "override",
        (BIKE, TRAM): "temporal",
        ("I have one brother.", "I am an only child."): "conflict",
    }
    with SyncMemoryClient(**connection, extractor=ScriptedExtractor(), judge=judge) as client:
        said = {text: client.add(text, user_id=user, memory_at=day) for day, text in STORY}
        ids = {text: one.memories[0].memory_id for text, one in said.items() if one.memories}
        client.delete(ids["My secret is marzipan."])
        client.add("My city is Quito.", user_id=f"{user}-neighbour", memory_at="2023-01-01")
        explorer = client.explore(user)
        yield SimpleNamespace(client=client, user=user, said=said, ids=ids, explorer=explorer)
