"""Report failed timers as persistent notifications in Home Assistant."""

import re
import tomllib
from contextlib import suppress
from datetime import datetime
from importlib.resources import files

from addon_core.errors import AddonError
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.hass.services import ServiceCall, ServiceDescription
from hass_mcp.timers.models import TimerFile, TimerRecord
from hass_mcp.timers.store import TimerStore
from hass_mcp.timers.summaries import format_names

_CREATE_SERVICE = ServiceDescription("persistent_notification", "create", {})
_MARKDOWN_PATTERN = re.compile(r"[\\`*_\[\]<>&~]")


async def notify_failures(client: ScopedClient, store: TimerStore, file: TimerFile) -> None:
    """Send the notifications that `file` has pending. One that is sent twice replaces itself."""
    records = [record for record in file.records if record.needs_notification]
    if not records:
        return
    texts = _load_texts(client)
    for record in reversed(records):
        await _create_notification(
            client, record.timer_id, texts["title"], _format_record(client, record, texts)
        )

    def mark_notified(current_file: TimerFile) -> None:
        for record in current_file.records:
            if record in records:
                record.needs_notification = False

    await store.update_file(mark_notified)


async def notify_store_error(client: ScopedClient, error: AddonError) -> None:
    """Report that no timer can run, if Home Assistant is reachable."""
    with suppress(AddonError):
        await _create_notification(client, "store", _load_texts(client)["title"], str(error))


def _load_texts(client: ScopedClient) -> dict[str, str]:
    languages = tomllib.loads(files(__package__).joinpath("data/notifications.toml").read_text())
    return dict(languages.get(client.config["language"].partition("-")[0], languages["en"]))


def _format_record(client: ScopedClient, record: TimerRecord, texts: dict[str, str]) -> str:
    sentence = texts[record.outcome].format(
        device=format_names(record.summary.names.values()),
        action=" ".join(filter(None, (record.summary.action, record.summary.value))),
        time=f"{datetime.fromtimestamp(record.due_at, client.time_zone):%Y-%m-%d %H:%M}",
    )
    return f"{sentence}\n\n{record.reason}"


async def _create_notification(client: ScopedClient, key: str, title: str, text: str) -> None:
    message = _MARKDOWN_PATTERN.sub(r"\\\g<0>", client.redact_secrets(text))
    data = {"notification_id": f"hass_mcp_timer_{key}", "title": title, "message": message}
    await client.api.services.call_service(ServiceCall(_CREATE_SERVICE, data))
