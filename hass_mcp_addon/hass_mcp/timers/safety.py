"""A timer never opens anything security-sensitive, whether directly or through a script."""

from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.actions.results import EntityPlan
from hass_mcp.actions.script_safety import find_opening_refusal

SECURITY_REFUSAL = "A timer never unlocks, opens or disarms a lock, door, gate, valve or alarm."


async def find_timer_refusal(client: ScopedClient, plan: EntityPlan) -> str | None:
    """Return why a timer must not run `plan`, or `None` if it may."""
    return await find_opening_refusal(client, plan, SECURITY_REFUSAL)
