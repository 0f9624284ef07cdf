"""Finds scopes by any of their ids."""

from graphmem.inputs import Scope, checked_name, optional_name
from graphmem.store.database import Database


def checked_ids(
    user_id: str | None, app_id: str | None, agent_id: str | None
) -> dict[str, str | None]:
    return {
        "user_id": None if user_id is None else checked_name(user_id, "user_id"),
        "app_id": None if app_id is None else checked_name(app_id, "app_id"),
        "agent_id": None if agent_id is None else optional_name(agent_id, "agent_id"),
    }


def scopes_matching(
    database: Database, user_id: str | None, app_id: str | None, agent_id: str | None
) -> list[Scope]:
    """None matches any value. A blank user or app is refused, so that it cannot mean everyone."""
    rows = database.read("read/scopes_matching", **checked_ids(user_id, app_id, agent_id))
    return [Scope(**row) for row in rows]
