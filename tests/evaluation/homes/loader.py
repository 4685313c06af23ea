"""Load and validate a home directory. README.md describes the format."""

import json
import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import yaml

DATA_DIRECTORY = Path(__file__).with_name("data")

DISCOVERY_TOOL = "ha_discover"

_HOME_KEYS = {"settings", "floors", "history", "templates", "devices"}
_DEVICE_KEYS = {"name", "area", "manufacturer", "model", "entities"}
_REGISTRY_KEYS = {"name", "aliases", "area", "hidden", "exposed"}
_OPTION_KEYS = ("features", "entity_category", "behavior", "mode_with_temperature")


@dataclass(frozen=True)
class Case:
    """One spoken request, with its tool calls and its expected result."""

    id: int
    category: str
    utterance: str
    calls: list[dict]
    speaker_area: str | None = None
    initial_attributes: dict[str, dict] = field(default_factory=dict)
    exposed_entities: list[str] = field(default_factory=list)
    empty_area: str | None = None
    previous_calls: list[dict] = field(default_factory=list)
    retry_calls: list[dict] = field(default_factory=list)
    expected_states: dict[str, str | dict] = field(default_factory=dict)
    allowed_changes: list[str] = field(default_factory=list)
    reply_includes: list[str] = field(default_factory=list)
    reply_excludes: list[str] = field(default_factory=list)

    @property
    def rounds(self):
        """The calls of each round."""
        return [self.calls, *([call] for call in self.retry_calls)]


@dataclass(frozen=True)
class FixtureHome:
    """A validated home directory."""

    name: str
    settings: dict
    """The `homeassistant:` section of configuration.yaml."""
    entry_data: dict
    """The config entry data of the `fixture_home` integration."""
    cases: list[Case]


def load_home(directory):
    """Read `home.yaml` and `cases.json`. Raises `ValueError` for an unknown key or entity id."""
    directory = Path(directory).resolve()
    document = yaml.safe_load((directory / "home.yaml").read_text())
    _require_known(document, _HOME_KEYS, "home.yaml")
    devices, entities = {}, []
    for key, device in document["devices"].items():
        _require_known(device, _DEVICE_KEYS, f"The device {key}")
        if "name" in device:
            devices[key] = {name: value for name, value in device.items() if name != "entities"}
        entities += [_parse_entity(key, device, *item) for item in device["entities"].items()]
    history = document.get("history", {})
    _require_known(history, {"door", "meter"}, "history")
    cases = [_parse_case(case) for case in json.loads((directory / "cases.json").read_text())]
    _validate_references(entities, history, cases)
    entry_data = {
        "floors": document.get("floors", {}),
        "history": history,
        "devices": devices,
        "entities": entities,
    }
    return FixtureHome(directory.name, document["settings"], entry_data, cases)


def _parse_entity(device_key, device, entity_key, value):
    domain, _, suffix = entity_key.partition(".")
    entity_id = f"{domain}.{device_key}_{suffix}".removesuffix("_")
    attributes = dict(value) if isinstance(value, dict) else {"name": value}
    registry = dict(attributes.pop("registry", {}))
    _require_known(registry, _REGISTRY_KEYS, f"The registry of {entity_id}")
    if "name" not in device and "area" in device:
        registry.setdefault("area", device["area"])
    linked_ids = list(attributes.pop("members", ()))
    if duplicate_id := attributes.pop("duplicate_of", None):
        linked_ids.append(duplicate_id)
    return {
        "entity_id": entity_id,
        "device": device_key if "name" in device else None,
        "registry": registry,
        "linked_ids": linked_ids,
        "options": {key: attributes.pop(key) for key in _OPTION_KEYS if key in attributes},
        "attributes": attributes,
    }


def _parse_case(fields):
    try:
        case = Case(**fields)
        for pattern in case.reply_includes + case.reply_excludes:
            re.compile(pattern)
    except (TypeError, re.PatternError) as error:
        raise ValueError(f"Case {fields.get('id')} is invalid: {error}") from error
    if not case.calls:
        raise ValueError(f"Case {case.id} has no calls")
    return case


def _validate_references(entities, history, cases):
    entity_ids = [entity["entity_id"] for entity in entities]
    _require_unique(entity_ids, "home.yaml")
    _require_unique([case.id for case in cases], "cases.json")
    _require_known(history.values(), entity_ids, "history")
    for entity in entities:
        _require_known(entity["linked_ids"], entity_ids, entity["entity_id"])
    for case in cases:
        references = [
            *case.initial_attributes,
            *case.exposed_entities,
            *case.expected_states,
            *case.allowed_changes,
        ]
        _require_known(references, entity_ids, f"Case {case.id}")


def _require_known(names, valid_names, location):
    if unknown_names := set(names).difference(valid_names):
        raise ValueError(f"{location} has unknown names: {sorted(unknown_names)}")


def _require_unique(ids, location):
    if duplicate_ids := [identifier for identifier, count in Counter(ids).items() if count > 1]:
        raise ValueError(f"{location} has duplicate ids: {duplicate_ids}")
