"""Tests the graph's invariants. Each is a statement in cypher/check/ that returns its breaches."""

from attrs import frozen

from graphmem.inputs import Scope
from graphmem.store.database import Database, Run
from graphmem.store.statements import names_in

_WHOLE_STORE = "check/stray"


@frozen
class Breach:
    """`id` is that of the memory, verdict or other node which breaks the rule."""

    rule: str
    id: str
    detail: str
    app_id: str | None
    user_id: str | None
    agent_id: str | None


def breaches_in(database: Database, scope: Scope) -> list[Breach]:
    names = (scope.app_id, scope.user_id, scope.agent_id)

    def find(run: Run) -> list[Breach]:
        return [
            Breach(name.removeprefix("check/"), row["id"], row["detail"], *names)
            for name in names_in("check")
            if name != _WHOLE_STORE
            for row in run(name, scope=scope.key, owner=scope.owner)
        ]

    # A commit that lands during a scan can look like a breach, but not like the same one twice.
    found = database.reading(find)
    if found and set(found) != set(database.reading(find)):
        return database.holding(
            "write/hold_scopes", find, app_ids=[scope.app_id], user_id=scope.user_id
        )
    return found


def strays(database: Database) -> list[Breach]:
    """What no scope's own test can reach."""

    def find() -> list[Breach]:
        return [Breach("stray", **row) for row in database.read(_WHOLE_STORE)]

    found = find()
    lasting = set(find() if found else [])
    return [breach for breach in found if breach in lasting]
