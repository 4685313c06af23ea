"""The result of a static check."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from addon_core.errors import InvalidInputError
from addon_core.json_tree import JsonPath, format_path

MAX_PROBLEMS = 10
_MAX_LISTED_VALUES = 30
_MAX_VALUE_LENGTH = 60

type Severity = Literal["error", "warning"]
"""An error can never work. A warning is likely to be a mistake."""


@dataclass(frozen=True, slots=True)
class Problem:
    """A fault at `path` of a configuration."""

    severity: Severity
    code: str
    path: JsonPath
    message: str
    fix: str

    def __str__(self) -> str:
        location = f"{format_path(self.path)}: " if self.path else ""
        return f"{location}{self.message} {self.fix}".strip()


def find_new_errors(problems: Iterable[Problem], old_problems: Iterable[Problem]) -> list[Problem]:
    """Return the errors that occur more often than in `old_problems`, wherever an edit has moved them."""
    errors = [problem for problem in problems if problem.severity == "error"]
    added = Counter(error.message for error in errors) - Counter(problem.message for problem in old_problems)
    return [error for error in errors if error.message in added]


def reject_new_errors(problems: Sequence[Problem], old_problems: Iterable[Problem]) -> list[str]:
    """Raise for the errors that `old_problems` lacks. Return the other problems as warnings."""
    if errors := find_new_errors(problems, old_problems):
        raise InvalidInputError(f"Nothing was saved. {' '.join(format_problems(errors))}")
    return format_problems(problems)


def format_problems(problems: Sequence[Problem]) -> list[str]:
    """Return the first `MAX_PROBLEMS` problems as text, errors first, and the number of the others."""
    ordered = sorted(problems, key=lambda problem: problem.severity != "error")
    texts = list(dict.fromkeys(map(str, ordered)))
    if len(texts) > MAX_PROBLEMS:
        return [*texts[:MAX_PROBLEMS], f"There are {len(texts) - MAX_PROBLEMS} more problems."]
    return texts


def quote_value(value: Any) -> str:
    """Format a value from a configuration for a message."""
    return repr(str(value)[:_MAX_VALUE_LENGTH])


def format_choices(values: Iterable[Any]) -> str:
    """Return the fix that lists the valid `values`."""
    texts = [str(value)[:_MAX_VALUE_LENGTH] for value in values]
    suffix = ", ..." if len(texts) > _MAX_LISTED_VALUES else "."
    return f"Use one of: {', '.join(texts[:_MAX_LISTED_VALUES])}{suffix}"
