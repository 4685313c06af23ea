"""Storage collections: helpers, zones, areas, floors, labels, dashboard entries and resources."""

from dataclasses import dataclass

from addon_core.json_tree import JsonObject
from hass_mcp.hass.api.base import ApiArea


@dataclass(frozen=True, slots=True)
class StorageCollection:
    """A collection with the commands `list`, `create`, `update` and `delete`."""

    command_prefix: str
    id_argument: str
    """The field that selects an item in `update` and `delete`."""
    id_key: str = "id"
    """The key that identifies an item in results."""
    list_key: str | None = None
    """The key of the items in the result of `list`, if that is an object."""

    @classmethod
    def for_helper(cls, domain: str) -> StorageCollection:
        """Return the collection of a helper domain, such as `input_boolean` or `zone`."""
        return cls(domain, f"{domain}_id")

    @classmethod
    def for_registry(cls, registry_type: str) -> StorageCollection:
        """Return the collection of the `area`, `floor` or `label` registry."""
        return cls(f"config/{registry_type}_registry", f"{registry_type}_id", f"{registry_type}_id")


ASSIST_PIPELINES = StorageCollection("assist_pipeline/pipeline", "pipeline_id", list_key="pipelines")
DASHBOARD_ENTRIES = StorageCollection("lovelace/dashboards", "dashboard_id", "url_path")
DASHBOARD_RESOURCES = StorageCollection("lovelace/resources", "resource_id")


class CollectionsApi(ApiArea):
    """The commands that all storage collections share."""

    async def list_items(self, collection: StorageCollection) -> list[JsonObject]:
        """Return all items of `collection`."""
        result = await self._transport.send_query(f"{collection.command_prefix}/list")
        items: list[JsonObject] = result[collection.list_key] if collection.list_key else result
        return items

    async def create_item(self, collection: StorageCollection, fields: JsonObject) -> JsonObject:
        """Create an item and return it as stored. Home Assistant derives the id from the name."""
        item: JsonObject = await self._transport.send_update(f"{collection.command_prefix}/create", **fields)
        return item

    async def update_item(
        self, collection: StorageCollection, item_id: str, fields: JsonObject
    ) -> JsonObject:
        """Update an item and return it as stored."""
        item: JsonObject = await self._transport.send_update(
            f"{collection.command_prefix}/update", **fields | {collection.id_argument: item_id}
        )
        return item

    async def delete_item(self, collection: StorageCollection, item_id: str, **fields: str) -> None:
        """Delete an item."""
        await self._transport.send_update(
            f"{collection.command_prefix}/delete", **fields | {collection.id_argument: item_id}
        )

    async def get_preferred_pipeline_id(self) -> str:
        """Return the id of the preferred Assist pipeline."""
        result = await self._transport.send_query(f"{ASSIST_PIPELINES.command_prefix}/list")
        return str(result["preferred_pipeline"])

    async def set_preferred_pipeline(self, pipeline_id: str) -> None:
        """Make an Assist pipeline the preferred one."""
        await self._transport.send_update(
            f"{ASSIST_PIPELINES.command_prefix}/set_preferred", pipeline_id=pipeline_id
        )
