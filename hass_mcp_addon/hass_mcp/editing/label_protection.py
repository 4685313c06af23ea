"""Keep voice from changing the labels that its own safety policy reads, at any access level."""

from collections.abc import Iterable

from addon_core.errors import PermissionDeniedError
from hass_mcp.access.caller import get_current_caller
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.devices.owner_labels import parse_label_name
from hass_mcp.editing.models import ConfigEdit


def refuse_owner_label_edits(client: ScopedClient, edits: Iterable[ConfigEdit]) -> None:
    """Raise `PermissionDeniedError` if a voice request creates, renames, deletes or (un)assigns one."""
    if not get_current_caller().is_voice:
        return
    for edit in edits:
        for name in _get_changed_label_names(client, edit):
            if parse_label_name(name):
                raise PermissionDeniedError(
                    f"Nothing was changed: the label {name!r} controls the safety policy, so voice cannot "
                    "change it. Use Home Assistant or the add-on's page."
                )


def _get_changed_label_names(client: ScopedClient, edit: ConfigEdit) -> set[str]:
    before, after = edit.before or {}, edit.after or {}
    if edit.kind == "label":
        return {str(before.get("name", ""))} ^ {str(after.get("name", ""))}
    if edit.kind not in ("entity", "device"):
        return set()
    labels = client.get_groupings("label")
    changed_ids = set(before.get("labels", ())) ^ set(after.get("labels", ()))
    return {labels[label_id].name for label_id in changed_ids if label_id in labels}
