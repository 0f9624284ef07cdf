"""Who may reach what: a binding to part of the store, and the tokens that carry one."""

import hashlib
import os
import re
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

import attrs
from attrs import frozen

from graphmem.errors import GraphMemError, InvalidInputError, SettingsError
from graphmem.inputs import checked_name, checked_names

SCOPE_NAMES = ("app_id", "user_id", "agent_id")


class ForbiddenError(GraphMemError):
    code = "forbidden"


@frozen(kw_only=True)
class Binding:
    """The part of the store that a caller is held to. None leaves that choice to the caller."""

    app_id: str | None = None
    user_id: str | None = None
    agent_id: str | None = None
    read_only: bool = False

    @classmethod
    def checked(cls, read_only: bool = False, **ids: object) -> "Binding":
        pins = {name: checked_name(value, name) for name, value in ids.items() if value is not None}
        return cls(**pins, read_only=read_only)

    @classmethod
    def at_launch(cls, read_only: bool, **ids: str | None) -> "Binding":
        """GRAPHMEM_USER_ID and GRAPHMEM_AGENT_ID stand in for ids that are not given."""
        for name in ("user_id", "agent_id"):
            if ids.get(name) is None:
                ids[name] = os.environ.get(f"GRAPHMEM_{name.upper()}") or None
        return cls.checked(read_only, **ids)

    @property
    def pins(self) -> dict[str, str]:
        return {name: value for name in SCOPE_NAMES if (value := getattr(self, name)) is not None}

    def covers(self, scope: object) -> bool:
        """`scope` is anything with an app, a user and an agent, such as a memory."""
        return all(getattr(scope, name) == value for name, value in self.pins.items())

    def narrowed(self, other: "Binding") -> "Binding":
        """What both allow."""
        for name in self.pins.keys() & other.pins.keys():
            self._require(name, [other.pins[name]])
        return Binding(**self.pins | other.pins, read_only=self.read_only or other.read_only)

    def applied(self, arguments: Mapping[str, Any], accepted: Collection[str]) -> dict[str, Any]:
        """Fills in the pins that an operation has a parameter for, and refuses any other value."""
        filled = dict(arguments)
        for name, value in self.pins.items():
            given = [key for key in (name, f"{name}s") if filled.get(key) is not None]
            for key in given:
                self._require(name, checked_names(filled[key], key) or [])
            if not given and name in accepted:
                filled[name] = value
            elif not given and f"{name}s" in accepted:
                filled[f"{name}s"] = [value]
        return filled

    def _require(self, name: str, wanted: list[str]) -> None:
        if any(value != self.pins[name] for value in wanted):
            raise ForbiddenError(f"this access is limited to {name} {self.pins[name]!r}")


UNBOUND = Binding()


class Tokens:
    """Bearer tokens, each with its binding."""

    def __init__(self, bindings: Mapping[str, Binding] | None = None) -> None:
        self._bindings: dict[bytes, Binding] = {}
        for token, binding in (bindings or {}).items():
            self._add(token, binding)

    def __bool__(self) -> bool:
        return bool(self._bindings)

    def _add(self, token: object, binding: Binding) -> None:
        if not (isinstance(token, str) and re.fullmatch(r"[!-~]+", token)):
            raise SettingsError("a token must be printable ASCII text with no spaces")
        if _digest(token) in self._bindings:
            raise SettingsError("the same token is given twice")
        self._bindings[_digest(token)] = binding

    def binding_for(self, authorization: str) -> Binding:
        scheme, _, token = authorization.partition(" ")
        binding = self._bindings.get(_digest(token.strip()))
        if scheme.lower() != "bearer" or binding is None:
            raise ForbiddenError("send a valid token, as 'Authorization: Bearer TOKEN'")
        return binding

    @classmethod
    def load(cls, path: str | Path | None = None) -> "Tokens":
        """GRAPHMEM_TOKEN, which is unbound, and those in a YAML file."""
        token = os.environ.get("GRAPHMEM_TOKEN")
        tokens = cls({token: UNBOUND} if token else {})
        for number, entry in enumerate(_entries(Path(path)) if path is not None else [], 1):
            try:
                tokens._add(entry.pop("token", None), _binding(entry))
            except (SettingsError, InvalidInputError) as error:
                raise SettingsError(f"{path}, entry {number}: {error}") from None
        return tokens


def _digest(token: str) -> bytes:
    # Looked up by hash, so that the time a comparison takes says nothing about a token.
    return hashlib.sha256(token.encode()).digest()


def _entries(path: Path) -> list[dict[str, Any]]:
    import yaml

    try:
        entries = yaml.load(path.expanduser().read_bytes(), Loader=yaml.BaseLoader)
    except OSError as error:
        raise SettingsError(f"cannot read the tokens file {path}: {error.strerror}") from None
    except yaml.YAMLError as error:
        # The parser's own message quotes the line, which may hold a token.
        mark = getattr(error, "problem_mark", None)
        place = f", at line {mark.line + 1}" if mark else ""
        raise SettingsError(f"the tokens file {path} is not valid YAML{place}") from None
    if not (entries and isinstance(entries, list) and all(isinstance(e, dict) for e in entries)):
        raise SettingsError(f"{path} must hold a list of entries such as '- token: ...'")
    return entries


def _binding(entry: dict[str, Any]) -> Binding:
    # A misspelt key must not leave a token unbound.
    if entry.keys() - attrs.fields_dict(Binding).keys():
        raise SettingsError(f"the keys are token, {', '.join(attrs.fields_dict(Binding))}")
    read_only = entry.pop("read_only", "false")
    if read_only not in ("true", "false"):
        raise SettingsError("read_only must be true or false")
    return Binding.checked(read_only == "true", **entry)
