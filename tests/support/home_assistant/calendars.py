"""A writable calendar of Home Assistant's own integration."""

import asyncio

from tests.support.install import install_integration
from tests.support.polling import wait_until


async def create_local_calendar(ha, name):
    """Return the entity id and the config entry id of a new calendar. `name` is ASCII."""
    await asyncio.to_thread(install_integration, "local_calendar")
    path = "/api/config/config_entries/flow"
    flow = await ha.send_request("POST", path, {"handler": "local_calendar"})
    result = await ha.send_request("POST", f"{path}/{flow['flow_id']}", {"calendar_name": name})
    entity_id = f"calendar.{name.lower().replace(' ', '_')}"
    await wait_until(lambda: ha.get_state(entity_id))
    return entity_id, result["result"]["entry_id"]
