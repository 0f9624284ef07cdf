"""What `digest` returns."""

from attrs import Factory, frozen

from graphmem.model import Displayed, Memory


@frozen
class DigestResult(Displayed):
    """`processed` counts the scopes that had something new.

    `retired` holds patterns that were superseded or no longer hold. `error` says why the LLM did
    not word some patterns, which are then stored in graphmem's own words.
    """

    processed: int = 0
    created: list[Memory] = Factory(list)
    retired: list[Memory] = Factory(list)
    error: str | None = None
