"""Strict models of what a caller may send, made from a function's signature."""

import difflib
import operator
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from functools import reduce
from inspect import Parameter
from types import UnionType
from typing import Any, Union, get_args, get_origin

from pydantic import ConfigDict, Field, TypeAdapter, ValidationError, create_model
from pydantic.json_schema import GenerateJsonSchema
from pydantic_core import from_json

from graphmem.errors import InvalidInputError

_TIME = "ISO date or time, or Unix seconds"
_MEANINGS = {
    "content": "The user's statement, in full",
    "messages": "OpenAI-style turns with role and content, in place of content",
    "memory_at": f"When it was said: {_TIME}",
    "as_of": f"Answer with what was true then: {_TIME}",
    "since": f"At or after: {_TIME}",
    "until": f"Before: {_TIME}",
    "request_id": "Repeating it stores nothing twice",
    "wait": "False returns once the turns are stored, and judges them in the background",
    "kind": "Such as profile, fact, event, intention, procedure or turn",
    "layers": "L0 (turns), L1 (facts), L2 (profile), L3 (patterns)",
    "cursor": "The cursor that came with the previous page",
    "scope": "Any of agent_id, user_id, session_id, workspace_id and organization_id",
    "confirm": "Must be true",
    "min_score": "From 0 to 1",
}


class _Untitled(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def members(annotation: Any) -> tuple[Any, ...]:
    is_union = get_origin(annotation) in (Union, UnionType)
    return get_args(annotation) if is_union else (annotation,)


def _as_json_type(annotation: Any) -> Any:
    """A time stays text or a number, so that the client reads it in its own time zone."""
    kept: list[Any] = []
    for member in members(annotation):
        if get_origin(member) is Sequence:
            kept.append(list[_as_json_type(get_args(member)[0])])  # type: ignore[misc]
        elif get_origin(member) is Mapping:
            kept.append(dict[str, Any])
        elif member is not datetime:
            kept.append(member)
    return reduce(operator.or_, kept)


def parsed_json(written: bytes | str, origin: str) -> Any:
    try:
        return from_json(written, allow_inf_nan=False)
    except ValueError as error:
        raise InvalidInputError(f"{origin} is not valid JSON in UTF-8: {error}") from None


class Arguments:
    """An unknown name is refused: dropping a misspelt `as_of` would answer another question."""

    def __init__(self, parameters: Iterable[Parameter]) -> None:
        self.parameters = {parameter.name: parameter for parameter in parameters}
        self._types = {name: _as_json_type(p.annotation) for name, p in self.parameters.items()}
        fields: dict[str, Any] = {
            name: (
                self._types[name],
                Field(... if p.default is p.empty else p.default, description=_MEANINGS.get(name)),
            )
            for name, p in self.parameters.items()
        }
        config = ConfigDict(extra="forbid", strict=True)
        self._model = create_model("Arguments", __config__=config, **fields)

    def schema(self) -> dict[str, Any]:
        """Null is left out of it, though accepted: it only repeats "optional"."""
        schema: dict[str, Any] = self._model.model_json_schema(schema_generator=_Untitled)
        del schema["title"]
        for field in schema["properties"].values():
            if field.get("default") in (None, ""):
                field.pop("default", None)
            kinds = [kind for kind in field.pop("anyOf", []) if kind != {"type": "null"}]
            if kinds:
                field |= {"anyOf": kinds} if kinds[1:] else kinds[0]
        return schema

    def checked(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """Only what was given, so that every default stays the client's."""
        for name in given.keys() - self.parameters.keys():
            close = difflib.get_close_matches(name, self.parameters, n=1)
            known = f"did you mean {close[0]!r}?" if close else f"known: {[*self.parameters]}"
            raise InvalidInputError(f"unknown argument {name[:60]!r}; {known}")
        try:
            self._model.model_validate(given)
        except ValidationError as error:
            raise _refusal(error) from None
        return dict(given)

    def from_text(self, name: str, texts: list[str]) -> Any:
        """The value of a query parameter. A list repeats its name; an object is JSON."""
        kinds = members(self._types.get(name, str))
        origins = [get_origin(kind) for kind in kinds]
        if list in origins:
            return texts
        if len(texts) > 1:
            raise InvalidInputError(f"{name[:60]} is given {len(texts)} times")
        if dict in origins:
            return parsed_json(texts[0], name)
        try:
            return texts[0] if str in kinds else TypeAdapter(kinds[0]).validate_strings(*texts)
        except ValidationError as error:
            raise InvalidInputError(f"{name}: {error.errors()[0]['msg'].lower()}") from None


def _refusal(error: ValidationError) -> InvalidInputError:
    problems = error.errors(include_input=False)
    name = problems[0]["loc"][0]
    if problems[0]["type"] == "missing":
        return InvalidInputError(f"{name} is required")
    wanted = dict.fromkeys(
        problem["msg"].removeprefix("Input should be ")
        for problem in problems
        if problem["loc"][0] == name
    )
    return InvalidInputError(f"{name}: expected {', or '.join(wanted)}")
