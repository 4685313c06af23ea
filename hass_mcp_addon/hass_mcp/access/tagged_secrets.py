"""Find the values that Home Assistant substituted for `!secret`, without reading `secrets.yaml`."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any

from addon_core.entity_ids import is_valid_entity_id
from addon_core.json_tree import JsonPath, dump_json, iter_leaves, transform_tree
from addon_core.redaction import REDACTED
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.configuration.references import get_last_key
from hass_mcp.configuration.yaml_document import is_tagged_value
from hass_mcp.configuration.yaml_index import NAME_ID_PREFIX, ConfigIndex, Definition, resolve_include
from hass_mcp.hass.errors import RequestRejectedError
from hass_mcp.hass.models import Entity

type _Field = tuple[JsonPath, Any]

_SECRET_TAGS = ("!secret ", "!env_var ")
_MIN_SUBSTRING_LENGTH = 6
_PAYLOAD_KEYS = frozenset({"data", "data_template", "event_data", "variables", "input"})
_IDENTIFIER_KEYS = frozenset({"entity_id", "device_id", "area_id", "floor_id", "label_id", "config_entry_id"})
# A URL, an e-mail address, a phone number or chat id, a coordinate, or a token of letters and digits.
_CREDENTIAL_PATTERN = re.compile(
    r"\w+://\S+|[\w.+-]+@[\w.-]+|[+-]?\d{7,}|-?\d+\.\d{4,}|(?=\D*\d)(?=[^a-zA-Z]*[a-zA-Z])[\w+/=:-]{12,}",
    re.ASCII,
)
_DATE_PATTERN = re.compile(r"\d{4}-\d\d-\d\d")


class TaggedSecrets:
    """The resolved values of an item's tags, which templates and errors can copy into any text."""

    def __init__(self, values: Iterable[Any] = ()) -> None:
        texts = {_format_value(value) for value in values if type(value) in (str, int, float)} - {""}
        alternatives = [_build_pattern(text) for text in sorted(texts, key=len, reverse=True)]
        self._pattern = re.compile("|".join(alternatives)) if alternatives else None

    def redact_values(self, value: Any) -> Any:
        """Return `value` with `***` in place of each secret."""
        return transform_tree(value, self._redact_scalar) if self._pattern else value

    def _redact_scalar(self, value: Any) -> Any:
        if self._pattern and isinstance(value, str):
            return self._pattern.sub(REDACTED, value)
        if self._pattern and type(value) in (int, float) and self._pattern.fullmatch(_format_value(value)):
            return REDACTED
        return value


async def find_tagged_secrets(client: ScopedClient, entity: Entity, config: Any) -> TaggedSecrets:
    """Return the secrets in `config`, a current or past configuration of `entity` with its tags resolved."""
    if client.config_files is None:
        return TaggedSecrets(await _find_likely_secrets(client, entity, config))
    index = await client.config_files.get_index()
    definition = _find_definition(index, entity)
    if definition is None:
        values = list(_iter_credentials(config))
    else:
        values = _select_resolved_values(await _list_stored_fields(client, index, definition), config)
    if entity.domain == "script":
        values += await _find_caller_secrets(client, index, entity)
    return TaggedSecrets(values)


async def _find_likely_secrets(client: ScopedClient, entity: Entity, config: Any) -> list[Any]:
    """Without the files, only a value's form is evidence. An item that the config API returns has no tag."""
    values = list(_iter_credentials(config))
    if values and entity.entry:
        with suppress(RequestRejectedError):
            if await client.api.automation.get_stored_config(entity.domain, entity.entry.unique_id):
                return []
    return values


def _iter_credentials(config: Any) -> Iterator[Any]:
    for path, value in iter_leaves(config):
        text = str(value)
        is_payload = not _PAYLOAD_KEYS.isdisjoint(path) and _IDENTIFIER_KEYS.isdisjoint(path)
        is_public = is_valid_entity_id(text) or _DATE_PATTERN.match(text)
        if is_payload and not is_public and _CREDENTIAL_PATTERN.fullmatch(text):
            yield value


async def _find_caller_secrets(client: ScopedClient, index: ConfigIndex, script: Entity) -> list[Any]:
    """Return the secrets of the items that name `script`, which can pass them as variables."""
    tagged_files = {path for path, document in index.documents.items() if document.tagged_nodes}
    values = []
    for entity in (*client.get_entities("automation"), *client.get_entities("script")):
        definition = _find_definition(index, entity)
        if definition is None or definition.location.file not in tagged_files or entity is script:
            continue
        if script.id not in dump_json(definition.value):
            continue
        fields = await _list_stored_fields(client, index, definition)
        if any(_is_secret_tag(value) for _, value in fields):
            with suppress(RequestRejectedError):
                config = await client.api.automation.get_loaded_config(entity)
                values += _select_resolved_values(fields, config)
    return values


def _find_definition(index: ConfigIndex, entity: Entity) -> Definition | None:
    item_id = entity.entry.unique_id if entity.entry else NAME_ID_PREFIX + entity.name
    return index.definitions.get((entity.domain, str(item_id)))


async def _list_stored_fields(client: ScopedClient, index: ConfigIndex, item: Definition) -> list[_Field]:
    """Return the leaves of `item` as its files spell them, with those of its blueprint if it has a secret."""
    fields = list(_iter_included_fields(index, item.value, (), (item.location.file,)))
    blueprint = item.config.get("use_blueprint")
    if isinstance(blueprint, dict) and any(_is_secret_tag(value) for _, value in fields):
        with suppress(RequestRejectedError):
            fields += iter_leaves(
                await client.api.automation.substitute_blueprint(
                    item.kind, blueprint.get("path"), blueprint.get("input") or {}
                )
            )
    return fields


def _iter_included_fields(
    index: ConfigIndex, config: Any, prefix: JsonPath, files: Sequence[str]
) -> Iterator[_Field]:
    """Yield the leaves of `config` and of what it includes. `files` is the chain of includes so far."""
    for path, value in iter_leaves(config, prefix):
        yield path, value
        if is_tagged_value(value) and value.startswith("!include"):
            target = resolve_include(files[-1], value)
            for file, document in index.documents.items():
                if file not in files and (file == target or file.startswith(f"{target}/")):
                    yield from _iter_included_fields(index, document.value, path, (*files, file))


def _select_resolved_values(stored_fields: Sequence[_Field], config: Any) -> list[Any]:
    """Return the leaves of `config` under a tagged key that no file spells out.

    Keys are compared instead of paths, because a trace can be older than the last edit of the item.
    """
    tagged_keys = {get_last_key(path) for path, value in stored_fields if _is_secret_tag(value)}
    if not tagged_keys:
        return []
    literals = {(get_last_key(path), str(value)) for path, value in stored_fields}
    return [
        value
        for path, value in iter_leaves(config)
        if not tagged_keys.isdisjoint(path) and (get_last_key(path), str(value)) not in literals
    ]


def _is_secret_tag(value: Any) -> bool:
    return isinstance(value, str) and value.startswith(_SECRET_TAGS)


def _format_value(value: str | float) -> str:
    return value if isinstance(value, str) else str(value).removesuffix(".0")


def _build_pattern(text: str) -> str:
    """A short secret matches only as a whole word, so that step paths and times stay readable."""
    if len(text) >= _MIN_SUBSTRING_LENGTH:
        return re.escape(text)
    return rf"(?<![A-Za-z0-9_/.:-]){re.escape(text)}(?:\.0)?(?![A-Za-z0-9_]|[.:-]\d)"
