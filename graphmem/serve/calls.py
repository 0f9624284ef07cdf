"""An operation as REST and MCP take it: checked arguments in, the client's result out."""

from collections.abc import Mapping
from inspect import Parameter
from typing import Any

from graphmem.serve import dual_mem
from graphmem.serve.access import Binding
from graphmem.serve.arguments import Arguments
from graphmem.serve.operations import OPERATIONS
from graphmem.serve.service import PARAMETERS, Service


class Call:
    """`page` is the limit of a list whose caller gives none; `own` are the surface's arguments."""

    def __init__(self, name: str, page: int, own: tuple[Parameter, ...] = ()) -> None:
        self.operation = OPERATIONS[name]
        parameters = dict(PARAMETERS[name])
        self._defaults = {"limit": page} if "cursor" in parameters else {}
        for key, value in self._defaults.items():
            parameters[key] = parameters[key].replace(default=value)
        self._is_search = self.operation.method_name == "search"
        further = [*own, *(dual_mem.SEARCH_PARAMETERS if self._is_search else ())]
        self._further = {p.name: p for p in further if p.name not in parameters}
        self.arguments = Arguments((parameters | self._further).values())

    def __call__(self, service: Service, binding: Binding, given: Mapping[str, Any]) -> Any:
        arguments = self.arguments.checked(given)
        further = {name: arguments.pop(name) for name in self._further if name in arguments}
        arguments |= {k: v for k, v in self._defaults.items() if arguments.get(k) is None}
        if not self._is_search:
            return service.call(self.operation.name, binding, **arguments)
        options = dual_mem.SearchOptions.of(further)
        return options.cut(service.call(self.operation.name, binding, **options.added(arguments)))
