"""`graphmem check`."""

import argparse
import json

from graphmem.client.sync import SyncMemoryClient
from graphmem.serve.flags import settings_from
from graphmem.serve.operations import to_json
from graphmem.serve.readable import readable
from graphmem.store.invariants import Breach


def configure(parser: argparse.ArgumentParser) -> None:
    for name in ("user", "app", "agent"):
        parser.add_argument(f"--{name}-id", help=f"only this {name}; default: every one")


def run(flags: argparse.Namespace) -> None:
    with SyncMemoryClient(settings_from(flags)) as client:
        breaches = client.check(flags.user_id, app_id=flags.app_id, agent_id=flags.agent_id)
    if "json" in flags:
        print(json.dumps(to_json(breaches), ensure_ascii=False, indent=2))
    else:
        print(*readable([*map(_line, breaches), f"Breaches: {len(breaches)}"]), sep="\n")
    if breaches:
        raise SystemExit(1)


def _line(breach: Breach) -> str:
    scope = "/".join(filter(None, [breach.app_id, breach.user_id, breach.agent_id]))
    return f"{breach.rule}: {breach.id} in {scope or 'no scope'}: {breach.detail}"
