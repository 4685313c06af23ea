"""Find and replace entity ids in a configuration."""

import re
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from typing import Any

from addon_core.entity_ids import ENTITY_ID_PATTERN
from addon_core.json_tree import JsonPath, format_path, iter_leaves

ACTION_KEYS = frozenset({"action", "service", "service_template", "perform_action"})

_ENTITY_KEYS = frozenset({"entity", "entity_id", "entities", "zone", "scene", "above", "below", "at"})
# The values of these keys, such as `light.turn_on` and `light.turned_on`, only resemble entity ids.
_OPERATION_KEYS = ACTION_KEYS | {"trigger", "platform", "condition", "event", "event_type"}
_FREE_TEXT_KEYS = frozenset(
    {"alias", "description", "example", "filename", "message", "name", "path", "title"}
)
_CUSTOM_CARD_VARIABLES = frozenset({"this.entity_id", "config.entity"})
_TEMPLATE_START = re.compile(r"\{\{|\{%|\[\[\[|\$\{")
_TEMPLATE_REFERENCE = re.compile(
    r"(?P<fragment>(?:with|match|search|replace)['\"]?[(,] ?|[~+] ?)?(?P<call>[(\[] ?)?"
    rf"['\"](?P<quoted>{ENTITY_ID_PATTERN.pattern})['\"](?! ?[~+])"
    r"|\bstates(?:\.|\[['\"])(?P<domain>[a-z_]+)(?:['\"]\])?"
    r"(?:\.|\[['\"])(?P<object_id>[a-z0-9_]+)\b(?!['\"] ?[~+])"
)


def is_template(text: str) -> bool:
    """Return whether `text` contains a Jinja template or a custom card's JavaScript template."""
    return _TEMPLATE_START.search(text) is not None


def get_last_key(path: JsonPath) -> str:
    """Return the last object key in `path`, skipping list indexes, or an empty string."""
    for key in reversed(path):
        if isinstance(key, str):
            return key
    return ""


def find_referenced_entity_ids(config: Any, *, certain_only: bool = False) -> set[str]:
    """Return the entity ids in the values, keys (as in a scene) and templates of `config`.

    `certain_only` omits strings that only have the syntax of an entity id, such as `image.png`.
    """
    entity_ids: set[str] = set()
    for path, value in iter_leaves(config):
        entity_ids.update(key for key in path if isinstance(key, str) and "." in key and _is_entity_id(key))
        if isinstance(value, str) and ("." in value or "[" in value):
            entity_ids.update(_iter_string_references(value, get_last_key(path), certain_only))
    return entity_ids - _CUSTOM_CARD_VARIABLES


@cache
def _load_entity_domains() -> frozenset[str]:
    text = files(__package__).joinpath("data/entity_domains.txt").read_text()
    _comment, _, domains = text.partition("\n")
    return frozenset(domains.split())


def _is_entity_id(text: str) -> bool:
    return ENTITY_ID_PATTERN.fullmatch(text) is not None and text.partition(".")[0] in _load_entity_domains()


def _iter_string_references(text: str, key: str, certain_only: bool = False) -> Iterator[str]:
    if is_template(text):
        yield from filter(_is_entity_id, _iter_template_candidates(text, key, certain_only))
    elif key in _ENTITY_KEYS:
        yield from filter(ENTITY_ID_PATTERN.fullmatch, (part.strip().lower() for part in text.split(",")))
    elif (
        not certain_only and key not in _OPERATION_KEYS and key not in _FREE_TEXT_KEYS and _is_entity_id(text)
    ):
        yield text


def _iter_template_candidates(template: str, key: str, certain_only: bool) -> Iterator[str]:
    accepts_any_literal = not certain_only and key not in _OPERATION_KEYS
    for match in _TEMPLATE_REFERENCE.finditer(template):
        if match["domain"]:
            yield f"{match['domain']}.{match['object_id']}"
        elif not match["fragment"] and (match["call"] or accepts_any_literal):
            yield match["quoted"]


class EntityIdMatcher:
    """Matches one complete entity id in keys, strings and templates: `light.desk` but not `light.desk_2`."""

    def __init__(self, entity_id: str) -> None:
        self._entity_id = entity_id
        self._domain, _, object_id = entity_id.partition(".")
        escaped_id = re.escape(entity_id)
        self._pattern = re.compile(
            rf"(?P<dotted>\bstates\.{escaped_id}(?!\w))"
            rf"|(?P<indexed>\bstates(?:\.{self._domain}|\[['\"]{self._domain}['\"]\])\[['\"]){object_id}(?=['\"]\])"
            rf"|(?<![\w.-]){escaped_id}(?![\w-]|\.\w)",
            re.ASCII | re.IGNORECASE,
        )

    def find_paths(self, config: Any) -> list[str]:
        """Return the formatted path of each occurrence in `config`."""
        paths = []
        for path, value in iter_leaves(config):
            if self._entity_id in path:
                paths.append(path[: path.index(self._entity_id)])
            elif self._contains_reference(value, path):
                paths.append(path)
        return list(dict.fromkeys(map(format_path, paths)))

    def replace_id(self, value: Any, new_id: str, path: JsonPath = ()) -> Any:
        """Return a copy of `value` with each occurrence replaced by `new_id`."""
        if isinstance(value, dict):
            result = {}
            for key, child in value.items():
                new_key = new_id if key == self._entity_id else key
                result[new_key] = self.replace_id(child, new_id, (*path, key))
            if not path and "id" in value:
                result["id"] = value["id"]  # The item's own id is not a reference.
            return result
        if isinstance(value, list):
            return [self.replace_id(child, new_id, path) for child in value]
        if self._contains_reference(value, path):
            return self._pattern.sub(lambda match: self._format_replacement(match, new_id), value)
        return value

    def _contains_reference(self, value: Any, path: JsonPath) -> bool:
        if not isinstance(value, str) or not self._pattern.search(value):
            return False
        keys = ["", "", *(key for key in path if isinstance(key, str))]
        parent_key, key = keys[-2:]
        if key == "unique_id":  # Changing it would detach a YAML entity from its registry entry.
            return False
        if key not in _OPERATION_KEYS or (key not in ACTION_KEYS and is_template(value)):
            return True
        # A blueprint input or a variable may have any name. Only a script's id is also an action's name.
        if parent_key in ("input", "variables") and not (self._domain == "script" and key in ACTION_KEYS):
            return True
        return self._entity_id in _iter_string_references(value, key)

    def _format_replacement(self, match: re.Match[str], new_id: str) -> str:
        object_id = new_id.partition(".")[2]
        if match["indexed"]:
            return match["indexed"] + object_id
        if not match["dotted"]:
            return new_id
        if object_id[0].isdigit():  # Jinja cannot parse `states.light.2nd`.
            return f"states.{self._domain}['{object_id}']"
        return f"states.{new_id}"
