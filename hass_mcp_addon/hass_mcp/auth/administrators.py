"""Identify administrators. Ingress forwards any user's session and has no administrator flag."""

from addon_core.permissions import AccessLevel
from hass_mcp.access.runtime import RuntimeData


async def is_administrator(runtime: RuntimeData, user_id: str) -> bool:
    """Return whether `user_id` is an active administrator. Raises `AddonError` if that cannot be checked."""
    client = await runtime.create_scoped_client(AccessLevel.FULL.permissions)
    return any(
        user["id"] == user_id
        and user["is_active"]
        and (user["is_owner"] or "system-admin" in user["group_ids"])
        for user in await client.api.system.list_users()
    )
