"""Requests whose input is large, whatever the size of the home."""

import copy
import time
from contextlib import asynccontextmanager
from datetime import UTC, datetime, timedelta

from bench.checks import expect_texts
from bench.comparison import Request, compare_servers
from bench.dataset import INTEGRATIONS, LARGE_HOME_SIZE
from bench.environment import BUILT_IN, HA_MCP, OURS, Environment
from bench.report import WARM_UP_ROUNDS, Timing
from bench.scenarios import Section
from bench.scenarios.requests import GET_LOG_COMMAND, build_dashboard_edit_request, build_shared_calls

CHANGE_COUNT = 20_000
LOG_RECORD_COUNT = 40_000
CARD_COUNT = 1_500
SENSOR_ID = "sensor.past_bulk"
PEAK_VALUE = "1234.5"
LOG_END = datetime.now(UTC)


@asynccontextmanager
async def create_large_inputs(dataset):
    """Create a day of sensor history, a 5 MB log and a large dashboard. Restore the last two on exit."""
    values = [dataset.generate_reading() for _ in range(CHANGE_COUNT)]
    values[dataset.rng.randrange(CHANGE_COUNT)] = PEAK_VALUE
    rows = [(time.time() - 4 * (CHANGE_COUNT - index), value) for index, value in enumerate(values)]
    await dataset.ha.record_history(SENSOR_ID, rows, unit_of_measurement="W")
    original_log = dataset.ha.log_file.read_bytes()
    original_dashboard = copy.deepcopy(dataset.dashboard)
    dataset.ha.log_file.write_text(
        "".join(_format_log_record(dataset, index) for index in range(LOG_RECORD_COUNT))
    )
    for view in dataset.dashboard["views"]:
        view["cards"] = [
            {"type": "tile", "entity": light}
            for light in dataset.rng.choices(dataset.lights, k=CARD_COUNT // 3)
        ]
    yield
    dataset.ha.log_file.write_bytes(original_log)
    dataset.dashboard = original_dashboard
    await dataset.save_dashboard()


def _format_log_record(dataset, index):
    logger = f"homeassistant.components.{dataset.rng.choice(INTEGRATIONS)}.coordinator"
    level = dataset.rng.choices(["ERROR", "WARNING"], [1, 9])[0]
    timestamp = _get_record_time(index).isoformat(" ", "milliseconds")
    return f"{timestamp} {level} (MainThread) [{logger}] Request {index} to node-{index}. timed out\n"


def _get_record_time(index):
    return LOG_END - timedelta(seconds=LOG_RECORD_COUNT - index)


async def build_long_history_request(_dataset, _clients):
    """Request a day of history, whose peak value must be in the reply."""
    start = (datetime.now(UTC) - timedelta(hours=24)).isoformat()
    calls = [
        *build_shared_calls("get_history", entity_id=SENSOR_ID, hours=24),
        (HA_MCP, "ha_get_history", {"entity_ids": SENSOR_ID, "start_time": "24h", "limit": 1000}),
        (
            BUILT_IN,
            "homeassistant__call_action",
            {"action": "recorder.get_history", "data": {"entity_id": SENSOR_ID, "start_time": start}},
        ),
    ]
    baseline = {"type": "history/history_during_period", "start_time": start, "entity_ids": [SENSOR_ID]}
    return Request(
        calls, expect_texts(PEAK_VALUE), (baseline | {"minimal_response": True, "no_attributes": True},)
    )


async def build_log_search_request(dataset, _clients):
    """Search the log for one record."""
    index = dataset.rng.randrange(LOG_RECORD_COUNT)
    calls = [
        *build_shared_calls("get_error_log", search_term=f"node-{index}."),
        (HA_MCP, "ha_get_logs", {"source": "error_log", "search": f"node-{index}."}),
        (
            BUILT_IN,
            "system_log__get_logs",
            {"contains": f"node-{index}.", "start_time": _get_record_time(0).isoformat()},
        ),
    ]
    return Request(calls, expect_texts(f"Request {index} to"), (GET_LOG_COMMAND,))


async def build_log_tail_request(_dataset, _clients):
    """Request the last 50 records of the log."""
    calls = [
        *build_shared_calls("get_error_log", lines=50),
        (HA_MCP, "ha_get_logs", {"source": "error_log", "limit": 50}),
        (
            BUILT_IN,
            "system_log__get_logs",
            {"start_time": _get_record_time(LOG_RECORD_COUNT - 50).isoformat(), "limit": 60},
        ),
    ]
    return Request(
        calls,
        expect_texts(f"Request {LOG_RECORD_COUNT - 1} to"),
        (GET_LOG_COMMAND | {"headers": {"Range": "bytes=-8000"}},),
    )


REQUESTS = {
    "20,000 changes": build_long_history_request,
    "search a 5 MB log": build_log_search_request,
    "end of a 5 MB log": build_log_tail_request,
    "edit 1,500 cards": build_dashboard_edit_request,
}


async def measure_large_inputs(dataset, options, report):
    """Compare the servers on `REQUESTS`, then time ours through the bridge."""
    async with create_large_inputs(dataset):
        async for _ in compare_servers(REQUESTS, "Large inputs", dataset, options, report):
            pass
        async with Environment(dataset.ha) as environment:
            clients = {
                OURS: await environment.start_bridge("full"),
                HA_MCP: await environment.connect(HA_MCP, "stdio"),
            }
            for name in filter(options.is_selected, REQUESTS):
                timing = Timing(f"{name}, through the bridge")
                for _ in range(WARM_UP_ROUNDS + options.rounds):
                    request = await REQUESTS[name](dataset, clients)
                    _, tool, arguments = request.calls[0]
                    await timing.add_reply(await clients[OURS].call_tool(tool, arguments), request.is_correct)
                report.require_correct(timing)
                report.add_row("Large inputs through the bridge (ms)", {"Request": name, OURS: timing})


SECTION = Section("large", measure_large_inputs, (LARGE_HOME_SIZE,), order=2)
