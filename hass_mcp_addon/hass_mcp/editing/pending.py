"""The edits that earlier changes of an `apply_changes` call have planned, as later changes read them."""

from collections.abc import Callable
from dataclasses import replace
from itertools import count

from addon_core.errors import NotFoundError
from addon_core.json_tree import JsonObject
from addon_core.normalization import make_lookup_key
from hass_mcp.access.overlay_client import OverlayClient
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.editing.known_versions import ItemKey
from hass_mcp.editing.models import ChangePlan, ConfigEdit, ConfigItem
from hass_mcp.hass.models import Entity, RegistryEntry


class PendingClient(OverlayClient):
    """The client of a tool that runs inside `apply_changes`. Its transaction raises `PlanCreated`."""

    def __init__(self, client: ScopedClient) -> None:
        super().__init__(client)
        self.edits: dict[ItemKey, ConfigEdit] = {}
        """One merged edit for each item, under the id that the item has after it."""
        self.new_entity_ids: dict[ItemKey, str] = {}
        """The predicted entity id of each new item."""

    def add_item_entity(self, edit: ConfigEdit, entity_id: str) -> None:
        """Add the entity of the item that `edit` creates, with a suffix if `entity_id` is in use."""
        entity_id = find_unused_id(entity_id, self.find_entity)
        entry = RegistryEntry(edit.kind, edit.id, None, None, None, (), (), None, False, False, None)
        domain = entity_id.partition(".")[0]
        attributes = _build_attributes(edit)
        self.pending_entities[entity_id] = Entity(
            entity_id, domain, "unknown", attributes, 0, 0, "", 0, entry
        )
        self.new_entity_ids[edit.key] = entity_id

    def update_item_entity(self, edit: ConfigEdit, entity: Entity | None) -> None:
        """Apply `edit`, which changes or deletes an item, to the item's `entity`."""
        if entity and edit.after is None:
            self.pending_entities[entity.id] = None
        elif entity:
            attributes = entity.attributes | _build_attributes(edit)
            self.pending_entities[entity.id] = replace(entity, attributes=attributes)


class PlanCreated(Exception):  # noqa: N818 - it is no error
    """Ends a tool that runs with a `PendingClient` before it saves, and carries its plan."""

    def __init__(self, plan: ChangePlan) -> None:
        self.plan = plan


def get_pending_edits(client: ScopedClient, kind: str) -> dict[str, ConfigEdit]:
    """Return the pending edits of `kind` by item id. There are none outside `apply_changes`."""
    if not isinstance(client, PendingClient):
        return {}
    return {item_id: edit for (edit_kind, item_id), edit in client.edits.items() if edit_kind == kind}


def overlay_configs(client: ScopedClient, kind: str, stored: dict[str, JsonObject]) -> dict[str, JsonObject]:
    """Return the `stored` configurations of `kind` as they are after the pending edits."""
    configs = stored | {item_id: edit.after for item_id, edit in get_pending_edits(client, kind).items()}
    return {item_id: dict(config) for item_id, config in configs.items() if config is not None}


def find_pending_entity(client: ScopedClient, name: str) -> Entity | None:
    """Return the only pending entity with this name, which the name index does not have."""
    if not isinstance(client, PendingClient):
        return None
    entities = filter(None, client.pending_entities.values())
    matches = [entity for entity in entities if make_lookup_key(entity.name) == make_lookup_key(name)]
    return matches[0] if len(matches) == 1 else None


def list_pending_creations(client: ScopedClient) -> list[ConfigEdit]:
    """Return the pending edits that create an item."""
    edits = client.edits.values() if isinstance(client, PendingClient) else ()
    return [edit for edit in edits if edit.before is None and edit.after is not None]


def is_new_entity(client: ScopedClient, entity_id: str) -> bool:
    """Return whether a pending edit creates `entity_id`."""
    return isinstance(client, PendingClient) and entity_id in client.new_entity_ids.values()


def overlay_item(client: ScopedClient, kind: str, item: ConfigItem) -> ConfigItem:
    """Return a stored `item` as it is after the pending edits. Raise `NotFoundError` if they delete it."""
    edit = get_pending_edits(client, kind).get(item.id)
    if edit is None or item.config != edit.before:
        return item
    if edit.after is None:
        raise NotFoundError(f"An earlier change deletes the {edit}.")
    return replace(item, config=edit.after)


def find_new_item(client: ScopedClient, kind: str, identifier: str) -> ConfigItem | None:
    """Return the item with this id, entity id or title that a pending edit creates."""
    if not isinstance(client, PendingClient):
        return None
    for edit in list_pending_creations(client):
        if edit.kind == kind:
            item = ConfigItem(edit.id, edit.after or {}, client.new_entity_ids.get(edit.key))
            if identifier.casefold() in (item.id.casefold(), item.title.casefold(), item.entity_id):
                return item
    return None


def find_unused_id(base_id: str, is_in_use: Callable[[str], object]) -> str:
    """Return `base_id`, with the first free suffix from `_2` if it is in use, as Home Assistant does."""
    candidates = (base_id if suffix == 1 else f"{base_id}_{suffix}" for suffix in count(1))
    return next(candidate for candidate in candidates if not is_in_use(candidate))


def _build_attributes(edit: ConfigEdit) -> JsonObject:
    """A helper's fields, such as `options` and `max`, are its attributes too."""
    config = edit.after or {}
    return config | {"friendly_name": ConfigItem(edit.id, config).title}
