"""The command line. `python -m graphmem` and `graphmem` are the same program."""

import json
import shlex
import subprocess
import sys


def graphmem(command: str) -> str:
    print("$ graphmem", command)
    words = [sys.executable, "-m", "graphmem", *shlex.split(command), "--user-id", "example-cli"]
    return subprocess.run(words, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


print(graphmem('add --content "My cat is called Miso."'))
found = json.loads(graphmem('search "What is my cat called?" --json'))
print("Best hit:", found["hits"][0]["content"])
print(graphmem("delete-bulk --confirm"))
