"""The long form of the model-based test: `python -m benchmarks.model_test`.

It prints the steps of a history that fails, and needs the `test` extra.
"""

import argparse
import secrets
import time

from hypothesis import Phase

from benchmarks.stores import store_folder
from graphmem import SyncMemoryClient
from tests.scripted import ScriptedExtractor
from tests.store.machines import JUDGES, run


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--histories", type=int, default=200, help="for each machine")
    parser.add_argument("--steps", type=int, default=25, help="at most, in a history")
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6))
    parser.add_argument("--machine", choices=[machine.__name__ for machine in JUDGES])
    parser.add_argument("--shrink", action="store_true", help="shorten a failure; takes minutes")
    parser.add_argument("--storage-dir", help="default: a temporary store")
    flags = parser.parse_args()
    phases = [Phase.generate, *([Phase.shrink] if flags.shrink else [])]
    print(f"seed {flags.seed}")
    with store_folder(flags.storage_dir) as folder:
        for machine, judge in JUDGES.items():
            if flags.machine not in (None, machine.__name__):
                continue
            started, providers = (
                time.monotonic(),
                {"extractor": ScriptedExtractor(), "judge": judge()},
            )
            with SyncMemoryClient(storage_dir=folder, **providers) as client:
                steps = run(machine, client, flags.histories, flags.steps, flags.seed, phases)
            print(
                f"{machine.__name__}: {steps:,} steps agreed, in {time.monotonic() - started:.0f} s"
            )


if __name__ == "__main__":
    main()
