"""Has an LLM word findings, and keeps only the wordings that the judge finds faithful."""

import re
from collections.abc import Mapping, Sequence

from graphmem.digest.facts import Finding
from graphmem.digest.phrases import Phrases
from graphmem.errors import GraphMemError, ProviderError
from graphmem.ports import Judge, Pair
from graphmem.providers.remote.chat import Chat
from graphmem.write.relations import LIKELY, RETIRING

MOST_CHARS = 600
_NUMBER = re.compile(r"\d+")
_INSTRUCTIONS = """\
`finding` is a pattern that a program found in what one person said, and `evidence` is what they \
said. Restate the finding as one or two plain sentences about that person, in the language of the \
evidence. Keep its counts and dates. Add nothing that the finding and the evidence do not state. \
Reply with a JSON object: {"wording": "..."}"""


def reworded(findings: Sequence[Finding], chat: Chat, judge: Judge) -> list[str]:
    """For each finding, the model's wording if it passes, and else the finding's own."""

    async def ask(batch: Sequence[int]) -> list[str]:
        finding = findings[batch[0]]
        data = {"finding": finding.text, "evidence": _live_words(finding)}
        return [" ".join((await chat.ask(_INSTRUCTIONS, data, "wording", str)).split())]

    # Drift quotes what is no longer true, so its framing is not left to a model.
    asked = [index for index, finding in enumerate(findings) if finding.kind != "drift"]
    answers = zip(asked, chat.line.map(ask, [[index] for index in asked]), strict=True)
    offered = {index: text for index, text in answers if _is_plausible(text, findings[index])}
    pairs = [pair for index, text in offered.items() for pair in _checks(findings[index], text)]
    try:
        odds = dict(zip(pairs, judge.judge(pairs), strict=True)) if pairs else {}
    except GraphMemError:
        raise
    except Exception as error:
        raise ProviderError(f"{judge.name} failed: {type(error).__name__}: {error}") from error
    texts = [finding.text for finding in findings]
    for index, text in offered.items():
        if _is_faithful([odds[pair] for pair in _checks(findings[index], text)]):
            texts[index] = text
    return texts


def _live_words(finding: Finding) -> list[str]:
    return [fact.text for fact in finding.evidence if fact.successor is None]


def _is_plausible(text: str, finding: Finding) -> bool:
    """What code checks better than a judge: length, script, and that no number is made up."""
    known = " ".join([finding.text, *_live_words(finding)])
    numbers = [{digits.lstrip("0") for digits in _NUMBER.findall(each)} for each in (text, known)]
    in_script = not Phrases.of(finding.evidence).chinese or not text.isascii()
    return (
        0 < len(text) <= MOST_CHARS
        and text.isprintable()
        and in_script
        and numbers[0] <= numbers[1]
    )


def _checks(finding: Finding, text: str) -> list[Pair]:
    """The finding first. The sides of a conflict are each bound to disagree with its wording."""
    facts = [] if finding.kind == "conflict" else _live_words(finding)
    return [Pair(earlier, text) for earlier in (finding.text, *facts)]


def _is_faithful(odds: Sequence[Mapping[str, float]]) -> bool:
    """It says what the finding says, and goes against none of the evidence."""
    against = [sum(each.get(name, 0.0) for name in (*RETIRING, "conflict")) for each in odds]
    return odds[0].get("duplicate", 0.0) >= LIKELY and max(against) < LIKELY
