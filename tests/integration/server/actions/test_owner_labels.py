"""The owner's labels correct the safety flags for every tool, and voice cannot change them."""

import pytest

from addon_core.permissions import SPEAKER_META_KEY

LIGHT = "light.shu_fang_ceiling"
SOCKET = "switch.shu_fang_socket"


@pytest.fixture
async def assign_label(ha):
    """`await assign_label(entity_id, name)` creates a label, assigns it and returns its id."""
    label_ids = []

    async def create_and_assign(entity_id, name):
        label_id = (await ha.send_command("config/label_registry/create", name=name))["label_id"]
        label_ids.append(label_id)
        entry = await ha.send_command("config/entity_registry/get", entity_id=entity_id)
        labels = [*entry["labels"], label_id]
        await ha.send_command("config/entity_registry/update", entity_id=entity_id, labels=labels)
        return label_id

    yield create_and_assign
    for label_id in label_ids:
        await ha.send_command("config/label_registry/delete", label_id=label_id)


async def turn_off_area(client, area):
    await client.call_tool_raw("control", action="off", area=area)
    await client.call_tool_raw(
        "call_service_tool", domain="homeassistant", service="turn_off", data={"area_id": area}
    )


@pytest.mark.parametrize("name", ["always_on", "IMMER AN", "保持开启"])
async def test_labelled_light_is_skipped_by_bulk_requests(ha, home_client, assign_label, name):
    await assign_label(LIGHT, name)
    await turn_off_area(home_client, "书房")
    assert await ha.get_value(SOCKET) == "off"
    assert await ha.get_calls(LIGHT) == []
    await home_client.call_tool("control", action="off", name="书房吸顶灯")
    assert await ha.get_value(LIGHT) == "off"


async def test_relay_labelled_security_sensitive_is_switched_only_by_its_name(ha, home_client, assign_label):
    await assign_label(SOCKET, "Security sensitive")
    await turn_off_area(home_client, "书房")
    await home_client.call_tool_raw("control", action="off", area="书房", domain="switch")
    assert await ha.get_value(LIGHT) == "off"
    assert await ha.get_calls(SOCKET) == []
    await home_client.call_tool("control", action="off", name="书房插座")
    assert await ha.get_value(SOCKET) == "off"


async def test_renamed_label_loses_its_meaning(ha, home_client, assign_label):
    label_id = await assign_label(LIGHT, "Always on")
    await home_client.call_tool("control", action="off", area="书房")
    assert await ha.get_value(LIGHT) == "on"
    await ha.send_command("config/label_registry/update", label_id=label_id, name="Desk")
    await home_client.call_tool("control", action="off", area="书房")
    assert await ha.get_value(LIGHT) == "off"


async def test_negative_label_clears_flag_unless_positive_label_contradicts(ha, home_client, assign_label):
    arguments = {"entity_id": "valve.yang_tai_water,valve.chu_fang_gas", "action": "open"}
    await ha.change_device("valve.yang_tai_water", is_closed=True)
    await assign_label("valve.yang_tai_water", "Not security-sensitive")
    reply = await home_client.call_tool("entity_action", **arguments)
    outcomes = {row["entity_id"]: row["outcome"] for row in reply["entities"]}
    assert outcomes == {"valve.yang_tai_water": "changed", "valve.chu_fang_gas": "refused"}
    await assign_label("valve.yang_tai_water", "安全敏感")
    assert (await home_client.call_failing_tool("entity_action", **arguments))["code"] == "refused"


async def test_voice_cannot_change_owner_labels_at_level_full(ha, client, assign_label):
    await assign_label(SOCKET, "Not security-sensitive")
    for tool, arguments in [
        ("update_entity", {"entity_id": "lock.front_door", "add_labels": ["Not security-sensitive"]}),
        ("update_entity", {"entity_id": SOCKET, "clear": ["labels"]}),
        ("save_config", {"kind": "label", "config": {"name": "非安全敏感"}}),
        ("save_config", {"kind": "label", "id": "night", "config": {"name": "Not always on"}}),
        ("delete_config", {"kind": "label", "id": "Not security-sensitive"}),
    ]:
        result = await client.session.call_tool(tool, arguments, meta={SPEAKER_META_KEY: "kitchen"})
        assert '"code":"refused"' in result.content[0].text, (tool, result.content)
    assert (await ha.send_command("config/entity_registry/get", entity_id="lock.front_door"))["labels"] == []
    await client.call_tool("update_entity", entity_id=SOCKET, remove_labels=["Not security-sensitive"])
