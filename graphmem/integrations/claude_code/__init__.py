"""Claude Code: recall before each prompt, and capture after each reply."""

from typing import Any

from graphmem.integrations.claude_code.events import ClaudeCode

__all__ = ["ClaudeCode", "backend"]


def backend(**options: Any) -> ClaudeCode:
    return ClaudeCode(**options)
