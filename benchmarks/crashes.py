"""The long form of the kill -9 test."""

import argparse

from benchmarks.stores import store_folder
from tests.crashes import crash

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=200)
    parser.add_argument("--server-every", type=int, default=10, help="also kill Neo4j this often")
    flags = parser.parse_args()
    with store_folder() as folder:
        print(f"{crash(folder, flags.rounds, flags.server_every)} rounds, no fault")
