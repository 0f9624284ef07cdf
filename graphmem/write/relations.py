"""From a judge's probabilities to the one relation that is both likely and legal. Pure."""

import json
import re
from collections.abc import Mapping

from attrs import frozen

from graphmem.text.tokens import fold
from graphmem.text.wording import FIRST_PERSON
from graphmem.write.versions import Version

RETIRING = ("override", "negate", "forget")
# Retiring a true fact costs more than keeping a stale one.
SURE_TO_RETIRE = 0.55
LIKELY = 0.5
_UNRESOLVED = re.compile(r"(?:she|he|they|her|his|their|it|its)\b|[她他它]", re.IGNORECASE)
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_NOT_MEANING = re.compile(r"[\s,，]+|[.。!！]+$")


@frozen
class Finding:
    target: Version
    relation: str
    probability: float


def same_words(one: str, other: str) -> bool:
    return _NOT_MEANING.sub("", fold(one)) == _NOT_MEANING.sub("", fold(other))


def _workspace(version: Version) -> object:
    return json.loads(version.metadata or "{}").get("workspace_id")


def comparable(one: Version, other: Version) -> bool:
    """False where the words alone would hide that two statements have different subjects."""
    if "procedure" in (one.kind, other.kind) and "forget" not in (one.kind, other.kind):
        return one.kind == other.kind and _workspace(one) == _workspace(other)
    both = (one.statement, other.statement)
    if one.speaker != other.speaker:
        # Text with no name is the user's own, who may be any one of the named speakers.
        shared = {*map(fold, one.entities)} & {*map(fold, other.entities)}
        return bool(shared) and not any(map(FIRST_PERSON.search, both))
    return one.session_id == other.session_id or not all(map(_UNRESOLVED.match, both))


def relation_between(
    earlier: Version, new: Version, odds: Mapping[str, float]
) -> tuple[str, float]:
    def chance(*relations: str) -> float:
        return min(1.0, sum(odds.get(relation, 0.0) for relation in relations))

    if new.kind == "forget":
        named = chance(*RETIRING, "duplicate", "merge")
        return ("forget", named) if named >= SURE_TO_RETIRE else ("unrelated", 1 - named)
    occasions = {earlier.kind, new.kind} <= {"event", "intention"}
    if earlier.event and new.event:
        other_time = not earlier.event.overlaps(new.event)
    else:
        other_time = (
            occasions and bool(new.event) and earlier.memory_at.date() != new.memory_at.date()
        )
    separate_events = other_time and earlier.kind == new.kind == "event"
    only_planned = new.kind == "intention" and new.ends_at and earlier.kind == "profile"
    may_retire = not (separate_events or only_planned)
    numbers = [set(_NUMBER.findall(version.statement)) for version in (earlier, new)]
    other_numbers = numbers[0] - numbers[1] and numbers[1] - numbers[0]
    may_repeat = not (other_time or other_numbers)

    # "The same thing" with another number in it is a new value.
    if may_retire and other_numbers and not occasions and chance("duplicate") > chance("merge"):
        odds = {**odds, "override": chance("override", "duplicate"), "duplicate": 0.0}
    if may_retire and chance(*RETIRING) >= SURE_TO_RETIRE:
        ended = chance("negate", "forget") > chance("override")
        return "negate" if ended else "override", chance(*RETIRING)
    if may_repeat and chance("duplicate") >= LIKELY:
        return "duplicate", chance("duplicate")
    if may_repeat and chance("duplicate", "merge") >= SURE_TO_RETIRE:
        return "merge", chance("duplicate", "merge")
    if chance("temporal", *RETIRING) >= LIKELY and chance("temporal") > chance(
        *RETIRING, "conflict"
    ):
        return "temporal", chance("temporal")
    if may_retire and chance("conflict", *RETIRING) >= SURE_TO_RETIRE:
        return "conflict", chance("conflict", *RETIRING)
    return ("unrelated" if chance("unrelated") >= LIKELY else "supplement"), chance(
        "unrelated", "supplement"
    )
