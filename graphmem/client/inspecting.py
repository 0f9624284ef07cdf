"""Cypher and the graph's invariants."""

from typing import Any

from graphmem.client.operations import Operations
from graphmem.inputs import Scope, checked_name, optional_name
from graphmem.store.invariants import Breach, breaches_in, strays


class Inspecting(Operations):
    def cypher(self) -> Any:
        """Not built yet."""
        raise NotImplementedError

    def check(
        self, user_id: str | None = None, *, app_id: str | None = None, agent_id: str | None = None
    ) -> list[Breach]:
        """Test the graph's invariants, and list each breach: none, if it is sound.

        Each id that is given narrows the test. With none, it covers the whole store.
        """
        database = self.engine.database
        wanted = {
            "user_id": None if user_id is None else checked_name(user_id, "user_id"),
            "app_id": None if app_id is None else checked_name(app_id, "app_id"),
            "agent_id": None if agent_id is None else optional_name(agent_id, "agent_id"),
        }
        scopes = [Scope(**row) for row in database.read("read/scopes_matching", **wanted)]
        found = [breach for scope in scopes for breach in breaches_in(database, scope)]
        return found + strays(database) if set(wanted.values()) == {None} else found
