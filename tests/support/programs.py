"""Run `hass-mcp`, `xiaozhi-bridge` and ha-mcp as the real processes, on loopback."""

import itertools
import json
import sys
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path

import psutil
from mcp import StdioServerParameters, stdio_client

from tests.support import install
from tests.support.client import Client, open_http_transport, open_sse_transport
from tests.support.processes import Process, find_free_port, is_listening, make_clean_environment
from tests.support.tokens import generate_secret

SERVER = (sys.executable, "-m", "hass_mcp")
BRIDGE = (sys.executable, "-m", "xiaozhi_bridge")
# Without these, ha-mcp reaches beyond loopback.
HA_MCP_OFFLINE = {
    "HA_MCP_DISABLE_UPDATE_CHECK": "1",
    "HA_MCP_DISABLE_SETTINGS_UI": "1",
    "FASTMCP_CHECK_FOR_UPDATES": "off",
}


class Program(Process):
    """A running program. After `stop()` or `kill()`, `await start()` restarts it at the same address."""

    port = None
    token = None

    @property
    def data_dir(self):
        """The directory in which the program stores its files."""
        return Path(self.environment.get("DATA_DIR") or Path(self.environment["HOME"], ".hass-mcp"))

    @property
    def host(self):
        """The address that the program listens on."""
        return self.environment.get("MCP_HOST", "127.0.0.1")

    @property
    def base_url(self):
        """The URL without a path."""
        return f"http://{self.host}:{self.port}"

    @property
    def url(self):
        """The URL of the MCP endpoint."""
        return self.base_url + self.environment.get("MCP_SECRET_PATH", "/mcp")

    @property
    def panel_url(self):
        """The URL of the ingress panel."""
        return f"http://127.0.0.1:{self.environment['PANEL_PORT']}"

    @property
    def pairing_port(self):
        """The port on which the server pairs with the bridge."""
        return int(self.environment["PAIRING_PORT"])

    async def start(self, wait=True):
        """Spawn the program. With `wait`, return once its port accepts connections."""
        self.spawn()
        if wait and self.port:
            await self.wait_until(lambda: is_listening(self.port, self.host), timeout=60)

    def connect(self, *, access=None, sse=False, headers=None, **options):
        """Return a new `Client` over HTTP or SSE, as an async context manager."""
        default_headers = {"X-Hass-Access": access}
        if self.token:
            default_headers["Authorization"] = f"Bearer {self.token}"
        headers = {name: value for name, value in (default_headers | (headers or {})).items() if value}
        transcript = self.log_path.with_suffix(".replies")
        if sse:
            return Client(
                open_sse_transport(f"{self.base_url}/sse", headers),
                transcript,
                **{"mode": "legacy"} | options,
            )
        return Client(open_http_transport(self.url, headers), transcript, **options)


class Programs:
    """Each method is an async context manager. In `env` and `options`, None omits a setting."""

    def __init__(self, ha, supervisor, directory, log_dir=None, log_level="debug"):
        self.ha = ha
        self.supervisor = supervisor
        self.directory = Path(directory)
        self.log_dir = Path(log_dir or self.directory / "logs")
        self.log_dir.mkdir(parents=True, exist_ok=True)
        self._log_level = log_level

    @asynccontextmanager
    async def run_server(
        self, env=None, *, http=False, addon=False, options=None, args=(), wait=True, command=SERVER
    ):
        """Run the server. Yield a `Client` over stdio, or with `http` or `addon` a `Program`."""
        name = self._reserve_name("server")
        settings = {"MCP_HOST": "127.0.0.1", "MCP_PORT": find_free_port()}
        if addon:
            options = {"MCP_AUTH_TOKEN": (env or {}).get("MCP_AUTH_TOKEN", generate_secret())} | (
                options or {}
            )
            settings |= self._prepare_addon("hass_mcp", name, options, env)
        else:
            settings |= {"HA_URL": self.ha.url, "HA_TOKEN": self.ha.token}
        if http and not addon:
            args = ["--http", *args]
        command = [*command, *args]
        program = self._create_program(name, command, settings | (env or {}))
        if not (http or addon):
            async with self._connect_over_stdio(program) as client:
                yield client
            return
        program.port = int(program.environment.get("PORT") or program.environment["MCP_PORT"])
        program.token = (options or {}).get("MCP_AUTH_TOKEN") or program.environment.get("MCP_AUTH_TOKEN")
        async with _run_program(program, wait):
            yield program

    def run_bridge(self, env=None, *, xiaozhi=None, upstream=None, addon=False, options=None, command=BRIDGE):
        """Run the bridge against `xiaozhi` and the `Program` `upstream`, without waiting for it."""
        name = self._reserve_name("bridge")
        settings = {"XIAOZHI_MCP_ENDPOINT": xiaozhi and xiaozhi.url}
        if upstream:
            settings |= {"HA_MCP_ENDPOINT": upstream.url, "API_ACCESS_TOKEN": upstream.token}
        if addon:
            settings = self._prepare_addon("xiaozhi_bridge", name, settings | (options or {}), env)
        return _run_program(self._create_program(name, command, settings | (env or {})))

    def run_ha_mcp(self):
        """Run ha-mcp at a secret path. Its log is outside `log_dir`, which is searched for secrets."""
        name = self._reserve_name("ha-mcp")
        settings = {
            "HOMEASSISTANT_URL": self.ha.url,
            "HOMEASSISTANT_TOKEN": self.ha.token,
            **HA_MCP_OFFLINE,
            "MCP_HOST": "127.0.0.1",
            "MCP_PORT": find_free_port(),
            "MCP_SECRET_PATH": f"/private_{generate_secret()}",
        }
        home_directory = self.directory / name
        program = Program(
            [install.install_peer("ha-mcp") / "ha-mcp-web"],
            make_clean_environment(home_directory, settings),
            home_directory / "log",
        )
        program.port = settings["MCP_PORT"]
        return _run_program(program)

    def _reserve_name(self, prefix):
        # Several `Programs` may share the directories.
        for index in itertools.count(1):
            name = f"{prefix}-{index}"
            if not (self.directory / name).exists() and not (self.log_dir / f"{name}.log").exists():
                break
        (self.directory / name).mkdir(parents=True)
        return name

    def _create_program(self, name, command, settings):
        # Without this address, a stray SUPERVISOR_TOKEN would send a program looking for the real Supervisor.
        base_settings = {
            "LOG_LEVEL": self._log_level,
            "SUPERVISOR_URL": self.supervisor.url if self.supervisor else "http://127.0.0.1:1",
        }
        return Program(
            command,
            make_clean_environment(self.directory / name, base_settings | settings),
            self.log_dir / f"{name}.log",
        )

    def _prepare_addon(self, slug, name, options, env):
        addon = self.supervisor.addons[slug]
        data_dir = Path((env or {}).get("DATA_DIR") or self.directory / name / "data")
        data_dir.mkdir(parents=True, exist_ok=True)
        # The manifest's defaults, except those that would override what the test sets in the environment.
        defaults = {key: value for key, value in addon.options.items() if key not in (env or {})}
        options = defaults | {"LOG_LEVEL": self._log_level} | options
        (data_dir / "options.json").write_text(
            json.dumps({key: value for key, value in options.items() if value is not None})
        )
        panel = {"PANEL_HOST": "127.0.0.1", "PANEL_PORT": find_free_port()}
        pairing = {"ADDON_NETWORK": "127.0.0.0/24", "PAIRING_PORT": find_free_port()}
        return {"SUPERVISOR_TOKEN": addon.token, "DATA_DIR": data_dir} | panel | pairing

    @asynccontextmanager
    async def _connect_over_stdio(self, program):
        # The SDK spawns the process, which exits when its input closes, and therefore with its parent.
        home_directory = program.environment["HOME"]
        parameters = StdioServerParameters(
            command=program.command[0], args=program.command[1:], env=program.environment, cwd=home_directory
        )
        async with AsyncExitStack() as stack:
            log = stack.enter_context(program.log_path.open("a"))
            client = Client(stdio_client(parameters, log), program.log_path.with_suffix(".replies"))
            existing_children = set(psutil.Process().children())
            try:
                await stack.enter_async_context(client)
            except Exception as error:
                raise RuntimeError(f"The server did not start:\n{program.log[-4000:]}") from error
            new_children = set(psutil.Process().children()) - existing_children
            client.pid = next(
                child.pid for child in new_children if child.environ().get("HOME") == home_directory
            )
            client.log_path, client.data_dir = program.log_path, program.data_dir
            yield client


@asynccontextmanager
async def _run_program(program, wait=True):
    try:
        await program.start(wait)
        yield program
    finally:
        await program.stop()
