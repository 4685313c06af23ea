"""Find the automations and scripts that did not load or whose last run failed."""

from collections.abc import Sequence

from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.audit.findings import Finding
from hass_mcp.configuration.problems import Problem
from hass_mcp.diagnostics.automations import describe_load_failure
from hass_mcp.editing.models import Referrer
from hass_mcp.serialization.entities import localize_time

_MAX_ERROR_LENGTH = 300


async def find_load_failures(client: ScopedClient, items: Sequence[Referrer]) -> list[Finding]:
    """Return a finding for each of `items` that has no available entity."""
    failed_items = [item for item in items if not (item.entity and item.entity.is_available)]
    issues = await client.api.system.list_repair_issues() if failed_items else []
    findings = []
    for item in failed_items:
        if item.entity:
            message = client.redact_secrets(describe_load_failure(item.entity, issues))[:_MAX_ERROR_LENGTH]
            fix = "Correct its configuration."
        else:
            message = "It is in a file but is not loaded."
            fix = f"Call {item.kind}.reload, then check get_error_log."
        findings.append(Finding(item, Problem("error", "not_loaded", (), message, fix)))
    return findings


async def find_run_failures(client: ScopedClient, items: Sequence[Referrer]) -> list[Finding]:
    """Return a finding for each of `items` whose latest run, not counting skipped ones, ended in an error."""
    last_runs = {}
    for domain in {item.kind for item in items}:
        runs = await client.api.traces.list_domain_traces(domain)
        for run in sorted(runs, key=lambda run: run["timestamp"]["start"]):
            if run["script_execution"] in ("aborted", "error", "finished"):
                last_runs[domain, run["item_id"]] = run
    findings = []
    for item in items:
        last_run = last_runs.get(item.key)
        if last_run and "error" in last_run:
            start_time = localize_time(client, last_run["timestamp"]["start"])
            error = client.redact_secrets(last_run["error"])[:_MAX_ERROR_LENGTH]
            message = f"Its last run, at {start_time}, failed at {last_run['last_step']}: {error}"
            fix = "diagnose_automation shows the run."
            findings.append(Finding(item, Problem("error", "run_failed", (), message, fix)))
    return findings
