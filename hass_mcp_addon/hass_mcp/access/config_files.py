"""The configuration directory as one caller may read and write it."""

import asyncio
import secrets

from addon_core.errors import SettingsError
from addon_core.permissions import Permission
from hass_mcp.access.permissions import check_permission
from hass_mcp.configuration.yaml_index import ConfigIndex
from hass_mcp.hass.api import HomeAssistantApi
from hass_mcp.hass.config_directory import ConfigDirectory

_PROBE_BLUEPRINT = "hass_mcp_probe.yaml"


class ConfigFiles:
    """Keeps one index for the duration of a call, so that a plan sees one version of the files."""

    def __init__(self, directory: ConfigDirectory, permissions: Permission, hass_version: str) -> None:
        self._directory = directory
        self._permissions = permissions
        self._hass_version = hass_version
        self._index: ConfigIndex | None = None
        self._index_lock = asyncio.Lock()

    @property
    def directory(self) -> ConfigDirectory:
        """The directory, for reading in a thread. Requires `READ_ALL`."""
        check_permission(self._permissions, Permission.READ_ALL)
        return self._directory

    async def get_index(self, *, refresh: bool = False) -> ConfigIndex:
        """Return the index. With `refresh`, read the files again; only changed ones are parsed."""
        async with self._index_lock:
            if refresh or self._index is None:
                self._index = await asyncio.to_thread(self._build_index)
            return self._index

    async def replace_text(
        self, path: str, expected: str | None, text: str | None, new_mode: int | None = None
    ) -> bool:
        """Do what `ConfigDirectory.replace_text` does. Requires `ADMINISTER` and `verify_instance`."""
        check_permission(self._permissions, Permission.ADMINISTER)
        if not self._directory.is_verified:
            raise self._make_foreign_directory_error("it has not been verified")
        self._index = None
        return await asyncio.to_thread(self._directory.replace_text, path, expected, text, new_mode)

    async def verify_instance(self, api: HomeAssistantApi) -> None:
        """Have Home Assistant write a temporary blueprint, and look for it. A copy passes any other test."""
        if self._directory.is_verified:
            return
        nonce = f"probe{secrets.token_hex(16)}"
        await api.blueprints.save_blueprint(
            "automation", _PROBE_BLUEPRINT, f"blueprint: {{name: {nonce}, domain: automation}}", replace=True
        )
        try:
            text = await asyncio.to_thread(
                self.directory.read_text, f"blueprints/automation/{_PROBE_BLUEPRINT}"
            )
        finally:
            await api.blueprints.delete_blueprint("automation", _PROBE_BLUEPRINT)
        if nonce not in (text or ""):
            raise self._make_foreign_directory_error("a file that Home Assistant wrote did not appear in it")
        self._directory.is_verified = True

    def _build_index(self) -> ConfigIndex:
        if not self.directory.is_verified and self.directory.read_version() != self._hass_version:
            raise self._make_foreign_directory_error(f"it has no .HA_VERSION of {self._hass_version}")
        return self.directory.build_index({})

    def _make_foreign_directory_error(self, reason: str) -> SettingsError:
        return SettingsError(
            f"HASS_CONFIG_DIR ({self._directory.root}) is not the configuration directory of the connected "
            f"Home Assistant: {reason}. Correct or remove the setting. Nothing was changed."
        )
