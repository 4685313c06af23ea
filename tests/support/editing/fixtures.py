"""Fixtures of the editing tests, which modify registries and files and so have their own instance."""

import itertools

import pytest

from tests.support.editing.dashboards import DashboardClient
from tests.support.home_assistant.process import HomeAssistant
from tests.support.programs import Programs


@pytest.fixture(scope="session")
async def editing_hass(anyio_backend, tmp_path_factory):
    async with HomeAssistant(tmp_path_factory.mktemp("editing-hass")) as instance:
        yield instance


@pytest.fixture(scope="session")
def editing_programs(editing_hass, tmp_path_factory, log_dir):
    return Programs(editing_hass, None, tmp_path_factory.mktemp("editing-programs"), log_dir)


@pytest.fixture(scope="session")
def backup_directory(tmp_path_factory):
    """The change store of `editor`."""
    return tmp_path_factory.mktemp("data") / "backups"


@pytest.fixture(scope="session")
async def editor(anyio_backend, editing_programs, backup_directory):
    """An MCP client with full access to `editing_hass`."""
    async with editing_programs.run_server({"HASS_MCP_BACKUP_DIR": backup_directory}) as client:
        yield client


@pytest.fixture
def start_editor(editing_programs, enter_context):
    """Start another server for `editing_hass`, which runs until the test ends."""
    return lambda *args, **options: enter_context(editing_programs.run_server(*args, **options))


@pytest.fixture(scope="session")
def create_dashboard(editing_hass):
    """Create the dashboard `board-N` with the title `Tafel N`. Without `config`, it is never saved."""
    counter = itertools.count(1)

    async def create_dashboard(config=None):
        number = next(counter)
        dashboard = DashboardClient(editing_hass, f"board-{number}")
        await editing_hass.send_command(
            "lovelace/dashboards/create", url_path=dashboard.path, title=f"Tafel {number}"
        )
        if config is not None:
            await dashboard.save_config(config)
        return dashboard

    return create_dashboard


@pytest.fixture
async def dashboard(anyio_backend, create_dashboard):
    """A dashboard with a masonry view (cards a, b and c), a sections view and a strategy view."""
    sections = [
        {"type": "grid", "cards": [{"type": "heading", "heading": "Küche"}]},
        {"type": "grid", "title": "Lamps", "cards": []},
    ]
    views = [
        {"title": "客厅", "path": "main", "cards": [{"type": "button", "name": name} for name in "abc"]},
        {"title": "Rooms", "path": "rooms", "type": "sections", "sections": sections},
        {"title": "Auto", "strategy": {"type": "original-states"}},
    ]
    return await create_dashboard({"views": views})
