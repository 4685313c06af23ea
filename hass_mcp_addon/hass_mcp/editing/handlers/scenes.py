"""Scenes."""

from typing import Any, override

from addon_core.json_tree import JsonObject
from hass_mcp.editing.handlers.automations import ConfigApiHandler


class SceneHandler(ConfigApiHandler):
    """A scene's title is its `name`."""

    name = "scene"
    _title_key = "name"

    @override
    def _normalize_config(self, config: JsonObject) -> JsonObject:
        """Convert numeric states to strings, which Home Assistant requires."""
        states = config.get("entities")
        if not isinstance(states, dict):
            return config
        return config | {"entities": {key: _stringify_state(state) for key, state in states.items()}}


def _stringify_state(state: Any) -> Any:
    if isinstance(state, dict) and "state" in state:
        return state | {"state": _stringify_state(state["state"])}
    if isinstance(state, int | float) and not isinstance(state, bool):
        return str(state)
    return state
