"""Downcity's memory provider contract, in Python. `graphmem serve` offers it over HTTP too."""

from collections.abc import Mapping
from typing import Any

from graphmem.client.sync import SyncMemoryClient
from graphmem.errors import GraphMemError, InvalidInputError
from graphmem.integrations.person import check_client
from graphmem.serve.access import Binding
from graphmem.serve.actions import CAPABILITIES, NAME, Actions, Answer, HostScope
from graphmem.serve.service import Client, Service, public_error


class DowncityProvider(Actions):
    """A `user_id` or `app_id` holds every call to it. With no client, `settings` open one."""

    name = NAME

    def __init__(
        self,
        client: Client | None = None,
        *,
        user_id: str | None = None,
        app_id: str | None = None,
        **settings: Any,
    ) -> None:
        check_client(client, settings)
        binding = Binding.checked(user_id=user_id, app_id=app_id)
        self._owns_client = client is None
        super().__init__(Service(client or SyncMemoryClient(**settings)), binding)
        self.capabilities = dict(CAPABILITIES)

    def initialize(self, agent_id: str) -> None:
        """Holds every later call to this agent."""
        self.binding = self.binding.narrowed(Binding.checked(agent_id=agent_id))

    def dispose(self) -> None:
        """Closes the client, unless it is the caller's."""
        if self._owns_client:
            self.service.client.close()

    def act(self, action: str, payload: Mapping[str, Any], scope: HostScope) -> Answer:
        """Runs an action as Downcity's plugin does. The payload, a model's, has no scope."""
        try:
            if "scope" in payload:
                raise InvalidInputError("a payload cannot choose its scope")
            return self.run(action, {**payload, "scope": dict(scope)})
        except GraphMemError as error:
            return {"success": False, "error": public_error(error)[1]}


backend = DowncityProvider
