"""The `lock` domain."""

from typing import override

from hass_mcp.domains.base import DomainHandler
from hass_mcp.domains.models import ServiceEffect, Setting
from hass_mcp.hass.models import Entity
from hass_mcp.hass.services import UnsupportedError


class LockHandler(DomainHandler):
    """`on` and `close` lock. Only `unlock` and `open` unlock, since models send `off` for "shut the door"."""

    valid_states = ("locked", "unlocked", "locking", "unlocking", "open", "opening", "jammed")
    off_services = ()
    verb_services = frozendict({"on": ("lock",), "open": ("open", "unlock"), "close": ("lock",)})
    on_states = ("locked",)
    off_accepts_value = True
    securing_services = ("lock",)
    # One lock that requires a code would fail the call for the others.
    allows_batching = False
    # Turning off a list of entities must never unlock a door.
    generic_service_error = "For a lock, use lock.lock or lock.unlock."
    service_effects = frozendict(
        {
            "lock.lock": ServiceEffect(("locked",)),
            "lock.unlock": ServiceEffect(("unlocked", "open")),
            "lock.open": ServiceEffect(("open", "unlocked"), is_repeatable=True),
        }
    )
    transitional_states = ("locking", "unlocking", "opening")
    failure_states = ("jammed", "unavailable")
    restore_verbs = frozendict({"locked": "lock", "unlocked": "unlock"})

    @override
    def get_switch_fallback(self, entity: Entity, *, turn_on: bool) -> Setting:
        raise UnsupportedError(f"{entity.name} is a lock: use the action lock or unlock.")
