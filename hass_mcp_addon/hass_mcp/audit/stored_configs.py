"""Check what only a stored configuration contains: blueprint inputs and the states of scenes."""

import asyncio
import time
from collections.abc import Sequence

from addon_core.json_tree import JsonObject
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.audit.findings import Finding
from hass_mcp.configuration.script_actions import BLOCK_KEYS
from hass_mcp.editing.handlers import HANDLERS
from hass_mcp.editing.models import Referrer
from hass_mcp.hass.errors import RequestRejectedError
from hass_mcp.validation.blueprints import check_blueprint_inputs
from hass_mcp.validation.checker import ConfigChecker

_TIME_LIMIT = 1.5
"""Seconds. Home Assistant parses a whole file for each item that it returns."""


class StoredConfigAuditor:
    """Reads stored configurations within `_TIME_LIMIT`. `skipped_count` counts those left unread."""

    def __init__(self, client: ScopedClient) -> None:
        self._client = client
        self._blueprints: dict[str, dict[str, JsonObject]] = {}
        self._blueprint_user_ids: set[str] = set()
        self.skipped_count = 0

    async def load_blueprints(self) -> None:
        """Load all blueprints and the entities that use them."""
        api = self._client.api.automation
        for domain in BLOCK_KEYS.keys() & self._client.services.keys():
            self._blueprints[domain] = await api.list_blueprints(domain)
            requests = (api.list_blueprint_users(domain, path) for path in self._blueprints[domain])
            self._blueprint_user_ids.update(*await asyncio.gather(*requests))

    def uses_blueprint(self, item: Referrer) -> bool:
        """Return whether `item` is an automation or a script from a blueprint."""
        return item.entity is not None and item.entity.id in self._blueprint_user_ids

    async def check_items(self, items: Sequence[Referrer], checker: ConfigChecker) -> list[Finding]:
        """Return the findings of the blueprint users and the scenes among `items`."""
        deadline = time.monotonic() + _TIME_LIMIT
        scenes = [
            item for item in items if item.kind == "scene" and item.entity and "id" in item.entity.attributes
        ]
        findings = []
        for item in (*filter(self.uses_blueprint, items), *scenes):
            config = await self._load_config(item) if time.monotonic() < deadline else None
            if config is None:
                self.skipped_count += 1
            elif item.kind == "scene":
                findings += [Finding(item, problem) for problem in checker.check_config("scene", config)]
            else:
                problems = check_blueprint_inputs(config, self._blueprints[item.kind])
                findings += [Finding(item, problem) for problem in problems]
        return findings

    async def _load_config(self, item: Referrer) -> JsonObject | None:
        try:
            return await HANDLERS[item.kind].load(self._client, item.id)
        except RequestRejectedError:
            return None
