"""Starts the command line."""

import sys
from importlib import import_module


def main() -> int:
    # The driver imports these if they are installed, which a short command cannot afford.
    unused = [name for name in ("pandas", "pyarrow") if name not in sys.modules]
    sys.modules.update(dict.fromkeys(unused))  # type: ignore[arg-type]
    import_module("neo4j")
    for name in unused:
        del sys.modules[name]
    return int(import_module("graphmem.serve.cli").main())


if __name__ == "__main__":
    sys.exit(main())
