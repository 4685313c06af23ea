"""The server processes of one measurement. Each starts on first use, and all stop together."""

import sys
import tempfile
from contextlib import AsyncExitStack
from functools import partial
from pathlib import Path

import aiohttp
import psutil

from bench.client import BridgeClient, HassClient, HttpClient, StdioClient
from tests.support import install
from tests.support.fakes.xiaozhi import FakeXiaoZhi
from tests.support.polling import wait_until
from tests.support.processes import find_free_port, make_clean_environment
from tests.support.programs import HA_MCP_OFFLINE, Program, Programs
from tests.support.tokens import generate_secret

OURS, HASS_MCP, HA_MCP, BUILT_IN = "ours", "hass-mcp", "ha-mcp", "built-in"
SDK_SERVER, BASELINE = "SDK alone", "baseline"
# The built-in server prepares every API that a URL offers on each call, so each has its own URL.
ASSIST = "built-in, Assist"
BUILT_IN_APIS = {BUILT_IN: "homeassistant", ASSIST: "assist"}
SERVERS_BY_TRANSPORT = {"stdio": (OURS, HASS_MCP, HA_MCP), "HTTP": (OURS, HASS_MCP, HA_MCP, BUILT_IN)}
BASELINES_DIRECTORY = Path(__file__).with_name("baselines")


def install_project():
    """Install this checkout without its development tools, and return the interpreter."""
    directory = install.CACHE / "bench"
    fingerprint = f"{install.ROOT}\n{(install.ROOT / 'pyproject.toml').read_text()}"
    with install.build_once(directory, "this project for the benchmark", fingerprint) as needs_build:
        if needs_build:
            install.run_uv("venv", "--python", sys.executable, directory)
            install.run_uv(
                "pip", "install", "--compile-bytecode", "--python", directory, "--editable", install.ROOT
            )
    return directory / "bin" / "python"


def get_rss_mib(program):
    """Return the resident memory of the process `program.pid` in MiB."""
    return psutil.Process(program.pid).memory_info().rss / 2**20


class Environment(AsyncExitStack):
    """An async context manager for the server processes in front of `ha`. Ours gets `extra_settings`."""

    def __init__(self, ha, extra_settings=None):
        super().__init__()
        self.ha = ha
        self._extra_settings = extra_settings or {}
        self.tool_names = {}
        self._directory = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="bench-")))
        self._clients = {}
        self._programs = {}

    async def connect(self, server, transport):
        """Return an initialized client of `server` over `transport`, starting the server if necessary."""
        if (server, transport) not in self._clients:
            if transport == "stdio":
                client = self.make_launcher(server)()
            else:
                client = await self._start_http_server(server)
            self._clients[server, transport] = self.enter_context(client)
            self.tool_names[server] = client.initialize()
        return self._clients[server, transport]

    def open_second_connection(self):
        """Return another client of our running HTTP server, for a concurrent call."""
        program = self._programs[OURS]
        client = self.enter_context(HttpClient(program.url, program.token, program.pid))
        client.initialize()
        return client

    async def connect_to_hass(self):
        """Return a client that sends commands directly to Home Assistant."""
        headers = {"Authorization": f"Bearer {self.ha.token}"}
        http = await self.enter_async_context(aiohttp.ClientSession(self.ha.url, headers=headers))
        socket = await self.enter_async_context(http.ws_connect("/api/websocket"))
        await socket.receive()
        await socket.send_json({"type": "auth", "access_token": self.ha.token})
        await socket.receive()
        return HassClient(socket, http)

    def make_launcher(self, server):
        """Return a function that only spawns `server` over stdio, so that the start can be timed."""
        return partial(StdioClient, *self._build_launch_arguments(server, http=False))

    async def wait_until_ready(self, client, server=OURS):
        """Wait for the first correct search, which requires the whole home to be loaded."""
        tool, arguments = "search_entities_tool", {"query": "Porch Light"}
        if server == HA_MCP:
            tool = "ha_search"
            arguments["domain_filter"] = "light"

        async def finds_light():
            return "light.porch" in (await client.call_tool(tool, arguments)).text

        await wait_until(finds_light, timeout=120)

    async def start_bridge(self, access=None):
        """Start the bridge with the voice access level `access`, and return a client of it."""
        await self.wait_until_ready(await self.connect(OURS, "HTTP"))
        xiaozhi = await self.enter_async_context(FakeXiaoZhi())
        programs = Programs(self.ha, None, self._directory, log_level=None)
        command = (install_project(), "-m", "xiaozhi_bridge")
        upstream = self._programs[OURS]
        bridge = await self.enter_async_context(
            programs.run_bridge({"VOICE_ACCESS": access}, xiaozhi=xiaozhi, upstream=upstream, command=command)
        )
        await bridge.wait_for_log("Agentic tool router ready", timeout=60)
        return BridgeClient(await xiaozhi.wait_for_session(), bridge.pid)

    async def start_event_subscriber(self):
        """Start the baseline program that only receives state changes."""
        home_directory = self._directory / "event-subscriber"
        environment = make_clean_environment(
            home_directory, {"HA_URL": self.ha.url, "HA_TOKEN": self.ha.token}
        )
        program = Program(
            [install_project(), "-P", BASELINES_DIRECTORY / "event_subscriber.py"],
            environment,
            home_directory / "log",
        )
        self.callback(program.kill)
        await program.start()
        await program.wait_for_log("subscribed", timeout=60)
        return program

    async def _start_http_server(self, server):
        if server in BUILT_IN_APIS:
            return HttpClient(f"{self.ha.url}/api/mcp/{BUILT_IN_APIS[server]}", self.ha.token, None)
        program = self._programs[server] = Program(*self._build_launch_arguments(server, http=True))
        program.port = int(program.environment["MCP_PORT"])
        program.token = program.environment.get("MCP_AUTH_TOKEN")
        self.callback(program.kill)
        await program.start()
        return HttpClient(program.url, program.token, program.pid)

    def _build_launch_arguments(self, server, http):
        """Return the command, environment and log path of `server`: its defaults, restricted to loopback."""
        settings = {"MCP_HOST": "127.0.0.1", "MCP_PORT": find_free_port()}
        http_arguments = ["--http"] if http else []
        hass_settings = {"HA_URL": self.ha.url, "HA_TOKEN": self.ha.token}
        if server == OURS:
            command = [install_project(), "-m", "hass_mcp", *http_arguments]
            settings |= hass_settings | {
                "MCP_AUTH_TOKEN": generate_secret(),
                "SUPERVISOR_URL": "http://127.0.0.1:1",
                **self._extra_settings,
            }
        elif server == HASS_MCP:
            command = [install.install_peer(server) / server, *http_arguments]
            settings |= hass_settings
        elif server == HA_MCP:
            command = [install.install_peer(server) / ("ha-mcp-web" if http else server)]
            settings |= {
                "HOMEASSISTANT_URL": self.ha.url,
                "HOMEASSISTANT_TOKEN": self.ha.token,
                **HA_MCP_OFFLINE,
                "ENABLE_STRICT_MANDATORY_BPS": "false",  # or it requires reading a guide before each write
                "MCP_SECRET_PATH": f"/private_{generate_secret()}",
            }
        else:
            script = "sdk_server.py" if server == SDK_SERVER else "static_server.py"
            command = [install_project(), "-P", BASELINES_DIRECTORY / script, *http_arguments]
        home_directory = self._directory / f"{server}-{'http' if http else 'stdio'}"
        return command, make_clean_environment(home_directory, settings), home_directory / "log"
