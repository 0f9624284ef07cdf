"""A chat model as the extractor. Every fact must quote its turn, and is checked against it."""

import logging
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, get_args

from attrs import frozen

from graphmem.errors import ProviderError
from graphmem.ports import Claim, ClaimKind, Turn
from graphmem.providers.remote.chat import Chat
from graphmem.providers.remote.evidence import Source
from graphmem.providers.remote.line import halves
from graphmem.text.names import capitalised, tidy
from graphmem.text.tokens import estimate_tokens

logger = logging.getLogger("graphmem")
TOKENS_A_REQUEST = 6000
PASSAGE_CHARS = 1500
CONTEXT_CHARS = 600
CONTEXT_PASSAGES = 3
INSTRUCTIONS = """List what is worth remembering from the messages whose role is "user".
Messages under "earlier", and the assistant's, are context only.
Skip greetings, reactions, questions, one-off requests, hypotheticals and fiction.

Reply with JSON only. The list may be empty:
{"facts": [{"turn": <number>, "quote": <text>, "text": <text>, "kind": <kind>, "names": [<text>]}]}

turn: the number of the message.
quote: the words that state the fact, copied exactly from that message, and no more.
text: the quote, made to stand alone. Keep its words, order, language, "I", numbers, dates and
  negations. Only replace "she", "he" or "it" with what is meant, repeat a subject shared with an
  earlier clause, or join a short answer to its question. One independent fact each, but keep a
  list, a reason, or the two halves of a change together.
kind: one of
  profile: the speaker's identity, state, habits, relatives, possessions, health, likes, dislikes
    or standing instructions, or a change to them
  fact: something lasting about other people, projects or the world
  event: something that happened at one time
  intention: a plan, goal, to-do or appointment
  procedure: how to do or fix something
  forget: a request to forget something said before
names: the people, pets, places, organisations and products named in the text."""


@frozen
class _Passage:
    """Part of a turn. Turns before those to extract from have negative numbers."""

    position: int
    turn: int
    message: dict[str, Any]


class ChatExtractor:
    def __init__(self, chat: Chat) -> None:
        self.name, self._chat = chat.name, chat

    def extract(self, turns: Sequence[Turn], before: Sequence[Turn]) -> list[Claim]:
        said = [*before, *turns]
        sources = {
            index - len(before): Source(turn, said[:index]) for index, turn in enumerate(said)
        }
        passages = list(_passages(sources))
        batches = _packed([passage for passage in passages if passage.turn >= 0])
        facts = self._chat.line.map(partial(self._request, passages), batches)
        checked = [_claims(fact, sources) for fact in {str(f): f for f in facts}.values()]
        claims = _distinct([claim for found in checked for claim in found or []])
        if invented := checked.count(None):
            complaint = f"{self._chat.line.name} gave {invented} facts that no turn supports"
            if not claims:  # what was really said may have been missed: let the caller know
                raise ProviderError(complaint)
            logger.warning("%s; they are dropped", complaint)
        return claims

    async def _request(self, passages: list[_Passage], batch: Sequence[_Passage]) -> list[Any]:
        if not any(passage.message["role"] == "user" for passage in batch):
            return []
        earlier = passages[: batch[0].position][-CONTEXT_PASSAGES:]
        data = {
            "earlier": [p.message | {"text": p.message["text"][-CONTEXT_CHARS:]} for p in earlier],
            "messages": [{"turn": passage.turn} | passage.message for passage in batch],
        }
        facts: list[Any] = await self._chat.ask(INSTRUCTIONS, data, "facts", list)
        return facts


def _passages(sources: dict[int, Source]) -> Iterator[_Passage]:
    position = 0
    for number, source in sources.items():
        turn = source.turn
        if turn.role == "tool":
            continue
        texts = _prose_in_parts(source)
        if turn.role != "user":  # only its end, where a question would be
            texts = [" ".join(texts[-2:])[-CONTEXT_CHARS:]]
        for text in filter(None, texts):
            speaker = {"name": turn.speaker} if turn.speaker else {}
            yield _Passage(position, number, {"role": turn.role, **speaker, "text": text})
            position += 1


def _prose_in_parts(source: Source) -> list[str]:
    parts = [""]
    for start, end in source.spans:
        if len(parts[-1]) + end - start > PASSAGE_CHARS:
            parts.append("")
        parts[-1] = f"{parts[-1]}\n{source.turn.content[start:end]}".lstrip()
    return parts


def _packed(passages: Sequence[_Passage]) -> list[Sequence[_Passage]]:
    if sum(estimate_tokens(str(passage.message)) for passage in passages) <= TOKENS_A_REQUEST:
        return [passages] if passages else []
    return [batch for half in halves(passages) for batch in _packed(half)] or [passages]


def _claims(fact: Any, sources: dict[int, Source]) -> list[Claim] | None:
    """None if the fact is malformed or invented; empty if it is real, but not ours to keep."""
    if not isinstance(fact, dict):
        return None
    text, quote, kind = fact.get("text") or "", fact.get("quote"), fact.get("kind", "")
    if not (isinstance(text, str) and isinstance(quote, str) and kind in get_args(ClaimKind)):
        return None
    names = fact["names"] if isinstance(fact.get("names"), list) else []
    # Models miscount, so the quote decides which turn it is: the cited one first, then users'.
    for number in sorted(
        sources, key=lambda n: (str(n) != str(fact.get("turn")), sources[n].turn.role != "user", -n)
    ):
        source = sources[number]
        if not (quoted := source.find(quote)):
            continue
        if number < 0 or source.turn.role != "user":
            return []
        found = source.support(" ".join((text or quote).split()), kind, quoted)
        if found is None:
            return None
        return [
            Claim(each.text, kind, number, each.span, _names_in(each.text, names)) for each in found
        ]
    return None


def _names_in(text: str, offered: list[Any]) -> tuple[str, ...]:
    real = [name for name in offered if isinstance(name, str) and name in text]
    return tidy([*real, *capitalised(text)])


def _distinct(claims: list[Claim]) -> list[Claim]:
    """In order, without those whose words are part of another's."""
    kept: list[Claim] = []
    reach: dict[tuple[int, bool], int] = {}
    for claim in sorted(claims, key=lambda claim: (claim.turn, claim.span[0], -claim.span[1])):
        group = (claim.turn, claim.kind == "forget")
        if claim.span[1] > reach.get(group, 0):
            reach[group] = claim.span[1]
            kept.append(claim)
    return kept
