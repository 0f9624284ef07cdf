"""Measures one system in a process of its own: a job as JSON in, figures as JSON out."""

import json
import resource
import sys
import time
from pathlib import Path
from statistics import harmonic_mean, median, quantiles

from benchmarks.histories import one_long_history, recall, recall_sets, sessions
from benchmarks.systems import SYSTEMS

WARM_UP_SECONDS, MEASURE_SECONDS, WARM_UP_TURNS = 15, 4, 200
STATEMENTS = [
    "I signed up for a {} class.",
    "My brother is selling his {} gear.",
    "I prefer {} in the morning.",
    "Our team sponsors a {} club.",
]
HOBBIES = "pottery fencing rowing salsa archery welding yoga sailing judo origami".split()


def search_for(seconds, system, user, queries):
    times, deadline = [], time.monotonic() + seconds
    while time.monotonic() < deadline or len(times) < 40:
        started = time.perf_counter()
        system.search(user, queries[len(times) % len(queries)])
        times.append(1000 * (time.perf_counter() - started))
    return times


def search_times(system, user, queries):
    search_for(WARM_UP_SECONDS, system, user, queries)
    whole = search_for(MEASURE_SECONDS, system, user, queries)
    system.embedding.on = True
    bare = search_for(MEASURE_SECONDS, system, user, queries[: len(whole)])
    system.embedding.on = False
    return {
        "search p50, ms": median(whole),
        "search p95, ms": quantiles(whole, n=20)[-1],
        "search p50 without embedding, ms": median(bare),
    }


def write_rate(system, user, turns, *, judged=False):
    started = time.perf_counter()
    for session in sessions(turns):
        system.write(user, session, judged=judged)
    return len(turns) / (time.perf_counter() - started)


def add_time(system, user):
    times = []
    for text in (statement.format(hobby) for hobby in HOBBIES for statement in STATEMENTS):
        turn = {"id": text, "role": "user", "text": text, "session": "notes", "at": None}
        times.append(1000 / write_rate(system, user, [turn], judged=True))
    return median(times)


def measure(system, job):
    sets, figures = recall_sets(Path(job["data"])), {}
    # Models load, and servers compile, before anything is timed.
    write_rate(system, "warm", one_long_history(sets, WARM_UP_TURNS), judged=True)
    for user in ("warm", "warmer"):
        add_time(system, user)
    for name in job["sets"]:
        histories, questions, found, rates = sets[name][: job["histories"]], [], [], []
        for history in histories:
            user = f"{name}-{history['id']}"
            rates.append(write_rate(system, user, history["turns"], judged=True))
            questions += history["questions"]
            found += [system.search(user, question["text"]) for question in history["questions"]]
        figures[f"recall@10, {name}"] = recall(questions, found)
        figures[f"add of whole sessions, {name}, turns a second"] = harmonic_mean(rates)
    queries = [q["text"] for history in next(iter(sets.values())) for q in history["questions"]]
    write_rate(system, "few", one_long_history(sets, 100), judged=True)
    figures["add of one statement at 100 turns, p50, ms"] = add_time(system, "few")
    for size in job["sizes"]:
        user = f"size-{size}"
        raw_rate = write_rate(system, user, one_long_history(sets, size))
        at_size = {"raw turns a second": raw_rate} | search_times(system, user, queries)
        at_size["add of one statement, p50, ms"] = add_time(system, user)
        figures |= {f"{size:,} turns: {name}": value for name, value in at_size.items()}
    return figures


if __name__ == "__main__":
    job = json.loads(sys.argv[1])
    system = SYSTEMS[job["system"]](job)
    if "query" in job:
        assert system.search(f"size-{job['sizes'][0]}", job["query"])
        kilobytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        print(json.dumps({"memory of a process that only searches, MB": kilobytes / 1024}))
    else:
        print(json.dumps(measure(system, job)))
