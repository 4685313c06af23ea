"""The composition root: builds the server's components and runs its listeners."""

import asyncio
import logging
import socket

# Lazy, since only the HTTP transport, `PUBLIC_URL`, the add-on or a request to its panel needs these.
lazy from starlette.types import ASGIApp

from addon_core.permissions import Permission
from addon_core.redaction import Redactor
from hass_mcp.access.runtime import RuntimeData
from hass_mcp.editing.change_store import ChangeStore
from hass_mcp.hass.client import open_hass_client
from hass_mcp.settings import ServerSettings
from hass_mcp.timers.clock import Clock
from hass_mcp.timers.store import TimerStore
from hass_mcp.tools import TOOLS
from hass_mcp.tools.dispatcher import ToolDispatcher
from hass_mcp.transport.stdio import serve_stdio
lazy from addon_core.asgi_server import bind_socket, serve_asgi
lazy from addon_core.panel import serve_panel
lazy from addon_core.supervisor import SupervisorClient
lazy from hass_mcp.auth.client_store import ClientStore
lazy from hass_mcp.auth.credentials import Credentials
lazy from hass_mcp.auth.middleware import AuthMiddleware
lazy from hass_mcp.auth.oauth.consent import ConsentQueue
lazy from hass_mcp.auth.oauth.provider import OAuthProvider
lazy from hass_mcp.auth.oauth.server import OAuthServer
lazy from hass_mcp.auth.pairing import PairingMiddleware
lazy from hass_mcp.auth.revocation import RevocationMiddleware
lazy from hass_mcp.auth.token import AuthToken
lazy from hass_mcp.panel.access_view import AccessView
lazy from hass_mcp.panel.public_pages import PublicPages
lazy from hass_mcp.panel.views import PanelViews
lazy from hass_mcp.timers.scheduler import Scheduler
lazy from hass_mcp.transport.http import open_http_app

_LOGGER = logging.getLogger(__name__)

_IPV4_EQUIVALENTS = {"::": "0.0.0.0", "::1": "127.0.0.1"}


async def run_server(settings: ServerSettings, redactor: Redactor) -> None:
    """Connect to Home Assistant and serve MCP until cancelled, or until standard input ends."""
    async with open_hass_client(settings, redactor) as hass, asyncio.TaskGroup() as tasks:
        runtime = RuntimeData(hass, allow_dangerous=settings.allow_dangerous_actions)
        tasks.create_task(runtime.run_indexer())
        tasks.create_task(runtime.preload_config_files())
        tools = [tool for tool in TOOLS if settings.allow_file_access or not tool.needs_file_access]
        permissions = settings.hass_mcp_access.permissions
        has_scheduler = settings.serves_http and Permission.OPERATE in permissions
        timer_store = TimerStore(
            settings.data_dir.expanduser() / "timers", Clock(), has_scheduler=has_scheduler
        )
        if has_scheduler:
            tasks.create_task(Scheduler(timer_store, runtime, permissions).run_loop())
        dispatcher = ToolDispatcher(tools, runtime, ChangeStore(settings.backup_dir), timer_store)
        if settings.serves_http:
            await _serve_http(settings, dispatcher, redactor)
        else:
            await serve_stdio(dispatcher, permissions)
        tasks.cancel()


async def _serve_http(settings: ServerSettings, dispatcher: ToolDispatcher, redactor: Redactor) -> None:
    credentials = None
    auth_hint = "Only this machine can connect."
    if settings.needs_token:
        clients = ClientStore(settings.data_dir / "clients.json", settings.hass_mcp_access)
        credentials = Credentials(AuthToken(settings, redactor), clients)
        auth_hint = f"Clients need the token from {credentials.token.source}."
    # Bound after the token is stored, so that the token file exists once the port accepts connections.
    port = settings.port or settings.mcp_port
    listener = bind_socket(settings.host, port, "--port, PORT or MCP_HOST")
    _LOGGER.info(
        "Serving /mcp and /sse on %s:%d with access %s. %s",
        settings.host,
        port,
        settings.hass_mcp_access,
        auth_hint,
    )
    async with open_http_app(dispatcher, settings.hass_mcp_access.permissions) as mcp_app:
        if credentials:
            await _serve_with_credentials(settings, dispatcher, mcp_app, credentials, listener)
        else:
            await serve_asgi(AuthMiddleware(mcp_app, None, settings.allowed_origins), listener)


async def _serve_with_credentials(
    settings: ServerSettings,
    dispatcher: ToolDispatcher,
    mcp_app: ASGIApp,
    credentials: Credentials,
    listener: socket.socket,
) -> None:
    revocation = RevocationMiddleware(mcp_app)
    credentials.clients.revocation_listeners.append(lambda record: revocation.cancel_requests(record.id))
    oauth = consents = None
    if settings.public_url:
        provider = OAuthProvider(settings.public_url, credentials.clients)
        page_routes = PublicPages(settings, provider, credentials.token).build_routes()
        oauth = OAuthServer(provider, revocation, page_routes)
        consents = provider.consents
        _LOGGER.info("Serving OAuth for %s", provider.resource)
    app = AuthMiddleware(revocation, credentials, settings.allowed_origins, oauth)
    async with asyncio.TaskGroup() as tasks:
        tasks.create_task(serve_asgi(app, listener))
        tasks.create_task(credentials.clients.save_periodically())
        if settings.in_addon:
            tasks.create_task(
                _serve_addon_ports(settings, dispatcher, mcp_app, credentials, revocation, consents)
            )


async def _serve_addon_ports(
    settings: ServerSettings,
    dispatcher: ToolDispatcher,
    mcp_app: ASGIApp,
    credentials: Credentials,
    revocation: RevocationMiddleware,
    consents: ConsentQueue | None,
) -> None:
    """Serve the pairing port and the panel port, which only the Supervisor's network can reach."""
    supervisor = SupervisorClient(settings)
    pairing = PairingMiddleware(mcp_app, supervisor, settings, dispatcher.runtime)

    def build_panel() -> ASGIApp:
        access_view = AccessView(settings, credentials.clients, consents)
        views = PanelViews(
            settings, dispatcher, supervisor, pairing, credentials.token, revocation, access_view
        )
        return views.build_app()

    # The Supervisor identifies an add-on by its IPv4 address.
    host = _IPV4_EQUIVALENTS.get(settings.host, settings.host)
    async with asyncio.TaskGroup() as tasks:
        tasks.create_task(serve_asgi(pairing, bind_socket(host, settings.pairing_port, "PAIRING_PORT")))
        tasks.create_task(serve_panel(settings, build_panel))
