"""The state of each hop between a speaker and the home's devices."""

from dataclasses import dataclass

from xiaozhi_bridge.upstream.client import UpstreamClient
from xiaozhi_bridge.xiaozhi.connection import EndpointConnection


@dataclass(frozen=True)
class HopHealth:
    """`state` is a translation key of the table `states`, and `causes` are keys of the table `causes`."""

    state: str
    causes: tuple[str, ...] = ()


def get_speaker_health(connection: EndpointConnection, upstream: UpstreamClient) -> HopHealth:
    """Return the state of one XiaoZhi endpoint, including whether its room exists."""
    causes = []
    if connection.status.cause:
        causes.append(connection.status.cause)
    elif not connection.has_used_tools:
        causes.append("tools_not_listed")
    if connection.was_recently_taken_over and "taken_over" not in causes:
        causes.append("taken_over")
    room, areas = connection.endpoint.room, upstream.home.areas
    if room and areas and not any(area.has_name(room) for area in areas):
        causes.append("unknown_room")
    if not connection.status.is_connected:
        return HopHealth("disconnected", tuple(causes))
    return HopHealth("warning" if causes else "connected", tuple(causes))


def get_server_health(upstream: UpstreamClient) -> HopHealth:
    """Return the state of the MCP server."""
    if upstream.status.cause:
        return HopHealth("disconnected", (upstream.status.cause,))
    if upstream.is_unresponsive:
        return HopHealth("disconnected", ("server_unresponsive",))
    if upstream.catalog and not upstream.catalog.adapter.offered_tools:
        return HopHealth("warning", ("no_tools",))
    return HopHealth("connected")


def get_home_assistant_health(upstream: UpstreamClient) -> HopHealth:
    """Return the state of the server's connection to Home Assistant."""
    if get_server_health(upstream).state != "connected" or upstream.catalog is None:
        return HopHealth("unknown")
    if not upstream.catalog.adapter.provides_home:
        return HopHealth("unknown", ("home_not_reported",))
    match upstream.home_failure_cause:
        case None:
            return HopHealth("connected")
        case "pending":
            return HopHealth("unknown")
        case "bad_token" | "banned":
            return HopHealth("disconnected", ("home_assistant_refuses",))
    return HopHealth("disconnected", ("home_assistant_down",))


def get_exposure_health(upstream: UpstreamClient) -> HopHealth:
    """Return whether any device is exposed."""
    if get_home_assistant_health(upstream).state != "connected":
        return HopHealth("unknown")
    if not upstream.home.device_count:
        return HopHealth("warning", ("nothing_exposed",))
    return HopHealth("ready")
