"""Select what one execution of a traced step did. No I/O."""

from typing import Any

from addon_core.json_tree import JsonObject
from addon_core.redaction import is_secret_key
from hass_mcp.hass.api.traces import TraceStep

STRUCTURAL_KEYS = frozenset({"action", "branch", "completed", "delay", "entity_id", "target", "trigger"})
"""The fields of `summarize_step` that cannot contain a state or rendered text."""

_COPIED_RESULT_KEYS = ("delay", "event", "event_data", "scene", "stop", "conversation_response")


def summarize_step(path: str, execution: TraceStep, config: Any) -> JsonObject:
    """Return the fields that describe `execution`, or none for a condition or an enclosing step."""
    result = execution.get("result", {})
    if path.partition("/")[0] == "trigger":
        return _summarize_trigger(execution.get("changed_variables", {}).get("trigger") or {})
    if "params" in result:
        return _summarize_service_call(result["params"])
    if "choice" in result:
        return {"branch": _format_branch(result["choice"], config)}
    if "wait" in result:
        return {"completed": bool(result["wait"].get("completed") or result["wait"].get("trigger"))}
    fields = {key: result[key] for key in _COPIED_RESULT_KEYS if result.get(key) not in (None, {})}
    if fields or not isinstance(config, dict) or result.get("enabled") is False:
        return fields
    if ("choose" in config or "if" in config) and "error" not in execution:
        return {"branch": "none"}
    if "device_id" in config and "condition" not in config and "type" in config:
        return {
            "action": f"{config.get('domain')}: {config['type']}",
            "target": {"device_id": config["device_id"]},
        }
    return {}


def _summarize_trigger(variables: JsonObject) -> JsonObject:
    fields = {
        "trigger": variables.get("platform") and variables.get("id"),
        "entity_id": variables.get("entity_id"),
    }
    attribute = variables.get("attribute")
    for key in ("from", "to"):
        if isinstance(state := variables.get(f"{key}_state"), dict) and not is_secret_key(str(attribute)):
            fields[key] = state["attributes"].get(attribute) if attribute else state["state"]
    return {key: value for key, value in fields.items() if value is not None}


def _summarize_service_call(parameters: JsonObject) -> JsonObject:
    target = parameters.get("target") or {}
    # Home Assistant merges the target into the recorded service data.
    data = {key: value for key, value in (parameters.get("service_data") or {}).items() if key not in target}
    fields = {"action": f"{parameters['domain']}.{parameters['service']}", "target": target, "data": data}
    return {key: value for key, value in fields.items() if value}


def _format_branch(choice: int | str, config: Any) -> str:
    """Return `then`, `else`, `default`, or the path of a `choose` option with its alias."""
    if isinstance(choice, str):
        return choice
    options = config.get("choose") if isinstance(config, dict) else None
    option = options[choice] if isinstance(options, list) else options
    if isinstance(option, dict) and option.get("alias"):
        return f"choose/{choice} ({option['alias']})"
    return f"choose/{choice}"
