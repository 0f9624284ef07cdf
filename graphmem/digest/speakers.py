"""The names of those who talk, which come up all the time and are the subject of nothing."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from graphmem.digest.facts import Fact
from graphmem.text.tokens import fold
from graphmem.text.wording import RECORD_OF_A_MOMENT

LEAST_RECORDS, RECORDS_TO_AN_OWN_MENTION = 20, 20
_GREETING = re.compile(r"^(?:hey|hi|hello|dear|thanks|wow|yes|sure|congrats|bye) ")
_INTRODUCTION = re.compile(
    r"(?P<plain>\b(?:my|the user['’]s) (?:first |full )?name(?: is|['’]s) |\bcall me "
    r"|\bI(?:['’]m| am) called |(?:我|用户)的?(?:名字[是叫]|姓名是))"
    r"|\bI(?:['’]m| am) (?!\w+(?:ese|ish|ian|ican|erman|ch|ist|lic)\b)|(?:我|用户)[叫是]|叫我",
    re.IGNORECASE,
)
# "I'm Ana" introduces her; "I'm Ana's brother" and 我叫小王去买菜 do not.
_CLAUSE_ENDS = re.compile(r"[,.!;，。！；]|$| and\b|就[好行]")


def speaker_names(facts: Sequence[Fact]) -> set[str]:
    """The speakers, and what they call each other: "Sam" and "Hi Sam" for Samuel."""
    speakers = {fact.speaker for fact in facts if fact.speaker}
    forms = {fold(s)[:size] for s in speakers for size in range(min(3, len(s)), len(s) + 1)}
    named = {name for fact in facts for name in fact.entities} if speakers else set()
    greeted = {name for name in named if _GREETING.sub("", fold(name)) in forms}
    own = {name for fact in facts if fact.entities for name in _own_names(fact)}
    own.update(_owner_of_the_records(facts))
    return speakers | greeted | own | {name.split()[0] for name in own}


def _own_names(fact: Fact) -> Iterator[str]:
    """As in "My name is Ana". In a logged message it is the sender who says so."""
    if RECORD_OF_A_MOMENT.match(fact.text):
        return
    for opening in _INTRODUCTION.finditer(fact.statement):
        rest = fact.statement[opening.end() :]
        for name in fact.entities:
            if rest.startswith(name) and (opening["plain"] or _CLAUSE_ENDS.match(rest, len(name))):
                yield name


def _owner_of_the_records(facts: Sequence[Fact]) -> list[str]:
    """The name that captions and logged messages use most, if the user hardly ever does."""
    recorded, said = Counter[str](), Counter[str]()
    for fact in facts:
        (recorded if RECORD_OF_A_MOMENT.match(fact.text) else said).update(fact.entities)
    return [
        name
        for name, count in recorded.most_common(1)
        if count >= max(LEAST_RECORDS, RECORDS_TO_AN_OWN_MENTION * said[name])
    ]
