"""`graphmem serve`."""

import argparse

from graphmem.client.sync import SyncMemoryClient
from graphmem.serve.access import Tokens
from graphmem.serve.flags import settings_from
from graphmem.serve.listener import add_listener_flags, bound, listen, needing
from graphmem.serve.service import Service


def configure(parser: argparse.ArgumentParser) -> None:
    add_listener_flags(parser, 8000)


def run(flags: argparse.Namespace) -> None:
    with needing("api"):
        import uvicorn  # noqa: F401

        from graphmem.serve.rest import create_app
    settings, tokens = settings_from(flags), Tokens.load(flags.tokens_file)
    with bound(flags.host, flags.port, tokens) as listener, SyncMemoryClient(settings) as client:
        Service(client).warm()
        listen(create_app(client, tokens), listener)
