"""Settings, read once from the environment, the add-on's options and the command line."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from addon_core.errors import SettingsError
from addon_core.normalization import normalize_text


def _choice(value: Any) -> Any:
    return normalize_text(value).replace(" ", "_") if isinstance(value, str) else value


def _token(value: str) -> str:
    value = re.sub(r"(?i)^bearer\s+", "", value)
    if not re.fullmatch(r"[!-~]+", value):
        raise ValueError("it has a space or a non-ASCII character inside; paste the token again, whole")
    return value


def make_url_validator(*schemes: str) -> AfterValidator:
    """Check an address without ever quoting it: addresses hold secrets."""

    def check(value: str) -> str:
        try:
            parts = urlsplit(value)
            valid = parts.scheme in schemes and parts.hostname and parts.port != 0
        except ValueError:
            valid = False
        if not valid or re.search(r"\s", value):
            starts = " or ".join(f"{scheme}://" for scheme in schemes)
            raise ValueError(f"it must be an address that starts with {starts} and has no spaces")
        return parts.geturl()

    return AfterValidator(check)


NormalizedChoice = BeforeValidator(_choice)
"""Lets `Read-Only`, or its full-width form from a Chinese keyboard, stand for `read_only`."""

Token = Annotated[str, AfterValidator(_token)]
Port = Annotated[int, Field(ge=1, le=65535)]


class Settings(BaseModel):
    """What both programs take. A field `log_level` is the variable and the option `LOG_LEVEL`."""

    model_config = ConfigDict(
        frozen=True, alias_generator=str.upper, hide_input_in_errors=True, coerce_numbers_to_str=True
    )

    supervisor_token: Token | None = Field(default=None, repr=False)
    supervisor_url: Annotated[str, make_url_validator("http")] = "http://supervisor"
    data_dir: Path
    log_level: Annotated[Literal["debug", "info", "warning", "error"], NormalizedChoice] = "info"
    ssl_cert_file: Path | None = None
    ca_file: Path | None = None

    @property
    def in_addon(self) -> bool:
        return self.supervisor_token is not None

    @property
    def ca_path(self) -> Path | None:
        """In an add-on, a bare file name means Home Assistant's `ssl` folder."""
        return "/ssl" / self.ca_file if self.ca_file and self.in_addon else self.ca_file

    def get_secrets(self) -> list[str | None]:
        """The values that must never reach a log or a reply."""
        return [self.supervisor_token]


S = TypeVar("S", bound=Settings)


def load_settings[S: Settings](
    model: type[S], environ: Mapping[str, str], flags: Mapping[str, Any] | None = None
) -> S:
    """Flags win over the add-on's options, and those over the environment. Blank means unset."""
    values = _clean(environ)
    in_addon = "SUPERVISOR_TOKEN" in values
    data_dir = Path(values.get("DATA_DIR", "/data" if in_addon else "~/.hass-mcp")).expanduser()
    if in_addon:
        values |= _read_options(data_dir / "options.json")
    try:
        return model.model_validate(values | _clean(flags or {}) | {"DATA_DIR": data_dir})
    except ValidationError as error:
        raise SettingsError(" ".join(_explain(model, problem) for problem in error.errors())) from None


def _read_options(path: Path) -> dict[str, Any]:
    try:
        options = json.loads(path.read_bytes())
    except FileNotFoundError:
        return {}
    except (OSError, ValueError) as error:
        raise SettingsError(f"Cannot read {path} ({error}). Save the add-on's options again.") from None
    if not isinstance(options, dict):
        raise SettingsError(f"{path} must hold a JSON object. Save the add-on's options again.")
    return dict(_clean({key.strip().upper(): value for key, value in options.items()}))


def _clean(value: Any) -> Any:
    """Drop what pasting adds (spaces, line ends, zero-width marks, quotes) and what is blank."""
    if isinstance(value, str):
        value = re.sub("[\u200b\u200e\u200f\u2060\ufeff]", "", value).strip()
        return value[1:-1].strip() if re.fullmatch("(?s)\".*\"|'.*'|“.*”", value) else value
    if isinstance(value, Mapping):
        cleaned = {key: _clean(item) for key, item in value.items()}
        return {key: item for key, item in cleaned.items() if item not in ("", None)}
    return [_clean(item) for item in value] if isinstance(value, list) else value


def _explain(model: type[Settings], problem: Mapping[str, Any]) -> str:
    name = ".".join(map(str, problem["loc"]))
    field = model.model_fields.get(name.lower())
    if problem["type"] == "missing":
        return f"Set {name}: {field.description}." if field and field.description else f"Set {name}."
    reason = problem["msg"].removeprefix("Value error, ").rstrip(".")
    return f"{name} is not valid: {reason}." if name else f"{reason}."
