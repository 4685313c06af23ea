"""Refuse file edits that would run programs, open the network or reveal protected files."""

from collections.abc import Iterable
from typing import Any

from addon_core.errors import PermissionDeniedError
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.configuration.yaml_index import SECTION_KIND, resolve_include
from hass_mcp.editing.files.reloading import DefinitionChange
from hass_mcp.editing.files.tags import find_new_tags, reject_revealing_tag
from hass_mcp.hass.config_directory import ConfigDirectory
from hass_mcp.validation.dangerous_actions import reject_dangerous_config

_RESTRICTED_SETTINGS = frozenset(
    {
        *("shell_command", "command_line", "python_script", "pyscript", "http"),
        *("allowlist_external_dirs", "auth_providers", "auth_mfa_modules", "media_dirs"),
    }
)


def reject_unsafe_tags(
    client: ScopedClient, directory: ConfigDirectory, path: str, value: Any, old_value: Any
) -> None:
    """Raise if the file `path` newly includes a protected file, or shows a secret. Blocks."""
    for key, tagged_value in find_new_tags(value, old_value):
        if tagged_value.startswith("!include_dir"):
            directory.list_files(resolve_include(path, tagged_value))
        elif tagged_value.startswith("!include"):
            directory.normalize_path(resolve_include(path, tagged_value))
        elif not tagged_value.startswith("!input"):
            reject_revealing_tag(client, key, tagged_value)


def reject_dangerous_changes(client: ScopedClient, changes: Iterable[DefinitionChange]) -> None:
    """Raise if `changes` add a setting or an action that needs `ALLOW_DANGEROUS_ACTIONS`."""
    if client.allow_dangerous:
        return
    for change in changes:
        old, new = change
        if new is None:
            continue
        if new.kind != SECTION_KIND:
            reject_dangerous_config(client, new.kind, new.config, new.config, old.config if old else None)
            continue
        for entry in _list_added_entries(change):
            names = {new.domain, *(key for key in new.location.path[-1:] if new.domain == "homeassistant")}
            if isinstance(entry, dict):
                names.add(str(entry.get("platform")).strip().lower())
            if restricted_names := _RESTRICTED_SETTINGS.intersection(names):
                raise PermissionDeniedError(
                    f"Adding or changing {min(restricted_names)} settings could run programs or expose the "
                    "system. It is refused unless the option ALLOW_DANGEROUS_ACTIONS is on."
                )
            config = {"entry": entry}
            reject_dangerous_config(client, new.domain, config, config, None)


def _list_added_entries(change: DefinitionChange) -> list[Any]:
    """Removing a key of a mapping adds nothing, although the mapping differs."""
    old, new = change
    if old and new and isinstance(old.value, dict) and isinstance(new.value, dict):
        is_same_integration = old.domain == new.domain and "platform" not in new.value
        if is_same_integration:
            return [{key: value} for key, value in new.value.items() if (key, value) not in old.value.items()]
    if old and new and old.domain != new.domain:
        change = DefinitionChange(None, new)
    return change.list_entries(include_removed=False)
