"""Coding memory: each task that tools carried out becomes a candidate procedure."""

from collections.abc import Iterator, Mapping

from graphmem.ports import Claim
from graphmem.store.database import Run
from graphmem.text.tool_calls import procedure
from graphmem.write.candidates import StoredTurn, candidate
from graphmem.write.versions import Version

MAX_TURNS_A_TASK = 2000


def procedures(run: Run, tasks: Mapping[str, StoredTurn]) -> Iterator[Version]:
    """Each cites its task and the calls that it quotes, so that erasing any of them erases it."""
    for row in run("read/turns_after", ids=list(tasks), count=MAX_TURNS_A_TASK) if tasks else []:
        task = tasks[row["memory_id"]]
        tools = row["tools"]
        found = procedure(task.turn.content, [(turn["speaker"], turn["content"]) for turn in tools])
        if found:
            whole = (0, len(task.turn.content))
            version = candidate(Claim(found.text, "procedure", 0, whole, tuple(found.files)), task)
            quoted = [tools[position] for position in found.calls]
            version.quotes = [(turn["memory_id"], (0, len(turn["content"]))) for turn in quoted]
            yield version
