"""The keyword index's format: each term carries its owner's prefix, which keeps tenants apart."""

from collections.abc import Iterable
from datetime import timedelta

from graphmem.text.periods import Period

PREFIX_CHARS = 8
MAX_QUERY_TERMS = 256  # Lucene refuses more than 1,024 clauses


def indexed(owner: str, terms: Iterable[str]) -> str:
    return " ".join(owner[:PREFIX_CHARS] + term for term in terms)


def date_terms(periods: Iterable[Period]) -> list[str]:
    """Month and day, without the year, which a question often leaves out. No word has a "_"."""
    found = []
    for period in periods:
        length = (period.end - period.start).days
        days = [period.start + timedelta(days=day) for day in range(length if length < 100 else 0)]
        found += [f"_{day.month:02}" for day in days]
        found += [f"_{day.month:02}{day.day:02}" for day in days if length < 15]
    return [*dict.fromkeys(found)]


def any_of(owners: list[str], terms: Iterable[str]) -> str:
    """A Lucene query. With no terms it is one that matches nothing."""
    room = max(1, 3 * MAX_QUERY_TERMS // max(len(owners), 3))
    wanted = [*dict.fromkeys(terms)][:room]
    return " ".join(indexed(owner, wanted) for owner in owners).strip() or "none"


def most_of(owner: str, terms: Iterable[str]) -> str:
    """A Lucene query that every text with over half of the terms matches, and few others."""
    wanted = [*dict.fromkeys(terms)][:MAX_QUERY_TERMS]
    # Such a text has both terms of at least one of these pairs.
    pairs = [wanted[start : start + 2] for start in range(0, len(wanted), 2)]
    required = (" ".join(f"+{indexed(owner, [term])}" for term in pair) for pair in pairs)
    return " ".join(f"({both})" for both in required) or "none"
