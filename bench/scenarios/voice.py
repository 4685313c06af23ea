"""Requests by name: how their duration grows with the home, and their round trip from XiaoZhi's socket."""

from bench.checks import expect_states
from bench.dataset import ALL_HOME_SIZES, LARGE_HOME_SIZE, SMALL_HOME_SIZE, build_switch_command
from bench.environment import OURS, SDK_SERVER, Environment, get_rss_mib
from bench.report import WARM_UP_ROUNDS, Timing, format_number, format_target
from bench.scenarios import Section

# What speech recognition might write for the names of the Chinese lights.
HOMOPHONES = str.maketrans("筒壁客", "桶必克")
REPLACED_BRIDGE_MIB = 96


async def _time_control(dataset, client, timing, light, name):
    expected_state = dataset.get_opposite_state(light)
    await dataset.toggle_random_entity([other for other in dataset.lights if other != light])
    reply = await client.call_tool("control", {"action": expected_state, "name": name})
    await timing.add_reply(reply, lambda _: dataset.has_state(light, expected_state))


async def _time_status(dataset, client, timing, light, name):
    await dataset.toggle_random_entity([light])
    reply = await client.call_tool("get_status", {"name": name})
    await timing.add_reply(reply, expect_states(dataset, [light]))


async def _time_area_status(dataset, client, timing, light, _name):
    await dataset.toggle_random_entity([light])
    area = dataset.get_area_name(light)
    lights = [entity_id for entity_id in dataset.entities_by_area[area] if entity_id.startswith("light.")]
    reply = await client.call_tool("get_status", {"area": area, "domain": "light"})
    await timing.add_reply(reply, expect_states(dataset, lights))


LOOKUPS = {
    "get_status by name": _time_status,
    "get_status by homophone": _time_status,
    "get_status by area": _time_area_status,
    "control by name": _time_control,
    "control by homophone": _time_control,
}


async def measure_name_lookups(dataset, options, report):
    """Report the duration of each of `LOOKUPS`, and its growth relative to the smallest home."""
    chinese_lights = [light for light in dataset.lights if "客房" in dataset.names[light]]
    async with Environment(dataset.ha) as environment:
        client = await environment.connect(OURS, "stdio")
        await environment.wait_until_ready(client)
        sdk_client = await environment.connect(SDK_SERVER, "stdio")
        for label, time_lookup in LOOKUPS.items():
            timing = Timing(label)
            empty_timing = Timing("empty call")
            for _ in range(WARM_UP_ROUNDS + options.rounds):
                await dataset.toggle_random_entity()
                empty_timing.samples.append((await sdk_client.call_tool("nothing", {})).ms)
                if "homophone" in label:
                    light = dataset.rng.choice(chinese_lights)
                    name = dataset.names[light].translate(HOMOPHONES)
                else:
                    light = dataset.rng.choice(dataset.lights)
                    name = dataset.names[light]
                await time_lookup(dataset, client, timing, light, name)
            report.require_correct(timing)
            _add_lookup_row(report, dataset.size, timing, empty_timing)


def _add_lookup_row(report, size, timing, empty_timing):
    row = {
        "Entities": f"{size:,}",
        "Call": timing.label,
        "Time": timing,
        "Empty call": empty_timing,
        "First call": format_number(timing.samples[0]),
    }
    # The homes are timed minutes apart, and the machine's speed drifts by more than the effect.
    relative_duration = timing.median / empty_timing.median
    if timing.label in report.figures:
        growth = relative_duration / report.figures[timing.label]
        row |= {"Against the smallest home": f"{growth:.1f}x", "Target": format_target("2x", growth <= 2)}
    else:
        report.figures[timing.label] = relative_duration
    report.add_row("Look-ups by name over stdio (ms)", row)


async def measure_round_trip(dataset, options, report):
    """Report the duration of `control` from XiaoZhi's socket and back, and the bridge's memory."""
    ours = Timing("voice")
    baseline = Timing("baseline")
    async with Environment(dataset.ha) as environment:
        bridge = await environment.start_bridge()
        hass_client = await environment.connect_to_hass()
        sdk_clients = [await environment.connect(SDK_SERVER, transport) for transport in ("stdio", "HTTP")]
        for _ in range(WARM_UP_ROUNDS + 3 * options.rounds):
            light = dataset.rng.choice(dataset.lights)
            await _time_control(dataset, bridge, ours, light, dataset.names[light])
            light = await dataset.toggle_random_entity()
            new_state = dataset.states[light] = dataset.get_opposite_state(light)
            sdk_ms = sum([(await client.call_tool("nothing", {})).ms for client in sdk_clients])
            baseline.samples.append(
                sdk_ms + await hass_client.time_commands(build_switch_command(light, new_state))
            )
        bridge_mib = get_rss_mib(bridge)
    report.require_correct(ours)
    ratio = ours.median / baseline.median
    row = {
        "Entities": f"{dataset.size:,}",
        "ours": ours,
        "Baseline": baseline,
        "Ours / baseline": f"{ratio:.1f}x",
        "Target": format_target("3x", ratio <= 3),
        "The bridge's MiB": f"{bridge_mib:.0f}",
        "Memory": format_target(f"below {REPLACED_BRIDGE_MIB}", bridge_mib < REPLACED_BRIDGE_MIB),
    }
    report.add_row("A voice request, from XiaoZhi's socket and back (ms)", row)


NAMES_SECTION = Section("names", measure_name_lookups, ALL_HOME_SIZES)
VOICE_SECTION = Section("voice", measure_round_trip, (SMALL_HOME_SIZE, LARGE_HOME_SIZE))
