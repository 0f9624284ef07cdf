"""Jev, or any /v1/systemone server, as the judge: first which pairs matter, then how."""

import json
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from attrs import fields

from graphmem.errors import ProviderError
from graphmem.ports import Pair
from graphmem.providers.remote.endpoint import PLACEHOLDER_KEY, Endpoint
from graphmem.providers.remote.line import Close, Line, Send, TooLargeError, batched
from graphmem.providers.remote.relations import MEANINGS, ONE_SPEAKER, is_probability
from graphmem.settings import Settings
from graphmem.text.tokens import estimate_tokens

JEV_URL = "https://api.typesafe.ai"
MAX_REQUEST_TOKENS = 30_000
WORTH_ASKING_HOW = 0.3
Question = Callable[[str, str], dict[str, Any]]


def _target_question(earlier: str, new: str) -> dict[str, Any]:
    # One a pair, not one choice among the shortlist: a statement may end several memories.
    return {
        "type": "choice",
        "instructions": f"Does `{new}` concern `{earlier}`? {ONE_SPEAKER}",
        "criteria": {
            "concerns": (
                "Both are about the same attribute, thing, event or topic, whether they agree or "
                "not, or the new one implies that the earlier one has ended."
            ),
            "none": "They are about different things, and the new one leaves the earlier one true.",
        },
    }


def _relation_question(earlier: str, new: str) -> dict[str, Any]:
    return {
        "type": "choice",
        "instructions": f"How does `{new}` bear on `{earlier}`? {ONE_SPEAKER}",
        "criteria": dict(MEANINGS),
    }


class JevJudge:
    """`source` is an Endpoint, a typesafe-sdk client, or an object with `evaluate`."""

    def __init__(self, source: Any, settings: Settings) -> None:
        self._source, self._settings = source, settings
        # An injected client keeps its own model, unless the settings name another.
        named = settings.jev_model != fields(Settings).jev_model.default
        self._model = settings.jev_model if isinstance(source, Endpoint) or named else None
        self.name = f"jev:{self._model}" if self._model else "jev"
        self.line = Line("Jev", self._connect, settings.jev_timeout, _key_of(source))

    def judge(self, pairs: Sequence[Pair]) -> list[Mapping[str, float]]:
        concern = [odds.get("concerns", 0.0) for odds in self._ask(_target_question, pairs)]
        targets = [pair for pair, p in zip(pairs, concern, strict=True) if p >= WORTH_ASKING_HOW]
        how = dict(zip(targets, self._ask(_relation_question, targets), strict=True))
        results: list[Mapping[str, float]] = []
        for pair, chance in zip(pairs, concern, strict=True):
            # Doubt in either round counts against every relation.
            odds = {name: chance * p for name, p in how.get(pair, {}).items()}
            odds.pop("unrelated", None)
            results.append(odds | {"unrelated": max(0.0, 1 - sum(odds.values()))})
        return results

    def _ask(self, question: Question, pairs: Sequence[Pair]) -> list[dict[str, float]]:
        batches = batched(pairs, self._settings.jev_max_questions)
        return self.line.map(partial(self._request, question), batches)

    async def _request(self, question: Question, pairs: Sequence[Pair]) -> list[dict[str, float]]:
        state, questions = _over_shared_state(question, pairs)
        body = json.dumps(
            {"state": state, "model": self._model, "questions": questions}, ensure_ascii=False
        )
        if len(body) > (most := self._settings.jev_max_request_chars):
            raise TooLargeError(
                f"a question for Jev needs {len(body)} characters, and jev_max_request_chars is "
                f"{most}"
            )
        if len(pairs) > 1 and estimate_tokens(body) > MAX_REQUEST_TOKENS:
            raise TooLargeError("a request for Jev has too many tokens")
        response = await self.line.call(state, questions)
        answers = _part(response, "answers") or response
        return [_odds(_part(answers, name), asked["criteria"]) for name, asked in questions.items()]

    def _connect(self) -> tuple[Send, Close | None]:
        source, timeout = self._source, self._settings.jev_timeout
        if isinstance(source, Endpoint):
            return self._own_client(source, timeout)
        if hasattr(source, "evaluate"):
            return source.evaluate, None
        return partial(source.system_one, model=self._model, timeout=timeout), None

    def _own_client(self, endpoint: Endpoint, timeout: float) -> tuple[Send, Close]:
        import httpx2
        import pydantic
        import typesafe_sdk

        # The SDK's own model insists on `confidence` and `usage`, which some servers leave out.
        class Response(pydantic.BaseModel):
            answers: dict[str, Any]

        client = typesafe_sdk.AsyncTypeSafeClient(
            api_key=PLACEHOLDER_KEY,
            base_url=endpoint.url.removesuffix("/v1/systemone").removesuffix("/v1"),
            model=self._model,
            timeout=timeout,
            retry=typesafe_sdk.RetryPolicy(max_retries=3, timeout=timeout),
            http_client=endpoint.http_client(httpx2.AsyncClient),
            compression=False,  # other servers do not read zstd
        )
        return partial(client.system_one, response_model=Response), client.aclose


def _over_shared_state(
    question: Question, pairs: Sequence[Pair]
) -> tuple[dict[str, Any], dict[str, Any]]:
    """Each statement is sent once, in the state. Questions only name its field."""
    earlier: dict[str, str] = {}
    new: dict[str, str] = {}
    questions = {
        f"q{index}": question(
            "earlier." + earlier.setdefault(pair.earlier, f"e{len(earlier)}"),
            "new." + new.setdefault(pair.new, f"n{len(new)}"),
        )
        for index, pair in enumerate(pairs)
    }
    state = {
        "earlier": {name: text for text, name in earlier.items()},
        "new": {name: text for text, name in new.items()},
    }
    return state, questions


def _odds(answer: object, options: Mapping[str, str]) -> dict[str, float]:
    odds, choice = _part(answer, "probabilities"), _part(answer, "choice")
    if not odds and isinstance(choice, str):
        confidence = _part(answer, "confidence")
        odds = {choice: 1.0 if confidence is None else confidence}
    if not (
        isinstance(odds, Mapping)
        and odds.keys() <= options.keys()
        and all(map(is_probability, odds.values()))
        and any(odds.values())
    ):
        raise ProviderError("Jev left a question without probabilities for its options")
    total = max(1.0, sum(odds.values()))
    return {option: chance / total for option, chance in odds.items()}


def _part(whole: object, name: str) -> Any:
    return whole.get(name) if isinstance(whole, Mapping) else getattr(whole, name, None)


def _key_of(source: Any) -> str | None:
    if isinstance(source, Endpoint):
        return source.key
    key = getattr(getattr(source, "_config", source), "api_key", None)
    return key if isinstance(key, str) else None
