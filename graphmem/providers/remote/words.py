"""Words to compare a model's text with a person's. Unlike keywords, they keep "not" and tense."""

import re
from collections.abc import Iterable

from graphmem.text.tokens import UNSPACED, fold

_KIN = "的们爸妈哥姐弟妹爷奶外叔姨舅儿女老朋同室男孩家父母妻丈"
_SPELT_OUT = [
    (re.compile(pattern), full)
    for pattern, full in [
        (r"\bcan(?:'?t|not)\b", "can not"),
        (r"\bwon'?t\b", "will not"),
        (r"n't\b|(?<=\bdo)nt\b|(?<=\bdid)nt\b|(?<=\bdoes)nt\b", " not"),
        (r"'(?:m|re)\b|\b(?:am|is|are)\b", " be"),
        (r"\b(it|s?he|that|there|what|who)'s\b", r"\1 be"),
        (r"'ve\b|\bhas\b", " have"),
        (r"'ll\b", " will"),
        (r"'d\b", " would"),
        (rf"我(?=[{_KIN}])", " my "),
        (rf"[你您](?=[{_KIN}])", " your "),
        ("我", " i "),
        ("[你您]", " you "),
    ]
]
_WORD = re.compile(
    rf"[{UNSPACED}]|(?:(?<!\w)[-.])?\d+(?:[.,:/-]\d+)*|'s\b|[^\W\d_{UNSPACED}]+"
    r"""|[^\s.,;:!'"()“”‘—–。、「」《》-]"""
)
_SILENT = frozenset("a an the 的 了 啊 呀 呢".split())

# What may be added to join words that were said apart.
GLUE = frozenset("be and as in at who which that called named 是 叫 在 和 并 且".split())
PRONOUNS = frozenset("she he it they her him them his its their there this that 她 他 它".split())
# Words that deny what follows them, or keep it from being plainly true.
QUALIFIERS = frozenset(
    """not no never nor neither none nobody nothing without hardly rarely stopped quit used want
    wants wanted hope hopes plan plans planning going need needs would could should might may will
    can 不 没 无 未 别 非 想 要 会 曾 戒""".split()
)


def words(text: str) -> list[str]:
    """Without case, articles, contractions and punctuation. Symbols and question marks count."""
    text = fold(text)
    for pattern, full in _SPELT_OUT:
        text = pattern.sub(full, text)
    return [word for word in _WORD.findall(text) if word not in _SILENT]


def in_order(wanted: Iterable[str], among: Iterable[str]) -> bool:
    rest = iter(among)
    return all(word in rest for word in wanted)
