"""The connection and the indexes that all callers share."""

import asyncio

from addon_core.errors import AddonError
from addon_core.permissions import Permission
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.hass.client import HomeAssistantClient
from hass_mcp.indexes.names import BATCH_SIZE, NameIndex


class RuntimeData:
    """Owns the unfiltered state, and hands out one `ScopedClient` per request."""

    def __init__(self, hass: HomeAssistantClient, *, allow_dangerous: bool) -> None:
        self._hass = hass
        self._allow_dangerous = allow_dangerous
        self._name_index: NameIndex | None = None
        self.redactor = hass.redactor

    @property
    def is_connected(self) -> bool:
        """Whether the mirror is loaded and its connection is open."""
        return self._hass.is_connected

    @property
    def connection_error(self) -> AddonError:
        """The reason why `is_connected` is false."""
        return self._hass.connection_error

    async def create_scoped_client(self, permissions: Permission) -> ScopedClient:
        """Return a client with a current mirror, or raise `connection_error`."""
        client = self.create_offline_client(permissions)
        await client.refresh_mirror()
        return client

    def create_offline_client(self, permissions: Permission) -> ScopedClient:
        """Return a client without waiting for the connection to Home Assistant."""
        return ScopedClient(
            self._hass, self._get_name_index, permissions, allow_dangerous=self._allow_dangerous
        )

    async def run_indexer(self) -> None:
        """Update the indexes in small batches between calls, so that no request has to build them whole."""
        while True:
            has_work = self.is_connected and self._get_name_index().process_pending_updates(BATCH_SIZE)
            await asyncio.sleep(0 if has_work else 1)

    async def preload_config_files(self) -> None:
        """Parse the configuration files once, so that the first edit of a large file does not wait for it."""
        if self._hass.config_directory:
            await asyncio.to_thread(self._hass.config_directory.build_index, {})

    def _get_name_index(self) -> NameIndex:
        mirror = self._hass.synchronizer.mirror
        if self._name_index is None or self._name_index.mirror is not mirror:
            self._name_index = NameIndex(mirror)
        return self._name_index
