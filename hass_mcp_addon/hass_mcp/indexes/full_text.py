"""Substring search over the text of each entity."""

from itertools import compress, repeat
from operator import contains

from hass_mcp.hass.models import Entity

_BLOCK_SIZE = 32
_SEPARATOR = b"\0"


class FullTextIndex:
    """Stores the texts in joined blocks, because few long strings are searched faster than many short."""

    def __init__(self) -> None:
        self._block_texts: dict[int, bytes] = {}
        self._block_entities: dict[int, tuple[Entity, ...]] = {}

    def set_text(self, entity: Entity, text: str | None) -> None:
        """Store the normalized `text`, which cannot contain `_SEPARATOR`. `None` removes `entity`."""
        block_number = entity.sequence_number // _BLOCK_SIZE
        entities = self._block_entities.pop(block_number, ())
        block_text = self._block_texts.pop(block_number, b"")
        texts = dict(zip(entities, block_text.split(_SEPARATOR), strict=False))
        if text is None:
            texts.pop(entity, None)
        else:
            texts[entity] = text.encode()
        if texts:
            self._block_entities[block_number] = tuple(texts)
            self._block_texts[block_number] = _SEPARATOR.join(texts.values())

    def find_containing(self, key: str) -> list[Entity]:
        """Return the entities whose text contains the lookup key `key`."""
        substring = key.encode()
        matches: list[Entity] = []
        # `compress` and `map` keep both scans in C.
        block_matches = map(contains, self._block_texts.values(), repeat(substring))
        for block_number in compress(self._block_texts, block_matches):
            texts = self._block_texts[block_number].split(_SEPARATOR)
            matches += compress(self._block_entities[block_number], map(contains, texts, repeat(substring)))
        return matches
