"""What the bridge knows about a third-party server's entities, and their classification for safety."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from addon_core.coercion import coerce_value
from addon_core.errors import UnavailableError
from addon_core.safety import SecurityKind, get_security_kind
from xiaozhi_bridge import data
from xiaozhi_bridge.responses.pagination import Reply


@dataclass(frozen=True, slots=True)
class Entity:
    """One entity. The built-in server's live context has no `id`, `device_name` or `members`."""

    domain: str
    names: tuple[str, ...]
    device_class: str = ""
    area: str = ""
    id: str = ""
    device_name: str = ""
    is_password: bool = False
    members: tuple[Entity, ...] = ()

    @property
    def is_group(self) -> bool:
        """Whether it passes a call on to its members. A scene sets them to states that its author chose."""
        return bool(self.members) and self.domain != "scene"

    def may_open(self, service: str) -> bool:
        """Return whether `service` may open, unlock or disarm this entity or one of its members."""
        if any(member.may_open(service) for member in self.members):
            return True
        kind = get_security_kind(self.domain, self.device_class, self.names, self.device_name)
        if kind is None or service in data.load_toml("policy")["closing_services"]:
            return False
        # A relay for a lock or an alarm may release it in either state.
        return service != "turn_off" or kind in (SecurityKind.LOCK, SecurityKind.ALARM)


def build_template_arguments(entity_ids: Collection[str] = (), names: Collection[str] = ()) -> dict[str, Any]:
    """Build the arguments with which a template tool describes the entities in `entity_ids` or `names`."""
    variables = {"entity_ids": list(entity_ids), "names": list(names)}
    return {"template": data.read_text("entities.jinja"), "variables": variables}


def parse_template_reply(reply: Reply) -> list[Entity]:
    """Parse the reply to `build_template_arguments`. Raises `UnavailableError` if it has no entity list."""
    output = reply.get("result")
    if isinstance(output, dict):
        output = output.get("result")
    groups = coerce_value(output, {"array"}) if reply["ok"] else None
    if not isinstance(groups, list) or not all(isinstance(group, list) for group in groups):
        raise make_lookup_error()
    return [_parse_row(row, tuple(map(_parse_row, member_rows))) for row, *member_rows in groups]


def make_lookup_error() -> UnavailableError:
    """Build the error for a failed lookup of exposure or entity details. It quotes no upstream text."""
    return UnavailableError(
        "The server did not return the exposed entities, so nothing was done. "
        "Home Assistant may be down, or the server's token may not be an administrator's."
    )


def _parse_row(row: list[str], members: tuple[Entity, ...] = ()) -> Entity:
    entity_id, name, device_class, device_name, mode = row
    return Entity(
        domain=entity_id.partition(".")[0],
        names=(name,),
        device_class=device_class,
        id=entity_id,
        device_name=device_name,
        is_password=mode == "password",
        members=members,
    )
