"""Generate item ids, and select an item by id or name."""

import re
import unicodedata
from collections.abc import Callable, Sequence

from addon_core.errors import AmbiguousError, NotFoundError
from addon_core.json_tree import JsonObject
from addon_core.normalization import make_lookup_key, normalize_text
from addon_core.suggestions import format_suggestion
from hass_mcp.language.phonetics import get_phonetic_keys

_MAX_TITLE_LENGTH = 60
_MAX_CANDIDATES = 10
_COMBINING_DIAERESIS = "\u0308"
_NEEDS_TRANSLITERATION = re.compile(r"[^\W_a-z0-9]")
_SLUG_WORD = re.compile("[a-z0-9]+")


def slugify_title(title: str) -> str:
    """Return the id that Home Assistant derives from `title`: pinyin for Chinese, `u` for `ü`."""
    decomposed = unicodedata.normalize("NFD", title[:_MAX_TITLE_LENGTH])
    words = []
    for word in normalize_text(decomposed.replace(_COMBINING_DIAERESIS, "")).split():
        if _NEEDS_TRANSLITERATION.search(word):
            words.append(get_phonetic_keys(word)[0])
        else:
            words.append(word)
    return "_".join(_SLUG_WORD.findall(" ".join(words)))


def select_row(kind: str, rows: Sequence[JsonObject], identifier: str) -> JsonObject:
    """Return the only row whose `id`, `entity_id`, `name` or `aliases` match `identifier`, or raise."""
    matches = _find_matching_rows(rows, identifier)
    if len(matches) > 1:
        raise AmbiguousError(
            f"More than one {kind} is called {identifier[:80]!r}. Pass its id.",
            candidates=matches[:_MAX_CANDIDATES],
        )
    if not matches:
        names = [name for row in rows for name in (row["id"], row["name"], row.get("entity_id")) if name]
        suggestion = format_suggestion(identifier, dict.fromkeys(names), 2)
        raise NotFoundError(f"There is no {kind} {identifier[:80]!r}.{suggestion}")
    return matches[0]


def _find_matching_rows(rows: Sequence[JsonObject], identifier: str) -> list[JsonObject]:
    """Return the rows that pass the strictest test that any row passes."""
    lowercase = identifier.lower()
    lookup_key = make_lookup_key(identifier)

    def matches_lookup_key(row: JsonObject) -> bool:
        return bool(lookup_key) and lookup_key in map(make_lookup_key, (row["name"], *row.get("aliases", ())))

    predicates: list[Callable[[JsonObject], bool]] = [
        lambda row: row["id"] == identifier,
        lambda row: lowercase in (row["id"].lower(), row.get("entity_id")),
        lambda row: row["name"] == identifier,
        matches_lookup_key,
        lambda row: lowercase == row.get("entity_id", "").partition(".")[2],
    ]
    for predicate in predicates:
        if matches := list(filter(predicate, rows)):
            return matches
    return []
