"""Times as callers give them."""

import re
from datetime import UTC, date, datetime, time, tzinfo

from graphmem.errors import InvalidInputError

NEVER = datetime(2, 1, 1, tzinfo=UTC)
FOREVER = datetime(9999, 1, 1, tzinfo=UTC)


def parse_time(value: object, zone: tzinfo, name: str) -> datetime:
    """A datetime, a date, ISO text or Unix seconds, as an aware datetime in UTC."""
    try:
        moment = _as_datetime(value)
        moment = (moment if moment.tzinfo else moment.replace(tzinfo=zone)).astimezone(UTC)
    except (ValueError, OverflowError, OSError):
        moment = FOREVER
    if not 1000 <= moment.year <= 9000:
        raise InvalidInputError(
            f"{name}: {str(value)[:60]!r} is not a time. Give a datetime, ISO text such as "
            "'2024-01-05' or '2024-01-05T09:30:00+08:00', or Unix seconds (not milliseconds)"
        )
    return moment


def _as_datetime(value: object) -> datetime:
    match value:
        case datetime():
            return value
        case date():
            return datetime.combine(value, time())
        case int() | float() if not isinstance(value, bool):
            return datetime.fromtimestamp(value, UTC)
        case str() if re.fullmatch(r"\d{9,}(\.\d+)?", value):
            return datetime.fromtimestamp(float(value), UTC)
        case str():
            return datetime.fromisoformat(value.strip())
    raise ValueError(value)
