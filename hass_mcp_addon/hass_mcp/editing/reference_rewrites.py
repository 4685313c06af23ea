"""Add the edits that rewrite references to a plan."""

from collections.abc import Callable
from typing import Any

from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.editing.errors import format_yaml_reason
from hass_mcp.editing.handlers import HANDLERS
from hass_mcp.editing.models import ChangePlan, ConfigEdit
from hass_mcp.editing.pending import get_pending_edits
from hass_mcp.editing.reference_search import MAX_LISTED_REFERRERS, ReferenceSearch


async def add_reference_rewrites(
    client: ScopedClient, plan: ChangePlan, search: ReferenceSearch, rewrite_config: Callable[[Any], Any]
) -> None:
    """Add an edit to `plan` for each writable referrer of `search`, and report the others."""
    rewritten = []
    not_rewritten = []
    for referrer in search.referrers:
        if referrer.read_only_reason:
            not_rewritten.append(referrer.serialize() | {"reason": referrer.read_only_reason})
            continue
        pending_edit = get_pending_edits(client, referrer.kind).get(referrer.id)
        before = (
            pending_edit.after if pending_edit else await HANDLERS[referrer.kind].load(client, referrer.id)
        )
        after = rewrite_config(before)
        if after != before:
            plan.edits.append(ConfigEdit(referrer.kind, referrer.id, before, after))
            rewritten.append(f"{referrer.kind} {referrer.name}")
        elif before:
            reason = "The reference is in a blueprint, or in another form."
            not_rewritten.append(referrer.serialize() | {"reason": reason})
        else:
            not_rewritten.append(referrer.serialize() | {"reason": format_yaml_reason("It")})
    plan.reply_fields |= {
        "rewritten": rewritten[:MAX_LISTED_REFERRERS],
        "not_rewritten": not_rewritten[:MAX_LISTED_REFERRERS],
    }
    if max(len(rewritten), len(not_rewritten)) > MAX_LISTED_REFERRERS:
        plan.reply_fields |= {"total_rewritten": len(rewritten), "total_not_rewritten": len(not_rewritten)}
    plan.reply_fields["not_scanned"] = search.describe_unscanned()
