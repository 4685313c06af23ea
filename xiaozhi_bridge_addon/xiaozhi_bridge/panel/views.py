"""The bridge's page. It changes nothing, shows no URL and no token, and shows requests to administrators."""

import asyncio
from collections.abc import Iterable

from addon_core.panel.app import Page, PanelApp, PanelRequest
from xiaozhi_bridge.panel import health
from xiaozhi_bridge.panel.preview import preview_sentence
from xiaozhi_bridge.panel.sentences import MAX_SENTENCE_LENGTH, get_action_key
from xiaozhi_bridge.panel.state import BridgeState
from xiaozhi_bridge.settings import BridgeSettings, Endpoint
from xiaozhi_bridge.tools.call_log import CallRecord
from xiaozhi_bridge.upstream.pairing import PairingClient

_MAX_DISPLAYED_REQUESTS = 20
# In seconds. Both are below the timeout of the page's poll.
_HEALTH_TIMEOUT = 1
_ADMIN_CHECK_TIMEOUT = 3


def create_panel_app(settings: BridgeSettings, bridge: BridgeState) -> PanelApp:
    """Create the ASGI application of the panel."""
    pairing = PairingClient(settings)
    upstream = bridge.upstream
    endpoints = {connection.endpoint.name: connection.endpoint for connection in bridge.connections}

    async def check_administrator(user_id: str) -> bool:
        # The Supervisor forwards any user's ingress session, and the bridge cannot list users itself.
        try:
            return await asyncio.wait_for(pairing.is_administrator(user_id), _ADMIN_CHECK_TIMEOUT)
        except TimeoutError:
            return False

    async def render_page(request: PanelRequest) -> Page:
        is_administrator, _ = await asyncio.gather(
            check_administrator(request.user_id), upstream.refresh_home(_HEALTH_TIMEOUT)
        )
        sentence = request.form.get("sentence", "").strip()
        speaker = endpoints.get(request.form.get("speaker")) or next(iter(endpoints.values()), None)
        preview = None
        if sentence and speaker and is_administrator:
            preview = await preview_sentence(upstream, speaker, sentence)
        template_context = {
            "problems": bridge.option_problems,
            "speakers": [
                (connection.endpoint, health.get_speaker_health(connection, upstream))
                for connection in bridge.connections
            ],
            "server": health.get_server_health(upstream),
            "home_assistant": health.get_home_assistant_health(upstream),
            "exposure": health.get_exposure_health(upstream),
            "home": upstream.home,
            "paired": settings.ha_mcp_endpoint is None and settings.has_valid_server,
            "access": settings.voice_access,
            "requests": _get_records_by_speaker(bridge.call_log, endpoints.values()),
            "is_administrator": is_administrator,
            "sentence": sentence,
            "selected_speaker": speaker,
            "max_sentence_length": MAX_SENTENCE_LENGTH,
            "preview": preview,
            "get_action_key": get_action_key,
        }
        return Page("bridge", template_context)

    return PanelApp("xiaozhi_bridge.panel", {"": render_page})


def _get_records_by_speaker(
    call_log: Iterable[CallRecord], endpoints: Iterable[Endpoint]
) -> dict[Endpoint, list[CallRecord]]:
    """Return each speaker's newest calls, unmerged: XiaoZhi does not say which calls belong together."""
    records_by_speaker = {}
    for endpoint in endpoints:
        if records := [record for record in call_log if record.endpoint_name == endpoint.name]:
            records_by_speaker[endpoint] = records[:_MAX_DISPLAYED_REQUESTS]
    return records_by_speaker
