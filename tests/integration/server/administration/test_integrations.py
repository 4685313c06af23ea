from functools import partial
from pathlib import Path

import pytest

from tests.support.home_assistant.process import CONFIGURATION_DIRECTORY, HomeAssistant
from tests.support.polling import wait_until
from tests.support.programs import Programs

COMPONENT_DIRECTORY = Path(__file__).with_name("cloud_lamp")
PASSWORD = "right-horse-7731"
LOGIN = {"type": "account", "username": "ann", "login_phrase": PASSWORD, "room": "attic"}
# The built-in `otp` needs a library that the test home lacks. This one has the same first form.
OTP_FILES = {
    "custom_components/otp/manifest.json": '{"domain":"otp","name":"O","version":"1.0.0","config_flow":true}',
    "custom_components/otp/__init__.py": "async def async_setup_entry(hass, entry): return True",
    "custom_components/otp/config_flow.py": """
import probatio
from homeassistant.config_entries import ConfigFlow

class Flow(ConfigFlow, domain="otp"):
    async def async_step_user(self, user_input=None):
        if user_input and "horse" in user_input["token"]:
            return self.async_create_entry(title=user_input["name"], data=user_input)
        schema = {probatio.Optional(probatio.Secret("token")): str, probatio.Required("name"): str}
        return self.async_show_form(step_id="user", data_schema=probatio.Schema(schema))
""",
}


@pytest.fixture(scope="module")
async def hass(anyio_backend, tmp_path_factory):
    files = {
        f"custom_components/cloud_lamp/{path.relative_to(COMPONENT_DIRECTORY)}": path.read_text()
        for path in COMPONENT_DIRECTORY.rglob("*.*")
        if path.suffix in (".py", ".json")
    }
    files["configuration.yaml"] = (
        CONFIGURATION_DIRECTORY / "configuration.yaml"
    ).read_text() + "cloud_lamp:\n"
    files |= OTP_FILES
    async with HomeAssistant(tmp_path_factory.mktemp("flows"), language="de", files=files) as instance:
        yield instance


@pytest.fixture(scope="module")
def output_directory(tmp_path_factory):
    """The server's change files, log and replies."""
    return tmp_path_factory.mktemp("output")


@pytest.fixture(scope="module")
async def admin(hass, tmp_path_factory, output_directory):
    programs = Programs(hass, None, tmp_path_factory.mktemp("programs"), output_directory)
    async with programs.run_server({"HASS_MCP_BACKUP_DIR": output_directory / "changes"}) as client:
        yield client


@pytest.fixture
async def configure(anyio_backend, admin, hass, output_directory):
    """Call `configure_integration`. Afterwards, remove the entries and search the output for passwords."""
    yield partial(admin.call_tool, "configure_integration")
    for entry in await list_entries(hass):
        await hass.send_request("DELETE", f"/api/config/config_entries/entry/{entry['entry_id']}")
    for path in output_directory.rglob("*"):
        assert not path.is_file() or "horse" not in path.read_text(), path


@pytest.fixture
def configure_failing(admin):
    return partial(admin.call_failing_tool, "configure_integration")


async def list_entries(hass):
    return await hass.send_command("config_entries/get", domain="cloud_lamp")


async def get_options(hass, entry_id):
    return (await hass.send_request("GET", f"/api/diagnostics/config_entry/{entry_id}"))["data"]["options"]


async def test_integration_is_added_step_by_step_with_labels_in_the_home_language(
    admin, hass, configure, configure_failing
):
    menu = await configure(action="add", domain="Cloud Lamp")
    assert menu["types"] == {"account": "Mit Konto", "browser": "Im Browser", "search": "search"}
    flow_id = menu["flow_id"]
    form = await configure(flow_id=flow_id, data={"type": "account"})
    assert {"name": "login_phrase", "label": "Passwort", "type": "password", "required": True} in form[
        "fields"
    ]
    error = await configure_failing(flow_id=flow_id, data={"username": "ann", "login_phrase": "wrong-horse"})
    assert error["errors"] == {"base": "*** ist falsch"}
    form = await configure(action="continue", flow_id=flow_id, data={"login_phrase": PASSWORD})
    assert form["fields"][0]["choices"] == {"1": "Hall", "2": "Attic"}
    added = await configure(flow_id=flow_id, data={"room": "2"})
    assert (added["title"], added["state"]) == ("ann", "loaded")
    assert (await configure_failing(flow_id=flow_id))["code"] == "not_found"
    undone = await admin.call_tool("undo_change", change_id=added["change_id"])
    assert await list_entries(hass) == []
    assert (await admin.call_failing_tool("undo_change", change_id=undone["change_id"]))["code"] == "conflict"


async def test_dry_run_adds_nothing_and_failed_setup_is_reported(hass, configure, configure_failing):
    await configure(action="add", domain="cloud_lamp", data=LOGIN, dry_run=True)
    assert await list_entries(hass) == []
    added = await configure(action="add", domain="cloud_lamp", data=LOGIN | {"username": "offline"})
    assert (added["state"], added["reason"]) == ("setup_retry", "The cloud is down")
    assert (await configure_failing(action="reload", domain="cloud_lamp"))["state"] == "setup_retry"


async def test_external_step_needs_a_browser_and_can_be_cancelled(configure, configure_failing):
    step = await configure(action="add", domain="cloud_lamp", data={"type": "browser"})
    assert step["needs_browser"]
    await configure(action="cancel", flow_id=step["flow_id"])
    assert (await configure_failing(flow_id=step["flow_id"]))["code"] == "not_found"


async def test_options_keep_omitted_fields_and_credentials_through_an_undo(
    admin, hass, configure, configure_failing
):
    entry_id = (await configure(action="add", domain="cloud_lamp", data=LOGIN))["entry_id"]
    stream = "rtsp://ann:stream-horse@127.0.0.1/live"
    credentials = {"login_phrase": PASSWORD, "stream": stream}
    assert (
        "confirm" in (await configure_failing(action="options", entry_id=entry_id, data=credentials))["error"]
    )
    await configure(action="options", entry_id=entry_id, data=credentials, confirm=True)
    before = {"interval": 30, "stream": stream, "password": PASSWORD}

    data = {"interval": "60", "note": "hi"}
    assert (
        "+interval: 60"
        in (await configure(action="options", entry_id=entry_id, data=data, dry_run=True))["diff"]
    )
    error = await configure_failing(action="options", entry_id=entry_id, data={"interval": 1})
    assert list(error["errors"]) == ["interval"]
    assert await get_options(hass, entry_id) == before
    form = await configure(action="options", entry_id=entry_id)
    changed = await configure(flow_id=form["flow_id"], data=data)
    assert await get_options(hass, entry_id) == before | {"interval": 60, "note": "hi"}
    diagnostics = (await configure(action="diagnostics", entry_id=entry_id))["diagnostics"]
    assert (diagnostics["username"], diagnostics["cloud"]) == ("ann", {"sessionKey": "***"})
    await admin.call_tool("undo_change", change_id=changed["change_id"])
    assert await get_options(hass, entry_id) == before


async def test_integration_is_disabled_with_undo_and_removed_only_with_confirm(
    admin, hass, configure, configure_failing
):
    await configure(action="add", domain="cloud_lamp", data=LOGIN)
    disabled = await configure(action="disable", entry_id="Ann")
    assert (await list_entries(hass))[0]["disabled_by"] == "user"
    await admin.call_tool("undo_change", change_id=disabled["change_id"])
    assert (await configure(action="enable", domain="cloud_lamp"))["unchanged"]
    assert (await configure(action="reload", domain="cloud_lamp"))["state"] == "loaded"
    await configure_failing(action="remove", domain="cloud_lamp")
    await configure(action="remove", domain="cloud_lamp", confirm=True, dry_run=True)
    assert await list_entries(hass)
    await configure(action="remove", domain="cloud_lamp", confirm=True)
    assert await list_entries(hass) == []


async def test_discovery_and_reauthentication_are_listed_and_completed(admin, hass, configure):
    async def get_section(name):
        return (await admin.call_tool("list_integrations", domain="cloud_lamp")).get(name)

    await hass.call_service("cloud_lamp", "discover_lamp")
    [discovery] = await wait_until(lambda: get_section("discovered"))
    assert discovery["name"] == "Hall lamp"
    entry_id = (await configure(action="continue", flow_id=discovery["flow_id"]))["entry_id"]
    await hass.call_service("cloud_lamp", "expire_login", entry_id=entry_id)
    [pending] = await wait_until(lambda: get_section("needs_reauthentication"))
    assert pending["entry_id"] == entry_id
    assert (await configure(action="reauthenticate", entry_id=entry_id, data={"login_phrase": PASSWORD}))[
        "success"
    ]
    assert await get_section("needs_reauthentication") is None


async def test_repair_is_described_ignored_with_undo_and_fixed_only_with_confirm(
    admin, hass, configure, configure_failing
):
    async def get_repair():
        repairs = (await admin.call_tool("get_health"))["repairs"]
        return next((repair for repair in repairs if repair["id"] == "cloud_lamp/hall"), None)

    await hass.call_service("cloud_lamp", "create_issue", issue_id="hall")
    repair = await get_repair()
    assert (repair["description"], repair["fixable"]) == ("Firmware 1.2 wird ersetzt.", True)
    ignored = await configure(action="ignore_repair", repair_id=repair["id"])
    assert await get_repair() is None
    await admin.call_tool("undo_change", change_id=ignored["change_id"])
    step = await configure(action="fix_repair", repair_id="hall")
    assert step["description"] == repair["description"]
    await configure_failing(action="continue", flow_id=step["flow_id"])
    assert await get_repair() == repair
    assert (await configure(action="fix_repair", repair_id=repair["id"], confirm=True))["success"]
    assert await get_repair() is None


async def test_dangerous_action_in_a_flow_is_refused(configure_failing):
    data = {"type": "button", "name": "Stop", "press": [{"action": "homeassistant.stop"}]}
    assert (await configure_failing(action="add", domain="template", data=data))["code"] == "refused"


async def test_form_after_a_progress_step_is_shown_and_not_submitted(hass, configure):
    step = await configure(action="add", domain="cloud_lamp", data={"type": "search"})
    assert step["step"] == "search"
    assert (await configure(action="continue", flow_id=step["flow_id"]))["step"] == "confirm"
    assert await list_entries(hass) == []
    assert (await configure(action="continue", flow_id=step["flow_id"]))["success"]


async def test_helper_with_a_credential_is_created_and_removed_only_with_confirm(admin, configure):
    config = {"name": "Bank", "token": PASSWORD}
    await admin.call_tool("save_config", kind="otp", config=config, dry_run=True)
    created = await admin.call_tool("save_config", kind="otp", config=config)
    error = await admin.call_failing_tool("delete_config", kind="otp", id="Bank")
    assert error["entry_id"] == created["id"]
    await configure(action="remove", entry_id=created["id"], confirm=True)
    assert (await admin.call_tool("get_config", kind="otp"))["items"] == []


async def test_options_in_two_forms_are_changed_in_one_call_and_undone(admin, configure):
    async def get_values():
        first = await configure(action="options", domain="demo")
        second = await configure(action="continue", flow_id=first["flow_id"])
        await configure(action="cancel", flow_id=first["flow_id"])
        return {field["name"]: field["value"] for field in first["fields"] + second["fields"]}

    before = await get_values()
    data = {"int": 3, "string": "neu"}
    changed = await configure(action="options", domain="demo", data=data)
    assert await get_values() == before | data
    await admin.call_tool("undo_change", change_id=changed["change_id"])
    assert await get_values() == before
