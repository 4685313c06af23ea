"""The `control` request: match, select and plan, and then execute."""

from collections.abc import Sequence
from dataclasses import replace

from addon_core.errors import AddonError, InvalidInputError
from addon_core.json_tree import JsonObject
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.actions.action_plan import ActionPlan, PlanStep
from hass_mcp.actions.delay_fields import refuse_delay_fields
from hass_mcp.actions.device_planner import DevicePlanner, is_supported
from hass_mcp.actions.executor import execute_plan
from hass_mcp.actions.groups import expand_groups
from hass_mcp.actions.planner import parse_request, plan_service_calls, validate_service_data
from hass_mcp.actions.refinement import refine_plans
from hass_mcp.actions.requests import SWITCHING_VERBS, ActionRequest
from hass_mcp.actions.results import EntityPlan, mark_explicit, serialize_results
from hass_mcp.actions.selection import select_targets
from hass_mcp.hass.models import Entity
from hass_mcp.hass.services import UnsupportedError
from hass_mcp.language.area_actions import find_area_verb
from hass_mcp.matching.errors import MAX_SUGGESTIONS, serialize_candidates
from hass_mcp.matching.matcher import find_area_scene, match_targets
from hass_mcp.matching.models import (
    AreaScope,
    MatchConstraints,
    MatchPreferences,
    MatchResult,
    MatchType,
    Purpose,
    Target,
)
from hass_mcp.matching.suggestions import find_similar_entities

_MAX_REPLY_BYTES = 700
_MAX_ECHOED_LENGTH = 60
_MAX_SKIPPED_NAMES = 5


async def execute_action_plan(client: ScopedClient, plan: ActionPlan) -> JsonObject:
    """Execute `plan` under the safety policy, and return the reply with the verified outcomes."""
    entity_plans = [step.resolve_ids(client) for step in plan.steps]
    await refine_plans(client, entity_plans)
    report = await execute_plan(client, entity_plans)
    reply = serialize_results(client, report.plans, max_bytes=_MAX_REPLY_BYTES)
    if report.response:
        reply["response"] = report.response
    return reply | serialize_skipped(plan.skipped_names)


def plan_control(
    client: ScopedClient,
    action: str,
    constraints: MatchConstraints,
    value: str | None = None,
    data: JsonObject | None = None,
    exclude: Sequence[str] = (),
) -> ActionPlan:
    """Plan `action` for the devices that meet `constraints`, except those in `exclude`, without I/O.

    Raises if any name is unknown or ambiguous.
    """
    if constraints.is_empty:
        raise InvalidInputError("Nothing was done: give a name, an area or a floor.")
    data = validate_service_data(data)
    request = ActionRequest(*parse_request(action, value, data), data)
    preferences = MatchPreferences(Purpose.ACTION, DevicePlanner(client, request).supports_target)
    matches = _merge_cleaning_areas(match_targets(client, constraints, preferences))
    refuse_delay_fields(client, data, (*match.entities for match in matches))
    excluded = _find_excluded(client, exclude)
    area_request = replace(request, verb=find_area_verb(action) or request.verb)
    plans: dict[Entity, EntityPlan] = {}
    skipped_names: list[str] = []
    for match in matches:
        match_request = area_request if match.match_type is MatchType.AREA else request
        match_plans, skipped = _plan_match(client, match, match_request, excluded, is_alone=len(matches) == 1)
        plans |= {plan.entity: plan for plan in match_plans}
        skipped_names += skipped
    if not plans:
        description = ", ".join(dict.fromkeys(match.description for match in matches))
        raise client.make_not_found_error(
            f"Nothing was done: {request.verb[:_MAX_ECHOED_LENGTH]!r} applies to no device of {description}.",
            **serialize_skipped(skipped_names),
        )
    return ActionPlan(tuple(map(PlanStep.from_entity_plan, plans.values())), tuple(skipped_names))


def _plan_match(
    client: ScopedClient, match: MatchResult, request: ActionRequest, excluded: set[Entity], *, is_alone: bool
) -> tuple[list[EntityPlan], list[str]]:
    """Return the plans for one name, and the names of the devices that were skipped."""
    planner = DevicePlanner(client, request)
    plans_by_target: dict[Target, list[EntityPlan]] = {}

    def get_plans(target: Target) -> list[EntityPlan]:
        if target not in plans_by_target:
            plans_by_target[target] = planner.plan_target(target, match.phrase)
        return plans_by_target[target]

    def can_perform(target: Target) -> bool:
        return planner.supports_target(target) and is_supported(get_plans(target))

    if request.verb == "set" and request.value and not request.data and not excluded:
        scene = find_area_scene(client, match, request.value)
        if scene and not any(map(can_perform, match.targets)):
            return [plan_service_calls(client, scene, "on")], []
    if match.match_type is not MatchType.AREA and not any(map(planner.supports_target, match.targets)):
        _refuse_switching_locks(match.targets, request, is_explicit=False)
        if error := _make_unsupported_error(client, match, planner):
            raise error
        return get_plans(match.targets[0]), []  # The reply then lists the actions that it supports.
    selection = select_targets(client, match, request, excluded, can_perform)
    _refuse_switching_locks(selection.targets, request, is_explicit=selection.is_explicit)
    plans = [*get_plans(target) for target in selection.targets]
    if selection.is_explicit and is_alone:
        mark_explicit(plans, request.verb)
    return plans, [device.name for device in selection.skipped]


def _merge_cleaning_areas(matches: list[MatchResult]) -> list[MatchResult]:
    """Make one job of "vacuum the kitchen and the hall", since a second call would cancel the first."""
    first = matches[0]
    scopes = [
        match.phrase.scope for match in matches if match.phrase.scope and match.entities == first.entities
    ]
    if (
        len(matches) == 1
        or len(scopes) < len(matches)
        or not (first.phrase.category and first.phrase.category.is_mobile)
    ):
        return matches
    scope = AreaScope(
        ", ".join(scope.name for scope in scopes),
        frozenset({*scope.area_ids for scope in scopes}),
        any(scope.is_ambiguous for scope in scopes),
    )
    return [replace(first, phrase=first.phrase._replace(scope=scope))]


def _find_excluded(client: ScopedClient, names: Sequence[str]) -> set[Entity]:
    """Raise `NotFoundError` if a name has no match, because it may refer to a device that must stay on."""
    if not names:
        return set()
    preferences = MatchPreferences(Purpose.EXCLUSION, lambda target: bool(target.device.controls))
    matches = match_targets(client, MatchConstraints(names), preferences)
    return expand_groups(client, {*match.entities for match in matches})


def _make_unsupported_error(
    client: ScopedClient, match: MatchResult, planner: DevicePlanner
) -> AddonError | None:
    """Return an error with the settings of the matched device, or similar names, that support the verb."""
    device = match.targets[0].device
    entities = [*device.settings, *find_similar_entities(client, device.name)]
    suggestions = [
        entity for entity in dict.fromkeys(entities) if planner.supports_target(Target(device, (entity,)))
    ]
    if not suggestions:
        return None
    return UnsupportedError(
        f"{device.name} cannot do that. Ask if a candidate is meant.",
        candidates=serialize_candidates(client, suggestions, MAX_SUGGESTIONS),
    )


def _refuse_switching_locks(targets: list[Target], request: ActionRequest, *, is_explicit: bool) -> None:
    """Assist maps `off` to unlocking, but models also send `off` for "shut the door"."""
    if request.verb not in (*SWITCHING_VERBS, "set") or (request.verb == "on" and is_explicit):
        return
    if any(entity.domain == "lock" for target in targets for entity in target.entities):
        raise InvalidInputError("For a lock, use the action lock or unlock. Nothing was done.")


def serialize_skipped(skipped_names: Sequence[str]) -> JsonObject:
    """Return the `left_alone` field of a reply, or nothing if `skipped_names` is empty."""
    if not skipped_names:
        return {}
    names = list(skipped_names[:_MAX_SKIPPED_NAMES])
    if len(skipped_names) > _MAX_SKIPPED_NAMES:
        names.append(f"and {len(skipped_names) - _MAX_SKIPPED_NAMES} more")
    return {"left_alone": names}
