"""The values that Home Assistant substitutes for `!secret` appear in no diagnosis, trace or configuration."""

import pytest

SECRETS = """\
plain: plum pudding
threshold: 8317
chat: 4915770001122
link: https://example.invalid/ping/Zq81
"""
PACKAGE = """\
automation tagged:
  - id: tagged
    alias: Tagged
    triggers: [{trigger: numeric_state, entity_id: sensor.wo_shi_temperature, above: !secret threshold}]
    variables: {address: !secret link}
    actions:
      - event: never
        event_data: {text: "Calling {{ address }}", recipient: !secret chat}
      - action: script.tagged_callee
        data: {text: !secret plain}
      - {condition: numeric_state, entity_id: sensor.wo_shi_temperature, above: !secret threshold}
  - id: tagged_blueprint
    alias: Tagged blueprint
    use_blueprint: {path: tagged.yaml, input: {reason: !secret plain}}
script tagged:
  tagged_callee:
    sequence: [{event: never, event_data: {text: "Got {{ text }}"}}]
  tagged_include:
    sequence: !include ../tagged_steps.yaml
"""
BLUEPRINT = """\
blueprint: {name: Tagged, domain: automation, input: {reason: }}
triggers: [{trigger: event, event_type: never}]
actions: [{stop: !input reason, error: true}]
"""
NEW_FILES = {
    "packages/tagged.yaml": PACKAGE,
    "tagged_steps.yaml": "- {event: never, event_data: {text: !secret plain}}\n",
    "blueprints/automation/tagged.yaml": BLUEPRINT,
}


@pytest.fixture(scope="module", autouse=True)
async def tagged_items(anyio_backend, file_hass):
    async def reload_items():
        for domain in ("script", "automation"):
            await file_hass.call_service(domain, "reload")

    directory = file_hass.config_dir
    original_secrets = (directory / "secrets.yaml").read_text()
    (directory / "secrets.yaml").write_text(original_secrets + SECRETS)
    for path, text in NEW_FILES.items():
        (directory / path).parent.mkdir(parents=True, exist_ok=True)
        (directory / path).write_text(text)
    await reload_items()
    yield
    for path in NEW_FILES:
        (directory / path).unlink()
    (directory / "secrets.yaml").write_text(original_secrets)
    await reload_items()


async def run_and_diagnose(client, entity_id):
    domain = entity_id.partition(".")[0]
    service = "trigger" if domain == "automation" else "turn_on"
    result = await client.call_tool_raw(
        "call_service_tool", domain=domain, service=service, data={"entity_id": entity_id}
    )
    return result.content[0].text + await client.call_tool_text("diagnose_automation", automation=entity_id)


async def test_diagnosis_without_runs_redacts_the_tagged_trigger_value(file_editor):
    reply = await file_editor.call_tool("diagnose_automation", automation="automation.secretive")
    assert reply["triggers"][0]["above"] == "***"
    assert reply["triggers"][0]["entity_id"] == "sensor.wo_shi_temperature"


async def test_traces_redact_tagged_values_and_their_copies(file_editor):
    text = await run_and_diagnose(file_editor, "automation.tagged")
    text += await file_editor.call_tool_text("diagnose_automation", automation="script.tagged_callee")
    assert [secret for secret in ("plum", "8317", "4915770001122", "Zq81") if secret in text] == []
    assert all(expected in text for expected in ("Calling ***", "Got ***", "is not above ***"))


@pytest.mark.parametrize("entity_id", ["automation.tagged_blueprint", "script.tagged_include"])
async def test_traces_redact_tags_in_blueprint_inputs_and_included_files(file_editor, entity_id):
    text = await run_and_diagnose(file_editor, entity_id)
    assert "plum" not in text
    assert "***" in text


async def test_trace_from_before_an_edit_is_still_redacted(file_editor):
    await run_and_diagnose(file_editor, "automation.tagged")
    patch = [{"op": "add", "path": "/actions/0", "value": {"delay": 0}}]
    saved = await file_editor.call_tool("save_config", kind="automation", id="tagged", patch=patch)
    text = await file_editor.call_tool_text("diagnose_automation", automation="automation.tagged")
    await file_editor.call_tool("undo_change", change_id=saved["change_id"])
    assert "Calling ***" in text
    assert "4915770001122" not in text


async def test_without_the_directory_values_shaped_like_credentials_are_redacted(file_programs):
    async with file_programs.run_server() as client:
        text = await client.call_tool_text("get_config", kind="automation", id="tagged")
        text += await run_and_diagnose(client, "automation.tagged")
    assert [secret for secret in ("4915770001122", "Zq81") if secret in text] == []
    assert "script.tagged_callee" in text
