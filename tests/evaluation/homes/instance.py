"""A Home Assistant that contains one fixture home and nothing else."""

import hashlib
import json
from contextlib import asynccontextmanager
from pathlib import Path

import yaml

from tests.support.home_assistant.process import HomeAssistant

_INTEGRATION_DIRECTORY = Path(__file__).with_name("fixture_home")
_COMPONENTS = {
    "recorder": {"commit_interval": 0},
    "config": None,
    "conversation": None,
    "history": None,
    "logbook": None,
}
# The test_home integration creates the accounts, so it is loaded without devices.
_EMPTY_TEST_HOME = {
    "floors": [],
    "areas": [],
    "labels": [],
    "devices": {},
    "entities": {},
    "others": {},
    "reset": [],
}


@asynccontextmanager
async def start_home_assistant(home, directory):
    """Yield a running `HomeAssistant` for `home`. Raises `RuntimeError` if it rejects the home."""
    settings = home.settings
    async with HomeAssistant(
        directory, time_zone=settings["time_zone"], language=settings["language"], files=_build_files(home)
    ) as ha:
        if "fixture_home" not in await ha.send_command("get_services"):
            raise RuntimeError(f"The home {home.name} did not load:\n{ha.process.log[-8000:]}")
        await ha.flush_recorder()
        yield ha


def get_fingerprint(home):
    """Return a hash that changes with the home's devices or the integration, but not with its cases."""
    return hashlib.sha256(json.dumps(_build_files(home), sort_keys=True).encode()).hexdigest()[:16]


async def reset_home(ha, case):
    """Restore the initial states, exposure and areas, and apply the set-up of `case`."""
    await ha.call_service(
        "fixture_home",
        "reset",
        initial_attributes=case.initial_attributes,
        exposed_entities=case.exposed_entities,
        empty_area=case.empty_area,
    )


def _build_files(home):
    files = {
        "configuration.yaml": yaml.safe_dump({"homeassistant": home.settings} | _COMPONENTS),
        "custom_components/test_home/home.yaml": yaml.safe_dump(_EMPTY_TEST_HOME),
        ".storage/core.config_entries": _serialize_config_entries(home),
    }
    for path in _INTEGRATION_DIRECTORY.iterdir():
        if path.is_file():
            files[f"custom_components/fixture_home/{path.name}"] = path.read_text()
    for domain in {entity["entity_id"].partition(".")[0] for entity in home.entry_data["entities"]}:
        files[f"custom_components/fixture_home/{domain}.py"] = (
            f"from . import make_platform_setup\nasync_setup_entry = make_platform_setup({domain!r})\n"
        )
    return files


def _serialize_config_entries(home):
    data_by_domain = {"test_home": {"size": 0, "seed": 1, "password": None}, "fixture_home": home.entry_data}
    entries = [
        {"entry_id": domain, "domain": domain, "title": domain, "data": data, "version": 1, "source": "user"}
        for domain, data in (data_by_domain | {"marketplace": {}}).items()
    ]
    entries[-1]["disabled_by"] = "user"  # Otherwise Home Assistant creates this entry, which polls GitHub.
    return json.dumps(
        {"version": 1, "minor_version": 1, "key": "core.config_entries", "data": {"entries": entries}}
    )
