"""Makes a query of a prompt. Light, since the hook imports it."""

from graphmem.text.secrets import redact

# A long prompt is mostly something pasted, with the request at one end.
_END_CHARS = 1000
_MARGIN_CHARS = 10_000


def query_for(prompt: str) -> str:
    """Without its keys and passwords, since the embedder may be remote."""
    # Cut wide first, so that a secret keeps the words that mark it.
    query = _ends(redact(_ends(prompt.strip(), _MARGIN_CHARS)), _END_CHARS)
    return query.encode(errors="replace").decode()


def _ends(text: str, size: int) -> str:
    return text if len(text) <= 2 * size else f"{text[:size]}\n{text[-size:]}"
