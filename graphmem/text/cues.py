"""What ranking wants to know about a text, worked out once, when it is stored."""

import re
from datetime import datetime
from enum import IntFlag

from graphmem.text.names import capitalised
from graphmem.text.periods import Period
from graphmem.text.wording import FIRST_PERSON

_NUMBER = re.compile(
    r"\d|\b(?:two|three|four|five|six|seven|eight|nine|ten|twice)\b", re.IGNORECASE
)
_LISTENER = re.compile(r"\byour?\b|[你您]", re.IGNORECASE)


class Cue(IntFlag):
    USER = 1
    FIRST_PERSON = 2
    SECOND_PERSON = 4
    ENDS_IN_QUESTION = 8
    HAS_QUESTION = 16
    HAS_DATE = 32
    HAS_NUMBER = 64
    HAS_NAME = 128


def cues(text: str, role: str, at: datetime, named: Period | None) -> list[int]:
    """Flags; when it was said; and the start and end of the time that it names, in Unix seconds."""
    later_words = re.sub(r"(?:^|[.!?,\n]\s*)\w+", " ", text[:2000])
    present = {
        Cue.USER: role == "user",
        Cue.FIRST_PERSON: FIRST_PERSON.search(text),
        Cue.SECOND_PERSON: _LISTENER.search(text),
        Cue.ENDS_IN_QUESTION: text.rstrip().endswith(("?", "？")),
        Cue.HAS_QUESTION: "?" in text or "？" in text,
        Cue.HAS_DATE: named,
        Cue.HAS_NUMBER: _NUMBER.search(text),
        Cue.HAS_NAME: capitalised(later_words),
    }
    times = (at, named.start, named.end) if named else (at, at, at)
    flags = sum(cue.value for cue, found in present.items() if found)
    return [flags, *(int(time.timestamp()) for time in times)]
