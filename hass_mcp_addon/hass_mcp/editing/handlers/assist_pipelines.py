"""Assist pipelines, which the frontend calls voice assistants."""

from dataclasses import replace
from typing import override

from addon_core.coercion import coerce_argument
from addon_core.errors import InvalidInputError
from addon_core.json_tree import JsonObject
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.editing.handlers.random_id_collections import RandomIdCollectionHandler
from hass_mcp.editing.handlers.storage_collections import ConfigsById
from hass_mcp.editing.models import ChangePlan, ConfigEdit, ConfigItem, SaveResult
from hass_mcp.hass.api.collections import ASSIST_PIPELINES
from hass_mcp.validation.references import validate_references

_PREFERRED_KEY = "preferred"
_PREVIOUS_KEY = "previous_preferred_id"
"""The key in an edit's metadata of the pipeline that was preferred before the edited one."""
_DEFAULT_AGENT = "conversation.home_assistant"
_NULLABLE_KEYS = (
    *("stt_engine", "stt_language", "tts_engine", "tts_language", "tts_voice"),
    *("wake_word_entity", "wake_word_id"),
)
_ENTITY_KEYS = ("conversation_engine", "stt_engine", "tts_engine", "wake_word_entity")


class AssistPipelineHandler(RandomIdCollectionHandler):
    """Assist pipelines. The preferred one has `preferred: true`."""

    def __init__(self) -> None:
        super().__init__("assist_pipeline", ASSIST_PIPELINES)

    @override
    async def load_all(self, client: ScopedClient) -> ConfigsById:
        configs = await super().load_all(client)
        configs[await client.api.collections.get_preferred_pipeline_id()][_PREFERRED_KEY] = True
        return configs

    @override
    async def save(self, client: ScopedClient, edit: ConfigEdit) -> SaveResult:
        api = client.api.collections
        previous_id = await api.get_preferred_pipeline_id()
        if _is_preferred(edit.before) and not _is_preferred(edit.after):
            await api.set_preferred_pipeline(edit.metadata.get(_PREVIOUS_KEY, ""))
        stored_edit = (await super().save(client, edit)).edit
        if _is_preferred(edit.after) and not _is_preferred(edit.before):
            await api.set_preferred_pipeline(stored_edit.id)
            stored_edit = replace(stored_edit, metadata={_PREVIOUS_KEY: previous_id})
        return SaveResult(replace(stored_edit, after=await self.load(client, stored_edit.id)))

    @override
    async def plan_save(
        self, client: ScopedClient, item: ConfigItem | None, config: JsonObject, *, dry_run: bool
    ) -> ChangePlan:
        if _PREFERRED_KEY in config:
            is_preferred = coerce_argument(_PREFERRED_KEY, config[_PREFERRED_KEY] or False, {"boolean"})
            if item and _is_preferred(item.config) and not is_preferred:
                raise InvalidInputError("One assist_pipeline is always preferred. Set preferred on another.")
            config = config | {_PREFERRED_KEY: is_preferred or None}
        if item is None:
            language = config.get("language") or client.config["language"]
            defaults = {"language": language, "conversation_language": language}
            config = defaults | {"conversation_engine": _DEFAULT_AGENT} | config
        plan = await super().plan_save(client, item, config, dry_run=dry_run)
        [edit] = plan.edits
        plan.warnings += validate_references(client, _get_engines(edit.after), _get_engines(edit.before))
        metadata = {_PREVIOUS_KEY: await client.api.collections.get_preferred_pipeline_id()}
        return replace(plan, edits=[replace(edit, metadata=metadata)])

    @override
    async def plan_delete(self, client: ScopedClient, item: ConfigItem) -> ChangePlan:
        if _is_preferred(item.config):
            raise InvalidInputError(
                "The preferred assist_pipeline cannot be deleted. Set preferred on another."
            )
        return await super().plan_delete(client, item)

    @override
    def _build_update(self, before: JsonObject, after: JsonObject) -> JsonObject:
        """Both `create` and `update` require every field."""
        fields = {key: value for key, value in after.items() if key != _PREFERRED_KEY}
        return dict.fromkeys(_NULLABLE_KEYS) | fields

    @override
    def _build_rows(self, client: ScopedClient, configs: ConfigsById) -> list[JsonObject]:
        listed_keys = ("name", "language", _PREFERRED_KEY)
        return [
            {"id": item_id} | {key: config[key] for key in listed_keys if key in config}
            for item_id, config in configs.items()
        ]


def _is_preferred(config: JsonObject | None) -> bool:
    return bool(config and config.get(_PREFERRED_KEY))


def _get_engines(config: JsonObject | None) -> JsonObject:
    """Return the engines as references. A legacy engine has a name without a dot, which is not checked."""
    return {"entity_id": [value for key, value in (config or {}).items() if key in _ENTITY_KEYS]}
