"""Runs a caller's own Cypher, which may read the graph and do nothing else.

A read transaction stops writes, but not LOAD CSV, administration or a procedure's side effects.
So the server first plans the statement, and only a plan that has none of those is run.
"""

import re
from collections.abc import Iterator, Mapping
from datetime import tzinfo
from itertools import islice
from typing import Any

import neo4j
from neo4j.exceptions import ClientError

from graphmem.errors import InvalidInputError, LimitError
from graphmem.store.database import Database
from graphmem.store.values import aware, plain

MAX_ROWS = 100_000
MAX_SECONDS = 120
PROCEDURES = re.compile(
    r"db\.(?:labels|relationshipTypes|propertyKeys|schema\.\w+|index\.(?:fulltext|vector)\.query\w+)"
)
# How Neo4j 2026 prints a procedure call, and how 5.26 does.
_CALL = re.compile(r"\b(?:CALL |ResolvedCall\()((?:[\w.]|`[^`]*`)+)\(")
_REFUSED_OPERATORS = {
    "LoadCSV": "LOAD CSV reads from outside the graph",
    "TerminateTransactions": "TERMINATE TRANSACTIONS is administration",
    "TransactionApply": "CALL ... IN TRANSACTIONS leaves the read transaction",
    "TransactionForeach": "CALL ... IN TRANSACTIONS leaves the read transaction",
}


def read_only(
    database: Database, text: str, parameters: Mapping[str, Any], zone: tzinfo
) -> list[dict[str, Any]]:
    given = aware(dict(parameters), zone)

    @neo4j.unit_of_work(timeout=MAX_SECONDS)
    def read(transaction: neo4j.ManagedTransaction) -> list[neo4j.Record]:
        try:
            for reason in _objections(transaction.run(f"EXPLAIN {text}", given).consume()):
                raise InvalidInputError(f"cypher only reads the graph: {reason}")
            records = list(islice(transaction.run(text, given), MAX_ROWS + 1))
        except ClientError as error:
            raise _translated(error) from error
        except InvalidInputError:
            raise
        except (TypeError, ValueError, OverflowError) as error:
            raise InvalidInputError(f"Neo4j cannot take one of the parameters: {error}") from None
        if len(records) > MAX_ROWS:
            raise LimitError(f"the result has over {MAX_ROWS:,} rows: add a LIMIT")
        return records

    records = database.in_session(lambda session: session.execute_read(read))
    return [plain(dict(record), zone) for record in records]


def _objections(planned: neo4j.ResultSummary) -> Iterator[str]:
    if planned.query_type != "r" or not planned.plan:
        yield "this statement writes, changes the schema or administers the server"
    steps: list[Any] = [planned.plan]
    while steps:
        step = steps.pop()
        steps += step.get("children", [])
        operator, details = step["operatorType"].partition("@")[0], step["args"].get("Details", "")
        # A subquery inside an expression has no steps: the server prints it in the details.
        if re.search(r"\bLOAD CSV (?:WITH HEADERS )?FROM\b", details):
            operator = "LoadCSV"
        if operator in _REFUSED_OPERATORS:
            yield _REFUSED_OPERATORS[operator]
        called = f"CALL {details}" if operator == "ProcedureCall" else details
        for name in _CALL.findall(called):
            if not PROCEDURES.fullmatch(name):
                yield f"{name} is not one of the procedures for searching indexes and the schema"


def _translated(error: ClientError) -> Exception:
    if "TimedOut" in (error.code or ""):
        return LimitError(f"the statement ran for over {MAX_SECONDS} seconds")
    return InvalidInputError(f"Neo4j refused the statement: {error.message}")
