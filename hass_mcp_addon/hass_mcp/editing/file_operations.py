"""List, read and edit the YAML and Jinja files of the configuration."""

import asyncio
from contextlib import suppress
from typing import Any

from addon_core.errors import AddonError, ConflictError, InvalidInputError, NotFoundError
from addon_core.json_tree import JsonObject
from addon_core.suggestions import format_suggestion
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.configuration.yaml_document import YamlSyntaxError
from hass_mcp.editing.change_store import ChangeStore
from hass_mcp.editing.diff import format_diff_in_thread
from hass_mcp.editing.files.drafts import FILE_KIND
from hass_mcp.editing.files.redaction import redact_lines, reject_placeholder, replace_in_redacted_text
from hass_mcp.editing.files.reloading import compare_indexes, plan_reload
from hass_mcp.editing.files.safety import reject_dangerous_changes, reject_unsafe_tags
from hass_mcp.editing.files.writer import require_config_files
from hass_mcp.editing.handlers.files import make_redactor
from hass_mcp.editing.models import ChangePlan, ConfigEdit
from hass_mcp.editing.transaction import run_transaction
from hass_mcp.hass.config_directory import MAX_FILE_BYTES, YAML_SUFFIXES, ConfigDirectory
from hass_mcp.serialization.pagination import paginate
from hass_mcp.validation.dangerous_actions import reject_dangerous_config


async def list_files(client: ScopedClient, offset: int) -> JsonObject:
    """Return a page of the accessible files with their sizes."""
    rows = await asyncio.to_thread(_list_file_rows, require_config_files(client).directory)
    return paginate("files", rows, offset=offset)


async def read_file(client: ScopedClient, path: str) -> JsonObject:
    """Return the redacted text of a file."""
    directory = require_config_files(client).directory

    def read_redacted_file() -> JsonObject:
        relative_path = directory.normalize_path(path)
        text = directory.read_text(relative_path)
        if text is None:
            raise _make_not_found_error(directory, relative_path)
        return {"path": relative_path, "text": "\n".join(redact_lines(text, make_redactor(client)))}

    return await asyncio.to_thread(read_redacted_file)


async def edit_file(
    client: ScopedClient, store: ChangeStore, path: str, old_text: str, new_text: str, dry_run: bool
) -> JsonObject:
    """Replace the only `old_text` of a file, or create the file if `old_text` is empty."""
    if len(new_text) > MAX_FILE_BYTES // 4:
        raise InvalidInputError(f"new_text exceeds {MAX_FILE_BYTES // 4:,} characters.")
    result = await run_transaction(
        client, store, lambda: _plan_file_edit(client, path, old_text, new_text), dry_run=dry_run
    )
    if dry_run:
        return result.build_reply(diff=await format_diff_in_thread(client, result.plan.edits))
    return result.build_reply()


async def _plan_file_edit(client: ScopedClient, path: str, old_text: str, new_text: str) -> ChangePlan:
    files = require_config_files(client)
    directory = files.directory
    old_index = await files.get_index()
    path = await asyncio.to_thread(directory.normalize_path, path)
    stored_text = await asyncio.to_thread(directory.read_text, path)
    text = await asyncio.to_thread(_compute_text, client, path, stored_text, old_text, new_text)
    if path.lower().endswith(YAML_SUFFIXES):
        await _check_yaml(client, path, stored_text, text)
    index = await asyncio.to_thread(directory.build_index, {path: text})
    new_paths = index.problems.keys() - old_index.problems.keys()
    if new_paths and path not in old_index.problems:  # A syntax error in `path` hides other problems.
        raise InvalidInputError(index.problems[min(new_paths)])
    changes = await asyncio.to_thread(compare_indexes, old_index, index)
    reject_dangerous_changes(client, changes)
    reload_plan = plan_reload(client, changes, [path])
    before = None if stored_text is None else {"text": stored_text}
    plan = ChangePlan(
        f"{'Change' if before else 'Create'} file {path}",
        [ConfigEdit(FILE_KIND, path, before, {"text": text})],
    )
    plan.reply_fields = {
        "path": path,
        "reloads": reload_plan.actions,
        "restart_required": bool(reload_plan.restart_domains),
    }
    if path not in index.documents and not reload_plan.actions:
        plan.warnings.append(f"configuration.yaml does not include {path}, so nothing was reloaded for it.")
    return plan


def _compute_text(
    client: ScopedClient, path: str, stored_text: str | None, old_text: str, new_text: str
) -> str:
    if old_text and stored_text is None:
        raise _make_not_found_error(require_config_files(client).directory, path)
    if old_text:
        return replace_in_redacted_text(stored_text or "", old_text, new_text, make_redactor(client))
    if stored_text and stored_text.strip():
        raise ConflictError(f"The file {path} exists. To change it, pass the text to replace as old_text.")
    for line in new_text.splitlines():
        reject_placeholder(line)
    return new_text


async def _check_yaml(client: ScopedClient, path: str, stored_text: str | None, text: str) -> None:
    directory = require_config_files(client).directory

    def parse_versions() -> tuple[Any, Any]:
        old_value = None
        with suppress(YamlSyntaxError):  # The edit may be the repair.
            old_value = directory.parse_file(path, stored_text or "").value
        value = directory.parse_file(path, text).value
        reject_unsafe_tags(client, directory, path, value, old_value)
        return old_value, value

    old_value, value = await asyncio.to_thread(parse_versions)
    if isinstance(value, dict) and "blueprint" in value:  # No include reaches its actions.
        before = old_value if isinstance(old_value, dict) else None
        reject_dangerous_config(client, "automation", value, value, before)


def _list_file_rows(directory: ConfigDirectory) -> list[JsonObject]:
    rows = []
    for path in directory.list_files():
        with suppress(AddonError):  # A protected file, or a link to one.
            rows.append({"path": path, "bytes": directory.get_status(path).st_size})
    return rows


def _make_not_found_error(directory: ConfigDirectory, path: str) -> NotFoundError:
    paths = [row["path"] for row in _list_file_rows(directory)]
    return NotFoundError(f"There is no file {path[:200]}.{format_suggestion(path, paths)}")
