"""Fetches Neo4j's jars once, against pinned checksums. They are GPL-3.0, so never in our wheel."""

import hashlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from filelock import FileLock

from graphmem.errors import StoreUnavailableError

LOCK = Path(__file__).with_name("neo4j-2026.08.1.lock")


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def fetch_jars(cache_dir: Path, mirror: str | None = None, lock: Path = LOCK) -> list[Path]:
    """The class path. Whatever is missing or damaged is downloaded."""
    from jgo.maven import MavenContext
    from tqdm import tqdm

    cache_dir = cache_dir.expanduser().resolve()
    cache_dir.mkdir(parents=True, exist_ok=True)
    maven = MavenContext(
        repo_cache=cache_dir / "jars",
        remote_repos={"mirror": mirror.rstrip("/")} if mirror else None,
        timeout=60,
    )

    def fetch(line: str) -> Path:
        coordinates, checksum = line.split()
        group, name, version, classifier = coordinates.split(":")
        artifact = maven.project(group, name).at_version(version).artifact(classifier=classifier)
        path = Path(str(artifact.cached_path))
        if path.exists() and sha256(path) == checksum:
            return path
        path.unlink(missing_ok=True)
        try:
            artifact.resolve()
        except Exception as error:
            raise StoreUnavailableError(
                f"cannot download Neo4j ({coordinates}): {error}. Run `graphmem fetch` while "
                "online, or set maven_mirror"
            ) from error
        if sha256(path) != checksum:
            path.unlink()
            raise StoreUnavailableError(f"{coordinates} does not match its pinned checksum")
        return path

    lines = lock.read_text().splitlines()
    with FileLock(cache_dir / "jars.lock"), ThreadPoolExecutor(4) as pool:
        fetched = pool.map(fetch, lines)
        return list(tqdm(fetched, f"Fetching {lock.stem}", len(lines), unit="jar", delay=1))
