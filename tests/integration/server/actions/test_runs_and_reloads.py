"""Runs and reloads that Home Assistant reports as successful although they failed."""

import json

import pytest

from tests.support.home_assistant.process import HomeAssistant
from tests.support.programs import Programs

FAILING_STEP = {"action": "switch.turn_on", "target": {"entity_id": "switch.failing"}}
SEQUENCES = {
    "device_error": [FAILING_STEP],
    "missing_action": [{"action": "notify.nobody"}],
    "late_error": [{"delay": 0.05}, FAILING_STEP],
    "error_stop": [{"stop": "Tank is empty", "error": True}],
    "wait_timeout": [{"wait_template": "{{ false }}", "timeout": 0.01, "continue_on_timeout": False}],
    "plain_stop": [{"stop": "Nothing to do"}],
    "ignored_error": [FAILING_STEP | {"continue_on_error": True}],
    "false_condition": [{"condition": "template", "value_template": "{{ false }}"}, FAILING_STEP],
}
TRIGGERS = [{"trigger": "event", "event_type": "never"}]
RESET_STEPS = [
    {"action": "utility_meter.reset", "target": {"entity_id": ["sensor.plain_meter", "light.porch"]}}
]
PACKAGE = {
    "script": {name: {"sequence": sequence} for name, sequence in SEQUENCES.items()},
    "automation": [
        *(
            {"id": name, "alias": name, "triggers": TRIGGERS, "actions": sequence}
            for name, sequence in SEQUENCES.items()
        ),
        {"id": "reset_meter", "alias": "reset_meter", "triggers": TRIGGERS, "actions": RESET_STEPS},
        {"alias": "no_id", "triggers": TRIGGERS, "actions": [FAILING_STEP]},
    ],
    "utility_meter": {"plain_meter": {"source": "sensor.energy_total", "unique_id": "plain_meter"}},
}
FLAKY_INTEGRATION = """
from homeassistant.exceptions import ConfigEntryError

async def async_setup_entry(hass, entry):
    if hass.states.get("sensor.flaky_fault"):
        raise ConfigEntryError("The hub rejected the key")
    return True

async def async_unload_entry(hass, entry):
    return True
"""
FLAKY_CONFIG_FLOW = """
from homeassistant.config_entries import ConfigFlow

class FlakyFlow(ConfigFlow, domain="flaky"):
    async def async_step_user(self, user_input=None):
        return self.async_create_entry(title="Flaky hub", data={})
"""
FILES = {
    "packages/runs.yaml": json.dumps(PACKAGE),
    "custom_components/flaky/__init__.py": FLAKY_INTEGRATION,
    "custom_components/flaky/config_flow.py": FLAKY_CONFIG_FLOW,
    "custom_components/flaky/manifest.json": json.dumps(
        {"domain": "flaky", "name": "Flaky", "version": "1.0.0", "config_flow": True}
    ),
}


@pytest.fixture(scope="module")
async def hass(anyio_backend, tmp_path_factory):
    """An instance of its own, because these tests break its configuration."""
    async with HomeAssistant(tmp_path_factory.mktemp("runs-hass"), files=FILES) as instance:
        await instance.expose_entities("script.device_error")
        yield instance


@pytest.fixture(scope="module")
def hass_programs(hass, tmp_path_factory, log_dir):
    return Programs(hass, None, tmp_path_factory.mktemp("runs-programs"), log_dir)


@pytest.fixture(scope="module")
async def operator(anyio_backend, hass_programs):
    async with hass_programs.run_server() as client:
        yield client


@pytest.fixture
def extra_package(hass):
    path = hass.config_dir / "packages/extra.yaml"
    yield path
    path.unlink()


def make_arguments(action, **data):
    domain, service = action.split(".")
    return {"domain": domain, "service": service, "data": data}


@pytest.mark.parametrize("action", ["automation.trigger", "script.turn_on"])
@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("device_error", "The device did not answer"),
        ("missing_action", "notify.nobody"),
        ("late_error", "The device did not answer"),
        ("error_stop", "Tank is empty"),
        ("wait_timeout", "/0"),
    ],
)
async def test_failed_run_is_reported_with_cause(operator, action, name, cause):
    entity_id = f"{action.partition('.')[0]}.{name}"
    error = await operator.call_failing_tool(
        "call_service_tool", **make_arguments(action, entity_id=entity_id)
    )
    assert error["affected_entities"][0]["outcome"] == "failed"
    assert cause in error["error"]


@pytest.mark.parametrize("domain", ["automation", "script"])
@pytest.mark.parametrize("name", ["plain_stop", "ignored_error", "false_condition"])
async def test_run_that_ends_as_written_is_changed(operator, domain, name):
    reply = await operator.call_tool("entity_action", entity_id=f"{domain}.{name}", action="run")
    assert reply["entities"][0]["outcome"] == "changed"


@pytest.mark.parametrize(
    "arguments",
    [
        make_arguments("script.error_stop"),
        make_arguments("script.toggle", entity_id="script.device_error"),
        make_arguments("automation.trigger", entity_id="automation.fan_when_hot", skip_condition=False),
    ],
)
async def test_other_ways_to_start_failing_run_are_reported(operator, arguments):
    error = await operator.call_failing_tool("call_service_tool", **arguments)
    assert error["affected_entities"][0]["outcome"] == "failed"


async def test_run_without_trace_is_sent_not_changed(operator):
    reply = await operator.call_tool("entity_action", entity_id="automation.no_id", action="run")
    assert reply["entities"][0]["outcome"] == "sent"


async def test_failed_run_at_level_home_quotes_no_trace(hass_programs):
    async with hass_programs.run_server({"HASS_MCP_ACCESS": "home"}) as client:
        error = await client.call_failing_tool("entity_action", entity_id="script.device_error", action="on")
    assert error["entities"][0]["outcome"] == "failed"
    assert "switch" not in str(error)


async def test_config_entry_reload_reports_state_of_entry(hass, operator):
    flow = await hass.send_request("POST", "/api/config/config_entries/flow", {"handler": "flaky"})
    arguments = make_arguments("homeassistant.reload_config_entry", entry_id=flow["result"]["entry_id"])
    await hass.set_state("sensor.flaky_fault", "on")
    error = await operator.call_failing_tool("call_service_tool", **arguments)
    assert "setup_error" in error["error"]
    assert "The hub rejected the key" in error["error"]
    await hass.remove_state("sensor.flaky_fault")
    assert (await operator.call_tool("call_service_tool", **arguments))["success"]


BROKEN_AUTOMATION = {"automation": [{"id": "broken", "alias": "broken", "triggers": TRIGGERS, "acton": []}]}


@pytest.mark.parametrize(
    ("action", "package", "cause"),
    [
        ("automation.reload", BROKEN_AUTOMATION, "automation.broken"),
        ("script.reload", {"script": {"broken": {"sequence": [{"dely": 1}]}}}, "script.broken"),
        ("input_number.reload", {"input_number": {"broken": {"min": 1, "max": 2, "stp": 1}}}, "stp"),
        ("template.reload", {"template": [{"sensor": [{"name": "Broken", "stat": "1"}]}]}, "stat"),
        ("scene.reload", {"scene": [{"name": "Broken", "entites": {}}]}, "entit"),
        ("homeassistant.reload_all", BROKEN_AUTOMATION, "automation.broken"),
    ],
)
async def test_reload_fails_until_invalid_item_is_removed(operator, extra_package, action, package, cause):
    extra_package.write_text(json.dumps(package))
    for _ in range(2):
        error = await operator.call_failing_tool("call_service_tool", **make_arguments(action))
        assert cause in str(error)
    extra_package.write_text("{}")
    assert (await operator.call_tool("call_service_tool", **make_arguments(action)))["success"]


async def test_integration_service_reaches_entity_outside_its_target_filter(hass, operator):
    await hass.call_service("utility_meter", "calibrate", entity_id="sensor.plain_meter", value="7")
    arguments = make_arguments("utility_meter.reset", entity_id="sensor.plain_meter")
    reply = await operator.call_tool("call_service_tool", **arguments)
    assert reply["affected_entities"][0]["outcome"] == "changed"
    assert await hass.get_value("sensor.plain_meter") == "0"


async def test_diagnosis_warns_only_about_target_that_service_cannot_affect(operator):
    reply = await operator.call_tool("diagnose_automation", automation="automation.reset_meter")
    assert "light.porch" in str(reply["problems"])
    assert "sensor.plain_meter" not in str(reply["problems"])


async def test_integration_service_refuses_entity_of_another_integration(operator):
    arguments = make_arguments("utility_meter.reset", entity_id="sensor.energy_total")
    assert (await operator.call_failing_tool("call_service_tool", **arguments))["code"] == "unsupported"
