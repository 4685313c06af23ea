import asyncio
import json

import psutil
import pytest

from tests.support.home_assistant.process import WIFI_PASSWORD
from tests.support.polling import wait_until

RECORD_HEADER = "2027-01-02 10:00:00.123+08:00 ERROR (MainThread)"


async def write_log_and_wait(ha, message, **options):
    await ha.write_log(message, **options)
    await wait_until(lambda: message in ha.log_file.read_text())


async def test_filters_match_whole_records_and_repeats_are_merged(ha, client):
    await ha.write_log("Broker lost", logger="homeassistant.components.pager", traceback="no route", count=5)
    await ha.write_log("Bad payload", logger="homeassistant.components.pager.client")
    await ha.write_log("Other trouble", logger="homeassistant.components.pager_room")
    await ha.write_log("Slow, but no ERROR", logger="custom_components.pager", level="warning")
    await write_log_and_wait(
        ha, "Tür klemmt 门卡住了", logger="custom_components.pager.sensor", level="critical"
    )

    reply = await wait_until(lambda: client.call_tool("get_error_log", integration=" Pager "))
    assert (reply["error_count"], reply["warning_count"], reply["total"]) == (7, 1, 8)
    assert reply["integration_mentions"] == {"pager": 8}
    assert reply["log_text"].count("Broker lost") == 1
    assert "Broker lost [5 times since " in reply["log_text"]
    assert reply["total_lines"] == len(reply["log_text"].splitlines())

    error_page = await client.call_tool("get_error_log", integration="pager", level="error", lines="2")
    assert [line.partition("] ")[2] for line in error_page["log_text"].splitlines()] == [
        "Bad payload",
        "Tür klemmt 门卡住了",
    ]
    assert (error_page["error_count"], error_page["total"]) == (2, 7)
    assert error_page["filters_applied"] == {"level": "error", "integration": "pager", "lines": 2}
    older_page = await client.call_tool(
        "get_error_log", integration="pager", level="error", offset=error_page["next_offset"]
    )
    traceback_reply = await client.call_tool("get_error_log", search_term="runtimeerror: NO ROUTE")
    assert older_page["log_text"] == traceback_reply["log_text"]
    assert "Broker lost" in older_page["log_text"]
    assert older_page["log_text"].endswith("RuntimeError: no route")
    for filter_arguments in ({"integration": "[.pager.client]"}, {"search_term": "[.pager.client] bad"}):
        assert (await client.call_tool("get_error_log", **filter_arguments))["log_text"].endswith(
            "[.pager.client] Bad payload"
        )
    assert (await client.call_tool("get_error_log", search_term="TÜR"))["total"] == 1
    assert (await client.call_tool("get_error_log", search_term="(.*"))["log_text"] == ""


async def test_invalid_level_and_missing_permissions_return_errors(ha, client, home_client, start_server):
    assert "WARNING" in (await client.call_failing_tool("get_error_log", level="loud"))["error"]
    assert (await home_client.call_failing_tool("get_error_log"))["code"] == "refused"
    non_admin_client = await start_server({"HA_TOKEN": ha.user_token})
    assert "administrator" in (await non_admin_client.call_failing_tool("get_error_log"))["error"]
    assert "/api/error_log" not in ha.log_file.read_text()  # A failed login would be logged with this path.


async def test_secrets_are_redacted_in_truncated_record(ha, client):
    await write_log_and_wait(ha, f"Joining with {WIFI_PASSWORD} " * 400, logger="custom_components.leaky")
    text = (await client.call_tool("get_error_log", integration="leaky"))["log_text"]
    assert "shortened" in text
    assert set(text.partition("] ")[2].split()) >= {"Joining", "***"}
    assert "corr" not in text
    assert "4821" not in text.partition("] ")[2]


async def test_standalone_server_reads_journal_through_core(ha, supervisor, start_server):
    await write_log_and_wait(ha, "Seen through Core")
    client = await start_server({"HA_URL": supervisor.os_url})
    assert (await client.call_tool("get_error_log", search_term="seen through core"))["error_count"] == 1


async def test_addon_reads_log_while_home_assistant_is_unreachable(
    supervisor, start_server, enter_context, tmp_path
):
    supervisor.log_file = tmp_path / "log"
    supervisor.log_file.write_text("2027-01-02 10:00:00.123 CRITICAL (MainThread) [homeassistant] It broke\n")
    supervisor.addons["hass_mcp"].homeassistant_api = False  # Blocks all requests to Home Assistant.
    client = await enter_context((await start_server(addon=True)).connect())
    assert (await client.call_failing_tool("get_version"))["code"] == "unavailable"
    assert (await client.call_tool("get_error_log"))["log_text"].endswith("[homeassistant] It broke")
    supervisor.status = 502
    assert (await client.call_failing_tool("get_error_log"))["code"] == "unavailable"


@pytest.fixture
def replaced_log_file(ha):
    """Home Assistant serves the file at the log's path, but keeps writing to the renamed original."""
    original_file = ha.log_file.rename(ha.log_file.with_suffix(".original"))
    yield ha.log_file
    original_file.replace(ha.log_file)


@pytest.fixture
def large_log(replaced_log_file):
    with replaced_log_file.open("w") as file:
        file.write(f"{RECORD_HEADER} [custom_components.rare] The first\n")
        file.writelines(
            f"{RECORD_HEADER} [homeassistant.components.zha] {index} {'x' * 80}\n" for index in range(290_000)
        )
        file.write(f"{RECORD_HEADER} [custom_components.wordy] {'y' * 5_000_000}\n")


async def test_large_log_is_streamed_in_bounded_memory_without_blocking(client, large_log):
    await client.call_tool_text("get_version")
    process = psutil.Process(client.pid)
    initial_rss = peak_rss = process.memory_info().rss
    log_task = asyncio.create_task(client.call_tool_text("get_error_log", lines=10**9))
    concurrent_reply_count = 0
    while not log_task.done():
        await client.call_tool_text("get_version")
        concurrent_reply_count, peak_rss = (
            concurrent_reply_count + 1,
            max(peak_rss, process.memory_info().rss),
        )
    reply = json.loads(log_task.result())
    assert peak_rss - initial_rss < 25 * 2**20
    assert concurrent_reply_count > 3
    assert len(log_task.result().encode()) <= 32_000
    assert "more" not in reply
    assert reply["integration_mentions"] == {"zha": 290_000, "rare": 1, "wordy": 1}
    assert " 289999 " in reply["log_text"]
    assert (await client.call_tool("get_error_log", integration="rare", lines=5))["log_text"].endswith(
        "The first"
    )


async def test_small_lines_value_reads_only_log_tail(client, start_server, enter_context, replaced_log_file):
    addon_client = await enter_context((await start_server(addon=True)).connect())
    for caller in (client, addon_client):
        replaced_log_file.write_text("")
        assert (await caller.call_tool("get_error_log", lines=2))["total"] == 0
        replaced_log_file.write_text(
            "".join(f"{RECORD_HEADER} [zha] number {index}\n" for index in range(6_000))
        )
        reply = await caller.call_tool("get_error_log", lines=2)
        assert [line[-4:] for line in reply["log_text"].splitlines()] == ["5998", "5999"]
        assert (reply["error_count"], reply["next_offset"], reply.get("total")) == (2, 2, None)
        assert (await caller.call_tool("get_error_log", lines=2, search_term="number 0"))["total"] == 1
