"""graphmem, mem0 and Graphiti side by side: recall, latency, write rate and memory.

The peers run without their LLM extraction, so for them this measures retrieval over raw turns.
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

from benchmarks import recall
from benchmarks.histories import recall_sets
from benchmarks.stores import parser_for, store_folder
from benchmarks.systems import SYSTEMS
from graphmem import Settings, SyncMemoryClient
from graphmem.settings import DEFAULT_EMBEDDER
from graphmem.store.local.server import LocalServer

QUERY = "What did they say about the weekend?"


def run(command, folder):
    """From an empty folder and with no key, so that no peer finds one."""
    environment = {k: v for k, v in os.environ.items() if k != "OPENAI_API_KEY"}
    environment |= {"PYTHONPATH": str(Path(__file__).parents[1]), "HF_HUB_DISABLE_TELEMETRY": "1"}
    started = time.perf_counter()
    done = subprocess.run(command, cwd=folder, env=environment, stdout=subprocess.PIPE, check=True)
    return done.stdout, time.perf_counter() - started


def measure(system, python, job):
    with store_folder() as folder:
        job = job | {"system": system, "folder": folder}
        server = LocalServer(Settings.load(storage_dir=folder))
        if system != "mem0":
            job |= {"uri": server.start().uri, "password_file": str(server.folder.password_file)}
        worker = [python, "-m", "benchmarks.worker"]
        figures = json.loads(run([*worker, json.dumps(job)], folder)[0].splitlines()[-1])
        output, seconds = run([*worker, json.dumps(job | {"query": QUERY})], folder)
        if system == "graphmem":
            search = [
                "search",
                QUERY,
                "--user-id",
                f"size-{job['sizes'][0]}",
                "--storage-dir",
                folder,
            ]
            _, seconds = run([python, "-m", "graphmem", *search], folder)
        server.leave()
    return figures | json.loads(output.splitlines()[-1]) | {"a new process answers, s": seconds}


if __name__ == "__main__":
    parser = parser_for(__doc__)
    parser.add_argument("--peers-python", default=sys.executable, help="the peers' environment")
    parser.add_argument("--systems", nargs="+", choices=SYSTEMS, default=list(SYSTEMS))
    parser.add_argument("--sets", nargs="+", help="default: every set in the data")
    parser.add_argument("--histories", type=int, help="of each set; default: all")
    parser.add_argument("--sizes", nargs="+", type=int, default=[600, 10_000])
    parser.add_argument("--no-ablation", action="store_true")
    flags = parser.parse_args()
    shared = {"data": str(flags.data.resolve()), "model": DEFAULT_EMBEDDER, "sizes": flags.sizes}
    shared |= {"sets": flags.sets or list(recall_sets(flags.data)), "histories": flags.histories}
    peers = str(Path(flags.peers_python).absolute())
    results = {}
    for name in flags.systems:
        results[name] = measure(name, sys.executable if name == "graphmem" else peers, shared)
        print(name, json.dumps(results[name]), file=sys.stderr)
    print("mem0 and Graphiti ran without their LLM extraction.\n")
    print("| | " + " | ".join(results) + " |\n" + "|---" * (len(results) + 1) + "|")
    for figure in results[flags.systems[0]]:
        print(f"| {figure} | " + " | ".join(f"{r[figure]:,.3f}" for r in results.values()) + " |")
    if not flags.no_ablation:
        with store_folder(flags.storage_dir) as kept, SyncMemoryClient(storage_dir=kept) as client:
            recall.report(client, flags.data, ablate=True)
