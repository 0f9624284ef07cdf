"""Settings: arguments first, then GRAPHMEM_* variables, then a YAML file with flat keys."""

import difflib
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, get_args, get_origin
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import attrs
import cattrs
import platformdirs
from attrs import field, frozen

from graphmem.errors import SettingsError

DEFAULT_EMBEDDER = "ibm-granite/granite-embedding-107m-multilingual"
PREFIX = "GRAPHMEM_"
# Read by the command line and the host integrations, not by the client.
OTHER_VARIABLES = {"config_file", "user_id", "agent_id", "token"}


@frozen(kw_only=True)
class Settings:
    """docs/settings.md explains each key."""

    mode: Literal["system1", "dual"] = "system1"
    default_app_id: str = "default"
    timezone: str = "UTC"

    storage_dir: Path | None = None
    cache_dir: Path = field(factory=lambda: platformdirs.user_cache_path("graphmem"))
    maven_mirror: str | None = None
    server_idle_seconds: float = 300
    server_heap: str = "2g"
    server_page_cache: str = "1g"

    uri: str | None = None
    username: str = "neo4j"
    password: str | None = field(default=None, repr=False)
    database: str | None = None

    embed_model: str | None = None
    embed_device: Literal["auto", "cpu", "cuda", "mps"] = "auto"
    embed_base_url: str | None = None
    embed_api_key: str | None = field(default=None, repr=False)
    embed_dim: int | None = None
    embed_timeout: float = 30

    llm_base_url: str | None = None
    llm_api_key: str | None = field(default=None, repr=False)
    llm_model: str = "gpt-4o-mini"
    llm_json_mode: bool = True
    llm_timeout: float = 60

    jev_endpoint: str | None = None
    jev_api_key: str | None = field(default=None, repr=False)
    jev_model: str = "jev-1.13.0"
    jev_timeout: float = 30
    jev_max_questions: int = 64
    jev_max_request_chars: int = 100_000

    coding_enabled: bool = False

    def __attrs_post_init__(self) -> None:
        try:
            ZoneInfo(self.timezone)
        except (ZoneInfoNotFoundError, ValueError, OSError):
            raise SettingsError(
                f"timezone: {self.timezone!r} is not an IANA name such as 'Asia/Shanghai'"
            ) from None
        if self.uri and self.storage_dir:
            raise SettingsError("give uri or storage_dir, not both")
        for name, value in attrs.asdict(self).items():
            if type(value) in (int, float) and not value > 0:
                raise SettingsError(f"{name}: must be above zero, not {value}")

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)

    @property
    def folder(self) -> Path:
        """Where the local server keeps its data."""
        chosen = self.storage_dir or platformdirs.user_data_path("graphmem") / "store"
        return chosen.expanduser().resolve()

    @classmethod
    def load(
        cls,
        *,
        base: "Settings | None" = None,
        config_file: str | Path | None = None,
        **arguments: Any,
    ) -> "Settings":
        """With `base`, that stands in place of the file and the variables."""
        given = {key: value for key, value in arguments.items() if value is not None}
        merged: dict[str, Any] = {}
        if base:
            sources = [("the settings", attrs.asdict(base))]
        else:
            sources = [_from_file(config_file), (f"the {PREFIX}* variables", _from_environment())]
        for origin, values in [*sources, ("the arguments", given)]:
            _refuse_unknown(origin, values)
            if values.keys() & {"uri", "storage_dir"}:  # a nearer choice of store replaces both
                merged.pop("uri", None)
                merged.pop("storage_dir", None)
            merged |= values
        return cls(**{key: _convert(key, value) for key, value in merged.items()})


_converter = cattrs.Converter()
_converter.register_structure_hook(bool, lambda value, _: attrs.converters.to_bool(value))


def _convert(key: str, value: object) -> Any:
    wanted: Any = attrs.fields_dict(Settings)[key].type
    try:
        if isinstance(value, list | dict):
            raise TypeError("keys are flat, with one value each")
        if get_origin(wanted) is Literal and value not in get_args(wanted):
            raise ValueError(f"must be {' or '.join(get_args(wanted))}, not {value!r}")
        return _converter.structure(value, wanted)
    except Exception as error:
        raise SettingsError(f"{key}: {error}") from None


def _refuse_unknown(origin: str, values: Mapping[str, Any]) -> None:
    known = attrs.fields_dict(Settings)
    for key in values.keys() - known.keys():
        close = difflib.get_close_matches(str(key), known, n=1)
        hint = f"; did you mean {close[0]!r}?" if close else ""
        raise SettingsError(f"unknown setting {key!r} in {origin}{hint}")


def _from_environment() -> dict[str, str]:
    ours = {
        name.removeprefix(PREFIX).lower(): value
        for name, value in os.environ.items()
        if name.startswith(PREFIX) and value
    }
    return {key: value for key, value in ours.items() if key not in OTHER_VARIABLES}


def _from_file(chosen: str | Path | None) -> tuple[str, dict[str, Any]]:
    chosen = chosen or os.environ.get(f"{PREFIX}CONFIG_FILE")
    path = Path(chosen or platformdirs.user_config_path("graphmem") / "config.yaml").expanduser()
    if not chosen and not path.exists():
        return str(path), {}
    import yaml

    try:
        # Every value is read as text, so that a password such as 012345 or "no" stays itself.
        values = yaml.load(path.read_bytes(), Loader=yaml.BaseLoader) or {}
    except (OSError, yaml.YAMLError) as error:
        raise SettingsError(f"cannot read the settings file {path}: {error}") from None
    if not isinstance(values, dict):
        raise SettingsError(f"{path} must hold 'key: value' lines")
    return str(path), {key: v for key, v in values.items() if v not in ("", "null", "~")}
