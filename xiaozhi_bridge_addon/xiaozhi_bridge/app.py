"""The composition root: one upstream client, one router and one connection per endpoint."""

import asyncio
import logging

from addon_core.errors import SettingsError
from addon_core.redaction import Redactor
from addon_core.tls import create_client_context
from xiaozhi_bridge.settings import BridgeSettings, OptionProblem
from xiaozhi_bridge.tools.call_log import CallLog
from xiaozhi_bridge.tools.router import Router
from xiaozhi_bridge.upstream.client import UpstreamClient
from xiaozhi_bridge.xiaozhi.connection import ConnectionTimeouts, EndpointConnection

log = logging.getLogger(__name__)


class Bridge:
    """Owns the bridge's components."""

    def __init__(
        self, settings: BridgeSettings, redact: Redactor, timeouts: ConnectionTimeouts | None = None
    ) -> None:
        self.option_problems = list(settings.option_problems)
        try:
            ssl_context = create_client_context(settings)
        except SettingsError:
            if not settings.in_addon:
                raise
            ssl_context = create_client_context(settings.model_copy(update={"ca_file": None}))
            self.option_problems.append(OptionProblem("CA_FILE", "invalid"))
        for option, reason, entry_number in self.option_problems:
            location = f"{option}, entry {entry_number}" if entry_number else option
            log.warning(
                "%s: %s. The add-on's page (Open web UI) shows the fix.", location, reason.replace("_", " ")
            )
        self.call_log = CallLog(redact)
        self.upstream = UpstreamClient(settings, ssl_context)
        self.router = Router(self.upstream, settings, self.call_log, redact)
        self.connections = [
            EndpointConnection(endpoint, self.router, ssl_context, timeouts or ConnectionTimeouts())
            for endpoint in settings.all_endpoints
        ]
        for connection in self.connections:
            self.upstream.add_catalog_listener(connection.notify_catalog_changed)

    async def run(self) -> None:
        """Maintain all connections until cancelled."""
        async with asyncio.TaskGroup() as task_group:
            task_group.create_task(self.upstream.run())
            for connection in self.connections:
                task_group.create_task(connection.run())
