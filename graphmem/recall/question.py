"""What a query asks: its terms, the times that it names, and the kind of answer that it wants."""

import re
from datetime import datetime, timedelta

from attrs import frozen

from graphmem.store.keywords import MAX_QUERY_TERMS
from graphmem.text.dates import Mention, mentions, periods
from graphmem.text.names import capitalised
from graphmem.text.periods import Period
from graphmem.text.sentences import blank
from graphmem.text.tokens import terms

_WHEN = re.compile(
    r"\b(?:when|how long|(?:what|which) (?:year|month|day|date))\b|什么时候|哪[一]?[天年]|多久",
    re.I,
)
_HOW_MANY = re.compile(r"\bhow (?:many|much|old|often)\b|多少|几", re.IGNORECASE)
_WHICH = re.compile(r"\b(?:where|who|which|name[sd]?|called)\b|哪|谁|名", re.IGNORECASE)
_LISTENER = re.compile(
    r"\b(?:did|have) you\b|\byou (?:said|recommended|suggested|gave|told)\b"
    r"|你(?:之前|上次|刚才)?(?:说|推荐|建议|给)[过的了]",
    re.IGNORECASE,
)
_ADVICE = re.compile(
    r"\b(?:can|could|would) you\b(?! (?:tell|remind|recall|remember))|\bhow do i\b|\bhelp me\b"
    r"|\b(?:should|can|could) (?:i|we)\b|\bany (?:tips|ideas|suggestions|recommendations)\b"
    r"|(?:^|you |please )(?:suggest|recommend)\b"
    r"|(?:推荐|建议)[一几个点些]|[有求].{0,6}(?:推荐|建议)|帮我|[该要]怎么|怎么办",
    re.IGNORECASE,
)
# Someone who asks for advice does not repeat the tastes that it should respect.
TASTES = frozenset(
    terms("prefer preference favorite favourite dislike hate avoid") + "喜欢 讨厌 偏好 偏爱".split()
)
_AHEAD = re.compile(r"\b(?:will|going to|upcoming|due)\b|将", re.IGNORECASE)
MAX_PERIODS, MAX_NAMES = 4, 8


@frozen
class Question:
    text: str
    terms: list[str]
    names: list[str]  # the terms of its capitalised words
    periods: list[Period]
    any_year: bool
    asks_when: bool
    asks_how_many: bool
    asks_which: bool
    asks_listener: bool  # about what the assistant said
    asks_advice: bool

    @classmethod
    def of(cls, text: str, now: datetime) -> "Question":
        dates = mentions(text, now)
        # A date is matched as a time. As words, "May 2023" would find every "may".
        undated = blank(text, [(date.start, date.end) for date in dates]) if dates else text
        times, any_year = _named_times(text, dates, now) if dates else ([], False)
        return cls(
            text,
            [*dict.fromkeys(terms(undated) or terms(text))][:MAX_QUERY_TERMS],
            terms(" ".join(capitalised(undated)[:MAX_NAMES])),
            times[:MAX_PERIODS],
            any_year,
            bool(_WHEN.search(text)),
            bool(_HOW_MANY.search(text)),
            bool(_WHICH.search(text)),
            listener := bool(_LISTENER.search(text)),
            not listener and bool(_ADVICE.search(text)),
        )


def _named_times(text: str, dates: list[Mention], now: datetime) -> tuple[list[Period], bool]:
    """The periods, and whether they may be in any year."""
    named = periods(text, now, future=bool(_AHEAD.search(text)))
    yearless = any(date.any_year for date in dates)
    dated = [date for date in dates if not (date.relative or date.any_year)]
    years = [date.period for date in dated if (date.period.end - date.period.start).days >= 365]
    if not (yearless and years):
        return named, yearless and not dated
    # In "what I planned in March for 2025", the year may only say which March.
    in_that_year = periods(text, years[0].end - timedelta(seconds=1))
    return [period for period in [*in_that_year, *named] if period != years[0]], False
