"""Play a few spoken requests through the bridge and the server to a real Home Assistant, all on loopback."""

import argparse
import asyncio
import json
import secrets
import signal
import sys
import tempfile
import time
from contextlib import AsyncExitStack, suppress
from pathlib import Path
from typing import NamedTuple

from tests.evaluation.homes.instance import start_home_assistant
from tests.evaluation.homes.loader import DATA_DIRECTORY, load_home
from tests.support.fakes.supervisor import FakeSupervisor
from tests.support.fakes.xiaozhi import FakeXiaoZhi
from tests.support.home_assistant.process import HomeAssistant
from tests.support.programs import Programs


class Request(NamedTuple):
    """An utterance, the tool call that XiaoZhi's model would make for it, and the expected result."""

    utterance: str
    tool: str
    arguments: dict
    expected_states: dict
    expected_ok: bool = True
    expected_texts: tuple = ()
    later_states: dict | None = None
    """The states that a timer must bring about."""


FLAT_REQUESTS = [
    Request(
        "关掉客厅吸顶灯 (turn off the living room's ceiling light, a Xiaomi lamp that has several settings)",
        "control",
        {"action": "off", "name": "客厅吸顶灯"},
        {"light.lr_main": "off"},
    ),
    Request(
        "不对，改回去 (no, take that back)",
        "undo_action",
        {},
        {"light.lr_main": "on"},
        expected_texts=('"brightness_pct":50',),
    ),
    Request(
        "关厨房灯 (turn off the kitchen light, which is one key of the dining room's wall switch)",
        "control",
        {"action": "off", "name": "厨房灯"},
        {"switch.dk_wall_kitchen": "off"},
    ),
    Request(
        "客厅的都关了 (everything off in the living room: the camera has to stay on)",
        "control",
        {"action": "off", "area": "客厅"},
        {"light.lr_main": "off", "media_player.tv": "off", "switch.camera": "on"},
    ),
    Request(
        "昨晚几点开的门？(when was the door opened last night?)",
        "get_status",
        {"name": "入户门", "period": "昨晚"},
        {},
        expected_texts=("22:47",),
    ),
]
"""For the fixture home `flat-zh`, whose entities are named as real integrations name them."""

REQUESTS = [
    Request(
        "打开客厅吸顶灯 (turn on the living room's ceiling light)",
        "control",
        {"action": "on", "name": "客厅吸顶灯"},
        {"light.ke_ting_ceiling": "on"},
    ),
    Request(
        "关掉月读灯 (speech recognition wrote 月读灯 for 阅读灯, the reading lamp)",
        "control",
        {"action": "off", "name": "月读灯"},
        {"light.ke_ting_floor_lamp": "off"},
    ),
    Request(
        "楼上全部关掉 (everything off upstairs, but not the NAS, the lock or a socket of unknown load)",
        "control",
        {"action": "off", "floor": "楼上"},
        {
            "light.wo_shi_ceiling": "off",
            "light.shu_fang_ceiling": "off",
            "switch.shu_fang_socket": "on",
            "switch.nas": "on",
            "lock.yang_tai": "locked",
        },
    ),
    Request(
        "卧室现在多少度？(how warm is the bedroom?)",
        "get_status",
        {"area": "卧室", "device_class": "temperature"},
        {"sensor.wo_shi_temperature": "22.5"},
        expected_texts=("22.5", "°C"),
    ),
    Request(
        "打开窗帘 (open the curtain: there are two, so nothing may move)",
        "control",
        {"action": "on", "name": "窗帘"},
        {"cover.ke_ting_curtain": "closed", "cover.wo_shi_curtain": "closed"},
        expected_ok=False,
        expected_texts=("客厅", "卧室"),
    ),
    Request(
        "Mach das Licht in der Küche aus (turn off the light in the kitchen)",
        "control",
        {"action": "off", "area": "Küche", "domain": "light"},
        {"light.kuche_decke": "off"},
    ),
    Request(
        "两秒后打开卧室风扇 (turn on the bedroom fan in two seconds)",
        "control",
        {"action": "on", "name": "卧室风扇", "when": "两秒后"},
        {"fan.wo_shi": "off"},
        expected_texts=('"timer"',),
        later_states={"fan.wo_shi": "on"},
    ),
]


async def play_request(request, xiaozhi, ha):
    """Print `request` and its outcome, and return whether the outcome is the expected one."""
    start_time = time.perf_counter()
    reply = await xiaozhi.execute_tool(request.tool, **request.arguments)
    milliseconds = (time.perf_counter() - start_time) * 1000
    text = json.dumps(reply, ensure_ascii=False, separators=(",", ":"))
    arguments = ", ".join(f"{name}={value!r}" for name, value in request.arguments.items())
    print(f"\n{request.utterance}\n  call   {request.tool}({arguments})")
    print(f"  reply  {text}  ({milliseconds:.0f} ms)")
    is_correct = reply["ok"] is request.expected_ok and all(word in text for word in request.expected_texts)
    if not is_correct:
        print("  WRONG: this is not the expected reply")
    is_correct &= await check_states(ha, request.expected_states, "home")
    for entity_id, expected in (request.later_states or {}).items():
        with suppress(AssertionError):  # `check_states` reports it.
            await ha.wait_for_state(entity_id, expected)
        is_correct &= await check_states(ha, {entity_id: expected}, "later")
    return is_correct


async def check_states(ha, expected_states, label):
    """Print the states of the entities in `expected_states`, and return whether all are as expected."""
    is_correct = True
    for entity_id, expected in expected_states.items():
        state = await ha.get_state(entity_id)
        print(f"  {label:6} {state['attributes']['friendly_name']} ({entity_id}) is {state['state']}")
        if state["state"] != expected:
            print(f"  WRONG: expected {expected}")
            is_correct = False
    return is_correct


def print_addresses(ha, password, supervisor, server, bridge):
    """Print the URLs and credentials of the running programs."""
    entry = {"type": "http", "url": server.url, "headers": {"Authorization": f"Bearer {server.token}"}}
    print(f"\nHome Assistant     {ha.url}  (user admin, password {password})")
    print(f"The server's page  {supervisor.get_ingress_url(server)}")
    print(f"The bridge's page  {supervisor.get_ingress_url(bridge)}")
    print(f"MCP endpoint       {server.url}")
    print(f"Logs               {server.log_path.parent}")
    print(f"\nFor an MCP client:\n{json.dumps({'mcpServers': {'hass-mcp': entry}}, indent=2)}")
    print("To replace this token, open the server's page, then Connect > Replace the token.")
    print("\nPress Ctrl-C to stop.")


async def play_flat_requests(directory):
    """Play `FLAT_REQUESTS` with a Home Assistant of their own, and return whether each was correct."""
    print("Starting Home Assistant with a realistic flat of Xiaomi Home and Midea devices ...")
    async with AsyncExitStack() as stack:
        home = load_home(DATA_DIRECTORY / "flat-zh")
        ha = await stack.enter_async_context(start_home_assistant(home, directory / "home"))
        xiaozhi = await stack.enter_async_context(FakeXiaoZhi())
        programs = Programs(ha, None, directory)
        server = await stack.enter_async_context(programs.run_server(http=True))
        bridge = await stack.enter_async_context(programs.run_bridge(xiaozhi=xiaozhi, upstream=server))
        await wait_until_ready(bridge, xiaozhi)
        return [await play_request(request, xiaozhi, ha) for request in FLAT_REQUESTS]


async def run_demo(directory, stay):
    """Start the programs in `directory`, play all requests and return whether all were correct."""
    # SIGINT needs an explicit handler too: a background job inherits it as ignored.
    for signal_number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        asyncio.get_running_loop().add_signal_handler(signal_number, asyncio.current_task().cancel)
    results = await play_flat_requests(directory / "flat")
    async with AsyncExitStack() as stack:
        password = secrets.token_hex(4) if stay else None
        ha = HomeAssistant(directory / "home", password=password)
        print("\nStarting Home Assistant with the trilingual test home ...")
        await stack.enter_async_context(ha)
        print("Starting the server, the bridge and a local XiaoZhi endpoint ...")
        supervisor = await stack.enter_async_context(FakeSupervisor(ha))
        xiaozhi = await stack.enter_async_context(FakeXiaoZhi())
        programs = Programs(ha, supervisor, directory, log_level="info")
        # The page can replace only a token that the server generated.
        options = {"MCP_AUTH_TOKEN": None}
        server = await stack.enter_async_context(programs.run_server(addon=True, options=options))
        server.token = (server.data_dir / "auth-token").read_text().strip()
        supervisor.addons["hass_mcp"].network = {"8000/tcp": server.port}  # for the page's snippets
        pairing = {"PAIRING_PORT": server.pairing_port}
        bridge = await stack.enter_async_context(programs.run_bridge(pairing, addon=True, xiaozhi=xiaozhi))
        await wait_until_ready(bridge, xiaozhi)
        results += [await play_request(request, xiaozhi, ha) for request in REQUESTS]
        print(f"\n{sum(results)} of {len(results)} requests did the right thing, each in one tool round.")
        if not all(results):
            print(f"\nThe server's log:\n{server.log}\nThe bridge's log:\n{bridge.log}", file=sys.stderr)
        elif stay:
            print_addresses(ha, password, supervisor, server, bridge)
            with suppress(asyncio.CancelledError):
                await asyncio.Event().wait()
        return all(results)


async def wait_until_ready(bridge, xiaozhi):
    """Wait until a request from `xiaozhi` would reach Home Assistant."""
    await bridge.wait_until(lambda: xiaozhi.connections)
    # The bridge answers XiaoZhi even before it has reached the server.
    await bridge.wait_until(lambda: is_ready(xiaozhi))


async def is_ready(xiaozhi):
    """Return whether a tool call from `xiaozhi` reaches Home Assistant."""
    return (await xiaozhi.execute_tool("get_status"))["ok"]


def main():
    """Run the demo in a temporary directory."""
    parser = argparse.ArgumentParser(prog="scripts/demo", description=__doc__)
    parser.add_argument("--stay", action="store_true", help="keep running, and print the addresses")
    stay = parser.parse_args().stay
    sys.stdout.reconfigure(line_buffering=True)
    try:
        with tempfile.TemporaryDirectory(prefix="hass-mcp-demo-") as directory:
            sys.exit(0 if asyncio.run(run_demo(Path(directory), stay)) else 1)
    except KeyboardInterrupt, asyncio.CancelledError:
        sys.exit("Stopped.")


if __name__ == "__main__":
    main()
