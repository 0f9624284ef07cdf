"""What every group of operations shares."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from graphmem.client.engine import Engine
from graphmem.model import (
    Layer,
)
from graphmem.settings import Settings

Messages = Sequence[Mapping[str, Any]]
Names = Sequence[str]
DISTILLED = [Layer.FACT.value, Layer.PROFILE.value, Layer.DERIVED.value]


class Operations:
    settings: Settings
    engine: Engine
