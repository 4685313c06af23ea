"""The components that the panel reads."""

from typing import Protocol

from xiaozhi_bridge.settings import OptionProblem
from xiaozhi_bridge.tools.call_log import CallLog
from xiaozhi_bridge.upstream.client import UpstreamClient
from xiaozhi_bridge.xiaozhi.connection import EndpointConnection


class BridgeState(Protocol):
    """The panel's view of the running bridge."""

    call_log: CallLog
    option_problems: list[OptionProblem]
    upstream: UpstreamClient
    connections: list[EndpointConnection]
