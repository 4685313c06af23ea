"""The flows that a caller continues over several tool calls."""

from dataclasses import dataclass, field
from functools import partial
from typing import Any

from addon_core.errors import NotFoundError
from addon_core.json_tree import JsonObject, iter_strings, transform_tree
from addon_core.redaction import REDACTED
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.editing.flows import forms
from hass_mcp.editing.flows.descriptions import FlowTexts
from hass_mcp.hass.api.flows import FlowStep, FlowType, is_flow_finished
from hass_mcp.hass.errors import RequestRejectedError

_MAX_SESSIONS = 50
_MIN_CREDENTIAL_LENGTH = 4
_BROWSER_NOTE = (
    "This step needs a browser. Ask the user to set the integration up in Home Assistant, under Settings > "
    "Devices & services."
)

_SESSIONS: dict[str, FlowSession] = {}
"""The unfinished flows by id, oldest first. Fetching a step again would repeat it, such as a pairing."""


@dataclass(slots=True)
class FlowSession:
    """A flow with its current step. It exists only in memory."""

    flow_type: FlowType
    domain: str
    step: FlowStep
    translation_path: str
    history: list[tuple[FlowStep, JsonObject]] = field(default_factory=list, repr=False)
    """The steps that Home Assistant has accepted, each with its input."""
    credentials: set[str] = field(default_factory=set, repr=False)
    """The credentials that the forms displayed or received. A later text may quote them."""

    def set_step(self, step: FlowStep) -> None:
        """Make `step` the current step, and keep the session until the flow finishes."""
        self.step = step
        schema = forms.get_schema(step)
        self.add_credentials(schema, forms.get_current_values(schema))
        _SESSIONS.pop(step["flow_id"], None)
        if not is_flow_finished(step):
            _SESSIONS[step["flow_id"]] = self
        if len(_SESSIONS) > _MAX_SESSIONS:
            del _SESSIONS[next(iter(_SESSIONS))]

    async def submit_step(self, client: ScopedClient, user_input: JsonObject) -> None:
        """Submit the current step. If the input is not accepted, the current step then has `errors`."""
        step = self.step
        self.set_step(await client.api.flows.submit_step(self.flow_type, step, user_input))
        if not self.step.get("errors"):
            self.history.append((step, user_input))

    def add_credentials(self, schema: forms.FormSchema, values: JsonObject) -> None:
        """Remember the credentials among `values`, the input of a form."""
        for form_field, value in forms.pair_values(schema, values):
            if forms.is_credential(form_field):
                texts = iter_strings(value) if isinstance(value, list) else [str(value)]
                self.credentials.update(text for text in texts if len(text) >= _MIN_CREDENTIAL_LENGTH)

    def redact_credentials(self, value: Any) -> Any:
        """Return a copy of `value` with `***` in place of each remembered credential."""
        return transform_tree(value, partial(_redact_node, sorted(self.credentials, key=len, reverse=True)))

    def redact_fields(self, fields: JsonObject, *keys: str) -> JsonObject:
        """Redact only the values of `keys`: a short credential may also occur in an id or a field's name."""
        return fields | {key: self.redact_credentials(fields[key]) for key in keys if key in fields}

    async def abort(self, client: ScopedClient) -> None:
        """Discard the flow and this session."""
        _SESSIONS.pop(self.step["flow_id"], None)
        await client.api.flows.abort_flow(self.flow_type, self.step["flow_id"])

    async def load_texts(self, client: ScopedClient) -> FlowTexts:
        """Return the translations of the flow."""
        domain = self.step.get("translation_domain") or self.domain
        return await FlowTexts.load(client, domain, self.translation_path)

    async def describe_step(self, client: ScopedClient) -> JsonObject:
        """Return the current, unfinished step for a reply."""
        step = self.step
        texts = await self.load_texts(client)
        reply: JsonObject = {"flow_id": step["flow_id"], "step": step.get("step_id")}
        reply |= self.redact_credentials(
            {
                "title": texts.get_step_text(step, "title"),
                "description": texts.get_step_text(step, "description"),
                "errors": texts.describe_errors(step),
                "progress": texts.get_text(step, f"progress.{step.get('progress_action')}"),
            }
        )
        if step["type"] == "menu":
            reply |= {"types": texts.describe_menu(step), "next": "continue with data={type: ...}"}
        elif step["type"] == "form":
            fields = [self.redact_fields(row, "value") for row in texts.describe_fields(step)]
            reply |= {"fields": fields, "next": "continue with flow_id and data"}
        elif step["type"] == "external":
            reply |= {"needs_browser": True, "next": _BROWSER_NOTE}
        else:
            reply["next"] = "Home Assistant is working. Continue in a few seconds."
        return {key: value for key, value in reply.items() if value}


def create_session(flow_type: FlowType, domain: str, step: FlowStep, translation_path: str) -> FlowSession:
    """Return the session of a flow that has just been started."""
    session = FlowSession(flow_type, domain, step, translation_path)
    session.set_step(step)
    return session


def is_flow_waiting(flow_id: str) -> bool:
    """Return whether the last step that the caller saw of `flow_id` took no input."""
    return flow_id in _SESSIONS and _SESSIONS[flow_id].step["type"] not in ("form", "menu")


async def resume_session(client: ScopedClient, flow_id: str) -> FlowSession:
    """Return the session of `flow_id`. Any config flow can be resumed, such as that of a discovery."""
    session = _SESSIONS.get(flow_id)
    if session and not is_flow_waiting(flow_id):
        return session
    try:
        step = await client.api.flows.fetch_step(session.flow_type if session else FlowType.CONFIG, flow_id)
    except RequestRejectedError as error:
        if error.reason != "http_404":
            raise
        raise NotFoundError(
            f"There is no flow {flow_id[:60]!r}. It may have finished. Start again."
        ) from None
    if session is None:
        return create_session(FlowType.CONFIG, step["handler"], step, "config")
    session.set_step(step)
    return session


def _redact_node(credentials: list[str], node: Any) -> Any:
    if isinstance(node, str):
        for credential in credentials:
            node = node.replace(credential, REDACTED)
    return node
