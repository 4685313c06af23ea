"""Verbs whose meaning changes when their target is a whole area."""

from functools import cache

from addon_core.normalization import make_lookup_key
from hass_mcp.language.data_files import load_language_data


@cache
def _load_area_actions() -> dict[str, str]:
    return {
        make_lookup_key(word): verb
        for language in load_language_data("names").values()
        for verb, words in language["area_actions"].items()
        for word in words
    }


def find_area_verb(action: str) -> str | None:
    """Return the verb that `action` means for a whole area, if it differs: 打开 then means `on`."""
    return _load_area_actions().get(make_lookup_key(action))
