"""The server's LAN URL, and a configuration snippet for each MCP client."""

import json
import re
import shlex

from addon_core.errors import UnavailableError
from addon_core.json_tree import JsonObject
from addon_core.supervisor import SupervisorClient

_SERVER_KEY = "hass-mcp"
_MANIFEST_PORT = "8000/tcp"
_DEFAULT_HOST = "homeassistant.local"


async def get_server_url(supervisor: SupervisorClient) -> str:
    """Return the URL on the primary interface. The browser's host may be a proxy that lacks this port."""
    addon_info = await supervisor.get_info("addons/self")
    port = (addon_info.get("network") or {}).get(_MANIFEST_PORT)
    if not port:
        raise UnavailableError(f"The port {_MANIFEST_PORT} is not published.", cause="no_port")
    network_info = await supervisor.get_info("network")
    hosts = [
        address.partition("/")[0]
        for interface in network_info["interfaces"]
        if interface["primary"] and interface["ipv4"]
        for address in interface["ipv4"]["address"]
    ]
    host = hosts[0] if hosts else _DEFAULT_HOST
    return f"http://{host}:{port}/mcp"


def build_snippets(url: str, token: str) -> dict[str, str]:
    """Return the configuration text or the command for each client, by client name."""
    authorization = f"Bearer {token}"
    http_config = {"url": url, "headers": {"Authorization": authorization}}
    # Claude Desktop needs a local proxy for a LAN address, and on Windows splits arguments at spaces.
    proxy_config = {
        "command": "npx",
        "args": ["-y", "mcp-remote", url, "--allow-http", "--header", "Authorization:${HASS_MCP_AUTH}"],
        "env": {"HASS_MCP_AUTH": authorization},
    }
    header = _quote_argument(f"Authorization: {authorization}")
    return {
        "Claude Desktop": _format_config("mcpServers", proxy_config),
        "Claude Code": f"claude mcp add --transport http --scope user {_SERVER_KEY} {url} --header {header}",
        "Cursor": _format_config("mcpServers", http_config),
        "VS Code": _format_config("servers", {"type": "http"} | http_config),
    }


def _quote_argument(argument: str) -> str:
    # Double quotes work in every shell, including on Windows, unless a character is expanded inside them.
    if re.search(r'["$`\\!]', argument):
        return shlex.quote(argument)
    return f'"{argument}"'


def _format_config(root_key: str, server_config: JsonObject) -> str:
    return json.dumps({root_key: {_SERVER_KEY: server_config}}, indent=2, ensure_ascii=False)
