"""An instance whose configuration is split over files in every way that Home Assistant supports."""

import pytest

from tests.support.editing.yaml_files import read_files
from tests.support.home_assistant.process import HomeAssistant
from tests.support.programs import Programs

SECRET_VALUE = "only-in-secrets-yaml"
STEPS = "triggers: [{trigger: event, event_type: never}], actions: [{delay: 1}]"

FILES = {
    "secrets.yaml": f"hidden_text: {SECRET_VALUE}\nhidden_number: 17\n",
    "automations.yaml": """\
\ufeff# My automations\r
- id: 'commented'  # keep\r
  alias: Commented\r
  triggers:\r
    # first trigger\r
    - trigger: state\r
      entity_id: light.porch  # the porch\r
      to: "on"\r
  actions: &shared\r
    - delay: 0x10\r
\r
# - id: retired\r
#   alias: Retired\r
- id: aliased\r
  alias: Aliased\r
  variables: {levels: {1: low, 2: high}}\r
  triggers: [{trigger: event, event_type: never}]\r
  actions: *shared""",
    "scripts.yaml": "",
    "scenes.yaml": "[]\n",
    "packages/split.yaml": """\
automation list: !include_dir_list ../split/list
automation merged: !include_dir_merge_list ../split/merged
automation single:
  - !include ../split/single.yaml
  - alias: No id  # identified by its name
    triggers: [{trigger: event, event_type: never}]
    actions: !include ../split/steps.yaml
  - id: secretive
    alias: Secretive
    triggers:
      - {trigger: numeric_state, entity_id: sensor.wo_shi_temperature, above: !secret hidden_number}
    actions:
      - event: never
        event_data: {text: !secret hidden_text}
script named: !include_dir_named ../split/named
script merged: !include_dir_merge_named ../split/merged_scripts
scene:
  - id: porch
    name: Porch  # evening
    entities:
      light.porch: "on"  # bright
template:
  # Mirrors the porch.
  - binary_sensor:
      - name: Porch lit
        unique_id: light.porch
        state: >
          {{ is_state('light.porch', 'on') }}
""",
    "split/list/one.yaml": f"# header\n{{id: listed, alias: Listed, {STEPS}}}\n",
    "split/merged/deep/two.yaml": f"- {{id: merged, alias: Merged, {STEPS}}}  # flow\n",
    "split/single.yaml": f"{{id: single, alias: Single, {STEPS}}}\n",
    "split/steps.yaml": "- action: light.turn_on\n  target: {entity_id: light.porch}\n",
    "split/named/named_script.yaml": "alias: Named  # own file\nsequence: [{delay: 1}]\n",
    "split/merged_scripts/a.yaml": "merged_script:\n  alias: Merged script\n  sequence: [{delay: 1}]\n",
}


@pytest.fixture(scope="session")
async def file_hass(anyio_backend, tmp_path_factory):
    async with HomeAssistant(tmp_path_factory.mktemp("file-hass"), files=FILES) as instance:
        yield instance


@pytest.fixture(scope="session")
def file_programs(file_hass, tmp_path_factory, log_dir):
    return Programs(file_hass, None, tmp_path_factory.mktemp("file-programs"), log_dir)


@pytest.fixture(scope="session")
async def file_editor(anyio_backend, file_hass, file_programs):
    """An MCP client of a server that has the configuration directory and the file tools."""
    settings = {"HASS_CONFIG_DIR": file_hass.config_dir, "ALLOW_FILE_ACCESS": "true"}
    async with file_programs.run_server(settings) as client:
        yield client


@pytest.fixture
async def original_files(anyio_backend, file_hass):
    """The files before the test, which must restore them."""
    files = read_files(file_hass.config_dir)
    yield files
    assert read_files(file_hass.config_dir) == files
