"""A REST client for the requests that have no WebSocket command."""

from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import asynccontextmanager
from typing import Any
from urllib.parse import quote

import aiohttp
import orjson
from yarl import URL

from addon_core.errors import AddonError, InvalidInputError, PermissionDeniedError, UnavailableError
from hass_mcp.hass.errors import RequestRejectedError, make_admin_required_error, make_no_response_error

_REQUEST_TIMEOUT = aiohttp.ClientTimeout(total=120, sock_connect=4, sock_read=20)
_MAX_REASON_BYTES = 500
_NON_ADMIN_ENDPOINTS = frozenset({"camera_proxy", "image_proxy", "calendars", "history", "logbook", "states"})
_URL_FILTER_RESPONSE = "400: Bad Request"
_DENIAL_CAUSES = {
    401: "the token was not accepted. It may have been revoked.",
    403: "this address is banned (see Home Assistant's ip_bans.yaml), or a proxy forbids the request.",
}


class RestClient:
    """A path is a sequence of segments, so that no id can change the request's destination."""

    def __init__(
        self,
        session: aiohttp.ClientSession,
        base_url: str,
        token: str,
        fetch_is_admin: Callable[[], Awaitable[bool]],
    ) -> None:
        self._fetch_is_admin = fetch_is_admin
        self._session = session
        self._base_url = str(URL(base_url))
        self._headers = {"Authorization": f"Bearer {token}"}

    async def request_json(self, method: str, path: Sequence[str], body: Any = None) -> Any:
        """Send a request and return the parsed JSON response."""
        async with self.open_response(method, path, body=body) as response:
            return orjson.loads(await response.read())

    @asynccontextmanager
    async def open_response(
        self,
        method: str,
        path: Sequence[str],
        *,
        body: Any = None,
        query: Mapping[str, str | int] | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> AsyncIterator[aiohttp.ClientResponse]:
        """Yield a successful response, whose body can be streamed."""
        for segment in path:
            if segment in ("", ".", "..") or "/" in segment or "\\" in segment:
                raise InvalidInputError(f"{segment!r} is not a valid id.")
        # Home Assistant counts a refused request as a failed login, and bans an address after a few.
        if _requires_admin(method, path) and not await self._fetch_is_admin():
            raise make_admin_required_error("/".join(path))
        url = "/".join([self._base_url.rstrip("/"), *(quote(segment, safe="") for segment in path)])
        is_mutation = method != "GET"
        request_headers = {**self._headers, **(headers or {})}
        if is_mutation:
            # aiohttp resends a DELETE if a pooled connection turns out to be closed, so pool none.
            request_headers["Connection"] = "close"
        try:
            async with self._session.request(
                method,
                URL(url, encoded=True).with_query(query),
                json=body,
                headers=request_headers,
                timeout=_REQUEST_TIMEOUT,
                allow_redirects=False,
            ) as response:
                if response.status >= 300:
                    raise await _make_http_error(response, "/".join(path), is_mutation)
                yield response
        except aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError:
            raise UnavailableError("Home Assistant cannot be reached. Nothing was sent.") from None
        except aiohttp.ClientError, TimeoutError:
            raise make_no_response_error(
                "Home Assistant stopped answering.", is_mutation=is_mutation
            ) from None


def _requires_admin(method: str, path: Sequence[str]) -> bool:
    return method != "GET" or path[0] not in _NON_ADMIN_ENDPOINTS


async def _make_http_error(response: aiohttp.ClientResponse, path: str, is_mutation: bool) -> AddonError:
    status = response.status
    if status in (401, 403):
        return PermissionDeniedError(f"HTTP {status} for {path}: {_DENIAL_CAUSES[status]}")
    if status in (502, 503, 504):
        return make_no_response_error(
            f"Home Assistant is not answering (HTTP {status}).", is_mutation=is_mutation
        )
    if response.content_type == "application/json":
        payload = await response.json()
        if payload.get("message"):
            return RequestRejectedError(payload["message"], f"http_{status}")
        if payload.get("errors"):  # The input of a flow does not match its form.
            error = RequestRejectedError("Home Assistant rejected the form's input.", f"http_{status}")
            error.details["errors"] = payload["errors"]
            return error
    reason = ""
    if response.content_type == "text/plain":
        reason = " ".join((await response.content.read(_MAX_REASON_BYTES)).decode(errors="replace").split())
    if reason == _URL_FILTER_RESPONSE:
        return RequestRejectedError(
            f"The URL filter of the Supervisor or of Home Assistant blocked {path}. It takes ids with "
            "words such as union, all and select for an SQL injection. Use another id.",
            "url_filter",
        )
    return RequestRejectedError(f"HTTP {status} for {path}. {reason}".strip(), f"http_{status}")
