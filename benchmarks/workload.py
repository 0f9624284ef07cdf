"""What a user does with a filled scope: every operation on a few memories, once each."""

import random

from benchmarks.callers import Call, RefusedError
from benchmarks.fill import NAMES, question
from benchmarks.hook import PLACES, THINGS


def everyday(call: Call, user_id: str, chance: random.Random) -> None:
    def statement() -> str:
        thing, place = chance.choice(THINGS), chance.choice(PLACES)
        return f"I bought a {thing} from {chance.choice(NAMES)} in {place}."

    if error := call("add", content=statement(), user_id=user_id).get("error"):
        raise RefusedError(f"add: {error}")
    call("add_raw", content=statement(), user_id=user_id)
    call("distill", user_id=user_id)
    call("flush")
    call("search", query=question(chance), user_id=user_id)
    call("search_conversation", query=question(chance), user_id=user_id)
    call("profile", user_id=user_id)
    call("diff", user_id=user_id, since="2025-01-01", until="2025-01-08")
    listed = call("list", user_id=user_id, layers=["L1", "L2"], limit=20)
    memory_id = listed["memories"][0]["memory_id"]
    memory_id = call("update", memory_id=memory_id, content=statement())["memory_id"]
    for name in ("get", "history", "explain"):
        call(name, memory_id=memory_id)
    call("undo", verdict_id=call("delete", memory_id=memory_id)["verdict_id"])
    call("erase", memory_id=memory_id)
