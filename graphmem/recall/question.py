"""What a query asks: its terms, the times that it names, and the kind of answer that it wants."""

import re
from datetime import datetime

from attrs import frozen

from graphmem.store.keywords import MAX_QUERY_TERMS
from graphmem.text.dates import mentions, periods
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

    @classmethod
    def of(cls, text: str, now: datetime) -> "Question":
        dates = mentions(text, now)
        # A date is matched as a time. As words, "May 2023" would find every "may".
        undated = blank(text, [(date.start, date.end) for date in dates]) if dates else text
        return cls(
            text,
            [*dict.fromkeys(terms(undated) or terms(text))][:MAX_QUERY_TERMS],
            terms(" ".join(capitalised(undated)[:MAX_NAMES])),
            periods(text, now, future=bool(_AHEAD.search(text)))[:MAX_PERIODS] if dates else [],
            all(date.any_year for date in dates),
            bool(_WHEN.search(text)),
            bool(_HOW_MANY.search(text)),
            bool(_WHICH.search(text)),
            bool(_LISTENER.search(text)),
        )
