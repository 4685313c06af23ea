"""The YAML besides automations, scripts and scenes, such as template entities and groups."""

from typing import override

import orjson

from addon_core.json_tree import JsonObject
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.configuration.references import find_referenced_entity_ids
from hass_mcp.configuration.text_patch import revert_line_changes
from hass_mcp.configuration.yaml_index import SECTION_KIND, Definition
from hass_mcp.editing.errors import make_later_edit_error
from hass_mcp.editing.files.writer import FileBackedHandler, add_undo_metadata, require_config_files
from hass_mcp.editing.models import ConfigEdit, Referrer


class YamlSectionHandler(FileBackedHandler):
    """One integration's part of one file, as `{domain: value}`. Only a rename edits it."""

    name = SECTION_KIND

    @override
    async def load(self, client: ScopedClient, item_id: str) -> JsonObject | None:
        index = await require_config_files(client).get_index()
        definition = index.definitions.get((self.name, item_id))
        return definition.config if definition else None

    @override
    async def list_referrers(self, client: ScopedClient) -> list[Referrer]:
        return [
            Referrer(self.name, section.id, f"{section.domain} in {section.location.file}", section.config)
            for section in await _list_sections(client)
        ]

    @override
    async def plan_inverse(
        self, client: ScopedClient, edit: ConfigEdit, *, is_finished: bool
    ) -> ConfigEdit | None:
        """A section holds many unrelated entries, so later edits of the others are retained."""
        current = await self.load(client, edit.id)
        if current == edit.before:
            return None
        before, after, text = (_format_lines(config) for config in (edit.before, edit.after, current))
        reverted = revert_line_changes(before, after, text)
        if reverted is None:
            raise make_later_edit_error(edit)
        return add_undo_metadata(ConfigEdit(edit.kind, edit.id, current, orjson.loads(reverted)), edit)


async def _list_sections(client: ScopedClient) -> list[Definition]:
    """Return all sections, or none without the configuration directory."""
    if client.config_files is None:
        return []
    index = await client.config_files.get_index()
    return [definition for definition in index.definitions.values() if definition.kind == SECTION_KIND]


async def list_yaml_group_members(client: ScopedClient) -> set[str]:
    """Return the entity ids in the groups that sections define."""
    member_ids = set()
    for section in await _list_sections(client):
        for entry in section.value if isinstance(section.value, list) else [section.value]:
            if section.domain == "group" or (isinstance(entry, dict) and entry.get("platform") == "group"):
                member_ids |= find_referenced_entity_ids(entry)
    return member_ids


def _format_lines(config: JsonObject | None) -> str:
    return orjson.dumps(config, option=orjson.OPT_INDENT_2).decode()
