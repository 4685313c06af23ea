"""The views of the server's panel. Each requires an administrator, as confirmed by Home Assistant."""

import logging
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial

from addon_core.errors import AddonError
from addon_core.panel.app import Page, PanelApp, PanelRequest, make_notice_page
from addon_core.permissions import AccessLevel
from addon_core.supervisor import SupervisorClient
from hass_mcp.access.caller import PANEL_CALLER, SHARED_TOKEN_CALLER, use_caller
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.auth.administrators import is_administrator
from hass_mcp.auth.pairing import PairingMiddleware
from hass_mcp.auth.revocation import RevocationMiddleware
from hass_mcp.auth.token import AuthToken
from hass_mcp.panel.access_view import AccessView
from hass_mcp.panel.changes_view import ChangesView
from hass_mcp.panel.client_config import build_snippets, get_server_url
from hass_mcp.panel.voice_view import VoiceView
from hass_mcp.settings import ServerSettings
from hass_mcp.tools.dispatcher import ToolDispatcher

_LOGGER = logging.getLogger(__name__)

_TOKEN_PLACEHOLDER = "•" * 12

type _AdminView = Callable[[ScopedClient, PanelRequest], Awaitable[Page]]


@dataclass(frozen=True)
class PanelViews:
    """The panel's views and the components that they use."""

    settings: ServerSettings
    dispatcher: ToolDispatcher
    supervisor: SupervisorClient
    pairing: PairingMiddleware
    token: AuthToken
    revocation: RevocationMiddleware
    access_view: AccessView

    def build_app(self) -> PanelApp:
        """Return the ASGI application, with every view behind the administrator check."""
        access = self.settings.hass_mcp_access
        voice_view = VoiceView(access, self.dispatcher)
        views: dict[str, _AdminView] = {
            "": self._render_status,
            "clients": self._render_clients,
            "access": self._render_access,
            "changes": ChangesView(access, self.dispatcher.change_store).render_page,
            "voice": voice_view.render_devices,
            "timers": voice_view.render_timers,
        }
        return PanelApp(
            "hass_mcp.panel", {name: partial(self._call_admin_view, view) for name, view in views.items()}
        )

    async def _call_admin_view(self, view: _AdminView, request: PanelRequest) -> Page:
        runtime = self.dispatcher.runtime
        if not runtime.is_connected:
            return _make_disconnected_page(runtime.connection_error, request)
        try:
            client = await runtime.create_scoped_client(AccessLevel.FULL.permissions)
            is_admin = await is_administrator(runtime, request.user_id)
        except AddonError as error:
            return _make_disconnected_page(error, request)
        if not is_admin:
            return make_notice_page("not_admin", 403)
        try:
            with use_caller(PANEL_CALLER):
                return await view(client, request)
        except AddonError as error:
            detail = client.redact_secrets(str(error))
            _LOGGER.warning("The page failed: %r", detail)
            return Page("notice", {"cause": "failed", "detail": detail}, 500)

    async def _render_status(self, client: ScopedClient, _request: PanelRequest) -> Page:
        entities = client.get_entities()
        counts = {
            "entities": len(entities),
            "devices": len(client.devices),
            "areas": len(client.areas),
            "exposed": sum(entity.exposed for entity in entities),
        }
        variables = {
            "config": client.config,
            "counts": counts,
            "access": self.settings.hass_mcp_access.value,
            "bridge_state": await self.pairing.get_bridge_state(),
            "last_contact": self.pairing.last_contact,
            "calls": list(reversed(self.dispatcher.recent_calls)),
        }
        return Page("status", variables)

    async def _render_clients(self, _client: ScopedClient, request: PanelRequest) -> Page:
        action = request.form.get("action")
        if action == "replace":
            self.token.regenerate()
            self.revocation.cancel_requests(SHARED_TOKEN_CALLER.id)
            _LOGGER.info("The token was replaced from the panel. Clients need the new one.")
        token = self.token.value if action in ("show", "replace") else None
        variables = {
            "token": token,
            "is_replaced": action == "replace",
            "is_configured": self.token.is_configured,
        }
        try:
            url = await get_server_url(self.supervisor)
        except AddonError as error:
            return Page("clients", variables | {"url": None, "cause": error.details["cause"]})
        snippets = build_snippets(url, token or _TOKEN_PLACEHOLDER)
        return Page("clients", variables | {"url": url, "snippets": snippets})

    async def _render_access(self, _client: ScopedClient, request: PanelRequest) -> Page:
        return await self.access_view.render_page(request.form)


def _make_disconnected_page(error: AddonError, request: PanelRequest) -> Page:
    """Return a page with only the cause, since the user cannot be authorized without Home Assistant."""
    is_form_submitted = bool(request.form)
    variables = {"cause": error.details.get("cause", "lost"), "is_form_submitted": is_form_submitted}
    return Page("disconnected", variables, 503 if is_form_submitted else 200)
