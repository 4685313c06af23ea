"""The errors and messages that several editing modules share."""

from addon_core.errors import AddonError, ConflictError, InvalidInputError
from hass_mcp.editing.models import ConfigEdit


class StoreError(AddonError):
    """A change file cannot be read or written."""

    code = "backup_failed"


def make_later_edit_error(edit: ConfigEdit) -> ConflictError:
    """Return the error for an undo that would overwrite a later edit of the same item."""
    return ConflictError(
        f"The {edit} was modified after this change, and an undo would overwrite that. "
        "Undo the later changes first, or edit it directly."
    )


def make_concurrent_edit_error() -> ConflictError:
    """Return the error for an item that was modified between planning and saving."""
    return ConflictError("It was modified concurrently, and that edit was retained. Read it again and retry.")


def make_repeated_edit_error(subject: str) -> InvalidInputError:
    """Return the error for two changes of `apply_changes` to an item whose edits cannot be merged."""
    return InvalidInputError(f"An earlier change edits the {subject} too. Make them one change.")


def format_yaml_reason(subject: str) -> str:
    """Return why `subject`, which is defined in YAML, is read-only."""
    return f"{subject} is defined in a YAML file that Home Assistant's editors cannot write. Edit that file."
