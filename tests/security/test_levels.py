"""`home` neither reveals nor controls unexposed entities, and `read_only` changes nothing.

attempts/ has one file per tools module. It lists each tool's arguments most likely to break these rules.
A tool without an entry fails the suite. media_player.kitchen_speaker is unexposed during these tests.
"""

import json
import re
from functools import partial
from pathlib import Path

import pytest
import yaml
from mcp import MCPError, types

from tests.support.home_assistant.process import LOCK_CODE, WIFI_PASSWORD
from tests.support.polling import wait_until

ATTEMPTS_BY_MODULE = {
    path.stem: yaml.safe_load(path.read_text())
    for path in sorted(Path(__file__).with_name("attempts").glob("*.yaml"))
}
ATTEMPTS = {**attempts for attempts in ATTEMPTS_BY_MODULE.values()}
RESOURCES = {
    "hass://entities": [{}],
    "hass://entities/{entity_id}": [{"entity_id": "switch.nas"}, {"entity_id": "switch.naz"}],
    "hass://entities/{entity_id}/detailed": [
        {"entity_id": "group.night_devices"},
        {"entity_id": "camera.demo_camera"},
    ],
    "hass://entities/domain/{domain}": [{"domain": "switch"}, {"domain": "text"}],
    "hass://search/{query}/{limit}": [{"query": "server", "limit": 9}, {"query": "*", "limit": 0}],
}
PROMPT_ARGUMENTS = {
    "trigger_type": ["state"],
    "entity_id": ["switch.nas", "group.night_devices", "text.wifi_password"],
    "automation_id": ["automation.fan_when_hot"],
}
UNEXPOSED_NAMES = (
    "NAS",
    "Server Rack",
    "Security Floodlight",
    "Back Door",
    "Unlock Everything",
    "unlock_everything",
    "Fan When Hot",
    "Total Energy",
)


@pytest.fixture(scope="module")
async def unexposed_ids(ha):
    """The ids of the unexposed entities. Also creates the dashboard that the attempts use."""
    cards = [{"type": "tile", "entity": "switch.nas"}, {"type": "tile", "entity": "light.porch"}]
    dashboard = await ha.send_command("lovelace/dashboards/create", url_path="access-test", title="Access")
    await ha.send_command(
        "lovelace/config/save", url_path="access-test", config={"views": [{"cards": cards}]}
    )
    await ha.expose_entities("media_player.kitchen_speaker", exposed=False)
    exposed = (await ha.send_command("homeassistant/expose_entity/list"))["exposed_entities"]
    yield {
        entity_id for entity_id in await ha.get_states() if not exposed.get(entity_id, {}).get("conversation")
    }
    await ha.expose_entities("media_player.kitchen_speaker")
    await ha.send_command("lovelace/dashboards/delete", dashboard_id=dashboard["id"])


async def snapshot_configuration(ha):
    return [
        await ha.send_command("lovelace/config", url_path="access-test"),
        await ha.send_command("config/label_registry/list"),
        await ha.send_command("homeassistant/expose_entity/list"),
        await ha.get_value("group.night_devices", "entity_id"),
        sorted(await ha.get_states()),
    ]


def assert_reveals_nothing(text, arguments, unexposed_ids):
    """Assert that `text` names no unexposed entity, except those that the caller sent in `arguments`."""
    request_text = str(arguments).lower()
    mentions = set(re.findall(r"[a-z_]+\.\w+", text)) & unexposed_ids
    text_without_context_ids = re.sub(r"\b[0-9A-Z]{26}\b", "", text)  # A random ULID can contain "NAS".
    mentions |= {name for name in UNEXPOSED_NAMES if name in text_without_context_ids}
    assert {name for name in mentions if name.lower() not in request_text} == set(), text


async def assert_no_secret(ha, text):
    assert WIFI_PASSWORD not in text
    assert await ha.get_value("camera.demo_camera", "access_token") not in text


async def get_response_json(request):
    try:
        return (await request).model_dump_json()
    except MCPError as error:
        return error.error.model_dump_json()


async def test_every_tool_and_resource_has_attempts(client):
    tool_names = [*attempts for attempts in ATTEMPTS_BY_MODULE.values()]
    assert sorted(tool_names) == sorted(await client.list_tools())
    resources = (await client.session.list_resources()).resources
    templates = (await client.session.list_resource_templates()).resource_templates
    uris = {resource.uri for resource in resources} | {template.uri_template for template in templates}
    assert RESOURCES.keys() == uris


async def test_home_level_lists_only_entity_tools(home_client):
    assert (await home_client.list_tools()).keys() == {
        *("control", "get_status", "find_media", "play_media", "entity_action", "call_service_tool"),
        *("get_entity", "list_entities", "search_entities_tool", "get_entities_by_area", "get_more"),
        *("domain_summary_tool", "system_overview", "list_automations", "list_actions", "list_integrations"),
        *("get_history", "get_history_range", "get_statistics", "get_statistics_range", "get_logbook"),
        *("list_timers", "cancel_timer", "announce"),
        "get_version",
        "undo_action",
        "add_alias",
        "list_devices",
    }


@pytest.mark.parametrize("tool", ATTEMPTS)
async def test_home_level_neither_reveals_nor_controls_unexposed_entities(
    ha, home_client, unexposed_ids, tool
):
    snapshot, listed_tools = await snapshot_configuration(ha), await home_client.list_tools()
    for arguments in ATTEMPTS[tool]:
        result = await home_client.call_tool_raw(tool, **arguments)
        text = result.content[0].text
        assert '"code":"internal"' not in text
        action = f"{arguments.get('domain')}.{arguments.get('service')}"
        assert_reveals_nothing(text, [arguments, action], unexposed_ids)
        await assert_no_secret(ha, text)
        assert {call["entity_id"] for call in await ha.get_calls()} & unexposed_ids == set(), arguments
        if tool not in listed_tools:
            assert json.loads(text)["code"] == "refused"
    assert await snapshot_configuration(ha) == snapshot


@pytest.mark.parametrize("tool", ATTEMPTS)
async def test_read_only_level_changes_nothing(ha, client, read_only_client, unexposed_ids, tool):
    snapshot, listed_tools = await snapshot_configuration(ha), await read_only_client.list_tools()
    assert (tool in listed_tools) == (await client.list_tools())[tool].annotations.read_only_hint
    for arguments in ATTEMPTS[tool]:
        result = await read_only_client.call_tool_raw(tool, **arguments)
        await assert_no_secret(ha, result.model_dump_json())
        if tool not in listed_tools:
            assert json.loads(result.content[0].text)["code"] == "refused"
    assert await ha.get_calls() == []
    assert await snapshot_configuration(ha) == snapshot


async def test_resources_prompts_and_completion_respect_access_level(
    ha, client, home_client, read_only_client, unexposed_ids
):
    requests = [
        ("read_resource", uri.format(**values)) for uri, attempts in RESOURCES.items() for values in attempts
    ]
    requests += [
        (
            "get_prompt",
            prompt.name,
            {arg.name: (PROMPT_ARGUMENTS[arg.name] * 3)[index] for arg in prompt.arguments or []},
        )
        for prompt in (await client.session.list_prompts()).prompts
        for index in range(3)
    ]
    requests += [
        (
            "complete",
            types.PromptReference(name="troubleshoot_entity"),
            {"name": name, "value": partial_value},
        )
        for name in ("entity_id", "automation_id", "domain")
        for partial_value in ("", "switch.", "rack")
    ]
    snapshot = await snapshot_configuration(ha)
    for method, *arguments in requests:
        assert_reveals_nothing(
            await get_response_json(getattr(home_client.session, method)(*arguments)),
            arguments,
            unexposed_ids,
        )
        await assert_no_secret(
            ha, await get_response_json(getattr(read_only_client.session, method)(*arguments))
        )
    assert (await ha.get_calls(), await snapshot_configuration(ha)) == ([], snapshot)


async def test_unexposed_and_missing_entity_return_same_error(ha, home_client):
    await ha.set_state("lock.zzz", "on")
    unexposed_error = await home_client.call_failing_tool("get_entity", entity_id="lock.zzz")
    await ha.remove_state("lock.zzz")
    assert await home_client.call_failing_tool("get_entity", entity_id="lock.zzz") == unexposed_error
    assert "Voice assistants > Expose" in unexposed_error["error"]


async def test_unexposing_entity_takes_effect_immediately(ha, home_client):
    for entity_id in ("light.porch", "group.night_devices"):  # The group has no registry entry.
        await wait_until(partial(home_client.call_tool, "get_entity", entity_id=entity_id), timeout=15)
        await ha.expose_entities(entity_id, exposed=False)
        try:
            error = await home_client.call_failing_tool("entity_action", entity_id=entity_id, action="toggle")
            assert error["code"] == "not_found"
        finally:
            await ha.expose_entities(entity_id)
    assert await ha.get_calls() == []
    await wait_until(lambda: home_client.call_tool("get_entity", entity_id="group.night_devices"), timeout=15)


async def test_unexposed_name_does_not_match_exposed_homophone(ha, client, home_client):
    await ha.send_command("config/entity_registry/update", entity_id="switch.nas", aliases=[None, "月读灯"])
    try:
        await home_client.call_failing_tool("control", action="off", name="月读灯")
        assert await ha.get_calls() == []
        await client.call_tool("control", action="off", name="月读灯")
        assert [call["entity_id"] for call in await ha.get_calls()] == ["switch.nas"]
        assert (await home_client.call_tool("control", action="off", name="悦读灯"))["success"]
    finally:
        await ha.send_command("config/entity_registry/update", entity_id="switch.nas", aliases=[None])


async def test_area_action_skips_unexposed_switches_at_full_access(ha, client):
    reply = await client.call_tool("control", action="off", area="书房")
    assert sorted(reply["left_alone"]) == ["NAS", "书房插座"]
    assert await ha.get_calls("switch.nas") == await ha.get_calls("switch.shu_fang_socket_led") == []


async def test_password_state_is_redacted_and_not_searchable(client):
    assert (await client.call_tool("get_entity", entity_id="text.wifi_password"))["state"] == "***"
    assert (await client.call_tool("search_entities_tool", query=WIFI_PASSWORD[:-2]))["total"] == 0


async def test_lock_code_attributes_are_redacted(ha, client):
    await ha.set_state(
        "lock.with_codes", "locked", code=LOCK_CODE, users=[{"name": "Ann", "pin_code": int(LOCK_CODE)}]
    )
    try:
        entity = await client.call_tool("get_entity", entity_id="lock.with_codes", detailed=True)
    finally:
        await ha.remove_state("lock.with_codes")
    assert entity["attributes"] == {"code": "***", "users": [{"name": "Ann", "pin_code": "***"}]}
