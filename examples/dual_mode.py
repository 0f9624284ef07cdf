"""Dual mode also derives patterns, such as a habit, from several facts. This client is awaited."""

import asyncio
from datetime import date, timedelta

from graphmem import MemoryClient

USER = "example-dual-mode"


async def main() -> None:
    async with MemoryClient(mode="dual") as client:
        for weeks_ago in range(6, 0, -1):
            day = (date.today() - timedelta(weeks=weeks_ago)).isoformat()
            await client.add("I went swimming today.", user_id=USER, memory_at=day, wait=False)
        await client.flush()

        # Dual mode digests in the background. Asking for it only saves the wait.
        await client.digest(USER)
        for pattern in await client.list(USER, layers=["L3"]):
            print("Pattern:", pattern.content)
            for fact in (await client.explain(pattern.memory_id)).evidence:
                print("  from:", fact.content)

        await client.delete_bulk(USER, confirm=True)


asyncio.run(main())
