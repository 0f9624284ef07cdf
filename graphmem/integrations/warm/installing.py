"""What every host's installer needs."""

import shutil
import sysconfig

from graphmem.errors import SettingsError


def script(name: str) -> str:
    """The full path of one of our commands: a host's PATH seldom has this environment."""
    found = shutil.which(name, path=sysconfig.get_path("scripts")) or shutil.which(name)
    if not found:
        raise SettingsError(f'{name} is not installed: run pip install ".[api]"')
    return found


def require_server() -> None:
    """Fail now, in the user's sight, rather than silently in every hook."""
    from importlib.util import find_spec

    if not all(map(find_spec, ("starlette", "uvicorn"))):
        raise SettingsError('the hooks need the REST server: run pip install ".[api]"')
