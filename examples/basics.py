"""Add what was said, then ask what is true now and what was true before."""

from graphmem import SyncMemoryClient

USER = "example-basics"

with SyncMemoryClient() as client:
    client.add("I live in Beijing.", user_id=USER, memory_at="2024-01-05")
    client.add("I'm allergic to peanuts.", user_id=USER, memory_at="2024-02-01")
    client.add("我搬到上海了。", user_id=USER, memory_at="2025-03-01")

    now = client.search("Where do I live?", USER)
    print("Now:", now.hits[0].content)
    before = client.search("Where do I live?", USER, as_of="2024-06-01")
    print("In June 2024:", before.hits[0].content)

    # The standing facts need no query, so a dinner request cannot miss the allergy.
    print(client.profile(USER).context())

    client.delete_bulk(USER, confirm=True)
