"""The bridge's settings. Each field is a variable and an add-on option of the same name in capitals."""

import hashlib
import json
import re
from typing import Annotated, Any, Literal, NamedTuple, Self
from urllib.parse import parse_qsl, urlsplit

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ModelWrapValidatorHandler,
    PrivateAttr,
    ValidationError,
    model_validator,
)

from addon_core.normalization import make_lookup_key, normalize_text
from addon_core.settings import AddonSettings, NormalizedChoice, Token, make_url_validator

MAIN_ENDPOINT_NAME = "main"
_SERVER_OPTIONS = ("HA_MCP_ENDPOINT", "API_ACCESS_TOKEN")

Language = Literal["zh", "en", "de"]
Transport = Literal["auto", "sse", "streamablehttp"]
WebSocketUrl = Annotated[str, make_url_validator("wss", "ws")]


def _normalize_transport(value: Any) -> Any:
    name = make_lookup_key(str(value))
    return "streamablehttp" if name in ("http", "streamable") else name


def _normalize_language(value: Any) -> Any:
    """Accept a locale such as `fr_FR:fr`, since many systems set `LANGUAGE`. Other locales mean `zh`."""
    text = str(value).lower()
    if match := re.match(r"(zh|en|de)(?![a-z])", normalize_text(text)):
        return match[1]
    if re.search(r"[_:.]|^(c|posix)$", text):
        return "zh"
    return value


def _parse_endpoint_list(value: Any) -> Any:
    if isinstance(value, str):
        try:
            value = json.loads(value)
        except ValueError:
            raise ValueError(
                'it must be a JSON list such as [{"name": "kitchen", "url": "wss://…", "room": "Kitchen"}]'
            ) from None
    return [value] if isinstance(value, dict) else value


class OptionProblem(NamedTuple):
    """An add-on option that cannot be used. `entry_number` counts the entries of `ENDPOINTS` from 1."""

    option: str
    reason: Literal["missing", "invalid", "duplicate_url", "duplicate_name"]
    entry_number: int | None = None


class Endpoint(BaseModel):
    """One XiaoZhi agent. `room` is the preferred area when several devices share a name."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        hide_input_in_errors=True,
        coerce_numbers_to_str=True,
        str_strip_whitespace=True,
    )

    name: str | None = None
    url: WebSocketUrl = Field(repr=False)
    room: str | None = None

    @property
    def speaker_id(self) -> str:
        """A digest of `url`, which contains a token. Unlike `name`, it differs between two bridges too."""
        return hashlib.sha256(self.url.encode()).hexdigest()[:16]


def _remove_invalid_endpoints(values: dict[str, Any]) -> list[OptionProblem]:
    """Remove the unusable endpoints from `values`, rename those with a duplicate name, and return why."""
    problems = []
    urls, names = set(), set()
    if main_url := values.get("XIAOZHI_MCP_ENDPOINT"):
        if main_endpoint := _parse_endpoint({"url": main_url}):
            urls.add(main_endpoint.url)
            names.add(MAIN_ENDPOINT_NAME)
        else:
            del values["XIAOZHI_MCP_ENDPOINT"]
            problems.append(OptionProblem("XIAOZHI_MCP_ENDPOINT", "invalid"))
    endpoints = []
    for entry_number, entry in enumerate(_parse_endpoint_list(values.get("ENDPOINTS", [])), 1):
        endpoint = _parse_endpoint(entry)
        if endpoint is None or endpoint.url in urls:
            problems.append(
                OptionProblem("ENDPOINTS", "duplicate_url" if endpoint else "invalid", entry_number)
            )
            continue
        name = endpoint.name or f"endpoint {len(urls) + 1}"
        if name in names:
            problems.append(OptionProblem("ENDPOINTS", "duplicate_name", entry_number))
        while name in names:
            name += f" ({entry_number})"
        urls.add(endpoint.url)
        names.add(name)
        endpoints.append(endpoint.model_copy(update={"name": name}))
    values["ENDPOINTS"] = endpoints
    if not urls and not problems:
        problems.append(OptionProblem("XIAOZHI_MCP_ENDPOINT", "missing"))
    return problems


def _parse_endpoint(entry: Any) -> Endpoint | None:
    try:
        return Endpoint.model_validate(entry)
    except ValidationError:
        return None


class BridgeSettings(AddonSettings):
    """The validated settings of the bridge."""

    xiaozhi_mcp_endpoint: WebSocketUrl | None = Field(default=None, repr=False)
    room: str | None = None
    endpoints: Annotated[tuple[Endpoint, ...], BeforeValidator(_parse_endpoint_list)] = ()
    ha_mcp_endpoint: Annotated[str, make_url_validator("http", "https")] | None = Field(
        default=None, repr=False
    )
    api_access_token: Token | None = Field(default=None, repr=False)
    mcp_transport: Annotated[Transport, BeforeValidator(_normalize_transport)] = "auto"
    voice_access: Annotated[Literal["home", "full"], NormalizedChoice] = "home"
    language: Annotated[Language, BeforeValidator(_normalize_language)] = "zh"
    max_message_bytes: int = Field(default=8000, ge=2048, le=1_000_000)

    _option_problems: tuple[OptionProblem, ...] = PrivateAttr(())

    @model_validator(mode="wrap")
    @classmethod
    def _collect_option_problems(cls, values: Any, validate: ModelWrapValidatorHandler[Self]) -> Self:
        """In an add-on, record invalid addresses instead of raising, so that the panel can explain them."""
        if "SUPERVISOR_TOKEN" not in values:
            return validate(values)
        values = dict(values)
        problems = _remove_invalid_endpoints(values)
        try:
            settings = validate(values)
        except ValidationError as error:
            invalid_names = {details["loc"][0] for details in error.errors() if details["loc"]}
            for option in _SERVER_OPTIONS:
                if option in invalid_names:
                    del values[option]
                    problems.append(OptionProblem(option, "invalid"))
            settings = validate(values)
        settings._option_problems = tuple(problems)
        return settings

    @model_validator(mode="after")
    def _validate_endpoints(self) -> Self:
        endpoints = self.all_endpoints
        if not endpoints and not self.in_addon:
            raise ValueError(
                "Set XIAOZHI_MCP_ENDPOINT: the MCP endpoint (wss://…) that the XiaoZhi console shows"
            )
        if len({endpoint.url for endpoint in endpoints}) < len(endpoints):
            raise ValueError("ENDPOINTS has a duplicate url. XiaoZhi accepts one connection per url")
        if len({endpoint.name for endpoint in endpoints}) < len(endpoints):
            raise ValueError("ENDPOINTS has a duplicate name. Each endpoint needs a unique name")
        if self.ha_mcp_endpoint is None and not self.in_addon:
            raise ValueError(
                "Set HA_MCP_ENDPOINT: the address of the Home Assistant MCP server, "
                "such as http://homeassistant.local:8123/api/mcp"
            )
        return self

    @property
    def option_problems(self) -> tuple[OptionProblem, ...]:
        """The add-on options that were ignored or are missing. Always empty outside an add-on."""
        return self._option_problems

    @property
    def has_valid_server(self) -> bool:
        """False if a server option was ignored. The bridge must not pair with another server instead."""
        return not any(problem.option in _SERVER_OPTIONS for problem in self.option_problems)

    @property
    def all_endpoints(self) -> list[Endpoint]:
        """`XIAOZHI_MCP_ENDPOINT` with `ROOM`, then `ENDPOINTS`, each with a name."""
        endpoints = list(self.endpoints)
        if self.xiaozhi_mcp_endpoint:
            endpoints.insert(
                0, Endpoint(name=MAIN_ENDPOINT_NAME, url=self.xiaozhi_mcp_endpoint, room=self.room)
            )
        return [
            endpoint.model_copy(update={"name": endpoint.name or f"endpoint {number}"})
            for number, endpoint in enumerate(endpoints, 1)
        ]

    def get_secrets(self) -> list[str | None]:
        """Return the values to redact from logs and replies, including those inside URLs."""
        secrets = [*super().get_secrets(), self.api_access_token]
        for url in [self.ha_mcp_endpoint or "", *(endpoint.url for endpoint in self.all_endpoints)]:
            url_parts = urlsplit(url)
            secrets += [url_parts.query, url_parts.password, *re.findall(r"/private_([^/]+)", url_parts.path)]
            secrets += [value for key, value in parse_qsl(url_parts.query) if re.search("(?i)token|key", key)]
        return secrets
