"""Values on their way into a caller's own Cypher, and out of it."""

from contextlib import suppress
from datetime import UTC, datetime, tzinfo
from typing import Any

from neo4j import graph, time, vector


def aware(value: Any, zone: tzinfo) -> Any:
    """Cypher compares a naive time with a stored one as null, and so would match nothing."""
    match value:
        case datetime():
            return (value if value.tzinfo else value.replace(tzinfo=zone)).astimezone(UTC)
        case dict():
            return {key: aware(item, zone) for key, item in value.items()}
        case list():
            return [aware(item, zone) for item in value]
    return value


def plain(value: Any, zone: tzinfo) -> Any:
    match value:
        case graph.Node():
            return {key: plain(item, zone) for key, item in value.items() if key != "embedding"}
        case graph.Relationship():
            return plain(dict(value), zone) | {"type": value.type}
        case graph.Path():
            steps = zip(value.relationships, value.nodes[1:], strict=True)
            return plain([value.start_node, *(part for step in steps for part in step)], zone)
        case time.DateTime() if value.tzinfo:
            with suppress(OverflowError):  # the first or last day that Python has
                return value.to_native().astimezone(zone)
            return value.to_native()
        case time.DateTime() | time.Date() | time.Time() | vector.Vector():
            return value.to_native()
        case time.Duration():  # a timedelta has no months
            return value.iso_format()
        case dict():
            return {key: plain(item, zone) for key, item in value.items()}
        case list() | tuple():
            return [plain(item, zone) for item in value]
    return value
