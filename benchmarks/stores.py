"""A store for a benchmark, and histories loaded into it."""

import argparse
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.histories import as_messages, sessions
from graphmem import Settings, SyncMemoryClient
from graphmem.store.local.server import LocalServer


def parser_for(description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="a data folder, or LoCoMo's locomo10.json")
    parser.add_argument("--storage-dir", help="keep the store here, so that a rerun skips loading")
    return parser


@contextmanager
def store_folder(kept: str | None = None) -> Iterator[str]:
    if kept:
        yield kept
        return
    with tempfile.TemporaryDirectory() as folder:
        try:
            yield folder
        finally:
            LocalServer(Settings.load(storage_dir=folder)).stop()


def load_history(client: SyncMemoryClient, name: str, history: dict) -> str:
    """One `add` a session. Returns the user id."""
    user_id = f"{name}-{history['id']}"
    stored = {
        turn.message_id for turn in client.list(user_id, layers=["L0"]) if turn.status == "current"
    }
    for session in sessions(history["turns"]):
        if not stored >= {turn["id"] for turn in session if turn["text"].strip()}:
            result = client.add(
                messages=as_messages(session), user_id=user_id, session_id=session[0]["session"]
            )
            if result.pending:
                raise SystemExit(result.error)
    return user_id
