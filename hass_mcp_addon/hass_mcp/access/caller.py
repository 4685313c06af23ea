"""The client on whose behalf the current task runs."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple, Self

from addon_core.permissions import AccessLevel, Permission

CALLER_SCOPE_KEY = "hass_mcp.caller"
"""The ASGI scope key of the authenticated `Caller`."""


class Caller(NamedTuple):
    """A client at one access level. It is the key of all state that must not pass between clients."""

    id: str
    name: str
    permissions: Permission = AccessLevel.FULL.permissions
    is_voice: bool = False
    """Whether the request comes from a speaker, to which anyone in the house can talk."""

    def restrict_permissions(self, limit: Permission) -> Self:
        """Return this caller with only the permissions that `limit` includes."""
        return self._replace(permissions=self.permissions & limit)


LOCAL_CALLER = Caller("local", "Local client")
"""A client over stdio, or on loopback without a token."""
SHARED_TOKEN_CALLER = Caller("shared_token", "Shared token")
BRIDGE_CALLER = Caller("bridge", "XiaoZhi Bridge", is_voice=True)
PANEL_CALLER = Caller("panel", "Add-on page")
BUILT_IN_CALLERS = (LOCAL_CALLER, SHARED_TOKEN_CALLER, BRIDGE_CALLER, PANEL_CALLER)

_current_caller = ContextVar("current_caller", default=LOCAL_CALLER)


def get_current_caller() -> Caller:
    """Return the caller of the enclosing `use_caller` block. Child tasks and threads inherit it."""
    return _current_caller.get()


@contextmanager
def use_caller(caller: Caller) -> Iterator[None]:
    """Run the block on behalf of `caller`."""
    with _current_caller.set(caller):
        yield
