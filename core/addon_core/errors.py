"""The failures that a user or a model is told about. Anything else is a bug."""

from typing import Any, ClassVar


class AddonError(Exception):
    """A failure whose message names the cause. The details (choices, candidates) go into the reply."""

    code: ClassVar[str] = "failed"

    def __init__(self, message: str, /, **details: Any) -> None:
        super().__init__(message)
        self.details = details

    def as_dict(self) -> dict[str, Any]:
        return {"error": str(self), "code": self.code, **self.details}


class InvalidInputError(AddonError):
    code = "invalid_input"


class NotFoundError(AddonError):
    code = "not_found"


class AmbiguousError(AddonError):
    code = "ambiguous"


class PermissionDeniedError(AddonError):
    """An access level, an option or Home Assistant's own permissions forbid it."""

    code = "refused"


class ConflictError(AddonError):
    """Someone else changed the thing since it was read."""

    code = "conflict"


class UnavailableError(AddonError):
    """The other side cannot be reached, and nothing was changed."""

    code = "unavailable"


class OutcomeUnknownError(AddonError):
    """A request may have been delivered, so it may still run and must not be sent again."""

    code = "outcome_unknown"


class SettingsError(AddonError):
    code = "bad_settings"


def unwrap_exception_group(error: BaseException) -> BaseException:
    """What went wrong, without the groups that task groups wrap around it."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return error
