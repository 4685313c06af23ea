"""Redaction hides secrets, keeps ordinary text, and does not confirm a guessed password."""

import pytest

from tests.support.polling import wait_until

PIN, WRONG_PIN = "7395", "7396"


@pytest.fixture
async def password_entity(ha):
    await ha.set_state("input_text.guessed_pin", PIN, mode="password")
    yield
    await ha.remove_state("input_text.guessed_pin")


@pytest.mark.usefixtures("password_entity")
@pytest.mark.parametrize(
    ("tool", "argument", "template"),
    [
        ("get_entity", "entity_id", "%s"),
        ("get_status", "name", "door %s"),
        ("get_history", "entity_id", "sensor.%s"),
        ("get_version", "%s", "x"),
        ("render_template", "template", "{{ %s }}"),
        ("render_template", "template", "{{ 'number %s' | int }}"),
        ("get_error_log", "search_term", "opened with %s"),
    ],
)
async def test_right_and_wrong_guess_get_equivalent_replies(ha, client, tool, argument, template):
    await ha.write_log(f"Opened with {PIN}")
    await wait_until(lambda: f"Opened with {PIN}" in ha.log_file.read_text())
    replies = []
    for guess in (PIN, WRONG_PIN):
        arguments = {argument.replace("%s", guess): template.replace("%s", guess)}
        result = await client.call_tool_raw(tool, **arguments)
        replies.append(result.content[0].text.replace(guess, "GUESS"))
    assert replies[0] == replies[1]


@pytest.mark.usefixtures("password_entity")
async def test_stored_guess_is_read_back_unchanged_at_level_home(home_client):
    target = {"entity_id": "todo.shopping"}
    await home_client.call_tool(
        "call_service_tool", domain="todo", service="add_item", data=target | {"item": f"Guess {PIN}"}
    )
    items = await home_client.call_tool_text(
        "call_service_tool", domain="todo", service="get_items", data=target
    )
    assert f"Guess {PIN}" in items
    assert f"Guess {PIN}" in await home_client.call_tool_text("get_status", name="todo.shopping")


@pytest.mark.usefixtures("password_entity")
async def test_template_that_enumerates_numbers_is_not_redacted(client):
    reply = await client.call_tool("render_template", template="{{ range(7390, 7400) | join(' ') }}")
    assert reply["result"].split() == [str(number) for number in range(7390, 7400)]


@pytest.mark.usefixtures("password_entity")
async def test_dry_run_diff_quotes_callers_text_unchanged(client):
    config = {"alias": f"Guess {PIN}", "sequence": [{"delay": 1}]}
    text = await client.call_tool_text("save_config", kind="script", config=config, dry_run=True)
    assert f"alias: Guess {PIN}" in text
    assert "***" not in text


async def test_attributes_and_state_are_redacted_on_ingest(ha, client):
    ordinary = {"picture": "/local/private_photos/a.jpg", "address": [{"text": "Postal code: 10115"}]}
    secret = {
        "door_code": ["12", "34"],
        "streams": [1, "rtsp://me:p@ss@host/"],
        "log": [{"text": "PIN: 1234"}],
    }
    await ha.set_state("sensor.redacted", "http://host/?api-key=abc", ordinary | secret)
    reply = await client.call_tool("get_entity", entity_id="sensor.redacted", detailed=True)
    await ha.remove_state("sensor.redacted")
    assert reply["state"] == "http://host/?api-key=***"
    assert reply["attributes"] == ordinary | {
        "door_code": ["***", "***"],
        "streams": [1, "rtsp://me:***@host/"],
        "log": [{"text": "PIN: ***"}],
    }


async def test_resources_contain_no_control_characters(ha, client):
    await ha.set_state("sensor.escape", "a\x07", {"friendly_name": "A\x1b[2J\u202eB\x9b", "b\x08": ["\x7f"]})
    for uri in ("hass://entities/domain/sensor", "hass://entities/sensor.escape/detailed"):
        text = (await client.session.read_resource(uri)).contents[0].text
        assert "sensor.escape" in text
        assert text.replace("\n", "").isprintable()
    await ha.remove_state("sensor.escape")
