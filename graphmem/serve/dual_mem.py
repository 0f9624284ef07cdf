"""The request and response fields that programs written for dual-mem use."""

from collections.abc import Mapping
from inspect import Parameter
from typing import Any, Self

import attrs
from attrs import evolve, frozen

from graphmem import limits
from graphmem.errors import InvalidInputError
from graphmem.inputs import checked_count, checked_score
from graphmem.model import Hit, Layer, Time, WriteResult
from graphmem.results import SearchResult


@frozen
class SearchOptions:
    """dual-mem searches each route apart. Here there is one list, which its limits only shorten."""

    created_after: Time | None = None
    include_derived: bool | None = None
    profile_limit: int | None = None
    profile_min_score: float | None = None
    raw_limit: int | None = None
    procedure_limit: int | None = None
    procedure_min_score: float | None = None
    # These two change nothing: a hit always has its links and the signals that found it.
    include_relations: bool | None = None
    debug: bool | None = None

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Self:
        options = {k: v for k, v in given.items() if v is not None and k in attrs.fields_dict(cls)}
        for name, value in options.items():
            if name.endswith("_limit"):
                checked_count(value, name, limits.PAGE_MEMORIES, least=-1)
            elif name.endswith("_score"):
                checked_score(value, name)
        return cls(**options)

    def added(self, arguments: dict[str, Any]) -> dict[str, Any]:
        if self.created_after is None:
            return arguments
        if arguments.get("since") is not None:
            raise InvalidInputError("give since or created_after, not both")
        return arguments | {"since": self.created_after}

    def cut(self, result: SearchResult) -> SearchResult:
        rules = {
            Layer.PROFILE.value: (self.profile_limit, self.profile_min_score),
            Layer.RAW.value: (self.raw_limit, None),
            Layer.DERIVED.value: (0 if self.include_derived is False else None, None),
            "procedure": (self.procedure_limit, self.procedure_min_score),
        }
        kept: list[Hit] = []
        for hit in result.hits:
            most, least_score = rules.get(_group(hit), (None, None))
            full = most is not None and most == sum(_group(other) == _group(hit) for other in kept)
            if not full and hit.score >= (least_score or 0):
                kept.append(hit)
        return evolve(result, hits=kept)


def _group(hit: Hit) -> str:
    return hit.kind if hit.kind == "procedure" else hit.layer


SEARCH_PARAMETERS = tuple(
    Parameter(field.name, Parameter.KEYWORD_ONLY, default=None, annotation=field.type)
    for field in attrs.fields(SearchOptions)
)
# dual-mem's MCP tools lack these, so a model is not shown them.
UNADVERTISED = (
    "created_after",
    "profile_limit",
    "profile_min_score",
    "procedure_min_score",
    "include_relations",
    "debug",
)


def write_fields(result: WriteResult) -> dict[str, Any]:
    """`memory_id` is the first turn's id, as it is in dual-mem."""
    if result.decisions and not result.pending:
        changed = any(decision.action != "SKIP" for decision in result.decisions)
        status = "committed" if changed else "known"
    else:
        status = "raw_only"
    return {
        "memory_id": next(iter(result.source_ids), None),
        "status": status,
        "commit_passed": status == "committed",
        "extracted_count": len(result.decisions),
        "extra_node_ids": [memory.memory_id for memory in result.memories],
        "procedure_ids": [m.memory_id for m in result.memories if m.kind == "procedure"],
        "error_message": result.error,
    }


def add_other_names(plain: dict[str, Any]) -> None:
    """Gives decisions and chain entries dual-mem's names beside ours."""
    for decision in plain.get("decisions", ()):
        decision |= {"update_type": decision["relation"], "confidence": decision["probability"]}
    for memory in plain.get("hits", [plain]):
        for version in memory.get("evolution_chain", ()):
            version["node_id"] = version["memory_id"]
