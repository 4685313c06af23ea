import pytest


@pytest.mark.parametrize("target", ["binary_sensor.back_door", "Back Door", "Kitchen"])
async def test_target_lists_its_triggers_and_conditions(client, target):
    reply = await client.call_tool("list_actions", target=target)
    assert {"door.opened", "door.closed"} <= set(reply["triggers"])
    assert "door.is_open" in reply["conditions"]
    assert ("lock.unlock" in reply["actions"]) is (target == "Kitchen")


async def test_misspelled_trigger_is_answered_with_the_real_one(client):
    reply = await client.call_tool("list_actions", query="door.open")
    [trigger] = reply["triggers"]
    assert (trigger["trigger"], trigger["options"]["behavior"]["default"]) == ("door.opened", "each")
    assert trigger["description"]
    assert [row["condition"] for row in reply["conditions"]] == ["door.is_open"]

    trigger = {"trigger": "door.open", "target": {"entity_id": "binary_sensor.back_door"}}
    config = {"alias": "Door", "triggers": [trigger], "actions": []}
    error = await client.call_failing_tool("save_config", kind="automation", config=config, dry_run=True)
    assert "door.opened" in error["error"]


async def test_domain_without_actions_lists_its_triggers(client):
    reply = await client.call_tool("list_actions", domain="door")
    assert [row["trigger"] for row in reply["triggers"]] == ["door.closed", "door.opened"]
    assert (await client.call_failing_tool("list_actions", domain="dooor"))["code"] == "not_found"


async def test_home_level_gets_no_triggers_and_no_unexposed_target(home_client):
    assert "triggers" not in await home_client.call_tool("list_actions", query="light")
    error = await home_client.call_failing_tool("list_actions", target="binary_sensor.back_door")
    assert error["code"] == "not_found"
