"""Validate what an edit changed in a dashboard. Home Assistant saves any value without validation."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import orjson

from addon_core.errors import InvalidInputError
from addon_core.json_tree import JsonObject
from hass_mcp.configuration.dashboard import TAKE_CONTROL_HINT, get_list, has_sections, list_cards


def validate_dashboard(config: JsonObject, before: JsonObject) -> None:
    """Raise `InvalidInputError` for the first error that occurs more often in `config` than in `before`."""
    errors = Counter(_iter_errors(config, before))
    if not errors:
        return
    new_errors = errors - Counter(_iter_errors(before, config))
    if new_errors:
        raise InvalidInputError(next(iter(new_errors)))


def find_new_elements(config: JsonObject, before: JsonObject) -> list[Any]:
    """Return the cards and badges of `config` that may refer to entities that `before` does not."""
    old_cards = {orjson.dumps(card) for view in _subtract_views(before, config) for card in list_cards(view)}
    views = [view for view in _subtract_views(config, before) if isinstance(view, dict)]
    cards = [card for view in views for card in list_cards(view) if orjson.dumps(card) not in old_cards]
    return [cards, *(view.get("badges") for view in views)]


def _subtract_views(config: JsonObject, other_config: JsonObject) -> list[Any]:
    """Return the multiset difference of the views, so that a copy of a view counts as new."""
    unmatched_views = list(get_list(other_config, "views"))
    difference = []
    for view in get_list(config, "views"):
        if view in unmatched_views:
            unmatched_views.remove(view)
        else:
            difference.append(view)
    return difference


def _iter_errors(config: JsonObject, other_config: JsonObject) -> Iterator[str]:
    """Yield the errors of `config`, except those inside views that `other_config` has too."""
    seen_paths = set()
    for view in get_list(config, "views"):
        if isinstance(view, dict) and view.get("path"):
            path = str(view["path"])
            if path in seen_paths:
                yield f"Two views have the path {path[:60]!r}."
            seen_paths.add(path)
    for view in _subtract_views(config, other_config):
        if isinstance(view, dict):
            yield from _iter_view_errors(view)
        else:
            yield "Each view must be an object."


def _iter_view_errors(view: JsonObject) -> Iterator[str]:
    sections = get_list(view, "sections")
    card_lists = [container.get("cards") for container in (view, *sections) if isinstance(container, dict)]
    if not all(isinstance(value, list | None) for value in (view.get("sections"), *card_lists)):
        yield "cards and sections must be lists."
    if not all(isinstance(section, dict) for section in sections):
        yield "Each section must be an object."
    if "strategy" in view and list_cards(view):
        yield f"A view with a strategy shows no cards. {TAKE_CONTROL_HINT}"
    if has_sections(view) and view.get("cards"):
        yield "A sections view shows only the cards inside its sections. Move them there."
    if _is_panel_view(view):
        for _ in get_list(view, "cards")[1:]:
            yield "A panel view shows only one card. Put the cards into a stack, such as vertical-stack."
    for card in list_cards(view):
        if not (isinstance(card, dict) and isinstance(card.get("type"), str) and card["type"]):
            yield 'Each card must be an object with a type, such as {"type": "tile", "entity": "light.desk"}.'


def _is_panel_view(view: JsonObject) -> bool:
    if "type" in view:
        return bool(view["type"] == "panel")
    return bool(view.get("panel"))
