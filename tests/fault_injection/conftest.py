"""The environment of the fault injection tests."""

from contextlib import AsyncExitStack
from types import SimpleNamespace

import pytest

from tests.support.fakes.supervisor import FakeSupervisor
from tests.support.home_assistant.process import HomeAssistant
from tests.support.programs import Programs


@pytest.fixture(scope="module")
async def fault_environment(anyio_backend, tmp_path_factory, log_dir):
    """A dedicated Home Assistant that tests may stop, with a standalone server and an add-on server."""
    async with AsyncExitStack() as stack:
        enter_context = stack.enter_async_context
        ha = await enter_context(HomeAssistant(tmp_path_factory.mktemp("home")))
        supervisor = await enter_context(FakeSupervisor(ha))
        programs = Programs(ha, supervisor, tmp_path_factory.mktemp("programs"), log_dir)
        addon = await enter_context(programs.run_server(addon=True))
        standalone = await enter_context(programs.run_server())
        clients = [standalone, await enter_context(addon.connect())]
        yield SimpleNamespace(
            ha=ha, supervisor=supervisor, addon=addon, standalone=standalone, clients=clients
        )
