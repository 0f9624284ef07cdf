"""The queries in cypher/inspect/. Each opens with a comment that says what it shows."""

import re

from attrs import frozen

from graphmem.errors import NotFoundError
from graphmem.store.statements import names_in, statement


@frozen
class NamedQuery:
    name: str
    text: str

    @property
    def summary(self) -> str:
        return self.text.splitlines()[0].removeprefix("// ")

    @property
    def parameters(self) -> list[str]:
        return [*dict.fromkeys(re.findall(r"\$(\w+)", self.text))]


def named_queries() -> list[NamedQuery]:
    return [NamedQuery(n.removeprefix("inspect/"), statement(n)) for n in names_in("inspect")]


def named_query(query: str) -> NamedQuery | None:
    """None if this is a statement. No statement that returns anything is a single word."""
    if not re.fullmatch(r"[\w-]+", query):
        return None
    known = {named.name: named for named in named_queries()}
    if query not in known:
        raise NotFoundError(f"no query is named {query!r}; there are: {', '.join(known)}")
    return known[query]
