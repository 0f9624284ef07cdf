"""Keyword terms: stems, identifiers, and n-grams for scripts that have no spaces."""

import math
import re
import threading
import unicodedata
from functools import lru_cache

import Stemmer

UNSPACED = "\u0e00-\u0e7f\u3041-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003134f"
HAS_UNSPACED = re.compile(f"[{UNSPACED}]")
_LETTERS = rf"(?:[^\W_{UNSPACED}]|[\u0900-\u0963\u0966-\u0dff])+"  # Indic vowel signs are not \w
_PIECE = re.compile(rf"([{UNSPACED}]+)|({_LETTERS}(?:[-_./]{_LETTERS})*)(\+\+|#)?")
_JOINER = re.compile("[-_./]")
_CLITIC = re.compile(r"(?<=\w)(?:n't|'(?:s|m|re|ve|ll|d))\b")
_ACCENT = re.compile("[\u0300-\u036f]")
_MAX_TERM_CHARS = 48

STOP_WORDS = frozenset(
    """a about after all also am an and any are as at be because been before being both but by ca
    can could did do does doing during each for from had has have having he her here hers herself
    him himself his how i if im in into is it its itself just me might mine more most much my myself
    no nor not of off oh on once only or other our ours out over really same she should so some such
    than that the their theirs them then there these they this those through to too up us very was
    we were what when where which while who whom whose why will with wo would yeah you your
    yours""".split()
)
_STOP_CHARACTERS = frozenset("的了是在我你他她它们和与也就都很吗呢吧啊呀这那个有着过把被什么哪其")
_IRREGULAR = dict(
    pair.split(">")
    for pair in """ate>eat became>become began>begin bought>buy broke>break broken>break
    brought>bring built>build came>come caught>catch children>child chose>choose chosen>choose
    drank>drink drawn>draw drew>draw driven>drive drove>drive eaten>eat fed>feed fell>fall felt>feel
    flew>fly found>find gave>give given>give gone>go got>get gotten>get grew>grow grown>grow
    heard>hear held>hold kept>keep knew>know known>know led>lead lent>lend lost>lose made>make
    meant>mean men>man met>meet paid>pay ran>run rode>ride said>say sang>sing saw>see seen>see
    sent>send shot>shoot slept>sleep sold>sell spent>spend spoke>speak spoken>speak swam>swim
    taken>take taught>teach thought>think threw>throw told>tell took>take went>go women>woman
    won>win wore>wear written>write wrote>write""".split()
)
_stemmer, _stemmer_lock = Stemmer.Stemmer("english", 0), threading.Lock()


@lru_cache(maxsize=50_000)
def _stem(word: str) -> str:
    with _stemmer_lock:
        return str(_stemmer.stemWord(_IRREGULAR.get(word, word)))


def forget_cached_words() -> None:
    _stem.cache_clear()


def fold(text: str) -> str:
    """Text without case, accents or width variants."""
    if text.isascii():
        return text.lower()
    bare = _ACCENT.sub("", unicodedata.normalize("NFKD", text.casefold()))
    return unicodedata.normalize("NFC", bare).lower().replace("\u2019", "'")


def terms(text: str) -> list[str]:
    """The terms of a text, in order. Each is letters and digits only, so never Lucene syntax."""
    found: list[str] = []
    for run, word, suffix in _PIECE.findall(_CLITIC.sub("", fold(text))):
        if run:
            found += [character for character in run if character not in _STOP_CHARACTERS]
            found += [run[i : i + 2] for i in range(len(run) - 1)]
        elif suffix:
            found.append(_JOINER.sub("", word) + ("sharp" if suffix == "#" else "plusplus"))
        else:
            parts = _JOINER.split(word)
            found += [_stem(part) for part in parts if part not in STOP_WORDS]
            if len(parts) > 1:
                found.append("".join(parts))
    return [term[:_MAX_TERM_CHARS] for term in found]


def one_script(one: str, other: str) -> bool:
    return bool(HAS_UNSPACED.search(one)) == bool(HAS_UNSPACED.search(other))


def estimate_tokens(text: str) -> int:
    """A cautious count of a language model's tokens, with no tokenizer."""
    wide = len(text) - len(text.encode("ascii", "ignore"))
    return math.ceil(wide + (len(text) - wide) / 3.3)
