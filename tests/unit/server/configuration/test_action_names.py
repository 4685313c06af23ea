import pytest

from hass_mcp.configuration.action_names import ActionNameResolver

CONFIG = {
    "fields": {"requested": {}},
    "variables": {
        "Channel": "notify.Phone",
        "requested": "notify.default",
        "prefix": "notify.mobile_app_",
        "derived": "{{ prefix }}{{ trigger.id }}",
        "by_name": {"a": "notify.a", "b": "notify.b"},
        "rendered_list": "{{ ['light.turn_on', 'light.turn_off'] }}\n",
        "circular": "{{ circular }}",
        "response": "notify.a",
    },
    "sequence": [
        {
            "if": [],
            "then": [{"variables": {"twice": "fan.turn_on"}}],
            "else": {"variables": {"twice": "a.b"}},
        },
        {"action": "a.b", "response_variable": "response", "data": {"variables": {"payload": "a.b"}}},
        {"repeat": {"for_each": [{"name": "notify.c", "text": "{{ now() }}"}], "sequence": []}},
    ],
}


@pytest.mark.parametrize(
    ("template", "expected_results"),
    [
        ("{{ Channel }}", {"notify.phone"}),
        ("{{ derived | trim }}", {"notify.mobile_app_*"}),
        ("{{ prefix + who }}", {"notify.mobile_app_*"}),
        ("{{ twice }}", {"fan.turn_on", "a.b"}),
        ("{{ by_name.a }}", {"notify.a"}),
        ("{{ by_name.get(who, 'notify.z') }}", {"notify.a", "notify.b", "notify.z"}),
        ("{{ rendered_list[index] }}", {"light.turn_on", "light.turn_off"}),
        ("{{ repeat.item.name }}", {"notify.c"}),
        ("{% set a = 'fan' %}\n{% if b %} {{ a }}.toggle {% endif %}", {"fan.toggle", ""}),
        ("{{ iif(a, 'a.b', 'c.d') }}", {"a.b", "c.d"}),
        ("{{ 'notify.%s' | format(a) }}", {"notify.*"}),
    ],
)
def test_template_resolves_to_its_possible_results(template, expected_results):
    results = ActionNameResolver(CONFIG).resolve_template(template)
    assert {text.prefix + ("" if text.is_complete else "*") for text in results} == expected_results


@pytest.mark.parametrize(
    "template",
    [
        "{{ requested }}",
        "{{ undefined }}",
        "{{ circular }}",
        "{{ response }}",
        "{{ payload }}",
        "{{ Channel[7:] }}",
        "{{ Channel | replace('notify', 'hassio') }}",
        "{% set Channel = trigger.id %}{{ Channel }}",
        "{% set Channel, b = trigger.id %}{{ Channel }}",
        "{% for Channel in a %}{{ Channel }}{% endfor %}",
        "{{ broken",
        "{{ " + "(" * 5000 + " }}",
    ],
    ids=lambda template: template[:50],
)
def test_template_with_a_runtime_value_can_render_any_action(template):
    assert ("", False) in ActionNameResolver(CONFIG).resolve_template(template)
