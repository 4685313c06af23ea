"""A proxy between the server and Home Assistant that runs a callback before a selected request."""

import asyncio
import json
from contextlib import asynccontextmanager, suppress

import aiohttp
from aiohttp import web
from aiohttp.test_utils import TestServer

# The mirror sends these independently of any tool call, so they are not counted.
_BACKGROUND_COMMANDS = ("ping", "get_services", "get_config", "unsubscribe_events")
_FORWARDED_HEADERS = ("Authorization", "Content-Type")


class InterceptingProxy:
    """Forwards REST and WebSocket requests. `requests` has the names of those counted since `intercept`."""

    def __init__(self, hass, session):
        self._hass = hass
        self._session = session
        self.url = None
        self.unknown_commands = set()
        """The commands that Home Assistant is made to reject, as an older version would."""
        self.clear_interception()

    def intercept(self, request_number, callback, request_name=None):
        """Await `callback()` before request `request_number`, counting only `request_name` if it is set."""
        self.requests = []
        self._request_number = request_number
        self._callback = callback
        self._request_name = request_name

    def clear_interception(self):
        """Forward all requests without a callback."""
        self.intercept(0, None)

    @property
    def has_intercepted(self):
        """Whether the selected request has arrived."""
        return len(self.requests) >= self._request_number

    async def forward_rest_request(self, request):
        """Forward one REST request and return its response."""
        body = await request.read()
        await self._count_request(f"{request.method} {request.path}")
        headers = {name: request.headers[name] for name in _FORWARDED_HEADERS if name in request.headers}
        url = self._hass.url + request.path_qs
        async with self._session.request(request.method, url, data=body, headers=headers) as response:
            content = await response.read()
            return web.Response(status=response.status, body=content, content_type=response.content_type)

    async def forward_websocket(self, request):
        """Forward the messages of one WebSocket connection in both directions."""
        downstream = web.WebSocketResponse(max_msg_size=0)
        await downstream.prepare(request)
        async with self._session.ws_connect(f"{self._hass.url}/api/websocket", max_msg_size=0) as upstream:

            async def forward_responses():
                with suppress(ConnectionError):
                    async for message in upstream:
                        await downstream.send_str(message.data)

            response_task = asyncio.create_task(forward_responses())
            async for message in downstream:
                payload = json.loads(message.data)
                for command in payload if isinstance(payload, list) else [payload]:
                    await self._count_request(command["type"])
                    if command["type"] in self.unknown_commands:
                        command["type"] = "no_such_command"
                await upstream.send_json(payload)
            response_task.cancel()
        return downstream

    async def _count_request(self, name):
        if name in _BACKGROUND_COMMANDS or self._request_name not in (None, name):
            return
        self.requests.append(name)
        if len(self.requests) == self._request_number:
            await self._callback()


@asynccontextmanager
async def start_proxy(hass):
    """Yield an `InterceptingProxy` for `hass` that listens on loopback."""
    async with aiohttp.ClientSession() as session:
        proxy = InterceptingProxy(hass, session)
        app = web.Application()
        app.router.add_get("/api/websocket", proxy.forward_websocket)
        app.router.add_route("*", "/{path:.*}", proxy.forward_rest_request)
        async with TestServer(app, host="127.0.0.1") as server:
            proxy.url = f"http://127.0.0.1:{server.port}"
            yield proxy
