"""Read the schema of a flow's form, and build its input from a caller's values. No I/O."""

from collections.abc import Callable, Iterator
from typing import Any

from addon_core.coercion import coerce_argument, find_equivalent_choice
from addon_core.errors import InvalidInputError
from addon_core.json_tree import JsonObject
from addon_core.redaction import REDACTED, is_secret_key
from addon_core.suggestions import format_suggestion
from hass_mcp.hass.api.flows import FlowStep
from hass_mcp.language.durations import parse_duration

type FormSchema = list[JsonObject]

MENU_KEY = "type"
"""The key in a caller's values that selects the entry of a menu."""

_JSON_TYPES = {
    "boolean": "boolean",
    "float": "number",
    "integer": "integer",
    "number": "number",
    "string": "string",
    "template": "string",
    "text": "string",
}
_CREDENTIAL_NAMES = frozenset({"key", "code", "auth", "cookie", "cookies", "session_id"})


def get_schema(step: FlowStep) -> FormSchema:
    """Return the fields of `step`, which has none unless it is a form."""
    if step["type"] != "form":
        return []
    return step.get("data_schema") or []


def iter_fields(schema: FormSchema) -> Iterator[JsonObject]:
    """Yield the fields of `schema`, with those of a section in place of the section."""
    for field in schema:
        if "schema" in field:
            yield from iter_fields(field["schema"])
        else:
            yield field


def list_field_names(schema: FormSchema) -> set[str]:
    """Return the names of all fields and sections."""
    return {field["name"] for field in (*schema, *iter_fields(schema))}


def get_selector(field: JsonObject) -> tuple[str, JsonObject]:
    """Return the type of a field, such as `entity` or `string`, and that type's options."""
    for selector_type, options in field.get("selector", {}).items():
        return selector_type, options or {}
    return field.get("type", "string"), field


def get_choices(field: JsonObject) -> dict[Any, str]:
    """Return the label of each value that a field offers."""
    options = get_selector(field)[1].get("options") or ()
    if isinstance(options, dict):
        return options
    choices = {}
    for option in options:
        if isinstance(option, dict):
            choices[option["value"]] = option["label"]
        elif isinstance(option, list):
            choices[option[0]] = option[1]
        else:
            choices[option] = option
    return choices


def accepts_list(field: JsonObject) -> bool:
    """Return whether the value of a field is a list."""
    selector_type, options = get_selector(field)
    return selector_type == "multi_select" or bool(options.get("multiple"))


def is_read_only(field: JsonObject) -> bool:
    """Return whether a field only displays its value."""
    return bool(get_selector(field)[1].get("read_only"))


def is_credential(field: JsonObject) -> bool:
    """Return whether a field takes a password, a key or a code."""
    selector_type, options = get_selector(field)
    if selector_type not in ("text", "string", "integer"):
        return False
    name = field["name"]
    is_marked = options.get("type") == "password" or field.get("secret") or field.get("format") == "password"
    return bool(is_marked) or is_secret_key(name) or name in _CREDENTIAL_NAMES or name.endswith("_key")


def get_current_value(field: JsonObject) -> Any:
    """Return the value that the frontend would display in a field."""
    description = field.get("description")
    if isinstance(description, dict) and description.get("suggested_value") is not None:
        return description["suggested_value"]
    if field.get("type") == "constant":
        return field.get("value")
    return field.get("default")


def get_current_values(schema: FormSchema) -> JsonObject:
    """Return the values that a form displays, with an object for each section that has any."""
    values = {}
    for field in schema:
        if "schema" in field:
            if section_values := get_current_values(field["schema"]):
                values[field["name"]] = section_values
        elif (value := get_current_value(field)) is not None:
            values[field["name"]] = value
    return values


def pair_values(schema: FormSchema, user_input: JsonObject) -> Iterator[tuple[JsonObject, Any]]:
    """Yield each field that `user_input` sets, with its value."""
    for field in schema:
        if field["name"] not in user_input:
            continue
        if "schema" in field:
            yield from pair_values(field["schema"], user_input[field["name"]])
        else:
            yield field, user_input[field["name"]]


def omit_credentials(
    schema: FormSchema, values: JsonObject, redact_secrets: Callable[[Any], Any]
) -> JsonObject:
    """Return `values` without the credentials, and without values that contain one, such as a URL."""
    retained = {}
    for field in schema:
        name = field["name"]
        if name not in values:
            continue
        if "schema" in field:
            retained[name] = omit_credentials(field["schema"], values[name], redact_secrets)
        elif not is_credential(field) and redact_secrets(values[name]) == values[name]:
            retained[name] = values[name]
    return retained


def build_input(schema: FormSchema, values: JsonObject, *, keep_omitted: bool = True) -> JsonObject:
    """Return the input of a form. A field of a section may be nested or not, and `None` clears a field.

    Home Assistant erases the fields that an input omits, so `keep_omitted` resends their current values.
    """
    user_input = {}
    top_level_names = {field["name"] for field in schema}
    for field in schema:
        name = field["name"]
        if "schema" in field:
            unnested = {key: value for key, value in values.items() if key not in top_level_names}
            section_values = unnested | _get_section_values(field, values)
            section_input = build_input(field["schema"], section_values, keep_omitted=keep_omitted)
            if section_input or field.get("required"):
                user_input[name] = section_input
        elif (value := _select_value(field, values, keep_omitted)) is not None:
            user_input[name] = value
    return user_input


def list_missing_fields(schema: FormSchema, user_input: JsonObject) -> list[str]:
    """Return the required fields that have neither a value nor a default. A conditional one may be hidden."""
    set_names = {field["name"] for field, _ in pair_values(schema, user_input)}
    return [
        field["name"]
        for field in iter_fields(schema)
        if field.get("required")
        and field["name"] not in set_names
        and not ({"default", "visible"} & field.keys() or is_read_only(field))
    ]


def select_menu_entry(step: FlowStep, requested: object) -> str | None:
    """Return the entry of a menu that `requested` names, ignoring case and separators."""
    entry: str | None = find_equivalent_choice(str(requested), list(step["menu_options"]))
    return entry


def _get_section_values(section: JsonObject, values: JsonObject) -> JsonObject:
    name = section["name"]
    field_names = list_field_names(section["schema"])
    if name not in values:
        return {}
    if values[name] is None:
        return dict.fromkeys(field_names)
    nested: JsonObject = coerce_argument(name, values[name], {"object"})
    if unknown_names := nested.keys() - field_names:
        raise InvalidInputError(f"{name} has no field {min(unknown_names)[:60]!r}.")
    return nested


def _select_value(field: JsonObject, values: JsonObject, keep_omitted: bool) -> Any:
    name = field["name"]
    current = get_current_value(field)
    if is_read_only(field):
        return None
    if name not in values:
        return current if keep_omitted else None
    value = values[name]
    if value is None:
        return None
    if current is not None and value in (current, REDACTED):
        return current
    if accepts_list(field):
        return [_coerce_item(field, item) for item in coerce_argument(name, value, {"array"})]
    return _coerce_item(field, value)


def _coerce_item(field: JsonObject, value: Any) -> Any:
    name = field["name"]
    selector_type, options = get_selector(field)
    if (choices := get_choices(field)) and value not in list(choices) and not options.get("custom_value"):
        return _select_choice(name, str(value), choices)
    if selector_type in ("entity", "device_class", "state_class"):
        return coerce_argument(name, value, {"string"}).strip().lower()
    if selector_type == "duration":
        return _coerce_duration(name, value)
    if selector_type == "action" and isinstance(value, dict):
        return [value]
    if selector_type in _JSON_TYPES:
        value = coerce_argument(name, value, {_JSON_TYPES[selector_type]})
    if selector_type == "number" and not options.get("min", value) <= value <= options.get("max", value):
        limits = ", ".join(f"{key} {options[key]:g}" for key in ("min", "max") if key in options)
        raise InvalidInputError(f"{name} is out of range: {limits}.")
    return value


def _select_choice(name: str, text: str, choices: dict[Any, str]) -> Any:
    if (choice := find_equivalent_choice(text, choices)) is not None:
        return choice
    values_by_label = {label: value for value, label in choices.items()}
    if (label := find_equivalent_choice(text, values_by_label)) is not None:
        return values_by_label[label]
    raise InvalidInputError(f"{name} must be one of its choices.{format_suggestion(text, map(str, choices))}")


def _coerce_duration(name: str, value: Any) -> Any:
    if isinstance(value, dict):
        return value
    seconds = parse_duration(value) if isinstance(value, str) else None
    if seconds is None:
        raise InvalidInputError(f'{name} must be a duration with a unit, such as "5 minutes" or "0:05:00".')
    minutes, seconds = divmod(seconds, 60)
    return {"hours": int(minutes // 60), "minutes": int(minutes % 60), "seconds": seconds}
