"""`graphmem view`."""

import argparse
import os
import sys
import tempfile
import webbrowser
from pathlib import Path

from graphmem.client.sync import SyncMemoryClient
from graphmem.serve.flags import add_operation_flags, arguments_from, settings_from
from graphmem.serve.operations import Operation

_EXPLORE = Operation("explore", "read")


def configure(parser: argparse.ArgumentParser) -> None:
    add_operation_flags(parser, _EXPLORE)
    parser.add_argument("--output", "-o", help="write the page here, and open no browser")


def run(flags: argparse.Namespace) -> dict[str, str]:
    with SyncMemoryClient(settings_from(flags)) as client:
        page = _EXPLORE(client, arguments_from(flags, _EXPLORE)).page()
    if flags.output is not None:
        return {"page": str(page.save(flags.output))}
    # The browser reads the file after this process has ended, so it stays.
    handle, name = tempfile.mkstemp(prefix="graphmem-", suffix=".html")
    os.close(handle)
    if not webbrowser.open(page.save(Path(name)).as_uri()):
        print("graphmem: found no browser; open the file yourself", file=sys.stderr)
    return {"page": name}
