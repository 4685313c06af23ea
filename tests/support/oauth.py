"""A server behind a TLS reverse proxy on loopback, and the steps of OAuth as plain HTTP requests."""

import asyncio
import base64
import hashlib
import ssl
from contextlib import asynccontextmanager, suppress
from urllib.parse import parse_qsl, urlsplit

import httpx2
import trustme

from tests.support.processes import find_free_port
from tests.support.tokens import generate_secret

REDIRECT_URI = "https://assistant.example/callback"
VERIFIER = "v" * 43
CHALLENGE = base64.urlsafe_b64encode(hashlib.sha256(VERIFIER.encode()).digest()).decode().rstrip("=")


async def _copy_stream(reader, writer):
    with suppress(OSError):
        while data := await reader.read(65_536):
            writer.write(data)
            await writer.drain()
    writer.close()


@asynccontextmanager
async def run_public_server(programs, env=None, *, addon=False):
    """Yield a `Program` with the attributes `public_url` and `create_http_client`, which trusts the proxy."""
    authority = trustme.CA()
    server_context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(server_context)
    client_context = ssl.create_default_context()
    authority.configure_trust(client_context)
    port = find_free_port()

    async def forward_connection(reader, writer):
        upstream_reader, upstream_writer = await asyncio.open_connection("127.0.0.1", port)
        await asyncio.gather(_copy_stream(reader, upstream_writer), _copy_stream(upstream_reader, writer))

    proxy = await asyncio.start_server(forward_connection, "127.0.0.1", 0, ssl=server_context)
    public_url = f"https://127.0.0.1:{proxy.sockets[0].getsockname()[1]}"
    settings = {"PUBLIC_URL": public_url, "MCP_PORT": port, "MCP_AUTH_TOKEN": generate_secret()} | (env or {})
    try:
        async with programs.run_server(settings, http=True, addon=addon) as server:
            await server.wait_for_log("Connected to Home Assistant")
            server.public_url = public_url
            server.create_http_client = lambda **options: httpx2.AsyncClient(
                base_url=public_url, verify=client_context, trust_env=False, timeout=30, **options
            )
            yield server
    finally:
        proxy.close()
        proxy.abort_clients()


def parse_redirect(response):
    """Return the query parameters of the response's Location."""
    return dict(parse_qsl(urlsplit(response.headers["location"]).query))


class OAuthFlow:
    """One client of a standalone server. `http` plays both the client and the owner's browser."""

    def __init__(self, server, http):
        self.server = server
        self.http = http
        self.credentials = {}

    async def register_client(self, **metadata):
        """Register, and remember the credentials if that succeeds."""
        defaults = {"client_name": "Assistant", "redirect_uris": [REDIRECT_URI]}
        response = await self.http.post("/register", json=defaults | metadata)
        if response.is_success:
            self.credentials = {key: response.json().get(key, "") for key in ("client_id", "client_secret")}
        return response

    async def request_authorization(self, **params):
        """Call `/authorize`. A parameter that is None is omitted."""
        defaults = {
            "client_id": self.credentials["client_id"],
            "response_type": "code",
            "redirect_uri": REDIRECT_URI,
            "code_challenge": CHALLENGE,
            "code_challenge_method": "S256",
            "resource": f"{self.server.public_url}/mcp",
            "state": "a b&c",
        }
        query = {key: value for key, value in (defaults | params).items() if value is not None}
        return await self.http.get("/authorize", params=query)

    async def start_consent(self, **params):
        """Return the URL of a new consent page."""
        return (await self.request_authorization(**params)).headers["location"]

    async def submit_consent(self, url, **form):
        """Submit the consent form, by default with the server's token and the level `home`."""
        return await self.http.post(url, data={"token": self.server.token, "level": "home"} | form)

    async def obtain_code(self, **form):
        """Return a new authorization code."""
        return parse_redirect(await self.submit_consent(await self.start_consent(), **form))["code"]

    async def exchange_code(self, code, **form):
        """Call `/token` with an authorization code."""
        grant = {"grant_type": "authorization_code", "code_verifier": VERIFIER, "redirect_uri": REDIRECT_URI}
        return await self.http.post("/token", data=self.credentials | grant | {"code": code} | form)

    async def obtain_tokens(self, **form):
        """Return the token response of a whole flow."""
        return (await self.exchange_code(await self.obtain_code(**form))).json()

    async def refresh_tokens(self, tokens, **form):
        """Call `/token` with the refresh token in `tokens`."""
        grant = {"grant_type": "refresh_token", "refresh_token": tokens["refresh_token"]}
        return await self.http.post("/token", data=self.credentials | grant | form)

    async def get_mcp_status(self, token, path="/mcp"):
        """Return the HTTP status of `tools/list` with the bearer `token`."""
        message = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
        return (
            await self.http.post(path, json=message, headers={"Authorization": f"Bearer {token}"})
        ).status_code
