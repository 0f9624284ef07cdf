"""Cypher and the graph's invariants."""

from typing import Any

from graphmem import limits
from graphmem.client.operations import Operations
from graphmem.errors import InvalidInputError
from graphmem.inputs import checked_name, checked_text
from graphmem.store.invariants import Breach, breaches_in, strays
from graphmem.store.named_queries import NamedQuery, named_query
from graphmem.store.read_only import read_only
from graphmem.store.scopes import scopes_matching
from graphmem.text.times import parse_time


class Inspecting(Operations):
    def cypher(self, query: str, /, **parameters: Any) -> list[dict[str, Any]]:
        """Run a query from cypher/inspect/ by its name, or any read-only statement.

        A statement sees every scope, so never take one from someone who may see only theirs.
        """
        text = checked_text(query, "query", limits.QUERY_CHARS)
        if named := named_query(text):
            text, parameters = named.text, self._arguments_for(named, parameters)
        return read_only(self.engine.database, text, parameters, self.engine.zone)

    def check(
        self, user_id: str | None = None, *, app_id: str | None = None, agent_id: str | None = None
    ) -> list[Breach]:
        """Test the graph's invariants, and list each breach: none, if it is sound.

        Each id that is given narrows the test. With none, it covers the whole store.
        """
        database = self.engine.database
        scopes = scopes_matching(database, user_id, app_id, agent_id)
        found = [breach for scope in scopes for breach in breaches_in(database, scope)]
        return found + strays(database) if user_id is app_id is agent_id is None else found

    def _arguments_for(self, named: NamedQuery, given: dict[str, Any]) -> dict[str, Any]:
        for name in sorted(given.keys() - named.parameters):
            takes = ", ".join(named.parameters) or "none"
            raise InvalidInputError(f"{named.name} has no parameter {name!r}; it takes: {takes}")
        if given.get("app_id") is None:
            given = given | {"app_id": self.settings.default_app_id}
        return {
            name: parse_time(given[name], self.engine.zone, name)
            if name == "at" and name in given
            else checked_name(given.get(name), name)
            for name in named.parameters
        }
