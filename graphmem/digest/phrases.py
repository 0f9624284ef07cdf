"""The sentences that frame a finding, in the language of its evidence."""

import re
from collections.abc import Iterable, Sequence
from datetime import date

from attrs import frozen

from graphmem.digest.facts import Fact

MOST_QUOTED_CHARS = 160
_HAN, _KANA = re.compile("[\u3400-\u9fff]"), re.compile("[\u3041-\u30fa]")
_PHRASES = {
    "quote": ("“{}”", "“{}”"),
    "comma": (", ", "、"),
    "semicolon": ("; ", "；"),
    "space": (" ", ""),
    "span": ("{} to {}", "{} 至 {}"),
    "topic": (
        "A recurring topic: {labels} ({count} mentions, {span}), as in {quote}",
        "反复谈到的话题：{labels}（{count} 次，{span}），例如{quote}",
    ),
    "key_entity": (
        "{name} comes up often ({count} mentions, {span}).",
        "经常提到{name}（{count} 次，{span}）。",
    ),
    "along_with": ("Often along with {}.", "常与{}一起提到。"),
    "habit": (
        "A habit, {rhythm} ({count} times, {span}), as in {quote}",
        "习惯：{rhythm}（{count} 次，{span}），例如{quote}",
    ),
    "daily": ("almost every day", "几乎每天"),
    "weekly": ("every week", "每周一次"),
    "fortnightly": ("every two weeks", "每两周一次"),
    "monthly": ("every month", "每月一次"),
    "yearly": ("every year", "每年一次"),
    "days": ("about every {} days", "大约每 {} 天一次"),
    "times_a_week": ("{} times a week", "每周 {} 次"),
    "on": ("{}, mostly on {}", "{}，多在{}"),
    "weekdays": (
        "Mondays Tuesdays Wednesdays Thursdays Fridays Saturdays Sundays",
        "周一 周二 周三 周四 周五 周六 周日",
    ),
    "drift": (
        "This has changed {count} times since {first}. Now, since {since}: {quote}",
        "自 {first} 以来变过 {count} 次。现在（{since} 起）：{quote}",
    ),
    "returned": ("That is a return to how it was on {}.", "这又回到了 {} 时的情况。"),
    "history": ("No longer true: {}.", "已不再成立：{}。"),
    "ended": ("{} (ended {})", "{}（{} 结束）"),
    "conflict": (
        "These disagree, and it is not settled which is right: {}.",
        "这些说法相互矛盾，尚未确定哪个正确：{}。",
    ),
    "said": ("{} (said {})", "{}（{} 所说）"),
    "upcoming": ("Coming up: {}.", "即将到来：{}。"),
    "overdue": ("Overdue, with no word that it was done: {}.", "已过期，未提到是否完成：{}。"),
    "done": ("Planned and done: {}.", "已按计划完成：{}。"),
}


@frozen
class Phrases:
    """Chinese if most of the evidence is, and otherwise English. Quotes stay as they were said."""

    chinese: bool

    @classmethod
    def of(cls, facts: Sequence[Fact]) -> "Phrases":
        han = sum(bool(_HAN.search(f.statement) and not _KANA.search(f.statement)) for f in facts)
        return cls(2 * han > len(facts))

    def __call__(self, phrase: str, /, *values: object, **named: object) -> str:
        return _PHRASES[phrase][self.chinese].format(*values, **named)

    def joined(self, separator: str, parts: Iterable[str]) -> str:
        return self(separator).join(parts)

    def quote(self, fact: Fact) -> str:
        text = " ".join(fact.text.split())
        cut = text[: MOST_QUOTED_CHARS - 1] + "…" if len(text) > MOST_QUOTED_CHARS else text
        return self("quote", cut)

    def span(self, days: Sequence[date]) -> str:
        return str(days[0]) if days[0] == days[-1] else self("span", days[0], days[-1])
