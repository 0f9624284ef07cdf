"""A speaker's intentions: coming up, overdue or done."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta

from graphmem.digest.facts import Fact, Finding
from graphmem.digest.phrases import Phrases
from graphmem.digest.words import Vocabulary

MOST_ITEMS = 3
# Counted back from the speaker's last words, so that a silence does not empty the agenda.
RECENT = timedelta(days=60)
JUST_PAST = timedelta(days=14)
SAME_DEED = 0.6
_YEAR = re.compile(r"(?<!\d)20\d\d(?!\d)")
_CALLED_OFF = re.compile(
    r"\b(?:not|never|cancel\w*|postpon\w+|resched\w+|missed|skipped|forgot|failed|put off"
    r"|called off)\b|n['’]t\b|[没未]|取消|推迟|改期|错过|忘了",
    re.IGNORECASE,
)
_PREPARING = re.compile(
    r"\b(?:booked|tickets?|planned|prepared|signed up|talked|discussed)\b|预[约订]|报名|讨论|商量",
    re.IGNORECASE,
)
_IDLE = re.compile(
    r"\b(?:maybe|perhaps|might|hop(?:e|ing|efully)|wish|thinking (?:of|about)"
    r"|(?:see|talk to|speak to|catch) (?:you|ya)|let['’]s (?:chat|talk))\b"
    r"|也许|可能|说不定|希望|再聊|[天周头一二三四五六日]见\b",
    re.IGNORECASE,
)
_OWED = re.compile(
    r"\b(?:must|(?:have|has|need|needs|got) to|due|deadline|promised|by)\b"
    r"|必须|务必|需要|截止|之前",
    re.IGNORECASE,
)


def agenda(facts: Sequence[Fact], now: datetime) -> Iterator[Finding]:
    """At most one finding, from one speaker's facts."""
    since = min(now, max(fact.said_at for fact in facts)) - RECENT
    events = [fact for fact in facts if fact.kind == "event" and fact.stands]
    events = [event for event in events if event.said_at >= since]
    plans = [fact for fact in facts if fact.kind == "intention"]
    due = {p: p.valid_until for p in plans if p.valid_until and p.successor is None}
    done, called_off = _outcomes(plans, events, {f: i for i, f in enumerate(facts)})
    waiting = [p for p in due if not (p in done or p in called_off or _is_a_year_off(p, due[p]))]
    waiting.sort(key=due.__getitem__)
    upcoming = [plan for plan in waiting if due[plan] > now][:MOST_ITEMS]
    overdue = [plan for plan in waiting[::-1] if since <= due[plan] <= now]
    overdue = [plan for plan in overdue if _set_a_deadline(plan, due[plan])][:MOST_ITEMS]
    latest = dict(sorted(done.items(), key=lambda pair: pair[1].said_at)[-MOST_ITEMS:])
    reports = list(dict.fromkeys(latest.values()))
    evidence = [*upcoming, *overdue, *latest, *reports]
    if not evidence:
        return
    say = Phrases.of(evidence)
    sections = [
        say(name, say.joined("semicolon", map(say.quote, some)))
        for name, some in (("upcoming", upcoming), ("overdue", overdue), ("done", reports))
        if some
    ]
    yield Finding(
        kind="agenda",
        speaker=facts[0].speaker,
        subject="agenda",
        text=say.joined("space", sections),
        members=evidence,
        evidence=evidence,
        begins_at=due[overdue[0]] if overdue else None,
        ends_at=due[upcoming[0]] if upcoming else None,
    )


def _set_a_deadline(plan: Fact, due: datetime) -> bool:
    """A firm plan for one day does, and a duty for a week or a month. Other talk is never late."""
    longest = timedelta(days=32 if _OWED.search(plan.statement) else 2)
    if _IDLE.search(plan.statement) or (
        plan.event and plan.event.end - plan.event.start >= longest
    ):
        return False
    return (due - plan.said_at).days > 0  # a diary's own date sets none


def _is_a_year_off(plan: Fact, due: datetime) -> bool:
    """Whether a day just past was taken for next year's."""
    return due - plan.said_at > timedelta(days=365) - JUST_PAST and not _YEAR.search(plan.text)


def _outcomes(
    plans: list[Fact], events: list[Fact], order: dict[Fact, int]
) -> tuple[dict[Fact, Fact], set[Fact]]:
    """The plans that a later event reports as done, each with it; and those called off."""
    done: dict[Fact, Fact] = {}
    called_off: set[Fact] = set()
    if not (plans and events):
        return done, called_off
    earliest = min(event.said_at for event in events) - RECENT
    plans = [p for p in plans if p.valid_until is None or p.valid_until >= earliest]
    vocabulary, by_id = Vocabulary([*plans, *events]), {e.memory_id: e for e in events}
    having = defaultdict[str, list[Fact]](list)
    for event in events:
        for term in vocabulary.terms[event]:
            having[term].append(event)
    for plan in plans:
        weights = {term: vocabulary.rarity(term) for term in sorted(vocabulary.terms[plan])}
        shared = defaultdict[Fact, float](float)
        for term, weight in weights.items():
            for event in having[term]:
                shared[event] += weight
        if plan.successor:  # the judge has already said what became of it
            report = by_id.get(plan.successor) if plan.relation == "OVERRIDE" else None
            reports = [report] if report in shared else []
        else:
            bar = SAME_DEED * sum(weights.values())
            reports = [event for event, weight in shared.items() if weight >= bar]
        for event in sorted(filter(None, reports), key=order.__getitem__):
            if order[event] < order[plan] or _PREPARING.search(event.statement):
                continue
            if _CALLED_OFF.search(event.statement):
                called_off.add(plan)
            elif _in_time(plan, event):
                done.setdefault(plan, event)
    return done, called_off


def _in_time(plan: Fact, event: Fact) -> bool:
    """Last week's run does not fulfil a plan for next month; one done the same day is no news."""
    if event.said_at.date() == plan.said_at.date():
        return False
    happened_by = min(event.event.end, event.said_at) if event.event else event.said_at
    early = plan.event and happened_by < plan.event.start - timedelta(days=3)
    return happened_by >= plan.said_at and (bool(plan.successor) or not early)
