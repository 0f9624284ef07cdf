"""A URL and a key from graphmem's settings, and an HTTP client that sends nothing else."""

import re
from collections.abc import Callable
from typing import Any, TypeVar
from urllib.parse import urlsplit

from attrs import field, frozen

from graphmem.errors import SettingsError
from graphmem.text.hosts import is_loopback

T = TypeVar("T")
# Both SDKs insist on a key, and would look for one in their own variables. This is never sent.
PLACEHOLDER_KEY = "unused"


@frozen
class Endpoint:
    url: str
    key: str | None = field(repr=False)

    @classmethod
    def checked(cls, url: str, url_setting: str, key: str | None, key_setting: str) -> "Endpoint":
        """Neither value is quoted in an error: a key is easily pasted in the wrong place."""
        url, key = url.strip().rstrip("/"), (key or "").strip()
        if not _is_plain_url(url):
            raise SettingsError(
                f"{url_setting}: must be an http:// or https:// URL with no password or query"
            )
        if not re.fullmatch("[!-~]*", key):
            raise SettingsError(f"{key_setting}: must be printable ASCII with no spaces")
        return cls(url, key or None)

    def http_client(self, make: Callable[..., T]) -> T:
        """`make` is the async client class that the SDK wants: httpx's, or httpx2's."""

        async def only_our_headers(request: Any) -> None:
            # openai adds headers from OPENAI_* variables, which were meant for another server.
            request.headers.clear()
            request.headers.update(
                {
                    "Host": request.url.netloc.decode("ascii"),
                    "User-Agent": "graphmem",
                    "Accept": "application/json",
                    "Content-Type": "application/json",
                    "Content-Length": str(len(await request.aread())),
                    **({"Authorization": f"Bearer {self.key}"} if self.key else {}),
                }
            )

        url = urlsplit(self.url)
        return make(
            follow_redirects=False,
            event_hooks={"request": [only_our_headers]},
            # HTTP_PROXY would show text that is meant for this machine to another.
            trust_env=url.scheme == "https" or not is_loopback(url.hostname or ""),
        )


def _is_plain_url(url: str) -> bool:
    try:
        parts = urlsplit(url)
        addressed = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        return False
    return bool(addressed) and "@" not in parts.netloc and not re.search(r"[\s?#]", url)
