"""The pages at `PUBLIC_URL`: OAuth consent, and outside the add-on the list of clients."""

import secrets
from urllib.parse import parse_qsl

from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Route

from addon_core.errors import AddonError
from addon_core.panel.app import ASSET_MEDIA_TYPES, Page, PageRenderer, make_asset_response
from hass_mcp.auth.client_records import generate_secret, hash_secret
from hass_mcp.auth.oauth.consent import CONSENT_PATH, ConsentRequest
from hass_mcp.auth.oauth.expiring_map import ExpiringMap
from hass_mcp.auth.oauth.provider import OAuthProvider
from hass_mcp.auth.token import AuthToken
from hass_mcp.panel.access_view import AccessView
from hass_mcp.settings import ServerSettings

_MAX_SESSIONS = 16
_SESSION_TTL = 600
# There is no `form-action`, which browsers would also apply to the redirect to the client.
_SECURITY_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; script-src 'self'; "
    "frame-ancestors 'none'; base-uri 'none'",
    "X-Frame-Options": "DENY",
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


class PublicPages:
    """Anyone can open these pages. In the add-on they accept no decision and never ask for a token."""

    def __init__(self, settings: ServerSettings, provider: OAuthProvider, token: AuthToken) -> None:
        self._in_addon = settings.in_addon
        self._provider = provider
        self._token = token
        self._access_view = AccessView(settings, provider.clients, None)
        self._sessions = ExpiringMap[bool](max_items=_MAX_SESSIONS, ttl_seconds=_SESSION_TTL)
        self._renderer = PageRenderer("hass_mcp.panel")

    def build_routes(self) -> list[Route]:
        """Return the routes of the pages and their assets."""
        routes = [Route(f"/{name}", _serve_asset) for name in ASSET_MEDIA_TYPES]
        if self._in_addon:
            return [*routes, Route(CONSENT_PATH, self._handle_consent)]
        return [
            *routes,
            Route(CONSENT_PATH, self._handle_consent, methods=["GET", "POST"]),
            Route("/access", self._handle_access, methods=["GET", "POST"]),
        ]

    async def _handle_consent(self, request: Request) -> Response:
        form = await _read_form(request)
        consent = self._provider.consents.get_request(request.query_params.get("code", ""))
        if consent is None or not _is_same_browser(request, consent):
            return self._render_page(request, Page("consent", {"request": None}, 404))
        error = self._apply_decision(consent, form) if form else None
        if consent.is_decided:
            response = RedirectResponse(self._provider.complete_request(consent), 303, _SECURITY_HEADERS)
            response.delete_cookie(consent.cookie_name, secure=True, httponly=True)
            return response
        variables = {
            "request": consent,
            "error": error,
            "in_addon": self._in_addon,
            "levels": self._provider.clients.allowed_levels,
        }
        return self._render_page(request, Page("consent", variables, 403 if error else 200))

    def _apply_decision(self, consent: ConsentRequest, form: dict[str, str]) -> str | None:
        """Approve or deny `consent`, or return the cause of the refusal."""
        consents = self._provider.consents
        if form.get("action") == "deny":
            consents.decide_request(consent, None)
            return None
        if not self._token.matches(form.get("token", "").strip()):
            consents.record_failed_attempt(consent)
            return "wrong_token"
        try:
            consents.decide_request(consent, self._provider.clients.check_new_client(form.get("level", "")))
        except AddonError as error:
            return str(error.details["cause"])
        return None

    async def _handle_access(self, request: Request) -> Response:
        """Require the server's token, or the session secret that the page's forms carry after it."""
        form = await _read_form(request)
        session = form.get("csrf_token", "")
        if self._token.matches(form.get("token", "").strip()):
            session = generate_secret()
            self._sessions.put(hash_secret(session), True)
        if not self._sessions.get(hash_secret(session)):
            error = "wrong_token" if "token" in form else "session_expired"
            return self._render_page(request, Page("login", {"error": form and error}, 403 if form else 200))
        return self._render_page(request, await self._access_view.render_page(form), session)

    def _render_page(self, request: Request, page: Page, session: str = "") -> Response:
        html = self._renderer.render_page(page, request, session, is_public=True)
        return HTMLResponse(html, page.status, _SECURITY_HEADERS)


async def _read_form(request: Request) -> dict[str, str]:
    if request.method != "POST":
        return {}
    return dict(parse_qsl((await request.body()).decode(errors="replace")))


def _is_same_browser(request: Request, consent: ConsentRequest) -> bool:
    cookie = request.cookies.get(consent.cookie_name, "")
    return secrets.compare_digest(cookie.encode(), consent.browser_secret.encode())


async def _serve_asset(request: Request) -> Response:
    return make_asset_response(request.scope["path"].removeprefix("/"))
