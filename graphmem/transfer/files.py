"""Opens and replaces files. Light, since the hook imports it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from graphmem.errors import InvalidInputError


def checked_path(path: object) -> Path:
    if not isinstance(path, str | os.PathLike) or not os.fspath(path) or "\0" in str(path):
        raise InvalidInputError(f"path must name a file, not {path!r}")
    return Path(os.path.expanduser(path))  # noqa: PTH111 (pathlib's raises for an unknown user)


@contextmanager
def opened(path: Path) -> Iterator[IO[bytes]]:
    """An import reads a file more than once, so a pipe will not do."""
    try:
        if path.exists() and not path.is_file():
            raise InvalidInputError(f"cannot read {path}: it is not a regular file")
        file = path.open("rb")
    except OSError as error:
        raise InvalidInputError(f"cannot read {path}: {error.strerror}") from None
    with file:
        yield file


@contextmanager
def replacing(path: Path, mode: int = 0o600) -> Iterator[IO[bytes]]:
    """A file that takes the name only once it is whole. A link stays a link."""
    try:
        if path.exists() and not path.is_file():
            raise InvalidInputError(f"cannot write {path}: it is not a regular file")
        target = path.resolve()
        draft = target.with_name(f".graphmem-{os.urandom(6).hex()}.partial")
        draft.touch(mode, exist_ok=False)
        try:
            with draft.open("wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InvalidInputError(f"cannot write {path}: {error.strerror}") from None
