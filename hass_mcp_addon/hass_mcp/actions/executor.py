"""Check the planned service calls, send them in batches and wait for their verification."""

import asyncio
from itertools import batched
from typing import Any, NamedTuple

from addon_core.errors import AddonError, OutcomeUnknownError, UnavailableError
from addon_core.json_tree import dump_json
from addon_core.redaction import REDACTED
from addon_core.suggestions import format_suggestion
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.actions.policy import check_service_call
from hass_mcp.actions.recording import record_changes
from hass_mcp.actions.results import ActionStatus, EntityPlan, ExecutionReport
from hass_mcp.actions.runs import create_run_verifiers
from hass_mcp.actions.script_safety import refuse_indirect_scripts
from hass_mcp.actions.security import find_security_refusal
from hass_mcp.actions.verification import StateVerifier
from hass_mcp.domains import get_handler
from hass_mcp.hass.errors import RequestRejectedError
from hass_mcp.hass.services import ServiceCall, UnsupportedError
from hass_mcp.serialization.entities import has_unexposed_reference, remove_unexposed_references

VERIFICATION_TIMEOUT = 2
"""Seconds to wait for the entities to report their expected state."""
MAX_WAVE_ENTITIES = 500
"""Home Assistant closes a WebSocket on which it has queued 4,096 messages, and each state change is one."""


class _Batch(NamedTuple):
    """One service call, and the plans of the entities that it targets."""

    call: ServiceCall
    plans: list[EntityPlan]


_USER_TEXT_DOMAINS = frozenset({"todo", "calendar"})
"""Their responses return text that a caller can store, so redacting a password would confirm a guess."""


async def check_plans(client: ScopedClient, plans: list[EntityPlan]) -> list[list[_Batch]]:
    """Set the outcome of each plan that cannot run, and return the others' calls in rounds. Sends nothing."""
    for plan in plans:
        _validate_plan(plan)
        if plan.outcome is None and (refusal := find_security_refusal(client, plan)):
            plan.outcome, plan.reason = ActionStatus.REFUSED, refusal
    await refuse_indirect_scripts(client, plans)
    pending_plans = [plan for plan in plans if plan.outcome is None]
    await client.refresh_exposure(plan.entity for plan in pending_plans)
    round_count = max((len(plan.calls) for plan in pending_plans), default=0)
    rounds = [_build_batches(pending_plans, call_index) for call_index in range(round_count)]
    for batches in rounds:
        for call, batch_plans in batches:
            check_service_call(client, call.action, [plan.entity for plan in batch_plans], call.data)
    return rounds


async def execute_plan(client: ScopedClient, plans: list[EntityPlan]) -> ExecutionReport:
    """Run `plans` and set their outcomes. All calls are checked before the first is sent; none is retried."""
    rounds = await check_plans(client, plans)
    pending_plans = [plan for plan in plans if plan.outcome is None]
    run_verifiers = await create_run_verifiers(client, pending_plans)
    verifiers = [StateVerifier(client, plan) for plan in pending_plans]
    report = ExecutionReport(plans)
    with record_changes(client, pending_plans):
        await _send_waves(client, [*_split_round(batches) for batches in rounds], report)
        await _verify_outcomes(client, verifiers)
    await asyncio.gather(*(verifier.correct_outcome() for verifier in run_verifiers))
    return report


async def send_service_call(
    client: ScopedClient, call: ServiceCall, entity_ids: list[str] | None = None
) -> Any:
    """Send a call that has passed the safety policy, and return its redacted response data, if any."""
    try:
        response = await client.api.services.call_service(call, entity_ids)
    except RequestRejectedError as error:
        raise RequestRejectedError(_format_rejection(client, call, str(error)), error.reason) from None
    match_passwords = call.action.domain not in _USER_TEXT_DOMAINS
    response = client.redact_secrets(response, echoed=call.data, match_passwords=match_passwords)
    return remove_unexposed_references(client, response)


def _format_rejection(client: ScopedClient, call: ServiceCall, message: str) -> str:
    """Redact Home Assistant's error `message`, and add the valid fields if it names an unknown one."""
    if code := str(call.data.get("code", "")):
        message = message.replace(code, REDACTED)
    if fields := call.action.fields:
        for key in call.data.keys() - fields.keys():
            if key in message and "did you mean" not in message:
                message += format_suggestion(key, fields) or f" Its fields: {', '.join(fields)}."
    if has_unexposed_reference(client, message):
        return "Home Assistant reported an error about an entity that is not exposed."
    return str(client.redact_secrets(message, echoed=call.data))


def _validate_plan(plan: EntityPlan) -> None:
    """Set the outcome of a plan whose entity is unavailable or does not support its calls."""
    if not plan.entity.is_available:
        plan.outcome = ActionStatus.UNAVAILABLE
        plan.reason = "It is unavailable, so nothing was sent."
        return
    try:
        for action, data in plan.calls:
            action.validate_call(plan.entity, data)
    except UnsupportedError as error:
        plan.outcome = ActionStatus.UNSUPPORTED
        plan.reason = str(error)


def _build_batches(plans: list[EntityPlan], call_index: int) -> list[_Batch]:
    """Group the plans whose calls at `call_index` are equal."""
    batches: dict[tuple[str, ...], _Batch] = {}
    for plan in plans:
        if call_index >= len(plan.calls):
            continue
        call = plan.calls[call_index]
        batch_key: tuple[str, ...] = (str(call.action), dump_json(call.data))
        if not get_handler(plan.entity.domain).allows_batching:
            batch_key += (plan.entity.id,)
        batches.setdefault(batch_key, _Batch(call, [])).plans.append(plan)
    return list(batches.values())


def _split_round(batches: list[_Batch]) -> list[list[_Batch]]:
    """Split `batches` into waves that target at most `MAX_WAVE_ENTITIES` entities each."""
    waves: list[list[_Batch]] = [[]]
    entity_count = 0
    for call, plans in batches:
        # A call without a target would be repeated instead of split.
        batch_size = MAX_WAVE_ENTITIES if call.action.takes_target else len(plans)
        for batch_plans in batched(plans, batch_size, strict=False):
            if entity_count and entity_count + len(batch_plans) > MAX_WAVE_ENTITIES:
                waves.append([])
                entity_count = 0
            waves[-1].append(_Batch(call, list(batch_plans)))
            entity_count += len(batch_plans)
    return waves


async def _send_waves(client: ScopedClient, waves: list[list[_Batch]], report: ExecutionReport) -> None:
    """Send each wave after the previous one was answered. An unknown outcome stops the remaining ones."""
    for index, batches in enumerate(waves):
        try:
            await _send_wave(client, batches, report, is_first_wave=index == 0)
        except OutcomeUnknownError as error:
            if unsent_ids := _get_entity_ids(waves[index + 1 :]) - _get_entity_ids(waves[: index + 1]):
                raise OutcomeUnknownError(
                    f"{error} Nothing was sent to {len(unsent_ids)} of the entities.",
                    not_sent=len(unsent_ids),
                ) from None
            raise


def _get_entity_ids(waves: list[list[_Batch]]) -> set[str]:
    return {plan.entity.id for batches in waves for batch in batches for plan in batch.plans}


async def _send_wave(
    client: ScopedClient, batches: list[_Batch], report: ExecutionReport, *, is_first_wave: bool
) -> None:
    """Send `batches` concurrently. Raises after a timeout or a lost connection, once all have finished."""
    if len(batches) == 1:
        # The common case needs no task.
        errors = [await _send_batch(client, batches[0], report)]
    else:
        errors = await asyncio.gather(*(_send_batch(client, batch, report) for batch in batches))
    error = next(filter(None, errors), None)
    if error is None:
        return
    may_be_partly_sent = not is_first_wave or len(batches) > 1
    if isinstance(error, UnavailableError) and may_be_partly_sent:
        raise OutcomeUnknownError(
            "The connection to Home Assistant was lost, and some of the calls may have run."
        )
    raise error


async def _send_batch(client: ScopedClient, batch: _Batch, report: ExecutionReport) -> AddonError | None:
    """Send one call. Record a rejection in its plans; return a timeout or a connection error."""
    entity_ids = [plan.entity.id for plan in batch.plans if not plan.reason]
    if not entity_ids:
        return None
    target_ids = entity_ids if batch.call.action.takes_target else None
    try:
        response = await send_service_call(client, batch.call, target_ids)
    except (OutcomeUnknownError, UnavailableError) as error:
        return error
    except AddonError as error:
        _record_rejection(batch, str(error))
        return None
    report.response |= response or {}
    return None


def _record_rejection(batch: _Batch, message: str) -> None:
    value = str(batch.call.data.get("value") or "")
    for plan in batch.plans:
        plan.failed_in_batch = len(batch.plans) > 1
        if plan.reason:
            continue
        if plan.entity.is_secret and value:
            plan.reason = message.replace(value, REDACTED)
        else:
            plan.reason = message


async def _verify_outcomes(client: ScopedClient, verifiers: list[StateVerifier]) -> None:
    try:
        await client.wait_until(
            lambda: all(verifier.is_settled for verifier in verifiers), VERIFICATION_TIMEOUT
        )
        client.require_connection()
    except UnavailableError:
        raise OutcomeUnknownError(
            "The call was sent, and then the connection to Home Assistant was lost."
        ) from None
    for verifier in verifiers:
        verifier.record_outcome()
