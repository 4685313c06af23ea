"""Clients that share no lock save one dashboard at the same time."""

import asyncio
import json

from tests.support.fakes.intercepting_proxy import start_proxy


async def add_card(client, dashboard, name):
    result = await client.call_tool_raw(
        "add_card", url_path=dashboard.path, card={"type": "button", "name": name}
    )
    return json.loads(result.content[0].text)


async def test_servers_with_separate_backup_directories_lose_no_acknowledged_card(
    start_editor, dashboard, tmp_path
):
    clients = [await start_editor({"HASS_MCP_BACKUP_DIR": tmp_path / name}) for name in "ab"]
    names = [str(index) for index in range(300)]
    replies = await asyncio.gather(
        *(add_card(clients[index % 2], dashboard, name) for index, name in enumerate(names))
    )
    stored_names = (await dashboard.get_card_names())[3:]
    acknowledged = {name for name, reply in zip(names, replies, strict=True) if reply.get("success")}
    assert acknowledged
    assert acknowledged <= set(stored_names)
    assert len(stored_names) == len(set(stored_names))


async def test_save_between_a_collision_and_its_revert_is_retained(
    editing_hass, start_editor, enter_context, dashboard
):
    proxy = await enter_context(start_proxy(editing_hass))
    client = await start_editor({"HA_URL": proxy.url})
    names = ["second", "first"]

    async def save_concurrently():
        config = await dashboard.load_config()
        config["views"][0]["cards"].append({"type": "button", "name": names.pop()})
        await dashboard.save_config(config)
        if names:
            proxy.intercept(1, save_concurrently, request_name="lovelace/config/save")

    proxy.intercept(1, save_concurrently, request_name="lovelace/config/save")
    reply = await add_card(client, dashboard, "ours")
    assert reply["code"] == "outcome_unknown"
    assert sorted(await dashboard.get_card_names()) == ["a", "b", "c", "first", "ours", "second"]
