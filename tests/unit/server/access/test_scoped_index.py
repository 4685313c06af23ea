"""A restricted index returns no unexposed entity."""

import pytest

from addon_core.redaction import Redactor
from hass_mcp.access.scoped_index import ScopedIndex
from hass_mcp.hass.mirror import Mirror
from hass_mcp.hass.redaction import StateRedactor
from hass_mcp.indexes.names import NameIndex


@pytest.fixture
def index():
    names = {"light.exposed": "阅读灯", "light.unexposed": "阅读台灯"}
    mirror = Mirror({}, StateRedactor(Redactor()))
    states = {
        entity_id: {"s": "on", "a": {"friendly_name": name}, "lc": 1, "c": "context"}
        for entity_id, name in names.items()
    }
    mirror.apply_states({"a": states})
    mirror.set_exposed({"light.exposed": {"conversation": True}})
    return ScopedIndex(NameIndex(mirror), lambda entities: [entity for entity in entities if entity.exposed])


@pytest.mark.parametrize(
    ("method", "arguments"),
    [
        ("find_similar", ["阅读台灯"]),
        ("find_containing", ["阅读"]),
        ("find_active", []),
        ("find_by_state_substring", ["o"]),
    ],
)
def test_search_returns_only_exposed_entities(index, method, arguments):
    assert [entity.id for entity in getattr(index, method)(*arguments)] == ["light.exposed"]


@pytest.mark.parametrize(("key", "name_exists"), [("阅读台灯", True), ("吊灯", False)])
def test_name_without_exposed_entity_reports_only_its_existence(index, key, name_exists):
    assert (index.find_by_name(key), index.is_entity_name(key)) == ([], name_exists)
