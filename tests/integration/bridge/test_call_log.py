"""The call log's record of a call that exceeds the response timeout, and the health of the home."""

import pytest

from tests.support.polling import wait_until
from xiaozhi_bridge.adapters.home import HomeOverview
from xiaozhi_bridge.panel import health
from xiaozhi_bridge.tools import background_calls


async def test_record_of_slow_call_is_updated_when_call_ends(
    ha, xiaozhi, start_server, run_bridge, monkeypatch
):
    server = await start_server(http=True)
    bridge = await run_bridge(xiaozhi, server)
    await wait_until(lambda: bridge.upstream.home.device_count, timeout=60)
    monkeypatch.setattr(background_calls, "RESPONSE_TIMEOUT", 0)
    reply = await xiaozhi.execute_tool("control", action="toggle", name="light.porch")
    assert reply["code"] == "still_running"
    await wait_until(lambda: [record.summary.outcome for record in bridge.call_log] == ["ok"])


@pytest.mark.parametrize(
    ("environment", "expected_cause"),
    [
        ({"HA_TOKEN": "wrong-token"}, "home_assistant_refuses"),
        ({"HA_URL": "http://127.0.0.1:1"}, "home_assistant_down"),
    ],
)
async def test_health_reports_failure_between_server_and_home_assistant(
    xiaozhi, start_server, run_bridge, environment, expected_cause
):
    server = await start_server(environment, http=True)
    bridge = await run_bridge(xiaozhi, server)

    async def is_failure_reported():
        await bridge.upstream.refresh_home(1)
        return health.get_home_assistant_health(bridge.upstream).causes == (expected_cause,)

    await wait_until(is_failure_reported, timeout=60)
    assert health.get_server_health(bridge.upstream).state == "connected"
    assert health.get_exposure_health(bridge.upstream).state == "unknown"


async def test_health_warns_when_home_has_no_devices(xiaozhi, start_server, run_bridge):
    bridge = await run_bridge(xiaozhi, await start_server(http=True))
    await wait_until(lambda: health.get_exposure_health(bridge.upstream).state == "ready", timeout=60)
    bridge.upstream.home = HomeOverview()
    assert health.get_exposure_health(bridge.upstream).causes == ("nothing_exposed",)
