from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphmem.text.dates import exception_window, periods, stated_limit
from graphmem.text.wording import with_dates

NOW = datetime(2024, 3, 6, 15, tzinfo=UTC)  # a Wednesday


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("yesterday", "2024-03-05"),
        ("tomorrow", "2024-03-07"),
        ("the day after tomorrow", "2024-03-08"),
        ("last Friday", "2024-03-01"),
        ("next Monday", "2024-03-11"),
        ("last weekend", "2024-03-02 to 2024-03-03"),
        ("three weeks ago", "2024-02-12 to 2024-02-18"),
        ("last month", "2024-02"),
        ("last spring", "2023-03-01 to 2023-05-31"),
        ("what did we plan in May?", "2023-05"),
        ("on 7 May 2023", "2023-05-07"),
        ("December 24th, 2021", "2021-12-24"),
        ("on 29.12.2023", "2023-12-29"),
        ("in 2019", "2019"),
        ("early June 2022", "2022-06-01 to 2022-06-10"),
        ("between 3 May and 9 May 2021", "2021-05-03 to 2021-05-09"),
        ("昨天", "2024-03-05"),
        ("下周", "2024-03-11 to 2024-03-17"),
        ("下周三", "2024-03-13"),
        ("上个月", "2024-02"),
        ("三天前", "2024-03-03"),
        ("1月中旬", "2024-01-11 to 2024-01-20"),
        ("去年十一月", "2023-11"),
        ("2022年3月5日", "2022-03-05"),
        ("去年夏天", "2023-06-01 to 2023-08-31"),
    ],
)
def test_a_date_is_resolved(text, label):
    assert [period.label() for period in periods(text, NOW)] == [label]


@pytest.mark.parametrize(
    "text",
    [
        "what runs on port 2019?",
        "we moved the service to 2019",
        "May I come in? April said so.",
        "version 1.2.2019-beta of ZX-2019",
        "31 February",
        "已经用了5年",
        "我每周三打球",
        "我学了三个月",
        "之前天气很好",
    ],
)
def test_what_is_not_a_date(text):
    assert periods(text, NOW) == []


def test_only_relative_dates_are_pinned():
    assert (
        with_dates("I sold it yesterday.", NOW, future=False) == "I sold it yesterday (2024-03-05)."
    )
    assert with_dates("It is due on 9 May.", NOW, future=True) == "It is due on 9 May."


@pytest.mark.parametrize(
    ("text", "last_day", "is_stated"),
    [
        ("I'm in Porto until Friday", "2024-03-08", True),
        ("no sugar for the next two weeks", "2024-03-20", True),
        ("这两周我在家办公", "2024-03-20", True),
        ("no running for ten days", "2024-03-16", False),
        ("I'm on nights this week", "2024-03-10", False),
        ("from 20 December to 2 January", "2025-01-02", False),
    ],
)
def test_windows(text, last_day, is_stated):
    assert exception_window(text, NOW).label().endswith(last_day)
    assert bool(stated_limit(text, NOW)) == is_stated


WORDS = "last next in May 31 0 99 2019 to of late week ago Friday".split()
WORDS += "下 周 十 月 日 三 前 天 年 去 底 - . until".split()


@given(st.lists(st.sampled_from([*WORDS, " ", " "]), max_size=10).map("".join), st.booleans())
def test_any_text_gives_sound_periods(text, future):
    assert all(period.start < period.end for period in periods(text, NOW, future=future))
    window = exception_window(text, NOW)
    assert window.start < window.end
