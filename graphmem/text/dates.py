"""Dates in English and Chinese text, resolved against the time of speaking."""

import re
from collections.abc import Callable
from datetime import datetime, timedelta

from attrs import frozen

from graphmem.text.periods import UNITS, Period, around, nearest, on, season, weekday

_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()
_WEEKDAYS = "mon tue wed thu fri sat sun".split()
_SEASONS = {"spring": 0, "summer": 1, "autumn": 2, "fall": 2, "winter": 3}
_SEASONS |= {name: index for index, name in enumerate("春夏秋冬")}
_DAYS = {"day before yesterday": -2, "yesterday": -1, "last night": -1, "today": 0, "tonight": 0}
_DAYS |= {"this morning": 0, "this afternoon": 0, "this evening": 0, "day after tomorrow": 2}
_DAYS |= {"tomorrow": 1}
_HAN_SHIFT = {"大前": -3, "前": -2, "昨": -1, "去": -1, "今": 0, "明": 1, "后": 2, "大后": 3}
_SHIFT = {"last": -1, "past": -1, "this past": -1, "this": 0, "next": 1, "coming": 1}
_SHIFT |= {"上上": -2, "上": -1, "这": 0, "本": 0, "下": 1, "下下": 2}
_THIRDS = {"early": 0, "beginning": 0, "start": 0, "mid": 1, "middle": 1, "late": 2, "end": 2}
_THIRDS |= {"初": 0, "上旬": 0, "中旬": 1, "下旬": 2, "底": 2, "末": 2}
_NUMBERS = "zero one two three four five six seven eight nine ten eleven twelve".split()
_VAGUE = {"a": 1, "an": 1, "a couple of": 2, "a couple": 2, "a few": 3, "few": 3, "几": 3, "两": 2}
_HAN_UNITS = {
    "天": "day",
    "周": "week",
    "星期": "week",
    "礼拜": "week",
    "月": "month",
    "年": "year",
}

MONTH = (
    r"(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b"
)
YEAR = r"(?P<year>(?:19|20)\d\d)(?!\d)"
DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?\b"
SIDE = r"(?P<side>this past|last|past|this|next|coming)"
WEEKDAY = r"(?P<weekday>mon|tues|wednes|thurs|fri|satur|sun)day\b"
SEASON = r"(?P<season>spring|summer|autumn|fall|winter)\b"
THIRD = r"(?P<third>early|mid|late|beginning|start|middle|end)(?: of)?[ -]"
HAN_NUMBER = r"(?:\d\d?|[一二三四五六七八九十]{1,3})"
COUNT = rf"(?P<count>\d{{1,3}}|a couple(?: of)?|(?:a )?few|an?|{'|'.join(_NUMBERS)}|[两几]|{HAN_NUMBER})"
UNIT = r"(?P<unit>day|week|month|year)s?\b"
HAN_UNIT = r"个?(?P<unit>天|周|星期|礼拜|月|年)"
HAN_YEAR = rf"(?:{YEAR}\s?年|(?P<years>[前去今明后])年)"
HAN_THIRD = r"(?P<third>[上中下]旬|[初底末])?"
HAN_WEEK = r"(?:周|星期|礼拜)"
_PREPOSITION = r"\b(?:in|during|since|of|from|until|till|through|before|after|by|between) "

Parts = dict[str, str]


@frozen
class Mention:
    """`relative` is whether the words mean another time when said on another day.

    `any_year` is whether they leave the year open, as "in May" does.
    """

    start: int
    end: int
    period: Period
    relative: bool
    any_year: bool


def number(word: str) -> int:
    if word.isdecimal():
        return int(word)
    if word in _VAGUE or word in _NUMBERS:
        return _VAGUE.get(word) or _NUMBERS.index(word)
    tens, ten, ones = word.rpartition("十")
    digits = "零一二三四五六七八九"
    return (digits.index(tens or "一") * 10 if ten else 0) + digits.index(ones or "零")


def unit_of(word: str) -> str:
    return _HAN_UNITS.get(word, word)


def _calendar(parts: Parts, now: datetime, side: str) -> Period:
    """A year, season, month or day, any of whose larger parts may be left unsaid."""

    def in_year(year: int) -> Period:
        if "season" in parts:
            return season(now, year, _SEASONS[parts["season"]])
        if "month" not in parts:
            return around(on(now, year, 1).start, "year")
        name = parts["month"]
        month = _MONTHS.index(name[:3]) + 1 if name[:3] in _MONTHS else number(name)
        return on(now, year, month, number(parts["day"]) if "day" in parts else None)

    if "year" in parts:
        return in_year(int(parts["year"]))
    if "years" in parts:
        return in_year(now.year + _HAN_SHIFT[parts["years"]])
    return nearest(now, lambda shift: in_year(now.year + shift), _side(parts, side))


def _side(parts: Parts, default: str) -> str:
    return {-1: "last", 1: "next"}.get(_SHIFT.get(parts.get("side", ""), 0), default)


def _named_day(parts: Parts, now: datetime, side: str) -> Period:
    return around(now, "day", (_DAYS | _HAN_SHIFT)[parts["name"]])


def _shifted_unit(parts: Parts, now: datetime, side: str) -> Period:
    period = around(now, unit_of(parts.get("unit", "weekend")), _SHIFT[parts.get("side", "this")])
    return around(period.start, "day", number(parts["day"]) - 1) if "day" in parts else period


def _weekday(parts: Parts, now: datetime, side: str) -> Period:
    name = parts["weekday"]
    index = _WEEKDAYS.index(name[:3]) if name.isascii() else min("一二三四五六日天".index(name), 6)
    if "side" in parts and not name.isascii():
        return weekday(now, index, _SHIFT[parts["side"]])
    return nearest(now, lambda weeks: weekday(now, index, weeks), _side(parts, side))


def _counted(parts: Parts, now: datetime, side: str) -> Period:
    count = number(parts["count"])
    return around(now, unit_of(parts["unit"]), -count if "ago" in parts else count)


def _recent(parts: Parts, now: datetime, side: str) -> Period:
    today = around(now, "day")
    length = UNITS[unit_of(parts["unit"])] * number(parts.get("count", "1"))
    return Period(today.start - length, today.end)


_Rule = Callable[[Parts, datetime, str], Period]
# An earlier rule wins where two overlap. A bare number or month name is never a date.
_RULES: list[tuple[str, _Rule]] = [
    (rf"(?<![\d-]){YEAR}[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)(?!\d)", _calendar),
    (rf"(?<![\d.])(?P<day>\d\d?)\.(?P<month>\d\d?)\.{YEAR}(?![-.]\w)", _calendar),
    (rf"\b{DAY}(?: of)? {MONTH}(?! (?:be|have|not)\b)(?:,? ?{YEAR})?", _calendar),
    (rf"\b{MONTH}\.? {DAY}(?:,? ?{YEAR})?", _calendar),
    (rf"\b(?:{THIRD})?(?:{MONTH}|{SEASON})(?:,| of)? {YEAR}", _calendar),
    (rf"\b(?:{THIRD})?(?<!the ){SIDE} (?:{MONTH}|{SEASON})", _calendar),
    (rf"\b{THIRD}(?:{MONTH}|{YEAR}|(?:the )?{SEASON})", _calendar),
    (rf"{_PREPOSITION}(?P<mention>{MONTH}(?!')|{YEAR}(?![-.]\d| ?(?:ms|mg|px|[a-z]+s)\b))", _calendar),
    (rf"\b(?:from|between) \w+ (?:to|and) (?P<mention>{MONTH}|{YEAR})", _calendar),
    (rf"\b(?:in|during|over) (?P<mention>the {SEASON})", _calendar),
    (rf"\b(?P<name>{'|'.join(_DAYS)})\b", _named_day),
    (rf"\b(?:the (?:last|past)|past) (?:{COUNT} )?{UNIT}(?! of)", _recent),
    (rf"\b(?:{THIRD})?(?<!the ){SIDE} (?P<unit>weekend|week|month|year)\b", _shifted_unit),
    (rf"\b(?:{SIDE}|on|by|until|till|since|through) {WEEKDAY}", _weekday),
    (rf"\b{COUNT} {UNIT} (?P<ago>ago)\b", _counted),
    (rf"\bin {COUNT} {UNIT}", _counted),
    (rf"(?P<side>[上这本下])个?(?P<unit>月)(?:(?P<day>{HAN_NUMBER})[日号]|{HAN_THIRD})", _shifted_unit),
    (
        rf"{HAN_YEAR}?\s?(?<![\d每])(?P<month>{HAN_NUMBER})\s?月份?"
        rf"(?:\s?(?P<day>{HAN_NUMBER})\s?[日号]|{HAN_THIRD})",
        _calendar,
    ),
    (rf"(?<![之以目提]){HAN_YEAR}(?:(?P<season>[春夏秋冬])[天季]?|{HAN_THIRD})", _calendar),
    (rf"(?:最近|过去|前){COUNT}{HAN_UNIT}", _recent),
    (r"(?<![之以目提然])(?P<name>大?[前后](?=天)|[昨今明])[天日晚早]", _named_day),
    (rf"(?<![每个])(?P<side>上上|下下|[上这本下])?个?{HAN_WEEK}(?P<weekday>[一二三四五六日天])(?![次起直])", _weekday),
    (r"(?P<side>上上|下下|[上这本下])个?周末", _shifted_unit),
    (rf"(?P<side>上上|下下|[上这本下])个?(?P<unit>{HAN_WEEK})", _shifted_unit),
    (rf"{COUNT}{HAN_UNIT}[以之]?(?:(?P<ago>前)|后)", _counted),
]  # fmt: skip
_COMPILED = [(re.compile(pattern, re.IGNORECASE), rule) for pattern, rule in _RULES]
# Most text holds no date, and one cheap test spares it every rule.
_ANY_HINT = re.compile(
    rf"\d|day|morrow|night|morning|noon|evening|week|month|year|{MONTH}|{SEASON}|[天日晚早周期拜月年]",
    re.IGNORECASE,
)


def mentions(text: str, now: datetime, *, future: bool = False) -> list[Mention]:
    """Every date in the text. `future` settles which "Friday" or "May" is meant."""
    if not _ANY_HINT.search(text):
        return []
    found, taken = [], bytearray(len(text))
    for pattern, rule in _COMPILED:
        for match in pattern.finditer(text):
            parts = {name: part.lower() for name, part in match.groupdict().items() if part}
            start, end = match.span("mention" if "mention" in parts else 0)
            if any(taken[start:end]):
                continue
            try:
                period = rule(parts, now, "future" if future else "past")
            except (ValueError, OverflowError):  # 31 February, say
                continue
            if "third" in parts:
                period = period.third(_THIRDS[parts["third"]])
            relative = rule is not _calendar or bool(parts.keys() & {"side", "years"})
            found.append(
                Mention(start, end, period, relative, not relative and "year" not in parts)
            )
            taken[start:end] = b"\1" * (end - start)
    return sorted(found, key=lambda mention: mention.start)


_RANGE = re.compile(r"\s*(?:to|and|until|till|through|[-–~到至])\s*", re.IGNORECASE)


def periods(text: str, now: datetime, *, future: bool = False) -> list[Period]:
    """The times that a text names, with "from A to B" as one."""
    found: list[Period] = []
    last_end = 0
    for mention in mentions(text, now, future=future):
        period = mention.period
        if found and _RANGE.fullmatch(text, last_end, mention.start):
            start = found.pop().start
            while start >= period.end:  # the year was said once, or the range spans New Year
                start -= UNITS["year"]
            period = Period(start, period.end)
        found.append(period)
        last_end = mention.end
    return found


_UNTIL = re.compile(r"(?:\b(?:until|till|through)\s(?:the\s)?|直到|截至)\Z", re.IGNORECASE)
_UNTIL_WORD = re.compile(r"until|till|through|为止|之前|以前", re.IGNORECASE)
_AHEAD = re.compile(
    rf"\bfor the (?:next|coming) (?:{COUNT} )?{UNIT}", re.IGNORECASE
), re.compile(rf"(?:接下来|未来|今后|这)的?{COUNT}{HAN_UNIT}(?![来前])")  # fmt: skip
_LENGTH = re.compile(rf"\b{COUNT}[ -]{UNIT}", re.IGNORECASE), re.compile(COUNT + HAN_UNIT)
UNSTATED_LENGTH = timedelta(days=30)


def _lasting(patterns: tuple[re.Pattern[str], ...], text: str, now: datetime) -> Period | None:
    for match in filter(None, (pattern.search(text) for pattern in patterns)):
        try:
            count = number((match["count"] or "1").lower())
        except ValueError:
            continue
        return Period(now, now + UNITS[unit_of(match["unit"].lower())] * max(count, 1))
    return None


def stated_limit(text: str, now: datetime) -> Period | None:
    """The window of a statement that itself says when it will stop being true."""
    for mention in mentions(text, now, future=True):
        word = text[max(0, mention.start - 12) : mention.start]
        said = text[mention.start : mention.end + 2]
        if mention.period.end > now and (_UNTIL.search(word) or re.search("^until|为止", said)):
            return Period(now, mention.period.end)
    return _lasting(_AHEAD, text, now)


def exception_window(text: str, now: datetime) -> Period:
    """The window of a statement that is known to be temporary."""
    named = [period for period in periods(text, now, future=True) if period.end > now]
    length = _lasting(_LENGTH, text, now)
    if named and not _UNTIL_WORD.search(text):
        start = max(now, named[0].start)
        return Period(start, max(named[-1].end, start + (length.end - now) if length else start))
    if named:
        return Period(now, named[-1].end)
    return length or Period(now, now + UNSTATED_LENGTH)
