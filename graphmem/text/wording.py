"""How a claim becomes a memory's content: with its speaker, and its relative dates pinned down."""

import re
from datetime import datetime

from graphmem.text.dates import mentions

FIRST_PERSON = re.compile(
    r"\b(?:i|i'?m|me|my|mine|we|us|our|the user)\b|[我咱俺]|用户", re.IGNORECASE
)
# A caption or a logged message, which stays true of its moment whatever is said later.
RECORD_OF_A_MOMENT = re.compile(
    r"\[?(?:photo|image|picture|sms|照片|图片|短信)\s?(?:[(（][^)）]*[)）])?[:：]", re.IGNORECASE
)
# Anything longer says several things, and retiring it for one would lose the rest.
ONE_CLAIM_TOKENS = 42
CONTEXT_TAG = "relevant-memories"
_CONTEXT_BLOCK = re.compile(
    rf"<{CONTEXT_TAG}>(?:(?!</?{CONTEXT_TAG}>).)*+</{CONTEXT_TAG}>", re.DOTALL
)


def without_context_blocks(text: str) -> str:
    stripped, count = _CONTEXT_BLOCK.subn("", text)
    return stripped.strip() if count else text


def attributed(text: str, speaker: str | None) -> str:
    return f"{speaker}: {text}" if speaker else text


def with_dates(text: str, now: datetime, *, future: bool) -> str:
    """ "I sold it yesterday." becomes "I sold it yesterday (2022-02-28)."."""
    for mention in reversed(mentions(text, now, future=future)):
        if mention.relative:
            form = " ({})" if text[mention.end - 1].isascii() else "（{}）"
            text = text[: mention.end] + form.format(mention.period.label()) + text[mention.end :]
    return text
