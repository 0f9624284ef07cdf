import sys

from graphmem.serve.cli import main

sys.exit(main())
