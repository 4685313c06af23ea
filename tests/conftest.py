"""The fixtures that all tests share. docs/development.md describes them."""

from contextlib import AsyncExitStack

import pytest
from hypothesis import HealthCheck, settings

pytest.register_assert_rewrite("tests.support")

from tests.support.fakes.supervisor import FakeSupervisor  # noqa: E402
from tests.support.fakes.xiaozhi import FakeXiaoZhi  # noqa: E402
from tests.support.home_assistant.process import HomeAssistant  # noqa: E402
from tests.support.programs import Programs  # noqa: E402

pytest_plugins = ["tests.support.editing.fixtures", "tests.support.editing.file_fixtures"]

settings.register_profile(
    "repeatable", derandomize=True, database=None, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("repeatable")


@pytest.fixture(scope="session")
def anyio_backend():
    return "asyncio"


@pytest.fixture(scope="session")
def log_dir(tmp_path_factory):
    """Every log and every reply of our two programs."""
    return tmp_path_factory.mktemp("logs")


@pytest.fixture(scope="session")
async def ha(anyio_backend, tmp_path_factory):
    """The session's Home Assistant."""
    async with HomeAssistant(tmp_path_factory.mktemp("home")) as instance:
        yield instance


@pytest.fixture(scope="session")
async def supervisor(anyio_backend, ha):
    """The fake Supervisor in front of `ha`."""
    async with FakeSupervisor(ha) as fake_supervisor:
        yield fake_supervisor


@pytest.fixture(scope="session")
def programs(ha, supervisor, tmp_path_factory, log_dir):
    """For fixtures that keep a program running for longer than one test."""
    return Programs(ha, supervisor, tmp_path_factory.mktemp("programs"), log_dir)


@pytest.fixture(autouse=True)
def _reset_shared_home(request):
    """Reset the devices and the Supervisor before each test that uses them."""
    if "ha" in request.fixturenames:
        request.getfixturevalue("ha").reset_devices_blocking()
    if "supervisor" in request.fixturenames:
        request.getfixturevalue("supervisor").reset()


@pytest.fixture(scope="session")
async def client(anyio_backend, programs):
    """The session's stdio client with full access."""
    async with programs.run_server() as server_client:
        yield server_client


@pytest.fixture(scope="session")
async def home_client(anyio_backend, programs):
    """The session's stdio client with the access level `home`."""
    async with programs.run_server({"HASS_MCP_ACCESS": "home"}) as server_client:
        yield server_client


@pytest.fixture(scope="session")
async def read_only_client(anyio_backend, programs):
    """The session's stdio client with the access level `read_only`."""
    async with programs.run_server({"HASS_MCP_ACCESS": "read_only"}) as server_client:
        yield server_client


@pytest.fixture
async def enter_context(anyio_backend):
    """`await enter_context(manager)` enters an async context manager until the test ends."""
    async with AsyncExitStack() as stack:
        yield stack.enter_async_context


@pytest.fixture
def start_server(programs, enter_context):
    """`Programs.run_server`, running until the test ends."""
    return lambda *args, **options: enter_context(programs.run_server(*args, **options))


@pytest.fixture
def start_bridge(programs, enter_context):
    """`Programs.run_bridge`, running until the test ends."""
    return lambda *args, **options: enter_context(programs.run_bridge(*args, **options))


@pytest.fixture
def start_ha(enter_context, tmp_path_factory):
    """A Home Assistant of the test's own, for another size, zone or language, or to be stopped."""
    return lambda **options: enter_context(HomeAssistant(tmp_path_factory.mktemp("home"), **options))


@pytest.fixture
def start_xiaozhi(enter_context, log_dir):
    """Start a fake XiaoZhi endpoint that runs until the test ends."""
    return lambda *args, **options: enter_context(
        FakeXiaoZhi(*args, transcript=log_dir / "xiaozhi.replies", **options)
    )


@pytest.fixture
async def xiaozhi(anyio_backend, start_xiaozhi):
    """A fake XiaoZhi endpoint with default settings."""
    return await start_xiaozhi()


def pytest_collection_modifyitems(items):
    """Run the search for secrets last, as it reads the logs of all other tests."""
    items.sort(key=lambda item: item.path.name == "test_no_secret_leaked.py")
