import pytest
from mcp import MCPError, types


async def read_resource(client, uri):
    return (await client.session.read_resource(uri)).contents[0].text


async def test_entities_resource_lists_all_entities_and_total(ha, client):
    text, states = await read_resource(client, "hass://entities"), await ha.get_states()
    assert f"Total: {len(states)}." in text
    assert all(f"- {entity_id}: " in text for entity_id in states)


@pytest.mark.parametrize(
    ("uri", "expected"),
    [
        ("hass://entities/sensor.wo_shi_temperature", "- state: 22.5"),
        ("hass://entities/light.porch/detailed", "- supported_features: 0"),
        ("hass://entities/domain/climate/", "- climate.wohnzimmer: heat (Heizung, Wohnzimmer)"),
        ("hass://search/%E5%AE%A2%E5%8E%85/20", "light.ke_ting_ceiling"),
        ("hass://search/客厅/20", "light.ke_ting_ceiling"),
        ("hass://search/K%C3%BCche/20", "switch.kaffeemaschine"),
        ("hass://search/living%20room/1", "Showing 1;"),
    ],
)
async def test_resource_contains_expected_text(ha, client, uri, expected):
    assert expected in await read_resource(client, uri)


@pytest.mark.parametrize(
    "uri", ["hass://entities/light.nope", "hass://nope", "hass://search/a/many", "hass://entities/../x"]
)
async def test_invalid_uri_returns_invalid_params(client, uri):
    with pytest.raises(MCPError) as raised:
        await read_resource(client, uri)
    assert raised.value.error.code == types.INVALID_PARAMS


@pytest.mark.parametrize(
    ("argument", "partial_value", "expected"),
    [
        ("entity_id", "light.por", "light.porch"),
        ("entity_id", "阅读", "light.ke_ting_floor_lamp"),
        ("domain", "cl", "climate"),
        ("automation_id", "日落", "automation.ri_luo_kai_deng"),
    ],
)
async def test_completion_ranks_expected_value_first(client, argument, partial_value, expected):
    reference = types.ResourceTemplateReference(uri="hass://entities/{entity_id}")
    result = await client.session.complete(reference, {"name": argument, "value": partial_value})
    assert result.completion.values[0] == expected
