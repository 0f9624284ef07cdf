"""Start the REST server behind a token, and talk to it. Needs `pip install ".[api]"`."""

import os
import secrets
import subprocess
import sys

import httpx2

USER = {"user_id": "example-rest"}
token = secrets.token_urlsafe()
server = subprocess.Popen(
    [sys.executable, "-m", "graphmem", "serve", "--port", "0"],
    env=os.environ | {"GRAPHMEM_TOKEN": token},
    stderr=subprocess.PIPE,
    text=True,
)
try:
    for line in server.stderr:
        print(line, end="", file=sys.stderr)
        if line.startswith("Serving on"):
            break
    else:
        sys.exit("The server did not start.")
    headers = {"Authorization": f"Bearer {token}"}
    with httpx2.Client(base_url=line.split()[-1], headers=headers, timeout=None) as http:
        added = http.post("/v1/memories/", json=USER | {"content": "I work at Norvik Tools."})
        print("Added:", added.raise_for_status().json()["status"])

        found = http.post("/v1/memories/search", json=USER | {"query": "Where do I work?"})
        print(found.raise_for_status().json()["context"])

        http.delete("/v1/memories/", params=USER | {"confirm": True}).raise_for_status()
finally:
    server.terminate()
    server.communicate()
