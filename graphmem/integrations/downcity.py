"""Downcity's memory provider contract, in Python. `graphmem serve` offers it over HTTP too."""

import inspect
from collections.abc import Mapping
from typing import Any

from graphmem.client.sync import SyncMemoryClient
from graphmem.errors import GraphMemError, InvalidInputError
from graphmem.inputs import checked_name
from graphmem.serve.access import Binding
from graphmem.serve.actions import ACTIONS, CAPABILITIES, NAME, Actions, Answer, HostScope
from graphmem.serve.service import Client, Service, public_error


class DowncityProvider(Actions):
    """A `user_id` or `app_id` holds every call to it. With no client, it opens its own."""

    name = NAME

    def __init__(
        self, client: Client | None = None, *, user_id: str | None = None, app_id: str | None = None
    ) -> None:
        self._own_client = None if client else SyncMemoryClient()
        service = Service(client or self._own_client)  # type: ignore[arg-type]
        super().__init__(service, Binding(user_id=user_id, app_id=app_id))
        self.capabilities = dict(CAPABILITIES)

    def initialize(self, agent_id: str) -> None:
        """Holds every later call to this agent."""
        self.binding = self.binding.narrowed(Binding(agent_id=checked_name(agent_id, "agent_id")))

    def dispose(self) -> None:
        """Closes the client, unless it is the caller's."""
        if self._own_client:
            self._own_client.close()

    def act(self, action: str, payload: Mapping[str, Any], scope: HostScope) -> Answer:
        """Runs an action as Downcity's plugin does. The payload, a model's, has no scope."""
        try:
            if action not in ACTIONS:
                raise InvalidInputError(f"there is no such action; they are {', '.join(ACTIONS)}")
            method = getattr(self, ACTIONS[action])
            try:
                inspect.signature(method).bind(scope, **payload)
            except TypeError as error:
                raise InvalidInputError(f"{action}: {error}") from None
            return {"success": True, "data": method(scope, **payload)}
        except GraphMemError as error:
            return {"success": False, "error": public_error(error)[1]}


backend = DowncityProvider
