"""Imports a file, and dies by SIGKILL at a chosen statement: PATH USER STATEMENT COUNT."""

import os
import signal
import sys

from graphmem import SyncMemoryClient
from graphmem.store import database
from graphmem.transfer import batches, restore
from tests.scripted import ScriptedExtractor, ScriptedJudge

path, user_id, fatal, count = sys.argv[1:]
load, seen = database.statement, []


def statement(name):
    seen.append(name)
    if seen.count(fatal) == int(count):
        os.kill(os.getpid(), signal.SIGKILL)
    return load(name)


database.statement = statement
batches.MESSAGES_A_CALL, restore.RECORDS_A_TRANSACTION = 2, 5
with SyncMemoryClient(extractor=ScriptedExtractor(), judge=ScriptedJudge()) as client:
    client.import_file(path, user_id)
