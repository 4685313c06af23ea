"""Turn the arguments of `update_entity` into the fields of a registry entry."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from typing import Any

from addon_core.coercion import find_equivalent_choice
from addon_core.errors import InvalidInputError, NotFoundError
from addon_core.json_tree import JsonObject
from addon_core.normalization import make_lookup_key
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.editing.handlers import HANDLERS
from hass_mcp.editing.identifiers import select_row
from hass_mcp.matching.areas import find_grouping

_DEVICE_SETTINGS = frozenset({"name", "area", "labels", "add_labels", "remove_labels", "enabled"})
_CATEGORY_SCOPES = ("automation", "script", "scene")
"""The domains with their own categories. All others share the scope `helpers`."""
_SHOW_AS_DOMAINS = ("binary_sensor", "cover", "switch")
"""The domains for which Home Assistant's own dialog offers "Show as"."""
_DEVICE_CLASS_TITLE_KEY = re.compile(r"component\.\w+\.entity_component\.([a-z]\w*)\.name")
_ICON = re.compile(r"[a-z0-9_-]+:[a-z0-9_-]+")


@dataclass(frozen=True, slots=True, kw_only=True)
class EntityUpdate:
    """The arguments of `update_entity`. `None` leaves a setting unchanged."""

    name: str | None = None
    aliases: Sequence[str] | None = None
    add_aliases: Sequence[str] | None = None
    remove_aliases: Sequence[str] | None = None
    area: str | None = None
    labels: Sequence[str] | None = None
    add_labels: Sequence[str] | None = None
    remove_labels: Sequence[str] | None = None
    icon: str | None = None
    show_as: str | None = None
    category: str | None = None
    exposed: bool | None = None
    hidden: bool | None = None
    enabled: bool | None = None
    new_entity_id: str | None = None
    clear: Sequence[str] = ()

    def get_setting_names(self) -> set[str]:
        """Return the names of the settings that are set or cleared."""
        names = {field.name for field in fields(self) if getattr(self, field.name) not in (None, [], ())}
        return (names - {"clear"}) | set(self.clear)

    def is_replaced(self, setting: str) -> bool:
        """Return whether `setting` is set or cleared."""
        return bool(getattr(self, setting)) or setting in self.clear

    def validate_settings(self, target_count: int) -> None:
        """Raise `InvalidInputError` if the update is empty, contradictory or needs a single target."""
        if not self.get_setting_names():
            raise InvalidInputError(
                'Nothing to change. To empty a setting, list it in clear, as in ["aliases"].'
            )
        for setting in self.clear:
            if getattr(self, setting):
                raise InvalidInputError(f"{setting} cannot be both set and listed in clear.")
        if target_count > 1 and (self.name or self.new_entity_id):
            raise InvalidInputError("name and new_entity_id take one id. Use apply_changes for several.")


def resolve_device_fields(client: ScopedClient, update: EntityUpdate, entry: JsonObject) -> JsonObject:
    """Return the fields that `update` sets in the device registry `entry`."""
    if update.get_setting_names() - _DEVICE_SETTINGS:
        raise InvalidInputError(
            "A device has only name, area, labels and enabled. Set the rest on its entities."
        )
    return _resolve_common_fields(client, update, entry, "name_by_user")


async def resolve_entity_fields(client: ScopedClient, update: EntityUpdate, entry: JsonObject) -> JsonObject:
    """Return the fields that `update` sets in the entity registry `entry`, except for a new entity id."""
    domain = entry["entity_id"].partition(".")[0]
    if "id" not in entry and update.get_setting_names() != {"exposed"}:
        raise InvalidInputError(
            f"{entry['entity_id']} has no unique id, so only exposed can be set. Edit its YAML instead."
        )
    result = _resolve_common_fields(client, update, entry, "name")
    if update.is_replaced("aliases") or update.add_aliases or update.remove_aliases:
        result["aliases"] = _resolve_aliases(update, entry["aliases"])
    if update.is_replaced("icon"):
        result["icon"] = update.icon and _parse_icon(update.icon)
    if update.is_replaced("show_as"):
        result["device_class"] = update.show_as and await _find_device_class(client, domain, update.show_as)
    if update.is_replaced("category"):
        result["categories"] = await _resolve_categories(client, domain, entry["categories"], update.category)
    if update.exposed is not None:
        result["exposed"] = update.exposed
    if update.hidden is not None:
        result["hidden_by"] = "user" if update.hidden else None
    return result


def has_forbidden_area(entry: JsonObject) -> bool:
    """Return whether the entity has an area but only its device's name, which Home Assistant rejects.

    Versions without `next_name_part` allow it.
    """
    has_own_name = entry.get("name") or entry.get("original_name")
    return bool("next_name_part" in entry and entry["area_id"] and entry["device_id"] and not has_own_name)


def merge_aliases(aliases: Iterable[str | None], additions: Iterable[str]) -> list[str | None]:
    """Return `aliases` followed by the new ones of `additions`, ignoring case and spaces."""
    merged = list(aliases)
    for alias in additions:
        if _make_alias_key(alias) not in map(_make_alias_key, merged):
            merged.append(alias)
    return merged


def _resolve_common_fields(
    client: ScopedClient, update: EntityUpdate, entry: JsonObject, name_key: str
) -> JsonObject:
    result: JsonObject = {}
    if update.is_replaced("name"):
        result[name_key] = update.name
    if update.is_replaced("area"):
        result["area_id"] = update.area and find_grouping(client, "area", update.area).id
    if update.is_replaced("labels") or update.add_labels or update.remove_labels:
        label_ids = (
            _find_label_ids(client, update.labels) if update.is_replaced("labels") else entry["labels"]
        )
        label_ids = {*label_ids, *_find_label_ids(client, update.add_labels)}
        result["labels"] = sorted(label_ids - _find_label_ids(client, update.remove_labels))
    if update.enabled is not None:
        result["disabled_by"] = _resolve_disabler(entry["disabled_by"], enabled=update.enabled)
    return result


def _find_label_ids(client: ScopedClient, labels: Sequence[str] | None) -> set[str]:
    return {find_grouping(client, "label", label).id for label in labels or ()}


def _resolve_disabler(disabled_by: str | None, *, enabled: bool) -> str | None:
    if not enabled:
        return disabled_by or "user"
    if disabled_by in ("device", "config_entry"):
        owner = "integration" if disabled_by == "config_entry" else "device"
        raise InvalidInputError(f"It is disabled because its {owner} is. Enable the {owner} instead.")
    return None


def _resolve_aliases(update: EntityUpdate, current: list[str | None]) -> list[str | None]:
    aliases = current
    if update.is_replaced("aliases"):
        # `None` is the entity's own name, which Assist would lose.
        aliases = merge_aliases([None] if None in current else [], update.aliases or ())
    removed_keys = set(map(_make_alias_key, update.remove_aliases or ()))
    aliases = [alias for alias in aliases if _make_alias_key(alias) not in removed_keys]
    return merge_aliases(aliases, update.add_aliases or ())


def _make_alias_key(alias: Any) -> str | None:
    return None if alias is None else " ".join(str(alias).casefold().split())


def _parse_icon(text: str) -> str:
    icon = text.lower() if ":" in text else f"mdi:{text.lower()}"
    if not _ICON.fullmatch(icon):
        raise InvalidInputError(f"icon {text[:60]!r} must have the form mdi:floor-lamp.")
    return icon


async def _find_device_class(client: ScopedClient, domain: str, text: str) -> str:
    if domain not in _SHOW_AS_DOMAINS:
        raise InvalidInputError(f"show_as applies only to the domains {', '.join(_SHOW_AS_DOMAINS)}.")
    texts = await client.api.system.get_translations(client.config["language"], "entity_component", [domain])
    titles = {
        match[1]: title for key, title in texts.items() if (match := _DEVICE_CLASS_TITLE_KEY.fullmatch(key))
    }
    matches = [name for name, title in titles.items() if make_lookup_key(title) == make_lookup_key(text)]
    if device_class := find_equivalent_choice(text, titles) or next(iter(matches), None):
        return str(device_class)
    hint = " To show it as another domain, save_config the kind switch_as_x." if domain == "switch" else ""
    raise InvalidInputError(f"A {domain} cannot be shown as {text[:60]!r}.{hint}", choices=sorted(titles))


async def _resolve_categories(
    client: ScopedClient, domain: str, current: dict[str, str], category: str | None
) -> dict[str, str]:
    scope = domain if domain in _CATEGORY_SCOPES else "helpers"
    if not category:
        return {key: category_id for key, category_id in current.items() if key != scope}
    rows = [row for row in await HANDLERS["category"].list_items(client) if row["scope"] == scope]
    try:
        return current | {scope: select_row("category", rows, category)["id"]}
    except NotFoundError as error:
        raise NotFoundError(str(error), scope=scope, choices=[row["name"] for row in rows]) from None
