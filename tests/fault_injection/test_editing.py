import asyncio
import json
import random

import psutil
import pytest

from tests.support.editing.crash_injection import REQUEST_COUNTS, CrashInjector
from tests.support.editing.reference_fixtures import ReferencedLight
from tests.support.fakes.intercepting_proxy import start_proxy
from tests.support.polling import wait_until

CARD = {"type": "button", "name": "ours"}


async def test_concurrent_save_before_any_request_is_retained(
    editing_hass, start_editor, enter_context, dashboard
):
    proxy = await enter_context(start_proxy(editing_hass))
    client = await start_editor({"HA_URL": proxy.url})
    original = await dashboard.load_config()
    await client.call_tool("list_dashboards")

    async def save_concurrently():
        config = await dashboard.load_config()
        config["views"][0]["cards"].insert(0, {"type": "button", "name": "theirs"})
        await dashboard.save_config(config)

    outcomes = []
    for request_number in range(1, 20):
        await dashboard.save_config(original)
        proxy.intercept(request_number, save_concurrently)
        reply = json.loads(
            (await client.call_tool_raw("add_card", url_path=dashboard.path, card=CARD)).content[0].text
        )
        if not proxy.has_intercepted:
            break
        names = await dashboard.get_card_names()
        assert ("ours" in names) == ("success" in reply)
        assert "theirs" in names
        outcomes.append(reply.get("code", "saved"))
    assert set(outcomes) == {"saved", "conflict"}


async def test_rename_interrupted_by_connection_loss_can_be_undone(
    editing_hass, start_editor, enter_context, create_dashboard
):
    proxy = await enter_context(start_proxy(editing_hass))
    light = ReferencedLight(editing_hass, "light.chu_fang_ceiling", await create_dashboard())
    await light.create_references()
    client = await start_editor({"HA_URL": proxy.url})
    before = await light.take_snapshot()

    async def reset_connection():
        raise ConnectionResetError

    proxy.intercept(1, reset_connection, request_name="lovelace/config/save")
    error = await client.call_failing_tool("update_entity", entity_id=light.id, new_entity_id="light.cut_off")
    assert error["code"] == "outcome_unknown"
    assert (await client.call_tool("list_changes"))["changes"][0]["status"] == "unfinished"
    await client.call_tool("undo_change", change_id=error["change_id"])
    assert await light.take_snapshot() == before


async def test_cancelled_rename_still_completes(editing_hass, start_editor, enter_context, create_dashboard):
    proxy = await enter_context(start_proxy(editing_hass))
    light = ReferencedLight(editing_hass, "light.yang_tai_1", await create_dashboard())
    await light.create_references()
    client = await start_editor({"HA_URL": proxy.url})

    async def cancel_call():
        call.cancel()

    proxy.intercept(1, cancel_call, request_name="config/entity_registry/update")
    call = asyncio.create_task(
        client.call_tool("update_entity", entity_id=light.id, new_entity_id="light.given_up")
    )
    await asyncio.wait([call])
    assert call.cancelled()

    async def is_change_done():
        return (await client.call_tool("list_changes"))["changes"][0]["status"] == "done"

    await wait_until(is_change_done)
    await light.assert_references_work("light.given_up")
    # Later tests of the shared instance use the original id.
    await editing_hass.send_command(
        "config/entity_registry/update", entity_id="light.given_up", new_entity_id=light.id
    )


async def test_edit_with_non_admin_token_records_no_change(editing_hass, start_editor, dashboard):
    client = await start_editor({"HA_TOKEN": editing_hass.user_token})
    error = await client.call_failing_tool("add_card", url_path=dashboard.path, card=CARD)
    assert "administrator" in error["error"]
    assert (await client.call_tool("list_changes"))["total"] == 0


async def test_change_interrupted_by_sigkill_can_be_undone(
    editing_hass, editing_programs, enter_context, create_dashboard
):
    injector = await CrashInjector.start(
        editing_hass, editing_programs, enter_context, await create_dashboard(), "light.wo_shi_ceiling"
    )
    generator = random.Random(7)
    for operation in REQUEST_COUNTS:
        await injector.crash_and_recover(
            operation, generator.randint(REQUEST_COUNTS[operation] // 2, REQUEST_COUNTS[operation] - 2)
        )


@pytest.mark.skipif(not hasattr(psutil, "RLIMIT_FSIZE"), reason="needs Linux")
async def test_failed_backup_write_prevents_the_edit(start_editor, dashboard):
    client = await start_editor({"LOG_LEVEL": "error"})
    process = psutil.Process(client.pid)
    unlimited = psutil.RLIM_INFINITY
    process.rlimit(psutil.RLIMIT_FSIZE, (100, unlimited))
    error = await client.call_failing_tool("add_card", url_path=dashboard.path, card=CARD)
    assert (error["code"], "nothing was changed" in error["error"]) == ("backup_failed", True)
    assert await dashboard.get_card_names() == ["a", "b", "c"]
    assert [file.name for file in (client.data_dir / "dashboard-backups").iterdir()] in ([], [".lock"])
    process.rlimit(psutil.RLIMIT_FSIZE, (unlimited, unlimited))
    await client.call_tool("add_card", url_path=dashboard.path, card=CARD)


async def test_unusable_backup_directory_allows_dry_runs_but_no_edits(start_editor, dashboard, tmp_path):
    (tmp_path / "file").touch()
    client = await start_editor({"HASS_MCP_BACKUP_DIR": tmp_path / "file" / "backups"})
    assert (await client.call_tool("add_card", url_path=dashboard.path, card=CARD, dry_run=True))["dry_run"]
    error = await client.call_failing_tool("add_card", url_path=dashboard.path, card=CARD)
    assert "HASS_MCP_BACKUP_DIR" in error["error"]
    error = await client.call_failing_tool("list_changes")
    assert error["code"] == "backup_failed"
    assert await dashboard.get_card_names() == ["a", "b", "c"]


@pytest.mark.parametrize(
    ("content", "expected_text"),
    [
        (b'{"version": 1, "summ', "damaged"),
        (b"\x00\xff" * 99, "damaged"),
        (b"[]", "damaged"),
        (b'{"version": 1, "summary": "", "undoes": null, "steps": [{"kind": 1}]}', "damaged"),
        (b'{"version": 3}', "newer release"),
    ],
)
async def test_damaged_change_file_does_not_affect_other_changes(
    editor, backup_directory, dashboard, content, expected_text
):
    valid_id, damaged_id = [
        (await editor.call_tool("add_card", url_path=dashboard.path, card=CARD))["change_id"] for _ in "12"
    ]
    (backup_directory / f"change_{damaged_id}.json").write_bytes(content)
    assert [row["status"] for row in (await editor.call_tool("list_changes", limit=2))["changes"]] == [
        "damaged",
        "done",
    ]
    error = await editor.call_failing_tool("undo_change", change_id=damaged_id)
    assert expected_text in error["error"]
    error = await editor.call_failing_tool("restore_dashboard", url_path=dashboard.path)
    assert expected_text in error["error"]
    await editor.call_tool("restore_dashboard", url_path=dashboard.path, backup_id=valid_id)
    assert await dashboard.get_card_names() == ["a", "b", "c"]


async def test_malformed_or_oversized_yaml_is_rejected_without_blocking_other_calls(editor):
    alias_expansion = "a0: &a0 [x, x]\n" + "".join(
        f"a{index}: &a{index} [{f'*a{index - 1}, ' * 9}]\n" for index in range(1, 30)
    )
    cases = {
        alias_expansion: "bytes",
        "a: " + "[" * 200_000: "nest",
        "".join(
            f"a{index}: &a{index} [{f'*a{index - 1}' if index else ''}]\n" for index in range(1200)
        ): "levels deep",
        "a: " + "x" * 2_100_000: "2,000,000 characters",
        "a: &a [*a]": "no anchor",
        "a: !!python/object/apply:os.getcwd []": "works only in",
        "a: \x00\x01": "control characters",
    }
    *errors, listed = await asyncio.gather(
        *(editor.call_failing_tool("save_config", kind="automation", config=text) for text in cases),
        editor.call_tool("list_dashboards"),
    )
    assert listed["total"]
    for error, expected_text in zip(errors, cases.values(), strict=True):
        assert expected_text in error["error"]
