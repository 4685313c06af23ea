"""Time a slow tool while a second connection reads, to show that the tool stalls no other call."""

import asyncio

from bench.environment import OURS, Environment
from bench.report import WARM_UP_ROUNDS, Timing

ROUND_COUNT = 3
READ_INTERVAL = 0.02


async def time_with_concurrent_reads(dataset, options, tool, arguments, is_correct):
    """Return the `Timing` of `tool` and the duration of the slowest concurrent read in ms."""
    timing = Timing(tool)
    read_durations = []
    async with Environment(dataset.ha) as environment:
        client = await environment.connect(OURS, "HTTP")
        await environment.wait_until_ready(client)
        reader = environment.open_second_connection()
        for _ in range(WARM_UP_ROUNDS + min(options.rounds, ROUND_COUNT)):
            # The clients use blocking sockets.
            call = asyncio.create_task(asyncio.to_thread(asyncio.run, client.call_tool(tool, arguments)))
            while not call.done():
                read_durations.append(
                    (await reader.call_tool("get_entity", {"entity_id": dataset.lights[0]})).ms
                )
                await asyncio.sleep(READ_INTERVAL)
            await timing.add_reply(await call, is_correct)
    return timing, max(read_durations)
