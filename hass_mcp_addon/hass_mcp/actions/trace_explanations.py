"""Create a `TraceExplainer` that knows every secret that a trace can contain."""

from functools import partial

from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.access.tagged_secrets import find_tagged_secrets
from hass_mcp.hass.api.traces import Trace
from hass_mcp.hass.models import Entity
from hass_mcp.serialization.entities import localize_time
from hass_mcp.serialization.traces import TraceExplainer


async def create_trace_explainer(client: ScopedClient, entity: Entity, trace: Trace) -> TraceExplainer:
    """Return the explainer of `trace`, which is a run of `entity`."""
    secret_entity_ids = [candidate.id for candidate in client.get_entities() if candidate.is_secret]
    secrets = await find_tagged_secrets(client, entity, trace.get("config"))
    localize = partial(localize_time, client)
    return TraceExplainer(trace, secret_entity_ids, localize, client.redact_secrets, secrets.redact_values)
