"""A bounded mapping for state that unauthenticated requests can create."""

import time


class ExpiringMap[V]:
    """Keeps each value for `ttl_seconds`, and evicts the oldest beyond `max_items`."""

    def __init__(self, *, max_items: int, ttl_seconds: float) -> None:
        self._max_items = max_items
        self._ttl_seconds = ttl_seconds
        self._entries: dict[str, tuple[float, V]] = {}

    def put(self, key: str, value: V) -> None:
        """Store `value` as the newest entry."""
        self.discard(key)
        self._entries[key] = (time.monotonic() + self._ttl_seconds, value)
        if len(self._entries) > self._max_items:
            del self._entries[next(iter(self._entries))]

    def get(self, key: str) -> V | None:
        """Return the value under `key` unless it is unknown or has expired."""
        entry = self._entries.get(key)
        return entry[1] if entry and entry[0] > time.monotonic() else None

    def discard(self, key: str) -> None:
        """Remove the value under `key` if there is one."""
        self._entries.pop(key, None)
