"""Receive and parse every state change: the lower bound of a live mirror's cost."""

import os

import aiohttp
import orjson
import uvloop


async def receive_state_changes():
    """Subscribe to all entities, and print one line when the initial states arrive."""
    url = f"{os.environ['HA_URL']}/api/websocket"
    async with (
        aiohttp.ClientSession() as http,
        http.ws_connect(url, max_msg_size=0, decode_text=False) as socket,
    ):
        await socket.send_json({"type": "auth", "access_token": os.environ["HA_TOKEN"]})
        await socket.send_json({"id": 1, "type": "subscribe_entities"})
        async for frame in socket:
            if "a" in orjson.loads(frame.data).get("event", ()):
                print("subscribed", flush=True)


if __name__ == "__main__":
    uvloop.run(receive_state_changes())
