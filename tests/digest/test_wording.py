from types import SimpleNamespace

import pytest

from graphmem import SyncMemoryClient
from tests.digest.story import about, tell
from tests.scripted import ScriptedExtractor

DRAFT = "Priya comes up often (3 mentions, 2024-01-01 to 2024-01-15)."
FAITHFUL = "They spoke of Priya 3 times in 2024."


@pytest.fixture
def digested(connection, judge, user):
    """Digests twice, with an LLM that always gives one reply. Returns the first result."""

    def run(reply):
        def create(**request):
            message = SimpleNamespace(content=reply)
            return SimpleNamespace(choices=[SimpleNamespace(message=message)])

        llm = SimpleNamespace(chat=SimpleNamespace(completions=SimpleNamespace(create=create)))
        providers = {"extractor": ScriptedExtractor(), "judge": judge, "llm": llm}
        with SyncMemoryClient(**connection, **providers) as client:
            tell(client, user, *about("Priya")[:3])
            result = client.digest(user)
            tell(client, user, "The lift is slow.")
            assert client.digest(user).created == []
            return result

    return run


@pytest.mark.parametrize(
    ("wording", "rulings", "stored"),
    [
        (FAITHFUL, {DRAFT: "duplicate"}, FAITHFUL),
        ("Priya is their wife.", {DRAFT: "supplement"}, DRAFT),
        (FAITHFUL, {DRAFT: "duplicate", about("Priya")[0]: "conflict"}, DRAFT),
        ("They spoke of Priya 40 times.", {DRAFT: "duplicate"}, DRAFT),
    ],
)
def test_a_wording_is_kept_only_if_it_is_faithful(digested, judge, wording, rulings, stored):
    judge.rulings |= {(earlier, wording): relation for earlier, relation in rulings.items()}
    result = digested(f'{{"wording": "{wording}"}}')
    assert ([pattern.content for pattern in result.created], result.error) == ([stored], None)


def test_a_failing_llm_loses_no_pattern(digested):
    result = digested("I would rather not.")
    assert [pattern.content for pattern in result.created] == [DRAFT]
    assert "JSON" in result.error
