"""A problem of one item, with its rank and its row in the reply."""

from typing import NamedTuple

from addon_core.json_tree import JsonObject, format_path
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.configuration.problems import Problem
from hass_mcp.editing.models import Referrer
from hass_mcp.validation.references import Reference, describe_missing_reference

_URGENT_CODES = ("not_loaded", "run_failed", "missing_reference", "disabled_entity", "loop", "conflict")


class Finding(NamedTuple):
    """A `problem` in the configuration of `item`."""

    item: Referrer
    problem: Problem
    missing_reference: Reference | None = None
    """Searching for a similar name is slow, so it is deferred until the finding is on the requested page."""

    @property
    def sort_key(self) -> tuple[bool, bool, int, str]:
        """Errors come first, and within a severity what runs by itself comes before what is only shown."""
        entity = self.item.entity
        is_turned_off = self.item.kind == "automation" and entity is not None and entity.state == "off"
        code = self.problem.code
        return (
            self.problem.severity != "error",
            is_turned_off or self.item.kind == "dashboard",
            _URGENT_CODES.index(code) if code in _URGENT_CODES else len(_URGENT_CODES),
            f"{self.item.kind} {self.item.id}",
        )

    def serialize(self, client: ScopedClient) -> JsonObject:
        """Return the row that `audit_config` lists."""
        message = self.problem.message
        if self.missing_reference:
            message = describe_missing_reference(client, self.missing_reference)
        row = {"severity": self.problem.severity, "code": self.problem.code} | self.item.serialize()
        row |= {"at": format_path(self.problem.path), "problem": message, "fix": self.problem.fix}
        return {key: value for key, value in row.items() if value}
