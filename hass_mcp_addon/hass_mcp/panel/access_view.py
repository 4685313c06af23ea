"""The page that approves OAuth requests, creates named tokens, and lists and revokes clients."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from addon_core.errors import AddonError, NotFoundError
from addon_core.json_tree import JsonObject
from addon_core.panel.app import Page
from hass_mcp.access.caller import SHARED_TOKEN_CALLER
from hass_mcp.auth.client_records import MAX_NAME_LENGTH
from hass_mcp.auth.client_store import ClientStore
from hass_mcp.auth.credentials import PRIVATE_PATH_PREFIX
from hass_mcp.settings import ServerSettings

if TYPE_CHECKING:
    from hass_mcp.auth.oauth.consent import ConsentQueue


@dataclass(frozen=True)
class AccessView:
    """The view of `access.html`. Its caller must have verified that the user is the owner."""

    settings: ServerSettings
    clients: ClientStore
    consents: ConsentQueue | None
    """`None` if this page does not approve OAuth requests."""

    async def render_page(self, form: Mapping[str, str]) -> Page:
        """Perform the action in `form`, if any, and return the page with its result."""
        status = 200
        try:
            result = await self._perform_action(form)
        except AddonError as error:
            result = {"error": error.details["cause"]}
            status = 400
        records = self.clients.list_clients()
        variables = {
            "result": result,
            "public_url": self.settings.public_url,
            "private_path_prefix": PRIVATE_PATH_PREFIX,
            "approves_requests": self.consents is not None,
            "levels": self.clients.allowed_levels,
            "max_level": self.settings.hass_mcp_access,
            "max_name_length": MAX_NAME_LENGTH,
            "clients": [(record, self.clients.get_last_use(record.id)) for record in records],
            "shared_token_last_use": self.clients.get_last_use(SHARED_TOKEN_CALLER.id),
        }
        return Page("access", variables, status)

    async def _perform_action(self, form: Mapping[str, str]) -> JsonObject:
        action = form.get("action")
        if action == "create":
            return {
                "token": await self.clients.create_named_token(form.get("name", ""), form.get("level", ""))
            }
        if action in ("find", "approve", "deny"):
            return self._review_request(action, form)
        if client_id := form.get("revoke"):
            await self.clients.revoke_client(client_id)
            return {"message": "revoked"}
        return {}

    def _review_request(self, action: str, form: Mapping[str, str]) -> JsonObject:
        # Pending requests are never listed: the owner could approve a stranger's by mistake.
        request = self.consents.get_request(form.get("code", "")) if self.consents else None
        if self.consents is None or request is None or request.is_decided:
            raise NotFoundError("No pending request has this code.", cause="unknown_code")
        if action == "find":
            return {"request": request}
        if action == "deny":
            self.consents.decide_request(request, None)
            return {"message": "denied"}
        self.consents.decide_request(request, self.clients.check_new_client(form.get("level", "")))
        return {"message": "approved"}
