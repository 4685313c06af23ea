"""Check dashboard cards against what Home Assistant's frontend can render."""

import re
import tomllib
from collections.abc import Collection, Iterator
from functools import cache
from importlib.resources import files
from typing import Any

from addon_core.json_tree import JsonObject, JsonPath
from addon_core.suggestions import format_suggestion
from hass_mcp.configuration.dashboard import get_list
from hass_mcp.configuration.problems import Problem, Severity, quote_value

CUSTOM_PREFIX = "custom:"

_GENERIC_NAME_PARTS = frozenset({"card", "cards", "custom", "ha", "hass", "hui", "lovelace"})
_COMMON_TYPES = "tile, entities, button, markdown, gauge, thermostat, history-graph or vertical-stack"


class CardChecker:
    """Checks cards for one Home Assistant `version` with the resources at `resource_urls`."""

    def __init__(self, version: str, resource_urls: Collection[str]) -> None:
        self._data = _load_card_data()
        self._types = {*self._data["other_types"], *self._data["required_keys"]}
        release = [int(number) for number in re.findall(r"\d+", version)[:2]]
        self._may_have_new_types = release > self._data["frontend_version"]
        self._resource_text = " ".join(resource_urls).lower()

    def check_card(self, card: Any, path: JsonPath = ()) -> Iterator[Problem]:
        """Yield the problems of `card` and its nested cards. A custom card may have any content."""
        card_type = card.get("type") if isinstance(card, dict) else None
        if not isinstance(card_type, str):
            yield Problem("error", "invalid_card", path, "A card has no type.", f"Use {_COMMON_TYPES}.")
        elif card_type.startswith(CUSTOM_PREFIX):
            yield from self._check_resource(card_type, path)
        elif card_type not in self._types:
            suggestion = format_suggestion(card_type, self._types).strip()
            severity: Severity = "warning" if self._may_have_new_types else "error"
            fix = suggestion or f"Use a type such as {_COMMON_TYPES}, or custom: and an installed card."
            yield Problem(
                severity, "invalid_card", path, f"There is no card type {quote_value(card_type)}.", fix
            )
        else:
            yield from self._check_content(card, path)

    def _check_content(self, card: JsonObject, path: JsonPath) -> Iterator[Problem]:
        card_type = card["type"]
        key = self._data["required_keys"].get(card_type)
        domains = self._data["entity_domains"].get(card_type)
        if key and card.get(key) in (None, ""):
            yield Problem("error", "invalid_card", path, f"A {card_type} card needs {key}.", f"Add {key}.")
        elif key in ("cards", "entities") and not isinstance(card[key], list):
            message = f"The {key} of a {card_type} card are not a list."
            yield Problem("error", "invalid_card", path, message, "Write them as a list.")
        elif domains and str(card[key]).partition(".")[0] not in domains:
            message = f"A {card_type} card cannot show {quote_value(card[key])}."
            fix = f"Use an entity of the domain {' or '.join(domains)}, or a tile card."
            yield Problem("error", "invalid_card", path, message, fix)
        elif key == "card":
            yield from self.check_card(card[key], (*path, key))
        elif key == "cards":
            for index, child in enumerate(card[key]):
                yield from self.check_card(child, (*path, key, index))

    def _check_resource(self, card_type: str, path: JsonPath) -> Iterator[Problem]:
        """Yield only a warning: a file may define cards of any name, and an integration may load one."""
        name_parts = re.split("[-_]", card_type.removeprefix(CUSTOM_PREFIX).lower())
        name = next((part for part in name_parts if part not in _GENERIC_NAME_PARTS), name_parts[0])
        if name not in self._resource_text:
            message = f"No dashboard resource seems to provide {quote_value(card_type)}."
            fix = "Install the card, for example with HACS, or use a built-in card."
            yield Problem("warning", "missing_resource", path, message, fix)


def iter_cards(dashboard: Any) -> Iterator[tuple[JsonPath, Any]]:
    """Yield the path and the configuration of each top-level card of `dashboard`."""
    for view_index, view in enumerate(get_list(dashboard, "views")):
        containers: list[tuple[JsonPath, Any]] = [(("views", view_index), view)]
        for section_index, section in enumerate(get_list(view, "sections")):
            containers.append((("views", view_index, "sections", section_index), section))
        for path, container in containers:
            for card_index, card in enumerate(get_list(container, "cards")):
                yield (*path, "cards", card_index), card


@cache
def _load_card_data() -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("data/cards.toml").read_text())
