"""Properties of the bridge's pagination, allowlist, schema handling and redaction."""

import json

import orjson
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from mcp.types import Tool

from addon_core.errors import InvalidInputError, NotFoundError, PermissionDeniedError
from addon_core.permissions import SERVER_NAME
from tests.support.fakes.upstream import make_tool
from xiaozhi_bridge.adapters import allowlist, create_adapter
from xiaozhi_bridge.adapters.entities import Entity
from xiaozhi_bridge.adapters.home import Area, HomeOverview
from xiaozhi_bridge.adapters.intent_policy import find_skipped_entities
from xiaozhi_bridge.adapters.live_context import parse_live_context
from xiaozhi_bridge.data import load_toml
from xiaozhi_bridge.responses.pagination import MAX_ID_BYTES, Paginator
from xiaozhi_bridge.responses.redaction import find_codes, redact_free_text, redact_secrets
from xiaozhi_bridge.schemas.arguments import coerce_arguments
from xiaozhi_bridge.schemas.summary import summarize_parameters
from xiaozhi_bridge.tools.definitions import build_tool_list
from xiaozhi_bridge.tools.device_list import format_device_list

NAMES = st.text(st.characters(exclude_categories=["Cs"]), max_size=80)
SENSITIVE_ENTITIES = [
    Entity("cover", ("Left",), "garage", id="cover.left"),
    Entity("cover", ("Hoftor",), "shutter", id="cover.yard"),
    Entity("switch", ("Relay 1",), id="switch.relay", device_name="大门开关"),
]

SHORT_TEXTS = st.text('a灯"\\\n\x01', max_size=8)
JSON_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-999, 999) | SHORT_TEXTS,
    lambda children: st.lists(children, max_size=3) | st.dictionaries(SHORT_TEXTS, children, max_size=3),
    max_leaves=8,
)


def read_all_pages(paginator: Paginator, reply):
    texts = [paginator.serialize_reply(reply)]
    while next_call := json.loads(texts[-1]).get("next"):
        texts.append(paginator.serialize_reply(paginator.get_page(next_call["arguments"]["cursor"])))
    return texts


def get_frame_size(text):
    result = {"content": [{"type": "text", "text": text}], "isError": False}
    return len(orjson.dumps({"jsonrpc": "2.0", "id": "i" * (MAX_ID_BYTES - 2), "result": result}))


@given(st.lists(JSON_VALUES, min_size=1, max_size=4), st.integers(1, 400), st.integers(2048, 9000))
def test_pages_fit_size_limit_and_contain_every_item(items, repeat_count, max_message_bytes):
    texts = read_all_pages(Paginator(max_message_bytes, str), {"ok": True, "result": items * repeat_count})
    assert max(map(get_frame_size, texts)) <= max_message_bytes
    assert [item for text in texts for item in json.loads(text)["result"]] == items * repeat_count


def test_oversized_reply_reports_truncation_and_is_evicted_from_full_cache():
    paginator = Paginator(8000, str)
    first_page, *_, last_page = map(
        json.loads, read_all_pages(paginator, {"ok": True, "result": ["x" * 1000] * 3000})
    )
    assert first_page["cut"] == last_page["cut"]
    for _ in range(5):
        paginator.serialize_reply({"ok": True, "result": ["y" * 1000] * 1000})
    with pytest.raises(NotFoundError):
        paginator.get_page(first_page["next"]["arguments"]["cursor"])


@given(
    st.sampled_from(["lock.unlock", "lock.open", "homeassistant.turn_off", "homeassistant.toggle"]),
    JSON_VALUES | st.fixed_dictionaries({"entity_id": JSON_VALUES | st.just("light.lamp")}),
)
def test_unlocking_is_rejected_with_any_service_data(action, service_data):
    domain, _, service = action.partition(".")
    with pytest.raises((PermissionDeniedError, InvalidInputError)):
        allowlist.parse_service_call(
            {"domain": domain, "service": service, "entity_id": "lock.door", "data": service_data}
        )
    with pytest.raises((PermissionDeniedError, InvalidInputError)):
        allowlist.parse_bulk_operations(
            {"operations": [{"entity_id": "lock.door", "action": "off", "parameters": service_data}]}
        )


@given(
    st.sampled_from(SENSITIVE_ENTITIES),
    st.sampled_from(["open_cover", "set_cover_position", "turn_on", "toggle"]),
)
def test_sensitive_entity_is_not_opened_through_group_or_list(entity, service):
    group = Entity(entity.domain, ("All",), id=f"{entity.domain}.group", members=(entity,))
    other = Entity(entity.domain, ("Desk",), id=f"{entity.domain}.desk")
    entities_by_id = {candidate.id: candidate for candidate in (entity, group, other)}
    for target_ids in ([group.id], [other.id, entity.id]):
        call = allowlist.parse_service_call(
            {"domain": entity.domain, "service": service, "entity_id": target_ids}
        )
        with pytest.raises(PermissionDeniedError):
            allowlist.require_safe_call(call, entities_by_id)
    assert find_skipped_entities("HassTurnOn", {}, [entity, group, other]) == [entity, group]


@given(
    st.lists(st.builds(Area, name=NAMES, devices=st.lists(NAMES, min_size=1, max_size=40)), max_size=40),
    st.sampled_from([2048, 8000]),
)
def test_tool_list_stays_within_limit_and_keeps_signatures(areas, max_bytes):
    adapter = create_adapter(SERVER_NAME, [Tool.model_validate(make_tool("control"))], home_access=True)
    tools = build_tool_list(
        adapter, HomeOverview(areas=areas), "en", areas[-1].name if areas else None, max_bytes
    )
    response = {"jsonrpc": "2.0", "id": "x" * (MAX_ID_BYTES - 2), "result": {"tools": tools}}
    assert len(orjson.dumps(response)) <= min(max_bytes, 7000)
    assert "control()" in tools[2]["description"]


def test_large_home_gets_partial_list_that_favors_preferred_area():
    areas = [
        Area(name=f"Room {number}", devices=[f"Lamp {number}-{index}" for index in range(100)])
        for number in range(50)
    ]
    heading, first_line, *other_lines = format_device_list(
        areas, "room 31", load_toml("texts")["en"], 4000
    ).splitlines()
    assert "partial" in heading
    assert first_line.startswith("Room 31: Lamp 31-0,")
    assert "Lamp 31-99" in first_line
    assert len(other_lines) == 49


@pytest.mark.parametrize("name", ["Lamp", "123", "Mia's: lamp", "🚪 Tür", "Garage " * 30 + "Door"])
def test_live_context_names_survive_yaml_quoting_and_folding(name):
    entry = {
        "names": name,
        "domain": "cover",
        "state": "a\n- names: b",
        "areas": name,
        "attributes": {"device_class": "gate"},
    }
    for dumper in (yaml.SafeDumper, yaml.CSafeDumper):
        text = yaml.dump([entry], Dumper=dumper, allow_unicode=True, sort_keys=False)
        assert parse_live_context(f"Live Context:\n{text}") == [Entity("cover", (name,), "gate", name)]


def test_schema_references_are_resolved_in_outline_and_coercion():
    schema = make_tool("plan", step={"anyOf": [{"$ref": "#/$defs/Step"}, {"type": "null"}]}, free=True)
    step = {"type": "object", "properties": {"then": {"$ref": "#/$defs/Step"}, "at": {"type": "string"}}}
    schema["inputSchema"]["$defs"] = {"Step": step}
    plan_tool = Tool.model_validate(schema)
    assert summarize_parameters(plan_tool)["parameters"]["step"]["properties"]["at"] == {"type": "string"}
    assert coerce_arguments(plan_tool, {"step": '{"at": "noon"}', "free": 1}) == {
        "step": {"at": "noon"},
        "free": 1,
    }


def test_free_text_is_redacted_and_truncated():
    assert redact_free_text("the PIN is 42a " + "x" * 500) == "the PIN is *** " + "x" * 385


def test_code_in_json_string_argument_is_redacted_in_reply():
    codes = find_codes({"service": "open", "data": '{"code": ["a1b2"]}'})
    assert redact_secrets({"error": "Invalid a1b2", "pin": 7}, codes) == {
        "error": "Invalid ***",
        "pin": "***",
    }
