"""Whether some days recur with a rhythm."""

from collections import Counter
from collections.abc import Sequence
from datetime import date
from itertools import pairwise
from statistics import median_low

from attrs import frozen

from graphmem.digest.phrases import Phrases

LEAST_TIMES = 3
_NAMED = {"weekly": (7, 7), "fortnightly": (13, 15), "monthly": (28, 32), "yearly": (355, 375)}


@frozen
class Rhythm:
    """`gap` is the usual number of days from one time to the next. Monday is weekday 0."""

    gap: int
    weekdays: tuple[int, ...] = ()

    @property
    def name(self) -> str | None:
        return next((name for name, (low, high) in _NAMED.items() if low <= self.gap <= high), None)

    def worded(self, say: Phrases) -> str:
        if len(self.weekdays) > 1:
            often = say("times_a_week", len(self.weekdays))
        else:
            often = say("daily") if self.gap == 1 else say(self.name or "days", self.gap)
        names = [say("weekdays").split()[day] for day in self.weekdays]
        return say("on", often, say.joined("comma", names)) if names else often


def longest_spell(days: list[date]) -> list[date]:
    """Of many days, the most with no long break: once in May and daily since July began in July."""
    if len(days) < 10:
        return days
    gaps = [(later - earlier).days for earlier, later in pairwise(days)]
    pause = max(21, 4 * median_low(gaps))
    starts = [0, *(index for index, gap in enumerate(gaps, 1) if gap > pause), len(days)]
    return max((days[start:end] for start, end in pairwise(starts)), key=len)


def rhythm_of(days: Sequence[date]) -> Rhythm | None:
    """`days` are distinct and in order. The fewer they are, the more exact they have to be."""
    if len(days) < LEAST_TIMES:
        return None
    gaps = [(later - earlier).days for earlier, later in pairwise(days)]
    if weekly := _on_set_weekdays(days):
        return weekly
    usual = median_low(gaps)
    # A day's delay makes one gap long and the next short, so the beat is their mean.
    near = [gap for gap in gaps if abs(gap - usual) <= max(2, usual / 8)]
    gap = usual if usual < 5 else round(sum(near) / len(near))
    slack = max(1, gap // 8) if len(days) > 4 else gap // 10
    on_beat = sum(abs(each - gap) <= slack for each in gaps)
    missed_one = sum(abs(each - 2 * gap) <= slack for each in gaps if each > gap + slack)
    if on_beat < 0.6 * len(gaps) or on_beat + missed_one < 0.8 * len(gaps):
        return None
    if len(gaps) * gap < 0.55 * sum(gaps):  # a few bursts, far apart
        return None
    [(weekday, count)] = Counter(day.weekday() for day in days).most_common(1)
    rhythm = Rhythm(gap, (weekday,) if gap >= 7 and count >= 0.7 * len(days) else ())
    # Short gaps agree by chance, or for the length of one trip.
    needed = 7 if gap < 5 else LEAST_TIMES if rhythm.name and not missed_one else 5
    return rhythm if len(days) >= needed else None


def _on_set_weekdays(days: Sequence[date]) -> Rhythm | None:
    weeks = (days[-1] - days[0]).days // 7 + 1
    counts = Counter(day.weekday() for day in days)
    kept = {weekday: count for weekday, count in counts.items() if count >= max(3, 0.6 * weeks)}
    if 0 < len(kept) <= 5 and sum(kept.values()) >= 0.85 * len(days):
        return Rhythm(7, tuple(sorted(kept)))
    return None
