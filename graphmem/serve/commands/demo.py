"""`graphmem demo`: a short story through the real pipeline, in a store of its own."""

import argparse
import sys
import tempfile
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from graphmem.client.sync import SyncMemoryClient
from graphmem.errors import ProviderError
from graphmem.serve.flags import settings_from
from graphmem.serve.readable import period, verdict_name
from graphmem.store.local.server import LocalServer

STORY = [
    ("2024-01-05", "I live in Beijing."),
    ("2024-01-20", "I'm allergic to peanuts."),
    ("2024-02-11", "My cat is called Mochi."),
    ("2024-02-12", "Sorry, I got that wrong: my cat is called Miso."),
    ("2024-03-02", "I cycle to work every day."),
    ("2024-09-01", "我搬到上海了。"),
    ("2024-10-15", "我对花生过敏。"),
    ("2025-06-10", "I've moved back to Beijing."),
    ("2025-07-01", "For the next two weeks I'm taking the subway to work instead."),
]
QUESTIONS = [
    ("Where do I live?", None),
    ("我住在哪里？", "2025-01-01"),
    ("What is my cat's name?", None),
    ("我对什么过敏？", None),
    ("How do I get to work?", "2025-07-05"),
    ("How do I get to work every day?", None),
]


def configure(parser: argparse.ArgumentParser) -> None:
    """It has no flags of its own."""


def run(flags: argparse.Namespace) -> list[dict[str, Any]] | None:
    with _client(flags) as client:
        user_id = f"demo-{uuid.uuid4().hex[:8]}"
        try:
            answers = _play(client, user_id, (lambda line: None) if "json" in flags else print)
        finally:
            client.delete_bulk(user_id, confirm=True)
    return answers if "json" in flags else None


@contextmanager
def _client(flags: argparse.Namespace) -> Iterator[SyncMemoryClient]:
    print("Starting Neo4j. The first run also downloads it, and the models.", file=sys.stderr)
    if "storage_dir" in flags or "uri" in flags:
        with SyncMemoryClient(settings_from(flags)) as client:
            yield client
        return
    with tempfile.TemporaryDirectory(prefix="graphmem-demo-", ignore_cleanup_errors=True) as folder:
        settings = settings_from(flags, storage_dir=folder)
        try:
            with SyncMemoryClient(settings) as client:
                yield client
        finally:
            LocalServer(settings).stop()


def _play(
    client: SyncMemoryClient, user_id: str, say: Callable[[str], None]
) -> list[dict[str, Any]]:
    say("What was said, and the judge's verdict on it\n")
    for day, statement in STORY:
        result = client.add(statement, user_id=user_id, memory_at=day)
        if result.error:
            raise ProviderError(result.error)
        verdicts = ", ".join(map(verdict_name, result.decisions))
        say(f"  {day}  {verdicts:<17} {statement}")
    answers = []
    for question, as_of in QUESTIONS:
        best = client.search(question, user_id, as_of=as_of).hits[0]
        answers.append({"question": question, "as_of": as_of, "answer": best})
        say(f"\n{question}" + (f"  (as of {as_of})" if as_of else ""))
        say(
            f"  -> {best.content}"
            + (f"  (said {len(best.sources)} times)" if best.sources[1:] else "")
        )
        for version in best.evolution_chain:
            say(f"     {version.status:<11} {period(version):<25} {version.content}")
    return answers
