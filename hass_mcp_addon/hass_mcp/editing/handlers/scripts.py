"""Scripts."""

import re
from typing import override

from addon_core.json_tree import JsonObject
from hass_mcp.editing.handlers.automations import ConfigApiHandler
from hass_mcp.editing.identifiers import slugify_title
from hass_mcp.editing.models import ConfigEdit
from hass_mcp.editing.pending import PendingClient

_SLUG = re.compile(r"[a-z0-9]+(_[a-z0-9]+)*")


class ScriptHandler(ConfigApiHandler):
    """A script's id is its key in the file and the name of its action."""

    name = "script"
    _new_id_pattern = _SLUG

    @override
    def project_edit(self, client: PendingClient, edit: ConfigEdit) -> None:
        super().project_edit(client, edit)
        actions = {name: action for name, action in client.services[self.name].items() if name != edit.id}
        if edit.after is not None:
            fields = edit.after.get("fields")
            actions[edit.id] = {
                "fields": fields if isinstance(fields, dict) else {},
                "response": {"optional": True},
            }
        client.pending_services[self.name] = actions

    @override
    def _normalize_config(self, config: JsonObject) -> JsonObject:
        """Unwrap a script that was copied from scripts.yaml together with its key."""
        if len(config) == 1:
            [(key, body)] = config.items()
            if key != "sequence" and isinstance(body, dict) and body.keys() & {"sequence", "use_blueprint"}:
                return {"id": key} | body
        return config

    @override
    def _build_stored_config(self, item_id: str, config: JsonObject, before: JsonObject | None) -> JsonObject:
        return config

    @override
    def _generate_id(self, title: str) -> str:
        return slugify_title(title) or self.name

    @override
    def _predict_object_id(self, item_id: str, title: str) -> str:
        return item_id
