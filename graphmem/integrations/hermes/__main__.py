"""`python -m graphmem.integrations.hermes`: put the plugin folder where Hermes looks."""

import argparse
import shutil
import sys
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path


def install(hermes_home: Path) -> Path:
    target = hermes_home.expanduser() / "plugins" / "graphmem"
    target.mkdir(parents=True, exist_ok=True)
    for name in ("__init__.py", "plugin.yaml"):
        shutil.copyfile(Path(__file__).with_name("plugin") / name, target / name)
    return target


def main() -> None:
    parser = argparse.ArgumentParser(
        "python -m graphmem.integrations.hermes", description="Install the plugin for Hermes."
    )
    parser.add_argument("--hermes-home", type=Path, help="default: HERMES_HOME, or Hermes's own")
    home = parser.parse_args().hermes_home
    if not (home or find_spec("hermes_constants")):
        sys.exit("graphmem: Hermes is not installed here. Use its Python, or give --hermes-home")
    try:
        target = install(home or import_module("hermes_constants").get_hermes_home())
    except OSError as error:
        sys.exit(f"graphmem: cannot install the plugin: {error}")
    print(f"Installed {target}\nTurn it on with: hermes memory setup graphmem")


if __name__ == "__main__":
    main()
