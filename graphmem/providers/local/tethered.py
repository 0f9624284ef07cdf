"""Runs a module until it ends, or until the process that holds its standard input dies."""

import os
import runpy
import sys
import threading


def _exit_with_parent() -> None:
    os.read(0, 1)
    os._exit(1)


if __name__ == "__main__":
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    runpy.run_module(sys.argv.pop(1), run_name="__main__", alter_sys=True)
    os._exit(0)  # unloading torch takes seconds
