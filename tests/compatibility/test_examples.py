"""The 13 example requests of hass-mcp's manual, each answered in one call. bench/examples.yaml lists them."""

import pytest
import yaml

from bench.scenarios import response_size
from tests.support.home_assistant.process import HomeAssistant
from tests.support.programs import Programs


@pytest.fixture(scope="module")
async def example_environment(anyio_backend, tmp_path_factory, log_dir):
    """A dedicated Home Assistant, because the requests need recorded history and read the log's tail."""
    async with HomeAssistant(tmp_path_factory.mktemp("home")) as ha:
        examples_by_name = await response_size.prepare_examples(ha)
        async with Programs(ha, None, tmp_path_factory.mktemp("programs"), log_dir).run_server() as client:
            yield ha, client, examples_by_name


@pytest.mark.parametrize("name", yaml.safe_load(response_size.EXAMPLES_YAML))
async def test_single_call_returns_all_expected_facts(example_environment, name):
    ha, client, examples_by_name = example_environment
    tool, arguments = examples_by_name[name]["ours"]
    text = await client.call_tool_text(tool, **arguments)
    assert await response_size.find_missing_facts(ha, examples_by_name[name], text) == [], text
