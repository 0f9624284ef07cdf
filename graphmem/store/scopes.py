"""Finds scopes by any of their ids."""

from graphmem.inputs import Scope, checked_name, optional_name
from graphmem.store.database import Database, Rows


def checked_ids(
    user_id: str | None, app_id: str | None, agent_id: str | None
) -> dict[str, str | None]:
    return {
        "user_id": None if user_id is None else checked_name(user_id, "user_id"),
        "app_id": None if app_id is None else checked_name(app_id, "app_id"),
        "agent_id": None if agent_id is None else optional_name(agent_id, "agent_id"),
    }


def scope_sizes(
    database: Database,
    user_id: str | None = None,
    app_id: str | None = None,
    agent_id: str | None = None,
) -> Rows:
    """None matches any value. A blank user or app is refused, so that it cannot mean everyone."""
    return database.read("read/scopes_matching", **checked_ids(user_id, app_id, agent_id))


def scopes_matching(
    database: Database, user_id: str | None, app_id: str | None, agent_id: str | None
) -> list[Scope]:
    rows = scope_sizes(database, user_id, app_id, agent_id)
    return [Scope(row["app_id"], row["user_id"], row["agent_id"]) for row in rows]
