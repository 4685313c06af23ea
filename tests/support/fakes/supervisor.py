"""A fake Supervisor in front of a real Home Assistant, as strict as the real one."""

import asyncio
import json
import re
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import unquote

import aiohttp
import yaml
from aiohttp import web

from tests.support.install import ROOT
from tests.support.processes import find_free_port
from tests.support.tokens import generate_secret

REPOSITORY = "5c1d7e90"
MIB = 1024 * 1024
DEFAULT_LOG_LINE_COUNT = 100
# The real proxy compares these names with their letter case.
FORWARDED_HEADERS = {"Content-Type", "Accept", "Last-Event-ID", "Mcp-Session-Id", "MCP-Protocol-Version"}
HOP_HEADERS = {"connection", "content-encoding", "content-length", "transfer-encoding"}
BLOCKED_PATH_PATTERN = re.compile(
    r"(?i)proc/self/environ|<.*script.*>|\.\./|\w=/[\w.]/|union.*select.*\(|union.*all.*select|concat.*\("
)
PUBLIC_PATH_PATTERN = re.compile(
    r"/info|/addons/self/(info|options|options/config|restart|logs)|/discovery.*|/services.*"
)
PATH_PATTERN_BY_ROLE = {
    "default": re.compile(r"/.+/info"),
    "homeassistant": re.compile(r"/.+/info|/core/.+"),
    "manager": re.compile(r".*"),
}
ANSI_COLOR_BY_LEVEL = {"WARNING": 33, "ERROR": 31, "CRITICAL": 31}


@dataclass
class Addon:
    """An installed add-on. Its privileges are config.yaml's, and tests may change any field."""

    slug: str
    ip_address: str = "127.0.0.1"
    state: str = "started"
    homeassistant_api: bool = False
    hassio_api: bool = False
    hassio_role: str = "default"
    version: str = "1.0.0"
    network: dict | None = None
    options: dict = field(default_factory=dict)
    token: str = field(default_factory=generate_secret)

    @classmethod
    def from_manifest(cls, directory):
        """Create the add-on from the config.yaml in `directory`."""
        config = yaml.safe_load((ROOT / directory / "config.yaml").read_text())
        keys = ("slug", "homeassistant_api", "hassio_api", "hassio_role", "version", "options")
        return cls(**{key: config[key] for key in keys if key in config}, network=config.get("ports"))

    def get_info(self, caller):
        """Return the data of `/addons/<slug>/info` as the add-on `caller` sees it."""
        return {
            "slug": f"{REPOSITORY}_{self.slug}",
            "repository": REPOSITORY,
            # The real value is the full slug with hyphens. Resolving that would send a DNS query.
            "hostname": self.ip_address,
            "ip_address": self.ip_address if self.state in {"started", "startup"} else "0.0.0.0",
            "state": self.state,
            "version": self.version,
            "network": self.network,
            "ingress_url": f"/api/hassio_ingress/{self.slug}/",
            "options": self.options if caller is self or caller.hassio_role == "manager" else {},
        }


class FakeSupervisor:
    """`async with FakeSupervisor(ha) as supervisor`. It runs in the caller's event loop.

    `os_url` is Home Assistant as it responds on Home Assistant OS: it takes Home Assistant's own tokens,
    has no `/api/error_log`, and serves `/api/hassio/core/logs`.
    """

    def __init__(self, ha):
        self.ha = ha
        self.port, self._os_port = find_free_port(), find_free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.os_url = f"http://127.0.0.1:{self._os_port}"
        self._installed = [Addon.from_manifest(f"{slug}_addon") for slug in ("hass_mcp", "xiaozhi_bridge")]
        self._sockets = set()
        self._panels = {}
        self.reset()

    def reset(self):
        """Undo what a test changed. The add-ons keep their tokens."""
        self.addons = {addon.slug: Addon(**vars(addon)) for addon in self._installed}
        self.requests = []  # (method, path with query) of each request
        self.status = None  # answer everything with this status, such as 502
        self.log_file = self.ha.log_file
        self.has_journal_gateway = True
        self.has_core_log_epoch = True  # false if the journal cannot tell where Core's latest run began

    @property
    def token(self):
        """The server add-on's `SUPERVISOR_TOKEN`."""
        return self.addons["hass_mcp"].token

    async def __aenter__(self):
        self._http = aiohttp.ClientSession(connector=aiohttp.TCPConnector(force_close=True, limit=0))
        self._runners = []
        for port, handler in ((self.port, self._handle), (self._os_port, self._handle_as_os)):
            app = web.Application(client_max_size=16 * MIB)
            app.router.add_route("*", "/{path:.*}", handler)
            runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1, handler_cancellation=True)
            await runner.setup()
            await web.TCPSite(runner, "127.0.0.1", port).start()
            self._runners.append(runner)
        return self

    async def __aexit__(self, *_):
        await self.close_websockets()
        for runner in self._runners:
            await runner.cleanup()
        await self._http.close()

    def get_ingress_url(self, program, user_id=None):
        """Return the ingress URL of the panel of `program`, for the administrator or for `user_id`."""
        prefix = f"/api/hassio_ingress/{len(self._panels)}"
        self._panels[prefix] = (program.panel_url, user_id or self.ha.admin_id)
        return f"{self.os_url}{prefix}/"

    async def close_websockets(self):
        """Close every proxied WebSocket, as an update of the Supervisor does."""
        await asyncio.gather(*(socket.close() for socket in self._sockets))

    async def _handle(self, request):
        self.requests.append((request.method, request.path_qs))
        path = request.path
        if self.status:
            return web.Response(status=self.status)
        if BLOCKED_PATH_PATTERN.search(unquote(request.path_qs)):
            raise web.HTTPBadRequest
        if path.startswith("/core/api/hassio"):
            raise web.HTTPForbidden
        if path in {"/core/websocket", "/core/api/websocket"}:
            await self._require_core()
            return await self._proxy_socket(request, self._get_core_token_for_addon)
        caller = self._find_addon(request.headers.get("Authorization", "").removeprefix("Bearer "))
        if caller is None:
            raise web.HTTPUnauthorized
        if path.startswith("/core/api/"):
            return await self._proxy_core_api(request, caller)
        if not PUBLIC_PATH_PATTERN.fullmatch(path) and not (
            caller.hassio_api and PATH_PATTERN_BY_ROLE[caller.hassio_role].fullmatch(path)
        ):
            raise web.HTTPForbidden
        if path in {"/core/logs", "/core/logs/latest"}:
            return await self._stream_logs(request)
        return self._handle_info(path, caller)

    async def _handle_as_os(self, request):
        if match := re.match(r"/api/hassio_ingress/\d+", request.path):
            return await self._proxy_ingress(request, match[0])
        if request.path == "/api/websocket":
            return await self._proxy_socket(request, lambda token: token)
        if request.path == "/api/error_log":
            raise web.HTTPNotFound
        if not request.path.startswith("/api/hassio/core/logs"):
            return await self._forward(request, request.path_qs, request.headers.get("Authorization", ""))
        if request.headers.get("Authorization") != f"Bearer {self.ha.token}":
            raise web.HTTPUnauthorized
        return await self._stream_logs(request)

    async def _proxy_ingress(self, request, prefix):
        panel_url, user_id = self._panels[prefix]
        headers = request.headers.copy()
        headers.update(
            {
                "X-Ingress-Path": prefix,
                "X-Remote-User-Id": user_id,
                "X-Forwarded-For": request.remote,
                "X-Forwarded-Host": request.host,
                "X-Forwarded-Proto": request.scheme,
            }
        )
        target = panel_url + request.path_qs.removeprefix(prefix)
        options = {"headers": headers, "data": await request.read(), "allow_redirects": False}
        try:
            async with self._http.request(request.method, target, **options) as reply:
                response_headers = [
                    item for item in reply.headers.items() if item[0].lower() not in HOP_HEADERS
                ]
                return web.Response(status=reply.status, body=await reply.read(), headers=response_headers)
        except aiohttp.ClientError:
            raise web.HTTPBadGateway from None

    def _find_addon(self, token):
        return next((addon for addon in self.addons.values() if addon.token == token), None)

    def _get_core_token_for_addon(self, token):
        addon = self._find_addon(token)
        return self.ha.token if addon and addon.homeassistant_api else None

    def _handle_info(self, path, caller):
        installed = {f"{REPOSITORY}_{slug}": addon for slug, addon in self.addons.items()}
        if match := re.fullmatch(r"/addons/([^/]+)/info", path):
            addon = caller if match[1] == "self" else installed.get(match[1])
            if addon:
                return web.json_response({"result": "ok", "data": addon.get_info(caller)})
            if match[1] in {f"{REPOSITORY}_{addon.slug}" for addon in self._installed}:
                # An add-on that is only in the store still has a page.
                data = {"slug": match[1], "repository": REPOSITORY, "state": "unknown", "version": None}
                return web.json_response({"result": "ok", "data": data | {"installed": False}})
            return web.json_response(
                {"result": "error", "message": f"App {match[1]} does not exist"}, status=404
            )
        data_by_path = {
            "/info": {
                "hostname": "homeassistant",
                "arch": "amd64",
                "state": "running",
                "timezone": self.ha.time_zone,
            },
            "/supervisor/info": {
                "addons": [{"slug": slug, "state": addon.state} for slug, addon in installed.items()]
            },
            "/network/info": {"interfaces": [{"primary": True, "ipv4": {"address": ["127.0.0.1/8"]}}]},
        }
        if path not in data_by_path:
            raise web.HTTPNotFound
        return web.json_response({"result": "ok", "data": data_by_path[path]})

    async def _stream_logs(self, request):
        if request.headers.get("Accept", "*/*") not in {"text/plain", "text/x-log", "*/*"}:
            return web.Response(status=400, text="Invalid content type requested.")
        if not self.has_journal_gateway:
            return web.Response(status=400, text="No systemd-journal-gatewayd Unix socket available")
        is_latest = request.path.endswith("/latest")
        if is_latest and not self.has_core_log_epoch:
            return web.Response(status=500, text="Cannot determine the log epoch of homeassistant")
        if "lines" in request.query:
            line_limit = max(2, int(request.query["lines"]))
        elif is_latest:
            line_limit = None
        else:
            line_limit = DEFAULT_LOG_LINE_COUNT
        response = web.StreamResponse(headers={"Content-Type": "text/plain"})
        await response.prepare(request)
        with self.log_file.open("rb") as file:
            for line in deque(file, maxlen=line_limit):
                level = re.match(rb"\S+ \S+ ([A-Z]+) ", line)
                if level and not is_latest and "no_colors" not in request.query:
                    line = b"\x1b[%dm%s\x1b[0m\n" % (
                        ANSI_COLOR_BY_LEVEL.get(level[1].decode(), 32),
                        line.rstrip(b"\n"),
                    )
                await response.write(line)
        return response

    async def _require_core(self):
        with suppress(TimeoutError):
            if await asyncio.wait_for(self.ha.is_running(), 10):
                return
        raise web.HTTPBadGateway

    async def _proxy_core_api(self, request, caller):
        if request.method not in {"GET", "POST", "DELETE"}:
            raise web.HTTPMethodNotAllowed(request.method, ["GET", "POST", "DELETE"])
        if not caller.homeassistant_api:
            raise web.HTTPUnauthorized
        await self._require_core()
        if request.path == "/core/api/error_log":
            raise web.HTTPNotFound
        return await self._forward(request, request.path_qs.removeprefix("/core"), f"Bearer {self.ha.token}")

    async def _forward(self, request, path, authorization):
        request_headers = ((name.decode(), value.decode()) for name, value in request.raw_headers)
        headers = {name: value for name, value in request_headers if name in FORWARDED_HEADERS} | {
            "Authorization": authorization
        }
        if "Content-Type" in request.headers:
            headers["Content-Type"] = request.content_type
        body = await request.read()
        try:
            async with self._http.request(
                request.method, self.ha.url + path, headers=headers, data=body
            ) as reply:
                response_headers = {
                    key: reply.headers[key]
                    for key in ("Cache-Control", "Mcp-Session-Id")
                    if key in reply.headers
                }
                response_headers["Content-Type"] = reply.content_type
                return web.Response(status=reply.status, body=await reply.read(), headers=response_headers)
        except aiohttp.ClientError, TimeoutError:
            raise web.HTTPBadGateway from None

    async def _proxy_socket(self, request, get_core_token):
        client_socket = web.WebSocketResponse(heartbeat=30, max_msg_size=4 * MIB, timeout=1)
        await client_socket.prepare(request)
        self._sockets.add(client_socket)
        try:
            with suppress(aiohttp.ClientError, ConnectionError, TimeoutError, TypeError):
                await self._relay(client_socket, get_core_token)
        finally:
            self._sockets.discard(client_socket)
            await client_socket.close()  # always 1000, whatever Core's code was
        return client_socket

    async def _relay(self, client_socket, get_core_token):
        version = {"ha_version": "2026.12.2"}
        await client_socket.send_json({"type": "auth_required"} | version)
        token = get_core_token((await client_socket.receive_json(timeout=10)).get("access_token"))
        if token is None:
            await client_socket.send_json({"type": "auth_invalid", "message": "Invalid access"})
            return
        await client_socket.send_json({"type": "auth_ok"} | version)  # before Core is even asked
        async with self._http.ws_connect(f"{self.ha.url}/api/websocket", max_msg_size=64 * MIB) as core:
            await core.receive_json()
            await core.send_json({"type": "auth", "access_token": token})
            await core.receive_json()
            relay_tasks = [
                asyncio.create_task(_relay_to_core(client_socket, core)),
                asyncio.create_task(_relay_from_core(core, client_socket)),
            ]
            try:
                await asyncio.wait(relay_tasks, return_when=asyncio.FIRST_COMPLETED)
            finally:
                for task in relay_tasks:
                    task.cancel()
                await asyncio.gather(*relay_tasks, return_exceptions=True)


async def _relay_to_core(client_socket, core):
    while (message := await client_socket.receive()).type is aiohttp.WSMsgType.TEXT:
        command = json.loads(message.data)
        if isinstance(command, dict) and str(command.get("type")).startswith(("supervisor/", "hassio/")):
            error = {"code": "unauthorized", "message": "Unauthorized"}
            await client_socket.send_json(
                {"id": command.get("id"), "type": "result", "success": False, "error": error}
            )
        else:
            await core.send_str(message.data)


async def _relay_from_core(core, client_socket):
    while (message := await core.receive()).type is aiohttp.WSMsgType.TEXT:
        await client_socket.send_str(message.data)
