"""Spoken requests."""

from typing import Annotated

from addon_core.json_tree import JsonObject
from addon_core.permissions import Permission
from hass_mcp.actions import media
from hass_mcp.history.period_status import get_period_status
from hass_mcp.matching.models import MatchConstraints
from hass_mcp.queries import status
from hass_mcp.timers.models import ControlRequest
from hass_mcp.timers.requests import run_control_request
from hass_mcp.tools.definition import Effect, ToolContext, tool
from hass_mcp.tools.timers import When

Name = Annotated[str | list[str] | None, 'As spoken: a name, an alias or a kind ("all lights"), or several']
Area = str | list[str] | None
MediaType = Annotated[str | None, "track, artist, album, playlist, radio, podcast or audiobook"]


@tool(Permission.OPERATE, Effect.CHANGES, from_mirror=True, name="control")
async def control_devices(
    ctx: ToolContext,
    action: Annotated[
        str, "on, off, toggle, set, or the device's own: open, pause, add_item... Locks: lock, unlock"
    ],
    name: Name = None,
    area: Area = None,
    floor: str | None = None,
    domain: str | None = None,
    value: Annotated[str | None, "40, +10, -10, a colour, mode, option or item"] = None,
    data: JsonObject | None = None,
    exclude: list[str] | None = None,
    device_class: str | None = None,
    when: When = None,
    duration: Annotated[str | None, "Restore the previous state after this long: 30 minutes"] = None,
    dry_run: Annotated[bool, "Only show the plan"] = False,
) -> JsonObject:
    """Control devices, scenes and scripts by name, room or floor: switch, or set brightness, colour,
    position, temperature, speed or volume. Acts only on a sure match and reports what happened."""
    constraints = MatchConstraints(name, area, floor, domain, device_class, preferred_area=ctx.preferred_area)
    request = ControlRequest(action, constraints, value, data, tuple(exclude or ()))
    return await run_control_request(
        ctx.client, ctx.timer_store, request, when=when, duration=duration, dry_run=dry_run
    )


@tool(Permission.READ_EXPOSED, from_mirror=True, name="get_status")
async def get_status(
    ctx: ToolContext,
    name: Name = None,
    area: Area = None,
    floor: str | None = None,
    domain: str | None = None,
    device_class: str | None = None,
    period: Annotated[str | None, "The past, as spoken: today, last night, last month"] = None,
) -> JsonObject:
    """The current state of devices and sensors by name, room or kind, with units; also the weather
    forecast, to-do items and calendar events. With no arguments: the time, and what is on.
    With period: a meter's consumption, minimum, maximum and mean, or the times of changes."""
    constraints = MatchConstraints(name, area, floor, domain, device_class, preferred_area=ctx.preferred_area)
    if period and (reply := await get_period_status(ctx.client, constraints, period)):
        return reply
    return await status.get_status(ctx.client, constraints)


@tool(Permission.READ_EXPOSED, name="find_media")
async def find_media(
    ctx: ToolContext,
    query: str | None = None,
    media_type: MediaType = None,
    artist: str | None = None,
    album: str | None = None,
    player: str | None = None,
) -> JsonObject:
    """Search for music by title, artist or album, without playing it."""
    return await media.find_media(
        ctx.client, media.SearchMediaQuery.parse(query, media_type, artist, album), player
    )


@tool(Permission.OPERATE, Effect.ADDS, name="play_media")
async def play_media(
    ctx: ToolContext,
    query: Annotated[str | None, "A title, artist or album, or an id from find_media"] = None,
    player: str | None = None,
    area: str | None = None,
    media_type: MediaType = None,
    artist: str | None = None,
    album: str | None = None,
) -> JsonObject:
    """Search for music or radio and play it on a player or in a room."""
    media_query = media.SearchMediaQuery.parse(query, media_type, artist, album)
    return await media.play_media(
        ctx.client, media_query, MatchConstraints(player, area, preferred_area=ctx.preferred_area)
    )
