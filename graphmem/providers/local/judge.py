"""The local judge: a quick model screens every pair, and a careful one decides the doubtful."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from graphmem.ports import Pair
from graphmem.providers.local.labels import CAREFUL, QUICK, RELATIONS
from graphmem.providers.local.runtime import LocalModel
from graphmem.text.dates import mentions
from graphmem.text.sentences import blank
from graphmem.text.tokens import estimate_tokens, one_script, terms
from graphmem.text.tool_calls import TASK_OPENING
from graphmem.text.wording import ONE_CLAIM_TOKENS, RECORD_OF_A_MOMENT

HARMLESS = [RELATIONS.index("unrelated"), RELATIONS.index("supplement")]
SUSPECT_BELOW, DOUBTFUL_BELOW = 0.5, 0.96
# A pair that comes later in its claim's shortlist is less often the one that changed.
TRUST_A_PLACE = 0.2
CAREFUL_WEIGHT = 0.8
# Across languages the models can take one nut for another, and a false repeat loses a fact.
REPEATS, DOUBT_IN_TRANSLATION = [RELATIONS.index("duplicate"), RELATIONS.index("merge")], 1.5
_ANY_DAY = datetime(2024, 7, 1, tzinfo=UTC)
_PLANNED = re.compile(r"\b(?:is|are) (?:on|due)\b|'(?:m|re) \w+ing\b|\bwill\b|[要约]|有个")


def softmax(scores: NDArray[np.float32]) -> NDArray[np.float32]:
    powers = np.exp(scores - scores.max(axis=-1, keepdims=True))
    shares: NDArray[np.float32] = powers / powers.sum(axis=-1, keepdims=True)
    return shares


class LocalJudge:
    name = "local"

    def __init__(self, cache_dir: Path) -> None:
        self._quick = LocalModel.tuned(cache_dir, QUICK)
        self._careful = LocalModel.tuned(cache_dir, CAREFUL)

    def fetch(self) -> None:
        self._quick.fetch()
        self._careful.fetch()

    def judge(self, pairs: Sequence[Pair]) -> list[Mapping[str, float]]:
        short = [*dict.fromkeys(filter(_worth_asking, pairs))]
        odds = dict(zip(short, self._odds(short), strict=True))
        return [odds.get(pair, {"unrelated": 1.0}) for pair in pairs]

    def _odds(self, pairs: Sequence[Pair]) -> list[Mapping[str, float]]:
        if not pairs:
            return []
        blended = logits(self._quick, pairs)
        if doubtful := _doubtful(pairs, softmax(blended)[:, HARMLESS].sum(axis=1)):
            careful = logits(self._careful, [pairs[index] for index in doubtful])
            blended[doubtful] += CAREFUL_WEIGHT * (careful - blended[doubtful])
        translated = [not one_script(pair.earlier, pair.new) for pair in pairs]
        blended[np.ix_(translated, REPEATS)] -= DOUBT_IN_TRANSLATION
        return [dict(zip(RELATIONS, row, strict=True)) for row in softmax(blended).tolist()]


def _doubtful(pairs: Sequence[Pair], harmless: NDArray[np.float32]) -> list[int]:
    """The careful model is ten times slower: it sees any suspect pair, and about one a claim.

    Past four claims it sees one for every two, since most of a long conversation changes nothing.
    """
    places, trust = Counter[str](), []
    for pair, chance in zip(pairs, harmless.tolist(), strict=True):
        trust.append(chance + TRUST_A_PLACE * places[pair.new])
        places[pair.new] += 1
    unsure = sorted(np.flatnonzero(harmless < DOUBTFUL_BELOW).tolist(), key=trust.__getitem__)
    budget = min(len(places) + 1, len(places) // 2 + 3)
    return sorted({*unsure[:budget], *np.flatnonzero(harmless < SUSPECT_BELOW).tolist()})


def _worth_asking(pair: Pair) -> bool:
    """Where the models are known to retire true statements, the judge declines to."""
    if estimate_tokens(pair.earlier) > ONE_CLAIM_TOKENS and not pair.earlier.startswith(
        TASK_OPENING
    ):
        return False
    if RECORD_OF_A_MOMENT.match(pair.earlier) or RECORD_OF_A_MOMENT.match(pair.new):
        return False
    # People have many appointments, and the models take any new date for a change to each.
    (dated, old), (_, new) = _undated_words(pair.earlier), _undated_words(pair.new)
    return not (dated and one_script(pair.earlier, pair.new) and old.isdisjoint(new))


def _undated_words(text: str) -> tuple[bool, set[str]]:
    """Whether the text is about one occasion, and its words apart from any date."""
    dates = [(date.start, date.end) for date in mentions(text, _ANY_DAY)]
    words = {term for term in terms(blank(text, dates)) if len(term) > 1}
    return bool(dates and _PLANNED.search(text)), words


def logits(model: LocalModel, pairs: Sequence[Pair]) -> NDArray[np.float32]:
    results = model.load().run([(pair.earlier, pair.new) for pair in pairs])
    return np.concatenate([relation for _, (relation, *_) in results])
