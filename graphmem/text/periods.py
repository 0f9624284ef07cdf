"""Calendar arithmetic: days, weeks, months, seasons and years around a moment."""

from collections.abc import Callable
from datetime import datetime, timedelta

from attrs import frozen
from dateutil.relativedelta import relativedelta

UNITS = {
    "day": relativedelta(days=1),
    "week": relativedelta(weeks=1),
    "month": relativedelta(months=1),
    "year": relativedelta(years=1),
}


@frozen
class Period:
    """From `start` up to, but not including, `end`."""

    start: datetime
    end: datetime

    def overlaps(self, other: "Period") -> bool:
        return self.start < other.end and other.start < self.end

    def third(self, index: int) -> "Period":
        """The early (0), middle (1) or late (2) part."""
        step = timedelta(days=(self.end - self.start).days // 3 or 1)
        start = self.start + index * step
        return Period(start, self.end if index == 2 else start + step)

    def label(self) -> str:
        first, last = self.start, self.end - timedelta(microseconds=1)
        for unit, form in (("day", "%Y-%m-%d"), ("month", "%Y-%m"), ("year", "%Y")):
            if self == around(first, unit):
                return first.strftime(form)
        return f"{first:%Y-%m-%d} to {last:%Y-%m-%d}"


def around(now: datetime, unit: str, shift: int = 0) -> Period:
    """The day, week, weekend, month or year that holds `now`, moved by `shift` of them."""
    if unit == "weekend":
        week = around(now, "week", shift)
        return Period(week.start + timedelta(days=5), week.end)
    start = now.replace(hour=0, minute=0, second=0, microsecond=0)
    if unit == "week":
        start -= timedelta(days=start.weekday())
    elif unit != "day":
        start = start.replace(day=1, month=start.month if unit == "month" else 1)
    start += UNITS[unit] * shift
    return Period(start, start + UNITS[unit])


def on(now: datetime, year: int, month: int, day: int | None = None) -> Period:
    return around(now.replace(year=year, month=month, day=day or 1), "day" if day else "month")


def season(now: datetime, year: int, index: int) -> Period:
    """Spring (0) to winter (3), as in the northern hemisphere."""
    start = on(now, year, 3 + 3 * index).start
    return Period(start, start + UNITS["month"] * 3)


def weekday(now: datetime, index: int, weeks: int) -> Period:
    return around(around(now, "week", weeks).start, "day", index)


def nearest(now: datetime, shifted: Callable[[int], Period], side: str) -> Period:
    """Of a recurring period, the "last", "next", "past" or "future" one.

    "past" and "future" accept the one that holds `now`; "last" and "next" do not.
    """
    options = [shifted(shift) for shift in (-2, -1, 0, 1)]
    if side in ("last", "past"):
        return [p for p in options if (p.end if side == "last" else p.start) <= now][-1]
    return next(p for p in options if (p.start if side == "next" else p.end) > now)
