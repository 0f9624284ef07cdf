"""The words and colours that every view uses for the same things."""

from datetime import datetime

LAYER_NAMES = {
    "L0_RAW": "turn",
    "L1_FACT": "fact",
    "L2_PROFILE": "profile",
    "L3_DERIVED": "pattern",
}
LAYER_COLOURS = {
    "L0_RAW": "#6b7280",
    "L1_FACT": "#2b7bba",
    "L2_PROFILE": "#0f8f6b",
    "L3_DERIVED": "#a8559c",
}
RETIRED_COLOUR, NOTICE_COLOUR, CONFLICT_COLOUR = "#9aa3af", "#c77c02", "#cf4a2c"
# An edge's meaning, read from its start and from its end.
BEARINGS = {
    "SUPERSEDES": ("It replaced", "Replaced by"),
    "EXCEPTION_TO": ("An exception to", "An exception"),
    "CONFLICTS_WITH": ("Conflicts with", "Conflicts with"),
    "SUPPLEMENTS": ("Adds to", "Added to by"),
    "DERIVED_FROM": ("Evidence", "Evidence for"),
    "ABOUT": ("About", "Memories"),
}


def verdict_name(action: str, relation: str | None) -> str:
    return f"{action} + {relation}" if relation else action


def validity(start: datetime, end: datetime | None) -> str:
    return f"{start:%Y-%m-%d} to {end:%Y-%m-%d}" if end else f"since {start:%Y-%m-%d}"


def counted(count: int, one: str, many: str | None = None) -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"
