"""A chat model as the judge."""

from collections.abc import Mapping, Sequence

from graphmem.errors import ProviderError
from graphmem.ports import Pair
from graphmem.providers.remote.chat import Chat
from graphmem.providers.remote.line import batched
from graphmem.providers.remote.relations import MEANINGS, ONE_SPEAKER, is_probability

PAIRS_A_REQUEST = 32
INSTRUCTIONS = "\n".join(
    [
        f"Each pair holds an earlier statement and a new one. {ONE_SPEAKER}",
        "For each pair, first decide whether the new statement concerns the earlier one at all, "
        "then pick the one relation that fits:",
        *(f"- {name}: {meaning}" for name, meaning in MEANINGS.items()),
        "If both could still be true, prefer supplement.",
        "Reply with JSON only, one verdict for every pair, with the probability from 0 to 1 that "
        "it is right:",
        '{"verdicts": [{"pair": <number>, "relation": <name>, "probability": <number>}]}',
    ]
)


class ChatJudge:
    def __init__(self, chat: Chat) -> None:
        self.name, self._chat = chat.name, chat

    def judge(self, pairs: Sequence[Pair]) -> list[Mapping[str, float]]:
        return self._chat.line.map(self._request, batched(pairs, PAIRS_A_REQUEST))

    async def _request(self, pairs: Sequence[Pair]) -> list[Mapping[str, float]]:
        asked = [{"pair": n, "earlier": p.earlier, "new": p.new} for n, p in enumerate(pairs)]
        verdicts = await self._chat.ask(INSTRUCTIONS, {"pairs": asked}, "verdicts", list)
        odds = {str(v.get("pair")): _odds(v) for v in verdicts if isinstance(v, dict)}
        results = [found for number in range(len(pairs)) if (found := odds.get(str(number)))]
        # To guess "unrelated" for a missing verdict would leave a stale fact current for good.
        if not len(results) == len(verdicts) == len(pairs):
            raise ProviderError(f"{self._chat.line.name} did not give one verdict for each pair")
        return results


def _odds(verdict: dict[str, object]) -> Mapping[str, float] | None:
    relation, chance = str(verdict.get("relation")).lower(), verdict.get("probability")
    if relation not in MEANINGS or not is_probability(chance):
        return None
    return (
        {"unrelated": 1.0}
        if relation == "unrelated"
        else {relation: chance, "unrelated": 1 - chance}
    )
