"""Limit where an edit may put `!secret`, `!env_var` and `!include`, which Home Assistant resolves."""

from typing import Any

from addon_core.errors import PermissionDeniedError
from addon_core.json_tree import JsonObject, iter_leaves
from addon_core.redaction import is_secret_key
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.configuration.references import get_last_key
from hass_mcp.configuration.yaml_document import is_tagged_value

_STEP_KEYS = ("triggers", "trigger", "conditions", "condition", "actions", "action", "sequence")


def find_new_tags(value: Any, old_value: Any) -> set[tuple[str, str]]:
    """Return each tagged value, with its key, that `old_value` does not have under that key."""
    return _find_tags(value) - _find_tags(old_value)


def reject_revealing_tag(client: ScopedClient, key: str, tagged_value: str) -> None:
    """Raise for a secret under a key whose value a state, a trace or a message could show."""
    if not client.allow_dangerous and not is_secret_key(key) and key != "code":
        raise PermissionDeniedError(
            f"`{key}: {tagged_value[:80]}` could reveal a secret. A new use of it is accepted only under "
            "a key such as password, token or code, unless the option ALLOW_DANGEROUS_ACTIONS is on."
        )


def remove_tagged_steps(config: JsonObject) -> JsonObject:
    """Return `config` without the steps that contain a tag, which only a reload can validate."""
    result = dict(config)
    for key in _STEP_KEYS:
        if _find_tags(config.get(key)):
            steps = config[key] if isinstance(config[key], list) else [config[key]]
            result[key] = [step for step in steps if not _find_tags(step)]
    return result


def _find_tags(value: Any) -> set[tuple[str, str]]:
    return {(get_last_key(path), leaf) for path, leaf in iter_leaves(value) if is_tagged_value(leaf)}
