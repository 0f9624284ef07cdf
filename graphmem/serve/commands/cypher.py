"""`graphmem cypher`."""

import argparse
import json
import os
from typing import Any

from graphmem.client.sync import SyncMemoryClient
from graphmem.errors import InvalidInputError
from graphmem.serve.flags import settings_from
from graphmem.serve.operations import to_json
from graphmem.store.named_queries import named_queries, named_query


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("query", nargs="?", help="a name or a statement; none lists the names")
    parser.add_argument(
        "parameters",
        nargs="*",
        metavar="NAME=TEXT",
        help="a parameter; write NAME:=JSON for a number, a list or a map",
    )
    parser.add_argument("--show", action="store_true", help="print a named query, not its rows")


def run(flags: argparse.Namespace) -> object:
    if flags.query is None:
        return [
            {"name": named.name, "parameters": named.parameters, "shows": named.summary}
            for named in named_queries()
        ]
    named = named_query(flags.query)
    if flags.show:
        if not named:
            raise InvalidInputError("--show needs the name of a query")
        print(named.text, end="")
        return None
    parameters = dict(map(_parameter, flags.parameters))
    if named and "user_id" in named.parameters:
        parameters.setdefault("user_id", os.environ.get("GRAPHMEM_USER_ID"))
    with SyncMemoryClient(settings_from(flags)) as client:
        rows = client.cypher(flags.query, **parameters)
    # Dates, times and bytes become text; NaN and the infinities, which JSON lacks, their names.
    return json.loads(json.dumps(to_json(rows), default=str), parse_constant=str)


def _parameter(word: str) -> tuple[str, Any]:
    name, equals, value = word.partition("=")
    if not (equals and name.removesuffix(":")):
        raise InvalidInputError(f"{word!r} is not a parameter: write NAME=TEXT or NAME:=JSON")
    if not name.endswith(":"):
        return name, value
    try:
        return name[:-1], json.loads(value)
    except (ValueError, RecursionError) as error:
        raise InvalidInputError(f"{name[:-1]} is not valid JSON: {error}") from None
