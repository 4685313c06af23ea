import pytest

from addon_core.entity_ids import find_entity_ids, is_valid_entity_id, remove_entity_ids


@pytest.mark.parametrize("entity_id", ["light.a", "binary_sensor.1st_floor", "light." + "a" * 249])
def test_well_formed_entity_id_is_valid(entity_id):
    assert is_valid_entity_id(entity_id)


@pytest.mark.parametrize(
    "entity_id", ["light", "light._a", "light.a_", "light.a__b", "Light.a", "light.a\n", "light." + "a" * 250]
)
def test_malformed_entity_id_is_invalid(entity_id):
    assert not is_valid_entity_id(entity_id)


def test_entity_ids_are_found_in_template():
    assert find_entity_ids("{{ states('lock.door') }}, light.2 at 1.5") == ["lock.door", "light.2"]


def test_removing_entity_ids_retains_numbered_abbreviation():
    assert remove_entity_ids("no.2 light.desk").split() == ["no.2"]
