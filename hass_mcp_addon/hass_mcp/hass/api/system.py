"""Users, translations, repairs, templates and camera images."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from typing import Any, TypedDict

from aiohttp import StreamReader

from addon_core.json_tree import JsonObject
from hass_mcp.hass.api.base import ApiArea
from hass_mcp.hass.models import Entity


class User(TypedDict):
    """The fields of `config/auth/list` that the server reads."""

    id: str
    name: str | None
    is_owner: bool
    is_active: bool
    group_ids: list[str]


class RepairIssue(TypedDict):
    """The fields of `repairs/list_issues` that the server reads."""

    issue_id: str
    domain: str
    issue_domain: str | None
    severity: str
    ignored: bool
    is_fixable: bool
    breaks_in_ha_version: str | None
    translation_key: str | None
    translation_placeholders: dict[str, Any] | None


class TemplateListeners(TypedDict):
    """The entities and domains that a template read."""

    all: bool
    entities: list[str]
    domains: list[str]


class TemplateEvent(TypedDict, total=False):
    """An event of `render_template`: either `result` and `listeners`, or `error` and `level`."""

    result: Any
    listeners: TemplateListeners
    error: str
    level: str


class SystemApi(ApiArea):
    """Commands about the instance as a whole."""

    async def list_users(self) -> list[User]:
        """Return all users. Requires an administrator's token."""
        users: list[User] = await self._transport.send_query("config/auth/list")
        return users

    async def get_translations(self, language: str, category: str, domains: Sequence[str]) -> dict[str, str]:
        """Return the texts of `category` for the integrations `domains`, by translation key."""
        result = await self._transport.send_entity_query(
            [], "frontend/get_translations", language=language, category=category, integration=domains
        )
        texts: dict[str, str] = result["resources"]
        return texts

    async def list_repair_issues(self) -> list[RepairIssue]:
        """Return the active repair issues, including ignored ones."""
        result = await self._transport.send_query("repairs/list_issues")
        issues: list[RepairIssue] = result["issues"]
        return issues

    async def set_repair_ignored(self, domain: str, issue_id: str, *, ignored: bool) -> None:
        """Hide a repair issue, or show it again."""
        await self._transport.send_update(
            "repairs/ignore_issue", domain=domain, issue_id=issue_id, ignore=ignored
        )

    def subscribe_template(
        self, template: str, variables: JsonObject, timeout: float
    ) -> AbstractAsyncContextManager[asyncio.Queue[TemplateEvent]]:
        """Render `template`, and yield a queue of its results, warnings and errors."""
        # Without `report_errors`, Home Assistant accepts a failing template and never sends an event.
        return self._transport.open_subscription(
            "render_template", template=template, variables=variables, timeout=timeout, report_errors=True
        )

    @asynccontextmanager
    async def open_image(self, entity: Entity) -> AsyncIterator[StreamReader]:
        """Stream the current image of a `camera` or `image` entity."""
        async with self._transport.open_download((f"{entity.domain}_proxy", entity.id)) as response:
            yield response.content
