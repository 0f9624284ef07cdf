"""OpenClaw: a plugin that hands its events to `graphmem-hook`."""

from typing import Any

from graphmem.integrations.openclaw.events import OpenClaw

__all__ = ["OpenClaw", "backend"]


def backend(**options: Any) -> OpenClaw:
    return OpenClaw(**options)
