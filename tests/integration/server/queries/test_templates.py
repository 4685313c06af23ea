import pytest

from tests.support.home_assistant.process import WIFI_PASSWORD


async def test_result_keeps_its_json_type(read_only_client):
    template = "{{ [states('sensor.wo_shi_temperature') | float * factor, '客厅'] }}"
    reply = await read_only_client.call_tool("render_template", template=template, variables='{"factor": 2}')
    assert reply == {"result": [45.0, "客厅"]}


async def test_warning_is_returned_with_result(client):
    reply = await client.call_tool("render_template", template="a{{ nope }}")
    assert reply == {"result": "a", "warnings": ["'nope' is undefined"]}


@pytest.mark.parametrize(
    ("template", "reason"),
    [
        ("{{ 1 +", "TemplateSyntaxError"),
        ("{{ 1 / 0 }}", "division by zero"),
        ("{{ nope.more }}", "'nope' is undefined"),
        ("{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}", "execution time"),
        ("x" * 100_001, "at most 100,000"),
    ],
    ids=["syntax", "arithmetic", "undefined", "endless", "long"],
)
async def test_invalid_template_error_names_cause(client, template, reason):
    error = await client.call_failing_tool("render_template", template=template)
    assert error["code"] == "invalid_input"
    assert reason in error["error"]


@pytest.mark.parametrize(
    "template",
    [
        "{{ states('text.wifi_password') }}",
        "{{ states('text.wifi_password') | upper | float }}",
        "{{ states('text.wifi_' ~ 'password') | upper }}",
        "{{ states.text | map(attribute='state') | map('upper') | list }}",
        "{{ states | selectattr('domain', 'eq', 'text') | map(attribute='state') | list }}",
        "{{ state_attr('camera.demo_camera', 'access_token') | upper }}",
        "{{ states.camera.demo_camera.attributes }}",
    ],
)
async def test_secrets_are_withheld(ha, client, template):
    text = (await client.call_tool_text("render_template", template=template)).lower()
    assert "***" in text
    assert WIFI_PASSWORD not in text
    assert await ha.get_value("camera.demo_camera", "access_token") not in text
