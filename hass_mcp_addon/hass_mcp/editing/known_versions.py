"""The version of each item that this server last returned or wrote: the implicit revision of a write."""

from collections import ChainMap
from collections.abc import MutableMapping
from typing import override

import orjson

from addon_core.json_tree import JsonObject
from hass_mcp.editing.models import ConfigEdit

type ItemKey = tuple[str, str]

_PARTIAL_KINDS = ("entity", "device")  # Their edits contain only the changed fields.


class KnownVersions:
    """Unredacted configurations by kind and id. They are kept as JSON, which is compact and immutable."""

    def __init__(self) -> None:
        self._configs: MutableMapping[ItemKey, bytes] = {}

    def __contains__(self, key: ItemKey) -> bool:
        return key in self._configs

    def get_config(self, key: ItemKey) -> JsonObject | None:
        """Return a copy of the known configuration, or `None` if there is none."""
        config: JsonObject | None = orjson.loads(self._configs.get(key, b"null"))
        return config

    def set_config(self, key: ItemKey, config: JsonObject | None) -> None:
        """Record that the caller knows `config`."""
        self._configs[key] = orjson.dumps(config)

    def update_fields(self, key: ItemKey, fields: JsonObject) -> None:
        """Record that the caller knows these `fields` of an item."""
        self.set_config(key, (self.get_config(key) or {}) | fields)

    def set_default(self, key: ItemKey, config: JsonObject | None) -> None:
        """Record `config` unless a version is known, for a reply that shows only a summary of it."""
        if key not in self._configs:
            self.set_config(key, config)

    def is_outdated(self, key: ItemKey, current: JsonObject | None) -> bool:
        """Return whether a version is known and differs from `current`."""
        if key not in self._configs:
            return False
        known_json = self._configs[key]
        current_json = orjson.dumps(current)
        if len(known_json) != len(current_json):
            return True
        # Parsing is needed only because the order of keys is irrelevant.
        return known_json != current_json and orjson.loads(known_json) != current

    def record_edit(self, edit: ConfigEdit) -> None:
        """Advance the known version by `edit` alone: a write does not show the caller others' edits."""
        if edit.kind in _PARTIAL_KINDS:
            self.update_fields(edit.key, edit.after or {})
            return
        if edit.before is None or edit.after is None or not self.is_outdated(edit.key, edit.before):
            self.set_config(edit.key, edit.after)
            return
        known = self.get_config(edit.key) or {}
        for field in find_changed_fields(edit.before, edit.after) - find_changed_fields(known, edit.before):
            if field in edit.after:
                known[field] = edit.after[field]
            else:
                del known[field]
        self.set_config(edit.key, known)


class PendingVersions(KnownVersions):
    """The versions during `apply_changes`. Those of items with a pending edit never reach `stored`."""

    def __init__(self, stored: KnownVersions) -> None:
        self._stored = stored
        self._pending_configs: dict[ItemKey, bytes] = {}
        self._configs = ChainMap(self._pending_configs, stored._configs)

    @override
    def set_config(self, key: ItemKey, config: JsonObject | None) -> None:
        if key in self._pending_configs:
            super().set_config(key, config)
        else:
            self._stored.set_config(key, config)

    @override
    def record_edit(self, edit: ConfigEdit) -> None:
        self._pending_configs[edit.key] = self._configs.get(edit.key) or orjson.dumps(edit.before)
        super().record_edit(edit)


def find_changed_fields(old: JsonObject | None, new: JsonObject | None) -> set[str]:
    """Return the top-level keys that were added, removed or changed."""
    old = old or {}
    new = new or {}
    return (old.keys() ^ new.keys()) | {key for key in old.keys() & new.keys() if old[key] != new[key]}
