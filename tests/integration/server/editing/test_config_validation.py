import pytest

MOTION_BLUEPRINT = {
    "path": "homeassistant/motion_light.yaml",
    "input": {"motion_entity": "binary_sensor.front_door", "light_target": {"entity_id": "light.porch"}},
}


@pytest.mark.parametrize("fields", [{"actions": []}, {"triggers": []}, {"trigger": None}, {"action": {}}])
async def test_empty_block_that_replaces_the_blueprints_is_rejected(client, fields):
    config = {"use_blueprint": MOTION_BLUEPRINT} | fields
    error = await client.call_failing_tool("save_config", kind="automation", config=config, dry_run=True)
    assert f"Remove `{next(iter(fields))}`" in error["error"]


async def test_empty_block_that_the_blueprint_lacks_is_accepted(client):
    config = {"use_blueprint": MOTION_BLUEPRINT, "conditions": []}
    assert "warnings" not in await client.call_tool(
        "save_config", kind="automation", config=config, dry_run=True
    )


@pytest.mark.parametrize("channel", ["notify.persistent_notification", "notify.{{ trigger.id }}"])
async def test_action_from_a_harmless_variable_is_accepted(client, channel):
    config = {"sequence": [{"variables": {"channel": channel}}, {"action": "{{ channel }}"}]}
    assert "warnings" not in await client.call_tool("save_config", kind="script", config=config, dry_run=True)


@pytest.mark.parametrize(
    "step",
    [
        {"variables": {"channel": "homeassistant.stop"}},
        {"variables": {"channel": "{{ trigger.id }}"}},
        {"action": "script.greet", "data": {"channel": "homeassistant.stop"}},
    ],
)
async def test_variable_that_can_name_a_dangerous_action_is_refused(client, step):
    config = {"variables": {"channel": "light.toggle"}, "sequence": [step, {"action": "{{ channel }}"}]}
    error = await client.call_failing_tool("save_config", kind="script", config=config, dry_run=True)
    assert error["code"] == "refused"


async def test_pasted_variable_keeps_its_numeric_keys(editor, editing_hass):
    config = """
        alias: Numeric keys
        variables:
          rooms: {1: "Tom's 厨房", 0x1F: [true, ~]}
        sequence:
          - variables: {reply: {rooms: "{{ [rooms[1], rooms[31]] }}"}}
          - {stop: done, response_variable: reply}
    """
    await editor.call_tool("save_config", kind="script", config=config)
    result = await editing_hass.send_command(
        "call_service", domain="script", service="numeric_keys", return_response=True
    )
    assert result["response"] == {"rooms": ["Tom's 厨房", [True, None]]}
