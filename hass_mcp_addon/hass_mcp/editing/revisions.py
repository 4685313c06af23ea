"""Revisions, which detect that a configuration changed after the caller read it."""

import hashlib
from collections.abc import Iterable, Sequence

import orjson

from addon_core.errors import ConflictError
from addon_core.json_tree import JsonObject
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.editing.diff import format_diff_in_thread, truncate_diff
from hass_mcp.editing.known_versions import ItemKey, KnownVersions, find_changed_fields
from hass_mcp.editing.models import ConfigEdit
from hass_mcp.editing.pending import get_pending_edits

_DIGEST_BYTES = 5


def compute_revision(client: ScopedClient, config: JsonObject | None) -> str:
    """Hash the redacted `config`. A hash of a short secret would reveal it to a brute-force search."""
    content = orjson.dumps(config, option=orjson.OPT_SORT_KEYS)
    if client.may_contain_secret(content.decode()):
        content = orjson.dumps(client.redact_secrets(config), option=orjson.OPT_SORT_KEYS)
    return "r" + hashlib.blake2b(content, digest_size=_DIGEST_BYTES).hexdigest()


async def check_revision(
    client: ScopedClient,
    versions: KnownVersions,
    key: ItemKey,
    revision: object,
    configs: Sequence[JsonObject | None],
) -> None:
    """Raise `ConflictError` if `revision` is set and matches none of `configs`.

    `configs` are the forms of one item, and the last is the form that its edits have.
    """
    kind, item_id = key
    if pending_edit := get_pending_edits(client, kind).get(item_id):  # The caller read the stored version.
        configs = (pending_edit.before, *configs)
    if not revision or any(revision == compute_revision(client, config) for config in configs):
        return
    if versions.is_outdated(key, configs[-1]):
        raise await make_unread_edit_error(client, ConfigEdit(*key, versions.get_config(key), configs[-1]))
    raise ConflictError(
        f"The configuration has changed since revision {str(revision)[:40]!r} was read. "
        "Read it again and repeat the edit."
    )


async def check_implicit_revisions(
    client: ScopedClient, versions: KnownVersions, edits: Iterable[ConfigEdit], revision: object
) -> None:
    """Raise `ConflictError` if an edit overwrites a field that differs from its known version.

    A `revision` that passed `check_revision` shows that the caller knows the current version.
    """
    for edit in edits:
        if revision:
            versions.set_config(edit.key, edit.before)
        elif versions.is_outdated(edit.key, edit.before):
            known = versions.get_config(edit.key)
            if find_changed_fields(known, edit.before) & find_changed_fields(edit.before, edit.after):
                raise await make_unread_edit_error(client, ConfigEdit(edit.kind, edit.id, known, edit.before))


async def check_replaced_lists(
    client: ScopedClient, versions: KnownVersions, edit: ConfigEdit, list_fields: Sequence[str]
) -> None:
    """Raise `ConflictError` if one of `list_fields` in a registry `edit` differs from its known version."""
    known = versions.get_config(edit.key) or {}
    outdated = {
        field: value
        for field, value in (edit.before or {}).items()
        if field in list_fields and known.get(field, value) != value
    }
    if not outdated:
        return
    unread_edit = ConfigEdit(*edit.key, {field: known[field] for field in outdated}, outdated)
    error = await make_unread_edit_error(client, unread_edit, "Repeat the edit with the values to retain.")
    # The caller now knows the current lists, so a repeated edit passes.
    error.details["current"] = outdated
    versions.update_fields(edit.key, outdated)
    raise error


async def make_unread_edit_error(
    client: ScopedClient, unread_edit: ConfigEdit, advice: str = "Read it again and repeat the edit."
) -> ConflictError:
    """Return the error for a write that would overwrite `unread_edit`, with the diff of that edit."""
    diff = await format_diff_in_thread(client, [unread_edit])
    return ConflictError(
        f"The {unread_edit} was modified elsewhere, as diff shows. Nothing was changed. {advice}",
        diff=truncate_diff(diff, "read the configuration for the rest"),
    )
