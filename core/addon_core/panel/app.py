"""The ASGI application of both panels: templates, translations and CSRF protection."""

import re
import tomllib
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from importlib.resources import files
from typing import Any
from urllib.parse import parse_qsl, urlencode

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.types import Receive, Scope, Send

from addon_core import __version__
from addon_core.panel.csrf import CSRF_SCOPE_KEY, CsrfSigner

LANGUAGES = {"en": "en", "de": "de", "zh": "zh-Hans"}
MAX_FORM_BYTES = 16_384
ASSET_MEDIA_TYPES = {"panel.css": "text/css", "panel.js": "text/javascript"}

_CORE_PACKAGE = "addon_core.panel"
_LANGUAGE_COOKIES = ("hass_mcp_language", "hass_mcp_profile_language")
"""The choice in the page's switch, and the language of the Home Assistant profile. panel.js sets both."""
_ACCEPT_LANGUAGE_PATTERN = re.compile(r"(?:^|,)\s*([a-z]+)[\w-]*\s*(?:;\s*q=([01](?:\.\d*)?))?")
_SECURITY_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; script-src 'self'; connect-src 'self'; "
    "form-action 'self'; frame-ancestors 'self'; base-uri 'none'",
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


@dataclass(frozen=True)
class PanelRequest:
    """The input of a view."""

    user_id: str
    """Empty unless ingress sent exactly one user id."""
    form: Mapping[str, str]
    """Empty unless the request is a POST that passed the CSRF check."""
    query: Mapping[str, str]
    """Not covered by the CSRF check, so it must never cause a change."""
    language: str
    """One of the values of `LANGUAGES`."""


@dataclass(frozen=True)
class Page:
    """The output of a view: a template name, its variables and the HTTP status."""

    template: str
    variables: Mapping[str, Any] = field(default_factory=dict)
    status: int = 200


type View = Callable[[PanelRequest], Awaitable[Page]]


def make_notice_page(cause: str, status: int) -> Page:
    """Return a page with only the translated message and fix for `cause`."""
    return Page("notice", {"cause": cause}, status)


def choose_language(accept_language: str) -> str:
    """Return the supported language of the highest quality value. All Chinese variants get `zh-Hans`."""
    best_language = "en"
    best_quality = 0.0
    for tag, quality_text in _ACCEPT_LANGUAGE_PATTERN.findall(accept_language.lower()):
        quality = float(quality_text or 1)
        if tag in LANGUAGES and quality > best_quality:
            best_language = LANGUAGES[tag]
            best_quality = quality
    return best_language


def get_request_language(request: Request) -> str:
    """Return the first supported language among the user's choice, their profile's and their browser's."""
    for cookie_name in _LANGUAGE_COOKIES:
        primary_tag = request.cookies.get(cookie_name, "").partition("-")[0]
        if primary_tag in LANGUAGES:
            return LANGUAGES[primary_tag]
    return choose_language(request.headers.get("accept-language", ""))


def load_translations(package: str, language: str) -> dict[str, dict[str, Any]]:
    """Return the shared translation tables, merged with those of `package`."""
    translations: dict[str, dict[str, Any]] = {}
    for source_package in (_CORE_PACKAGE, package):
        path = files(source_package).joinpath("text", f"{language}.toml")
        for table_name, table in tomllib.loads(path.read_text()).items():
            translations.setdefault(table_name, {}).update(table)
    return translations


def make_asset_response(name: str) -> Response:
    """Return the response for a name in `ASSET_MEDIA_TYPES`."""
    content = files(_CORE_PACKAGE).joinpath("assets", name).read_bytes()
    return Response(content, 200, _SECURITY_HEADERS, ASSET_MEDIA_TYPES[name])


class PageRenderer:
    """The templates and translations of `package`, together with the shared ones."""

    def __init__(self, package: str) -> None:
        self._translations = {
            language: load_translations(package, language) for language in LANGUAGES.values()
        }
        self._templates = Environment(
            loader=ChoiceLoader([PackageLoader(package), PackageLoader(_CORE_PACKAGE)]),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        self._templates.filters["local_datetime"] = _to_local_datetime

    def render_page(self, page: Page, request: Request, csrf_token: str, *, is_public: bool = False) -> str:
        """Return the HTML in the language of `request`. A public page has no tabs and no version."""
        language = get_request_language(request)
        return self._templates.get_template(f"{page.template}.html").render(
            page.variables,
            t=self._translations[language],
            language=language,
            current_page=request.scope["path"].removeprefix("/"),
            current_query=urlencode(request.query_params),
            csrf_token=csrf_token,
            version=__version__,
            is_public=is_public,
        )


class PanelApp:
    """Serves `views` by name. All paths have one segment, so relative links work under any ingress prefix."""

    def __init__(self, package: str, views: Mapping[str, View]) -> None:
        self._views = views
        self._renderer = PageRenderer(package)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        response = await self._build_response(Request(scope, receive))
        await response(scope, receive, send)

    async def _build_response(self, request: Request) -> Response:
        name = request.scope["path"].removeprefix("/")
        if name in ASSET_MEDIA_TYPES:
            return make_asset_response(name)
        user_ids = request.headers.getlist("x-remote-user-id")
        user_id = user_ids[0] if len(user_ids) == 1 else ""
        # Another site can make the browser submit a form, but cannot read this token from the page.
        signer: CsrfSigner = request.scope[CSRF_SCOPE_KEY]
        csrf_token = signer.create_token(user_id)
        page = await self._call_view(request, name, user_id, signer)
        return HTMLResponse(
            self._renderer.render_page(page, request, csrf_token), page.status, _SECURITY_HEADERS
        )

    async def _call_view(self, request: Request, name: str, user_id: str, signer: CsrfSigner) -> Page:
        view = self._views.get(name)
        if view is None:
            return make_notice_page("no_page", 404)
        panel_request = PanelRequest(user_id, {}, request.query_params, get_request_language(request))
        if request.method != "POST":
            return await view(panel_request)
        body = b""
        async for chunk in request.stream():
            body += chunk
            if len(body) > MAX_FORM_BYTES:
                return make_notice_page("too_long", 413)
        form = dict(parse_qsl(body.decode(errors="replace")))
        is_cross_origin = request.headers.get("sec-fetch-site", "same-origin") != "same-origin"
        has_valid_token = signer.verify_token(user_id, form.get("csrf_token", ""))
        if is_cross_origin or not has_valid_token:
            return make_notice_page("stale_form", 403)
        return await view(replace(panel_request, form=form))


def _to_local_datetime(value: float | str | datetime) -> datetime:
    if isinstance(value, str):
        return datetime.fromisoformat(value).astimezone()
    if isinstance(value, datetime):
        return value.astimezone()
    return datetime.fromtimestamp(value).astimezone()
