"""Repair issues, with their texts in the home's language."""

from addon_core.errors import NotFoundError
from addon_core.json_tree import JsonObject
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.hass.api.system import RepairIssue
from hass_mcp.queries.translations import fill_placeholders

_SEVERITY_RANKS = {"critical": 0, "error": 1, "warning": 2}
_MAX_DESCRIPTION_LENGTH = 600
_MAX_ERROR_LENGTH = 300
_MAX_LISTED_IDS = 20


def get_repair_id(issue: RepairIssue) -> str:
    """Return `domain/issue_id`: an issue id is unique only within its domain."""
    return f"{issue['domain']}/{issue['issue_id']}"


async def find_repair_issue(client: ScopedClient, repair_id: str) -> RepairIssue:
    """Return the issue with this id, whose domain may be omitted if that is unambiguous."""
    issues = await client.api.system.list_repair_issues()
    matches = [issue for issue in issues if repair_id in (get_repair_id(issue), issue["issue_id"])]
    if len(matches) != 1:
        repair_ids = list(map(get_repair_id, (matches or issues)[:_MAX_LISTED_IDS]))
        raise NotFoundError(f"There is no repair {repair_id[:100]!r}.", repair_ids=repair_ids)
    return matches[0]


async def serialize_repair_issues(client: ScopedClient, issues: list[RepairIssue]) -> list[JsonObject]:
    """Return the issues that are not ignored, most severe first."""
    open_issues = [issue for issue in issues if not issue["ignored"]]
    if not open_issues:
        return []
    domains = sorted({issue["domain"] for issue in open_issues})
    translations = await client.api.system.get_translations(client.config["language"], "issues", domains)
    open_issues.sort(key=lambda issue: _SEVERITY_RANKS.get(issue["severity"], len(_SEVERITY_RANKS)))
    return [_serialize_repair_issue(issue, translations) for issue in open_issues]


def _serialize_repair_issue(issue: RepairIssue, translations: dict[str, str]) -> JsonObject:
    placeholders = issue["translation_placeholders"] or {}
    prefix = f"component.{issue['domain']}.issues.{issue['translation_key']}."
    # A fixable issue has no description of its own, only those of the steps of its flow.
    description_keys = [
        key for key in translations if key.startswith(prefix) and key.endswith(".description")
    ]
    description = translations[min(description_keys, key=_rank_description)] if description_keys else ""
    fields = {
        "id": get_repair_id(issue),
        "title": fill_placeholders(translations.get(f"{prefix}title", issue["issue_id"]), placeholders),
        "description": fill_placeholders(description, placeholders)[:_MAX_DESCRIPTION_LENGTH],
        "integration": issue["issue_domain"] or issue["domain"],
        "severity": issue["severity"],
        "error": str(placeholders.get("error", ""))[:_MAX_ERROR_LENGTH],
        "breaks_in": issue["breaks_in_ha_version"],
    }
    return {key: value for key, value in fields.items() if value} | {"fixable": issue["is_fixable"]}


def _rank_description(key: str) -> bool:
    """Sort the description of a flow's usual first step before those of its other steps."""
    return not key.endswith((".init.description", ".confirm.description"))
