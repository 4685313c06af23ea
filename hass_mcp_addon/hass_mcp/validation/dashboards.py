"""Check the cards that an edit of a dashboard adds or changes."""

from addon_core.json_tree import JsonObject, dump_json
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.configuration.cards import CUSTOM_PREFIX, CardChecker
from hass_mcp.configuration.dashboard_validation import find_new_elements
from hass_mcp.configuration.problems import reject_new_errors
from hass_mcp.hass.api.collections import DASHBOARD_RESOURCES
from hass_mcp.validation.references import describe_missing_entities


async def validate_cards(client: ScopedClient, config: JsonObject, before: JsonObject) -> list[str]:
    """Raise for a new card that cannot render, and return warnings."""
    new_elements = find_new_elements(config, before)
    new_cards = new_elements[0]
    checker = await create_card_checker(client, load_resources=CUSTOM_PREFIX in dump_json(new_cards))
    problems = [*checker.check_card(card) for card in new_cards]
    old_cards = find_new_elements(before, config)[0] if problems else []
    warnings = reject_new_errors(problems, [*checker.check_card(card) for card in old_cards])
    return describe_missing_entities(client, new_elements) + warnings


async def create_card_checker(client: ScopedClient, *, load_resources: bool) -> CardChecker:
    """Return a checker for this instance. Only custom cards need `load_resources`."""
    resources = await client.api.collections.list_items(DASHBOARD_RESOURCES) if load_resources else []
    return CardChecker(client.config["version"], [resource["url"] for resource in resources])
