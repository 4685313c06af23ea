"""Blueprints. The id is the domain and the path, as in `automation/homeassistant/motion_light.yaml`."""

import hashlib
from dataclasses import replace
from typing import Any, override

lazy import yaml

from addon_core.errors import ConflictError, InvalidInputError
from addon_core.json_tree import JsonObject, dump_json
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.editing.errors import make_later_edit_error
from hass_mcp.editing.handlers.base import ConfigHandler
from hass_mcp.editing.identifiers import select_row
from hass_mcp.editing.models import ChangePlan, ConfigEdit, ConfigItem, SaveResult
from hass_mcp.hass.errors import RequestRejectedError
from hass_mcp.validation.dangerous_actions import reject_dangerous_config

_DOMAINS = ("automation", "script", "template")
_INPUT_PREFIX = "!input "
_BEFORE_KEY = "yaml_before"
_AFTER_KEY = "yaml_after"
"""The keys in an edit's metadata of the blueprint's text. Its values have only a `checksum` of the steps."""
_DISPLAY_OPTIONS = ("mode", "reorder", "sort", "translation_key")
_MAX_LISTED_USERS = 20


class BlueprintHandler(ConfigHandler):
    """A blueprint as its name, inputs and source. A save imports it from a URL."""

    name = "blueprint"
    is_public = True

    @override
    async def load(self, client: ScopedClient, item_id: str) -> JsonObject | None:
        document = await _read_document(client, item_id)
        if document is None:
            return None
        metadata = document.pop("blueprint")
        # A checksum of unredacted steps would let a brute-force search find a short code in them.
        checksum = hashlib.blake2b(dump_json(client.redact_secrets(document)).encode(), digest_size=4)
        return _summarize_blueprint(item_id, metadata) | {"checksum": checksum.hexdigest()}

    @override
    async def save(self, client: ScopedClient, edit: ConfigEdit) -> SaveResult:
        domain, _, path = edit.id.partition("/")
        if edit.after is None:
            await client.api.blueprints.delete_blueprint(domain, path)
            return SaveResult(edit)
        await client.api.blueprints.save_blueprint(
            domain, path, edit.metadata[_AFTER_KEY], edit.after.get("source_url"), replace=bool(edit.before)
        )
        return SaveResult(replace(edit, after=await self.load(client, edit.id)))

    @override
    async def plan_inverse(
        self, client: ScopedClient, edit: ConfigEdit, *, is_finished: bool
    ) -> ConfigEdit | None:
        current = await self.load(client, edit.id)
        if current == edit.before:
            return None
        if current != edit.after and (is_finished or current is None):
            raise make_later_edit_error(edit)
        if edit.before is None:
            await _reject_used_blueprint(client, edit.id)
        return await self._create_edit(client, edit.id, current, edit.before, edit.metadata.get(_BEFORE_KEY))

    @override
    async def list_items(self, client: ScopedClient) -> list[JsonObject]:
        rows = []
        for domain in _DOMAINS:
            for path, blueprint in (await client.api.automation.list_blueprints(domain)).items():
                if "metadata" in blueprint:
                    rows.append({"id": f"{domain}/{path}", "name": blueprint["metadata"]["name"]})
                else:
                    rows.append({"id": f"{domain}/{path}", "name": path, "error": blueprint["error"]})
        return rows

    @override
    async def find_item(self, client: ScopedClient, identifier: str) -> ConfigItem:
        # `use_blueprint` has the path without the domain.
        rows = [row | {"aliases": [row["id"].partition("/")[2]]} for row in await self.list_items(client)]
        row = select_row(self.name, rows, identifier)
        if "error" in row:
            raise InvalidInputError(f"Home Assistant cannot load the blueprint {row['id']}: {row['error']}")
        return ConfigItem(row["id"], await self.load(client, row["id"]) or {})

    @override
    async def plan_save(
        self, client: ScopedClient, item: ConfigItem | None, config: JsonObject, *, dry_run: bool
    ) -> ChangePlan:
        url = config.get("url") or config.get("source_url")
        if not isinstance(url, str):
            raise InvalidInputError('A blueprint is imported from a URL: config={"url": "https://..."}.')
        url = url.strip()
        imported = await _fetch_blueprint(client, url)
        metadata = imported["blueprint"]["metadata"]
        item_id = f"{metadata['domain']}/{imported['suggested_filename']}.yaml"
        if item:
            _check_replacement(client, item, metadata["domain"], imported["raw_data"])
            item_id = item.id
        elif imported["exists"]:
            raise ConflictError(f"The blueprint {item_id} exists. To import it again, pass its id.")
        after = _summarize_blueprint(item_id, metadata | {"source_url": url})
        before = item.config if item else None
        edit = await self._create_edit(client, item_id, before, after, imported["raw_data"])
        return ChangePlan(metadata["name"], [edit])

    @override
    async def plan_delete(self, client: ScopedClient, item: ConfigItem) -> ChangePlan:
        await _reject_used_blueprint(client, item.id)
        return ChangePlan(item.title, [await self._create_edit(client, item.id, item.config, None, None)])

    @override
    async def describe_saved(self, client: ScopedClient, edit: ConfigEdit) -> JsonObject:
        return {key: (edit.after or {})[key] for key in ("name", "path", "inputs")}

    async def _create_edit(
        self,
        client: ScopedClient,
        item_id: str,
        before: JsonObject | None,
        after: JsonObject | None,
        text: str | None,
    ) -> ConfigEdit:
        document = await _read_document(client, item_id)
        metadata = {_BEFORE_KEY: document and _dump_document(document), _AFTER_KEY: text}
        return ConfigEdit(self.name, item_id, before, after, metadata)


async def _fetch_blueprint(client: ScopedClient, url: str) -> JsonObject:
    try:
        imported = await client.api.blueprints.fetch_blueprint(url)
    except RequestRejectedError as error:
        raise InvalidInputError(f"Home Assistant could not import a blueprint from url: {error}") from None
    if problems := imported["validation_errors"]:
        raise InvalidInputError(f"The blueprint cannot be used: {' '.join(problems)}")
    return imported


def _check_replacement(client: ScopedClient, item: ConfigItem, domain: str, text: str) -> None:
    """The users of a replaced blueprint run its new steps without being saved, and so without a check."""
    if not item.id.startswith(f"{domain}/"):
        raise InvalidInputError(
            f"url has a blueprint of the domain {domain}, which cannot replace {item.id}."
        )
    document = yaml.load(text, yaml.BaseLoader)
    document.pop("blueprint", None)
    reject_dangerous_config(client, domain, document, document, None)


async def _reject_used_blueprint(client: ScopedClient, item_id: str) -> None:
    domain, _, path = item_id.partition("/")
    # `search/related` does not know template blueprints. Home Assistant itself refuses to delete a used one.
    if domain != "template" and (users := await client.api.automation.list_blueprint_users(domain, path)):
        raise ConflictError(
            f"The blueprint {item_id} is in use, so it cannot be deleted.", used_by=users[:_MAX_LISTED_USERS]
        )


async def _read_document(client: ScopedClient, item_id: str) -> JsonObject | None:
    """Return a blueprint with `"!input name"` for each input. No command returns its file."""
    domain, _, path = item_id.partition("/")
    metadata = (await client.api.automation.list_blueprints(domain)).get(path, {}).get("metadata")
    if metadata is None:
        return None
    inputs = {name: _INPUT_PREFIX + name for name in _flatten_inputs(metadata.get("input", {}))}
    return {"blueprint": metadata} | await client.api.automation.substitute_blueprint(domain, path, inputs)


def _dump_document(document: JsonObject) -> str:
    class BlueprintDumper(yaml.SafeDumper):
        def represent_data(self, data: Any) -> Any:
            if isinstance(data, str) and data.startswith(_INPUT_PREFIX):
                return self.represent_scalar("!input", data.removeprefix(_INPUT_PREFIX))
            return super().represent_data(data)

    return yaml.dump(document, Dumper=BlueprintDumper, allow_unicode=True, sort_keys=False)


def _flatten_inputs(inputs: JsonObject) -> JsonObject:
    """Return the definition of each input. A section only groups inputs in the frontend."""
    definitions: JsonObject = {}
    for name, definition in inputs.items():
        if definition and "input" in definition:
            definitions |= _flatten_inputs(definition["input"])
        else:
            definitions[name] = definition or {}
    return definitions


def _summarize_blueprint(item_id: str, metadata: JsonObject) -> JsonObject:
    summary = {key: metadata[key] for key in ("name", "description", "source_url") if metadata.get(key)}
    inputs = {
        name: _summarize_input(definition)
        for name, definition in _flatten_inputs(metadata.get("input", {})).items()
    }
    return summary | {"path": item_id.partition("/")[2], "inputs": inputs}


def _summarize_input(definition: JsonObject) -> JsonObject:
    """Omit the selector options that only affect the frontend, and those that are switched off."""
    selector = {
        selector_type: {
            key: value
            for key, value in (options or {}).items()
            if value is not False and key not in _DISPLAY_OPTIONS
        }
        for selector_type, options in definition.get("selector", {}).items()
    }
    return definition | {"selector": selector} if selector else definition
