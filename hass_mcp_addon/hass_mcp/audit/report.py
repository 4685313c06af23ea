"""Run every check on every item, and rank the findings."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from operator import attrgetter
from typing import NamedTuple

from addon_core.errors import PermissionDeniedError
from addon_core.json_tree import JsonObject
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.audit.behavior import Behavior, describe_behavior
from hass_mcp.audit.findings import Finding
from hass_mcp.audit.interactions import find_interactions
from hass_mcp.audit.references import ReferenceAuditor
from hass_mcp.audit.runs import find_load_failures, find_run_failures
from hass_mcp.audit.stored_configs import StoredConfigAuditor
from hass_mcp.configuration.cards import iter_cards
from hass_mcp.configuration.dashboard import get_list
from hass_mcp.configuration.script_actions import BLOCK_KEYS, remove_disabled_steps
from hass_mcp.diagnostics.health import get_health
from hass_mcp.editing.models import Referrer
from hass_mcp.editing.reference_search import load_candidates
from hass_mcp.hass.errors import RequestRejectedError
from hass_mcp.serialization.pagination import paginate
from hass_mcp.validation.checker import ConfigChecker, find_dynamic_entity_ids
from hass_mcp.validation.dashboards import create_card_checker
from hass_mcp.validation.references import find_created_scene_ids

_PAGE_SIZE = 50
_MAX_PAGE_BYTES = 26_000
_MAX_LISTED_FAILURES = 20


class AuditResult(NamedTuple):
    """The ranked findings, the number of items of each kind, and what could not be read."""

    findings: list[Finding]
    item_counts: Counter[str]
    failures: list[str]

    def count_findings(self) -> JsonObject:
        """Return the number of findings of each severity."""
        error_count = sum(finding.problem.severity == "error" for finding in self.findings)
        return {"errors": error_count, "warnings": len(self.findings) - error_count}


async def audit_config(client: ScopedClient, offset: int) -> JsonObject:
    """Return the page of findings at `offset`."""
    result = await _run_audit(client)
    reply = result.count_findings() | paginate(
        "findings",
        result.findings,
        lambda finding: finding.serialize(client),
        offset=offset,
        limit=_PAGE_SIZE,
        max_bytes=_MAX_PAGE_BYTES,
    )
    reply["checked"] = dict(result.item_counts)
    if result.failures:
        reply["not_checked"] = result.failures[:_MAX_LISTED_FAILURES]
    return reply


async def get_audited_health(client: ScopedClient) -> JsonObject:
    """Return the reply of `get_health` with the numbers of findings."""
    reply = await get_health(client)
    try:
        reply["config_findings"] = (await _run_audit(client)).count_findings()
    except (PermissionDeniedError, RequestRejectedError) as error:
        reply.setdefault("not_checked", {})["config_findings"] = str(error)
    return reply


async def _run_audit(client: ScopedClient) -> AuditResult:
    """Audit all items. The checks read the mirror, so they stay on the event loop and yield often."""
    stored_auditor = StoredConfigAuditor(client)
    await stored_auditor.load_blueprints()
    search = await load_candidates(client)
    items = [item for item in search.referrers if item.config is not None]
    scripts = [item for item in items if item.kind in BLOCK_KEYS]
    dynamic_ids, runtime_ids = await _find_runtime_entities(scripts)
    checker = ConfigChecker(client, dynamic_ids)
    references = ReferenceAuditor(client, runtime_ids)
    findings = await find_load_failures(client, scripts)
    behaviors: list[Behavior] = []
    for item in items:
        await asyncio.sleep(0)
        if item.kind == "dashboard":
            findings += await _check_dashboard(client, item, references)
            continue
        await references.resolve_registry_ids(item)
        await references.check_references(item, remove_disabled_steps(item.config))
        if item.kind in BLOCK_KEYS:
            findings += _check_script(item, checker, uses_blueprint=stored_auditor.uses_blueprint(item))
        if item.kind == "automation" and item.entity and item.entity.state == "on":
            behaviors.append(describe_behavior(item, checker.expander))
    findings += await references.collect_findings()
    findings += await find_run_failures(client, scripts)
    findings += await stored_auditor.check_items(items, checker)
    findings += await asyncio.to_thread(find_interactions, behaviors)
    findings.sort(key=attrgetter("sort_key"))
    failures = search.failures
    if stored_auditor.skipped_count:
        failures.insert(0, f"the blueprint inputs or scene states of {stored_auditor.skipped_count} items")
    return AuditResult(findings, Counter(item.kind for item in items), failures)


async def _find_runtime_entities(scripts: Sequence[Referrer]) -> tuple[set[str], set[str]]:
    """Return the entities whose options a run replaces, and those that a run creates."""
    dynamic_ids: set[str] = set()
    created_ids: set[str] = set()
    for item in scripts:
        await asyncio.sleep(0)
        dynamic_ids |= find_dynamic_entity_ids([item.config])
        created_ids |= find_created_scene_ids(item.config)
    return dynamic_ids, created_ids


def _check_script(item: Referrer, checker: ConfigChecker, *, uses_blueprint: bool) -> list[Finding]:
    problems = checker.check_config(item.kind, item.config)
    if uses_blueprint:  # It may have branches for other kinds of devices.
        problems = [replace(problem, severity="warning") for problem in problems]
    return [Finding(item, problem) for problem in problems]


async def _check_dashboard(
    client: ScopedClient, item: Referrer, references: ReferenceAuditor
) -> list[Finding]:
    checker = await create_card_checker(client, load_resources=True)
    findings: dict[object, Finding] = {}
    for path, card in iter_cards(item.config):
        await asyncio.sleep(0)
        for problem in checker.check_card(card, path):
            # One installation fixes all cards of a custom type.
            key = problem.message if problem.code == "missing_resource" else problem
            findings.setdefault(key, Finding(item, problem))
        await references.check_references(item, card, path)
    for index, view in enumerate(get_list(item.config, "views")):
        badges = [
            badge if isinstance(badge, dict) else {"entity": badge} for badge in get_list(view, "badges")
        ]
        await references.check_references(item, badges, ("views", index, "badges"))
    return list(findings.values())
