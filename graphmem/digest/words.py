"""The words that say what a group of facts is about, as their speaker wrote them."""

import math
import re
from collections import Counter
from collections.abc import Collection, Sequence
from functools import cache, cached_property
from itertools import pairwise

from graphmem.digest.bonds import Bonds
from graphmem.digest.facts import Fact, turns_of
from graphmem.text.tokens import HAS_UNSPACED, UNSPACED, fold, terms

MOST_LABELS = 4
# A word that a group uses this often, and has nearly to itself, names it even if it is no noun.
OWN_USES, OWN_SHARE = 10, 0.75
MOST_READ = 50  # facts, to learn how a term is spelt
_LONGEST_GRAM = 10
_WORD = re.compile(rf"[^\W\d_{UNSPACED}][^\W_{UNSPACED}]+(?:\+\+|#)?")
_RUN = re.compile(f"[{UNSPACED}]{{2,}}")
# Common in any talk, so they name no subject.
_EMPTY = frozenset(
    terms(
        """actually ago almost already always amazing another anything around awesome away back
        beautiful best better big bit come cool day definitely done else enjoy even ever every
        everyone everything excited favorite favourite feel few find first fun get give glad go
        gonna good grateful great happy hard help hope important keep kind know last lately let life
        like little long look lot love make many mean moment month morning need never new next nice
        night now often ok one people pic picture plan pretty put recently right say see since
        something sometimes soon special start still stuff super sure take tell thank thing think
        time today together tomorrow tonight totally try two use user wanna want way week weekend
        well wow year yesterday afternoon evening monday tuesday wednesday thursday friday saturday
        sunday january february march april may june july august september october november december
        anywhere bring especially happen whole
        今天 昨天 明天 今日 上午 中午 下午 晚上 早上 今晚 昨晚 周末 上周 下周 本周 最近 现在 已经
        一下 一起 一次 一场 一些 一点 一直 可以 需要 觉得 感觉 喜欢 打算 计划 准备 进行 完成 开始
        时候 时间 非常 比较 还是 因为 所以 但是 如果 然后 用户 自己 不错 真的 没有 知道
        后续 处理 尝试 跟进 安排 记录 周一 周二 周三 周四 周五 周六 周日
        大概 主要 包括 相关 确认 目前 发送 接收 短信 照片 拍摄 背景 首次
        之前 以前 之后 以后 下次 上次 几天 所有 大家 部分 开心"""
    )
)
_NO_WORD_HAS = re.compile("[的了是在我你您他她它们和与也就都很吗呢吧啊呀这那个着把被么哪及或去]")
_BETWEEN_WORDS = re.compile("|".join([*sorted(filter(_RUN.match, _EMPTY)), _NO_WORD_HAS.pattern]))
# Where an English noun stands: first, or after one of these words and perhaps an adjective.
_AS_A_NOUN = re.compile(
    r"^(?=(\w+))|\b(?:an?|the|my|our|his|her|their|this|some|of|for|about|with|in|at|on|from|love"
    r"|like|play|go|went|started) (?=(\w+)(?: (\w+))?)",
    re.IGNORECASE,
)
_ENGLISH = re.compile(r"\b(?:I|[Tt]he|[Mm]y|and)\b")
# Characters that lean on whatever is beside them, and so show no bond to any one word.
_LOOSE_END = re.compile("^[次需到间]|[不完得到]$|..[前后时]$")


def content_terms(text: str) -> set[str]:
    """Without numbers, single characters and words that name no subject."""
    return {
        term
        for term in set(terms(text)) - _EMPTY
        if len(term) > 1 and not term[0].isdigit() and not _NO_WORD_HAS.search(term)
    }


class Vocabulary:
    """The terms of one speaker's facts. `ignored` holds the names of those who talk."""

    def __init__(self, facts: Sequence[Fact], ignored: Collection[str] = ()) -> None:
        unwanted = {term for name in ignored for term in terms(name)}
        self.terms = {fact: content_terms(fact.statement) - unwanted for fact in facts}
        self._counts = Counter(term for some in self.terms.values() for term in some)
        # Kept here rather than for the process, where an erased word would outlive its memory.
        self._terms_of = cache(terms)

    def rarity(self, term: str) -> float:
        return math.log(1 + len(self.terms) / max(self._counts[term], 1))

    def share_a_rare_term(self, one: Fact, other: Fact) -> bool:
        rare = max(12, len(self.terms) // 20)
        return any(self._counts[term] <= rare for term in self.terms[one] & self.terms[other])

    def labels(self, group: Sequence[Fact]) -> dict[str, Fact]:
        """Words frequent in the group and rare outside it, each with a fact that has it."""
        within = Counter(term for fact in group for term in self.terms[fact])
        least = max(2, len(group) / 8)
        ranked = sorted(
            (-count * count / self._counts[term], term)
            for term, count in within.items()
            if count >= least and count / self._counts[term] >= 0.3
        )
        labels: dict[str, Fact] = {}
        covered: set[str] = set()
        for _, term in ranked:
            having = [fact for fact in group if term in self.terms[fact]]
            if term in covered or len(turns_of(having)) < 2:
                continue
            own = len(having) >= max(OWN_USES, OWN_SHARE * self._counts[term])
            word = self._spelling(term, having[:MOST_READ], any_word=own)
            if word and covered.isdisjoint(content_terms(word)):
                labels[word] = next(fact for fact in having if word in fact.statement)
                covered |= set(terms(word))
            if len(labels) == MOST_LABELS:
                break
        return labels

    def _spelling(self, term: str, facts: Sequence[Fact], *, any_word: bool) -> str | None:
        """The name, word or run of characters that the term most often stands in."""
        texts = [fact.statement for fact in facts]
        named = (name for f in facts for name in f.entities if name in f.statement)
        names = Counter(name for name in named if term in self._terms_of(name))
        if names and 2 * max(names.values()) > len(facts):
            # The extractor may cut a name short in most places, and get it right in one.
            usual = names.most_common(1)[0][0]
            having = [text for text in texts if usual in text]
            return max((name for name in names if all(name in text for text in having)), key=len)
        if HAS_UNSPACED.match(term):
            return self._unspaced_spelling(term, texts)
        return self._spaced_spelling(term, texts, any_word)

    @cached_property
    def _bonds(self) -> Bonds:
        return Bonds(fact.statement for fact in self.terms)

    def _unspaced_spelling(self, term: str, texts: Sequence[str]) -> str | None:
        """The longest run of whole words around it that most of the texts share."""
        grams = Counter(gram for text in texts for gram in _grams_around(term, text))
        usual = sorted(gram for gram, count in grams.items() if count >= 0.75 * len(texts))
        whole = [g for g in usual if not _LOOSE_END.search(g) and self._bonds.is_whole(g, texts)]
        return max(whole, key=len, default=None)

    def _spaced_spelling(self, term: str, texts: Sequence[str], any_word: bool) -> str | None:
        """Its usual pair of words, such as "road trip"; else the word, if it is ever a noun."""
        words, pairs = Counter[str](), Counter[str]()
        for text in texts:
            found = _WORD.findall(text)
            own = [word for word in found if self._terms_of(word) == [term]]
            near = dict.fromkeys(f"{a} {b}" for a, b in pairwise(found) if a in own or b in own)
            words.update(own)
            pairs.update(pair for pair in near if pair in text)
        for pair, count in pairs.most_common():
            if count >= max(2, len(texts) / 2) and len(content_terms(pair)) > 1:
                return pair
        usable = list(words)
        if not any_word and any(map(_ENGLISH.search, texts)):
            nouns = {word for text in texts for some in _AS_A_NOUN.findall(text) for word in some}
            usable = [word for word in words if word.rstrip("+#") in nouns]
        return max(usable, key=lambda word: (word.islower(), words[word]), default=None)


def _grams_around(term: str, text: str) -> set[str]:
    return {
        run[start : start + size]
        for run in _RUN.findall(_BETWEEN_WORDS.sub(" ", text))
        if term in fold(run)
        for size in range(2, _LONGEST_GRAM + 1)
        for start in range(len(run) - size + 1)
        if term in fold(run[start : start + size])
    }
