"""The `xiaozhi-bridge` command."""

import subprocess

import pytest

from addon_core import __version__
from addon_core.settings import AddonSettings
from tests.support.polling import wait_until
from tests.support.processes import make_clean_environment
from tests.support.programs import BRIDGE, Programs
from xiaozhi_bridge.settings import BridgeSettings


def run_command(home_directory, *arguments):
    return subprocess.run(
        [*BRIDGE, *arguments], env=make_clean_environment(home_directory), capture_output=True, text=True
    )


def test_help_lists_all_settings_and_missing_setting_prints_one_line(tmp_path):
    help_text = run_command(tmp_path, "--help").stdout
    setting_names = BridgeSettings.model_fields.keys() - AddonSettings.model_fields.keys()
    assert all(name.upper() in help_text for name in setting_names)
    assert run_command(tmp_path, "--version").stdout == f"xiaozhi-bridge {__version__}\n"
    result = run_command(tmp_path)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert result.stderr.startswith("Set XIAOZHI_MCP_ENDPOINT")


@pytest.mark.parametrize("transport", ["stateful", "sse"])
async def test_sigterm_closes_socket_and_exits_with_zero(
    xiaozhi, start_upstream, enter_context, tmp_path, transport
):
    upstream = await start_upstream(transport)
    proxies = dict.fromkeys(["HTTP_PROXY", "ALL_PROXY"], "http://127.0.0.1:1")
    bridge = await enter_context(
        Programs(None, None, tmp_path).run_bridge(
            proxies | {"VOICE_ACCESS": "full"}, xiaozhi=xiaozhi, upstream=upstream
        )
    )
    connection = (await xiaozhi.wait_for_session()).connection
    await connection.send_message({"id": "held", "method": "tools/call", "params": {"name": "hold"}})
    await wait_until(lambda: upstream.calls)
    assert await bridge.stop() == 0
    assert connection.socket.close_code == 1000
    assert "Traceback" not in bridge.log
