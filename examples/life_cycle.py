"""One memory is added, corrected, archived, restored and finally erased."""

from graphmem import SyncMemoryClient

USER = "example-life-cycle"

with SyncMemoryClient() as client:

    def show(step: str) -> None:
        print(f"{step}:", [memory.content for memory in client.list(USER)])

    [first] = client.add("My locker number is 214.", user_id=USER).memories
    show("Added")

    second = client.update(first.memory_id, "My locker number is 241.")  # a new version and id
    show("Updated")
    for version in client.history(second.memory_id):
        print(f"  {version.status}: {version.content}")

    archived = client.delete(second.memory_id)
    show("Archived")

    client.undo(archived.verdict_id)
    show("Restored")

    client.erase(second.memory_id)  # for good, with its older versions
    show("Erased")

    client.delete_bulk(USER, confirm=True)
