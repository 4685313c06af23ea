"""The backtest."""

from typing import Annotated

from addon_core.errors import InvalidInputError
from addon_core.json_tree import JsonObject
from addon_core.permissions import Permission
from hass_mcp.backtesting import backtest
from hass_mcp.diagnostics.automations import find_automation
from hass_mcp.tools.definition import ToolContext, tool


@tool(Permission.READ_ALL, name="backtest_automation")
async def backtest_automation(
    ctx: ToolContext,
    config: Annotated[JsonObject | str | None, "A draft, as object or YAML"] = None,
    automation: Annotated[str | None, "Or a stored one"] = None,
    period: Annotated[str, "A duration, a day or a start time"] = "7 days",
    end_time: str | None = None,
    offset: int = 0,
) -> JsonObject:
    """When an automation would have run over recorded history, and which conditions blocked it."""
    client = ctx.client
    interval = backtest.parse_backtest_period(client, period, end_time)
    if config and not automation:
        return await backtest.backtest_automation(client, config, interval, offset)
    if automation and not config:
        return await backtest.backtest_automation(
            client, find_automation(client, automation), interval, offset
        )
    raise InvalidInputError("backtest_automation needs either config or automation.")
