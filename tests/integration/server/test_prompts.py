import json
import re

import pytest
from mcp import MCPError

from tests.support.home_assistant.process import WIFI_PASSWORD

ARGUMENTS = {
    "create_automation": {"trigger_type": "Numeric State", "entity_id": "客厅温度"},
    "debug_automation": {"automation_id": "1700000000002"},
    "troubleshoot_entity": {"entity_id": "sensor.wo_shi_temperature"},
    "routine_optimizer": {},
    "automation_health_check": {},
    "entity_naming_consistency": {},
    "dashboard_layout_generator": {},
}


async def get_prompt(client, name, **arguments):
    """Return the instructions and the parsed context of the prompt `name`."""
    text, context = (await client.session.get_prompt(name, ARGUMENTS[name] | arguments)).messages
    assert (text.role, context.role) == ("user", "user")
    assert len(context.content.text.encode()) < 32_000
    return text.content.text, json.loads(context.content.text)


async def test_access_level_lists_only_usable_prompts_that_name_available_tools(
    client, read_only_client, home_client
):
    read_only_prompts = ARGUMENTS.keys() - {"create_automation", "dashboard_layout_generator"}
    for caller, expected in [
        (client, ARGUMENTS.keys()),
        (read_only_client, read_only_prompts),
        (home_client, {"troubleshoot_entity"}),
    ]:
        prompts = {prompt.name: prompt for prompt in (await caller.session.list_prompts()).prompts}
        assert prompts.keys() == expected
        tools = await caller.list_tools()
        for name, prompt in prompts.items():
            assert [argument.name for argument in prompt.arguments] == list(ARGUMENTS[name])
            referenced_tools = set(re.findall(r"`(.+?)`", (await get_prompt(caller, name))[0]))
            assert referenced_tools
            assert referenced_tools - tools.keys() == set(), name
        for name in ARGUMENTS.keys() - expected:
            with pytest.raises(MCPError, match="HASS_MCP_ACCESS"):
                await get_prompt(caller, name)


async def test_context_reflects_current_state(ha, client):
    await ha.change_device("sensor.ke_ting_temperature", native_value=31.5)
    await ha.fire_event("test_heat_check")
    context = {name: (await get_prompt(client, name))[1] for name in ARGUMENTS}
    assert context["create_automation"]["trigger"] == "numeric_state"
    assert context["create_automation"]["entity"]["state"] == "31.5"
    assert "22.5 is not above 50" in context["debug_automation"]["runs"][0]["why"][0]
    assert ["sensor.wo_shi_battery", "87", "%"] in context["troubleshoot_entity"]["same_device"]["items"]
    assert ["sensor.energy_total", "Total Energy"] in context["routine_optimizer"]["energy_meters"]["items"]
    assert "Fan When Hot" in str(context["automation_health_check"]["automations"])
    shared_names = context["entity_naming_consistency"]["shared_names"]["items"]
    assert ["cover.wo_shi_curtain", "窗帘", "卧室"] in shared_names
    assert "yaml-board" in str(context["dashboard_layout_generator"]["dashboards"])
    assert {"area": "阳台", "floor": "二楼", "has": {"light": 2, "lock": 1, "valve": 1}} in (
        context["dashboard_layout_generator"]["areas"]["items"]
    )


async def test_context_omits_secrets_and_unexposed_entities(ha, client, home_client):
    for caller, entity_id, forbidden_text in [
        (client, "text.wifi_password", WIFI_PASSWORD),
        (client, "camera.demo_camera", await ha.get_value("camera.demo_camera", "access_token")),
        (home_client, "sensor.wo_shi_temperature", "wo_shi_battery"),
        (home_client, "group.night_devices", "server_rack"),
    ]:
        context = (await get_prompt(caller, "troubleshoot_entity", entity_id=entity_id))[1]
        assert context["entity"]["entity_id"] == entity_id
        assert forbidden_text not in str(context)
    with pytest.raises(MCPError, match="exposed to Assist"):
        await get_prompt(home_client, "troubleshoot_entity", entity_id="switch.nas")


@pytest.mark.parametrize(
    ("name", "arguments", "expected_message"),
    [
        ("debug_automation", {"automation_id": " "}, "needs automation_id"),
        ("debug_automation", {"automation": "x"}, "Did you mean automation_id"),
        ("debug_automaton", {}, "Did you mean debug_automation"),
    ],
)
async def test_invalid_name_or_argument_is_reported(client, name, arguments, expected_message):
    with pytest.raises(MCPError, match=expected_message):
        await client.session.get_prompt(name, arguments)


async def test_unknown_trigger_type_and_blank_argument_are_accepted(client):
    context = (await get_prompt(client, "create_automation", trigger_type="light.turned_on", entity_id=""))[1]
    assert context["trigger"] == "light.turned_on"
    assert "entity" not in context


async def test_automation_prompts_use_backtest_and_audit(client):
    for name in ("create_automation", "debug_automation", "automation_health_check"):
        text, _ = await get_prompt(client, name)
        assert "`backtest_automation`" in text
    assert "`audit_config`" in text
