"""Turns an extractor's claim into a version that is ready to be judged."""

import re
from datetime import UTC, datetime

from attrs import frozen

from graphmem.model import Layer
from graphmem.ports import Claim, Turn
from graphmem.text.dates import mentions, periods
from graphmem.text.names import tidy
from graphmem.text.periods import Period
from graphmem.text.wording import attributed, with_dates
from graphmem.write.turns import new_id
from graphmem.write.versions import Version

_LOOKS_AHEAD = re.compile(
    r"\b(?:will|going to|due|until|till|deadline|starts?|is on|is in|moved to \d)\b|'ll\b"
    r"|将|截止|到期",
    re.IGNORECASE,
)
_SINCE = re.compile(r"\bsince\b|起|以来|开始", re.IGNORECASE)


@frozen
class StoredTurn:
    memory_id: str
    turn: Turn
    session_id: str
    metadata: str | None
    sort_key: str


def candidate(claim: Claim, source: StoredTurn) -> Version:
    turn, text = source.turn, claim.text.strip()
    said_at = turn.at.astimezone(UTC)
    future = claim.kind == "intention" or bool(_LOOKS_AHEAD.search(text))
    named = periods(text, turn.at, future=future)
    event = Period(named[0].start.astimezone(UTC), named[0].end.astimezone(UTC)) if named else None
    planned = claim.kind == "intention" and named and named[-1].end > said_at
    ends_at = max(period.end for period in named).astimezone(UTC) if planned else None
    return Version(
        memory_id=(memory_id := new_id()),
        content=attributed(with_dates(text, turn.at, future=future), turn.speaker),
        statement=text,
        kind=claim.kind,
        layer=Layer.PROFILE if claim.kind == "profile" else Layer.FACT,
        speaker=turn.speaker,
        session_id=source.session_id,
        metadata=source.metadata,
        entities=tidy(name for name in claim.entities if name != turn.speaker),
        event=event,
        ends_at=ends_at,
        memory_at=said_at,
        sort_key=f"{source.sort_key}.{claim.span[0]:06}.{memory_id[:4]}",
        valid_from=min(said_at, event.start) if event and _began(claim, turn.at) else said_at,
        valid_until=ends_at,
        citation=(source.memory_id, claim.span),
    )


def _began(claim: Claim, now: datetime) -> bool:
    """Whether the claim's date says when it became true. A birthday or a deadline does not."""
    if claim.kind in ("event", "intention"):
        return claim.kind == "event"
    dates = mentions(claim.text, now)
    return bool(_SINCE.search(claim.text) or (dates[0].relative and dates[0].period.end <= now))
