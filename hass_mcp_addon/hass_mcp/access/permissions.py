"""Check a caller's permissions."""

from addon_core.errors import PermissionDeniedError
from addon_core.permissions import Permission

_DENIAL_REASONS = {
    Permission.READ_ALL: "Access is limited to the entities exposed to Assist (level home).",
    Permission.OPERATE: "Access is read_only, so nothing can be changed.",
    Permission.ADMINISTER: "This needs access full.",
}

_DANGEROUS_ACTIONS = frozenset(
    {
        "homeassistant.stop",
        "hassio.host_shutdown",
        "hassio.host_reboot",
        "hassio.restore_full",
        "hassio.restore_partial",
        "hassio.addon_stop",
        "hassio.addon_stdin",
        "hassio.app_stop",
        "hassio.app_stdin",
    }
)


def check_permission(granted: Permission, required: Permission) -> None:
    """Raise `PermissionDeniedError` unless `granted` includes `required`."""
    for permission, reason in _DENIAL_REASONS.items():
        if permission in required and permission not in granted:
            raise PermissionDeniedError(
                f"{reason} The level is set by HASS_MCP_ACCESS and the client's token, "
                "and for voice by VOICE_ACCESS."
            )


def check_dangerous_action(action: str, *, allow_dangerous: bool) -> None:
    """Raise `PermissionDeniedError` if `action` (`domain.service`) needs `ALLOW_DANGEROUS_ACTIONS`."""
    if not allow_dangerous and action.strip().lower() in _DANGEROUS_ACTIONS:
        raise make_dangerous_action_error(action)


def make_dangerous_action_error(operation: str) -> PermissionDeniedError:
    """Return the error for an `operation` that needs `ALLOW_DANGEROUS_ACTIONS`."""
    return PermissionDeniedError(
        f"{operation} could shut down the host, restore a backup or stop an add-on. "
        "It is refused unless the option ALLOW_DANGEROUS_ACTIONS is on."
    )
