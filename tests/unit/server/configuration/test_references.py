import pytest

from hass_mcp.configuration.references import EntityIdMatcher, find_referenced_entity_ids


def test_entity_id_search_ignores_strings_with_the_same_syntax():
    config = {
        "triggers": [{"trigger": "light.turned_on", "target": {"entity_id": "light.a, light.b"}}],
        "if": "{{ states('sensor.c') and states.sensor.d.state and trigger.to_state and 'sensor.n' ~ n }}",
        "then": [{"action": "light.turn_on", "data": {"file": "image.png.bak", "host": "example.com"}}],
        "entities": {"switch.e": "on"},
    }
    assert find_referenced_entity_ids(config) == {"light.a", "light.b", "sensor.c", "sensor.d", "switch.e"}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("light.a, light.a_2,light.a", "light.b, light.a_2,light.b"),
        (
            "{{ states.light.a.state }} {{ states.light.ab }}",
            "{{ states.light.b.state }} {{ states.light.ab }}",
        ),
        (
            "{{ states.light['a'] }} {{ states['light.a'] }}",
            "{{ states.light['b'] }} {{ states['light.b'] }}",
        ),
        ("/history?entity_id=light.a", "/history?entity_id=light.b"),
        ("请打开light.a吧", "请打开light.b吧"),
        ("spotlight.a my_light.a /local/light.a.png light.a-b", None),
    ],
)
def test_replace_id_replaces_only_complete_ids(old, new):
    config = {"x": old, "action": "light.a"}
    assert EntityIdMatcher("light.a").replace_id(config, "light.b") == config | {"x": new or old}


@pytest.mark.parametrize(
    "config",
    [
        {"condition": ["{{ 'sensor.old' is has_value }}"]},
        {"use_blueprint": {"input": {"action": "sensor.old", "trigger": ["sensor.old"]}}},
        {"variables": {"event": "sensor.old"}},
    ],
)
def test_replace_id_handles_templates_and_variables_under_operation_keys(config):
    assert EntityIdMatcher("sensor.old").find_paths(config)
    assert str(EntityIdMatcher("sensor.old").replace_id(config, "sensor.new")) == str(config).replace(
        "old", "new"
    )
