"""Whole YAML and Jinja files, as `edit_file` changes them."""

import asyncio
from collections.abc import Sequence
from functools import partial
from typing import override

from addon_core.errors import ConflictError
from addon_core.json_tree import JsonObject
from addon_core.permissions import Permission
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.configuration.text_patch import revert_line_changes
from hass_mcp.editing.errors import make_later_edit_error
from hass_mcp.editing.files.drafts import FILE_KIND, get_file_text
from hass_mcp.editing.files.redaction import Redact, redact_lines
from hass_mcp.editing.files.writer import FileBackedHandler, add_undo_metadata, require_config_files
from hass_mcp.editing.models import ConfigEdit


class FileHandler(FileBackedHandler):
    """A file as `{"text": ...}`. Its id is its path in the configuration directory."""

    name = FILE_KIND

    @override
    async def load(self, client: ScopedClient, item_id: str) -> JsonObject | None:
        text = await asyncio.to_thread(require_config_files(client).directory.read_text, item_id)
        return None if text is None else {"text": text}

    @override
    def format_lines(self, client: ScopedClient, config: JsonObject | None) -> list[str]:
        if config is None or Permission.ADMINISTER not in client.permissions:
            return []
        return redact_lines(config["text"], make_redactor(client))

    @override
    async def plan_inverse(
        self, client: ScopedClient, edit: ConfigEdit, *, is_finished: bool
    ) -> ConfigEdit | None:
        """Later edits of other lines are retained."""
        current = await self.load(client, edit.id)
        if current == edit.before:
            return None
        reverted = edit.before
        if current != edit.after:
            text = None
            if edit.before and edit.after and current:
                texts = edit.before["text"], edit.after["text"], current["text"]
                text = await asyncio.to_thread(revert_line_changes, *texts)
            if text is None:
                raise make_later_edit_error(edit)
            reverted = {"text": text}
        return add_undo_metadata(ConfigEdit(edit.kind, edit.id, current, reverted), edit)

    @override
    async def check_undo(
        self, client: ScopedClient, edit: ConfigEdit, undo_edits: Sequence[ConfigEdit]
    ) -> None:
        """Home Assistant would not start with a missing include or a syntax error."""
        files = require_config_files(client)
        texts = {other.id: get_file_text(other.after) for other in undo_edits if other.kind == self.name}
        index = await asyncio.to_thread(files.directory.build_index, texts)
        if new_paths := index.problems.keys() - (await files.get_index()).problems.keys():
            raise ConflictError(f"An undo would break the configuration. {index.problems[min(new_paths)]}")


FILE_HANDLER = FileHandler()


def make_redactor(client: ScopedClient) -> Redact:
    """Return the redaction for files. Matching passwords by value would confirm a guess in `new_text`."""
    return partial(client.redact_secrets, match_passwords=False)
