"""Preview a sentence with a dry run of the server's `control` tool."""

import asyncio
from dataclasses import dataclass, replace

from addon_core.errors import AddonError, NotFoundError
from xiaozhi_bridge.adapters import CallContext
from xiaozhi_bridge.network.status import ConnectionFailedError
from xiaozhi_bridge.panel.sentences import parse_sentence
from xiaozhi_bridge.schemas.summary import get_parameters
from xiaozhi_bridge.settings import Endpoint
from xiaozhi_bridge.tools.call_summary import CallSummary, summarize_call
from xiaozhi_bridge.upstream.client import UpstreamClient
from xiaozhi_bridge.upstream.session import NotDeliveredError, UpstreamSession

_PREVIEW_TIMEOUT = 10


@dataclass(frozen=True)
class Preview:
    """The plan for a sentence, or the translation key of the `cause` for which there is none."""

    summary: CallSummary | None = None
    cause: str = ""


async def preview_sentence(upstream: UpstreamClient, endpoint: Endpoint, sentence: str) -> Preview:
    """Return what `sentence` would do on `endpoint`. Only for administrators: it names unexposed devices."""
    arguments = parse_sentence(sentence)
    if arguments is None:
        return Preview(cause="not_parsed")
    try:
        async with asyncio.timeout(_PREVIEW_TIMEOUT):
            return await _preview_command(upstream, endpoint, arguments)
    except AddonError, ConnectionFailedError, NotDeliveredError, TimeoutError:
        return Preview(cause="no_server")


async def _preview_command(
    upstream: UpstreamClient, endpoint: Endpoint, arguments: dict[str, str]
) -> Preview:
    session = await upstream.get_session()
    assert upstream.catalog is not None
    adapter = upstream.catalog.adapter
    tool = adapter.offered_tools.get("control")
    # A server that does not know `dry_run` might ignore it and execute the command.
    if not adapter.supports_preview or tool is None or "dry_run" not in get_parameters(tool):
        return Preview(cause="no_preview")

    async def request_plan(session: UpstreamSession) -> CallSummary:
        context = CallContext(session.call_tool, session.read_resource, endpoint.room, endpoint.speaker_id)
        reply = await adapter.call_tool(context, tool, {**arguments, "dry_run": True})
        return summarize_call(tool.name, arguments, reply)

    summary = await request_plan(session)
    if summary.outcome == NotFoundError.code and adapter.home_access:
        # At `home`, the server's reply is the same for an unexposed device as for a missing one.
        full_session = session.copy_with_access("full")
        async with full_session.open():
            full_summary = await request_plan(full_session)
        if full_summary.devices:
            summary = replace(summary, outcome="not_exposed", candidates=full_summary.devices)
    return Preview(summary)
