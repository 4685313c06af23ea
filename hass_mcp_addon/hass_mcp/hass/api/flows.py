"""The driver of config flows, options flows and repair flows."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from enum import Enum
from typing import Any, NotRequired, TypedDict

from addon_core.errors import AddonError
from addon_core.json_tree import JsonObject
from hass_mcp.hass.api.base import ApiArea
from hass_mcp.hass.api.config_entries import ConfigEntry
from hass_mcp.hass.errors import RequestRejectedError

_UNEXPLAINED_REJECTION = (
    "It gives no reason. Check that the fields fit together, such as unit and device class."
)


class FlowType(Enum):
    """A flow manager. The value is its REST path."""

    CONFIG = ("config", "config_entries", "flow")
    OPTIONS = ("config", "config_entries", "options", "flow")
    REPAIR = ("repairs", "issues", "fix")


class FlowStep(TypedDict):
    """One step of a flow. `type` is `form`, `menu`, `external`, `progress`, `create_entry` or `abort`."""

    type: str
    flow_id: str
    handler: str
    """The domain, or the config entry id in an options flow."""
    step_id: NotRequired[str]
    data_schema: NotRequired[list[JsonObject]]
    errors: NotRequired[dict[str, Any] | None]
    last_step: NotRequired[bool | None]
    """Whether submitting the form finishes the flow, or `None` if the flow does not say."""
    menu_options: NotRequired[list[str] | dict[str, str]]
    description_placeholders: NotRequired[dict[str, Any] | None]
    progress_action: NotRequired[str]
    reason: NotRequired[str]
    translation_domain: NotRequired[str]
    result: NotRequired[ConfigEntry]
    next_flow: NotRequired[list[str]]


class PendingFlow(TypedDict):
    """A config flow that Home Assistant started: a discovery or a reauthentication."""

    flow_id: str
    handler: str
    context: JsonObject


def is_flow_finished(step: FlowStep) -> bool:
    """Return whether Home Assistant has discarded the flow of `step`."""
    return step["type"] in ("create_entry", "abort")


class FlowsApi(ApiArea):
    """The requests that all flow managers share."""

    async def list_handlers(self) -> list[str]:
        """Return the domains that have a config flow."""
        domains: list[str] = await self._transport.request_json(
            "GET", "config", "config_entries", "flow_handlers"
        )
        return domains

    async def list_pending_flows(self) -> list[PendingFlow]:
        """Return the config flows that no user started. Requires an administrator's token."""
        flows: list[PendingFlow] = await self._transport.send_query("config_entries/flow/progress")
        return flows

    async def start_flow(self, flow_type: FlowType, handler: str, **context: str) -> FlowStep:
        """Start a flow and return its first step."""
        step: FlowStep = await self._transport.request_json(
            "POST", *flow_type.value, body={"handler": handler, **context}
        )
        return step

    @asynccontextmanager
    async def open_flow(self, flow_type: FlowType, handler: str) -> AsyncIterator[FlowStep]:
        """Start a flow, yield its first step, and abort the flow on exit if it has not finished."""
        step = await self.start_flow(flow_type, handler)
        try:
            yield step
        finally:
            await self.abort_flow(flow_type, step["flow_id"])

    async def fetch_step(self, flow_type: FlowType, flow_id: str) -> FlowStep:
        """Return the current step. Home Assistant runs it again without input, which may advance the flow."""
        step: FlowStep = await self._transport.request_json("GET", *flow_type.value, flow_id)
        return step

    async def submit_step(self, flow_type: FlowType, step: FlowStep, user_input: JsonObject) -> FlowStep:
        """Submit `step` and return the next one, or `step` with `errors` if the input is invalid."""
        try:
            next_step: FlowStep = await self._transport.request_json(
                "POST", *flow_type.value, step["flow_id"], body=user_input
            )
        except RequestRejectedError as error:
            # A step that raises a validation error gets the same bare response as a filtered URL.
            if error.reason == "url_filter":
                return {**step, "errors": {"base": _UNEXPLAINED_REJECTION}}
            if "errors" not in error.details:
                raise
            return {**step, "errors": error.details["errors"]}
        return next_step

    async def abort_flow(self, flow_type: FlowType, flow_id: str) -> None:
        """Discard a flow. One that has finished or cannot be reached needs no cleanup."""
        with suppress(AddonError):
            await self._transport.request_json("DELETE", *flow_type.value, flow_id)
