"""Rename an entity that 50 of 2,000 automations refer to, against one reload of the unchanged file."""

import time
from contextlib import asynccontextmanager
from statistics import median

from bench.dataset import SMALL_HOME_SIZE
from bench.environment import OURS, Environment
from bench.report import WARM_UP_ROUNDS, Timing, format_number, format_target
from bench.scenarios import Section

AUTOMATION_COUNT = 2_000
REFERENCE_COUNT = 50
MAX_RATIO = 1.5
MAX_ROUNDS = 6
ENTITY_IDS = ("light.reading_lamp_under_test", "light.renamed_lamp_under_test")
AUTOMATION = """\
# Automation {index}
- id: bench_{index}
  alias: Bench {index}
  triggers:
    - trigger: state
      entity_id: input_boolean.guest_mode
      to: "on"
  conditions:
    - condition: template
      value_template: "{{{{ now().hour > {hour} }}}}"
  actions:
    - action: light.turn_on
      target:
        entity_id: {entity_id}
      data:
        brightness_pct: 40
  mode: single
"""


@asynccontextmanager
async def create_automations(dataset):
    """Replace the automations and give one light the first of `ENTITY_IDS`. Restore both on exit."""
    ha, light, other_light = dataset.ha, *dataset.lights[:2]
    file = ha.config_dir / "automations.yaml"
    original_text = file.read_text()
    referring_indexes = set(dataset.rng.sample(range(AUTOMATION_COUNT), REFERENCE_COUNT))
    file.write_text(
        "".join(
            AUTOMATION.format(
                index=index,
                hour=index % 24,
                entity_id=ENTITY_IDS[0] if index in referring_indexes else other_light,
            )
            for index in range(AUTOMATION_COUNT)
        )
    )
    await ha.send_command("config/entity_registry/update", entity_id=light, new_entity_id=ENTITY_IDS[0])
    await ha.call_service("automation", "reload")
    yield file
    await ha.send_command("config/entity_registry/update", entity_id=ENTITY_IDS[0], new_entity_id=light)
    file.write_text(original_text)
    await ha.call_service("automation", "reload")


async def measure_rename(dataset, options, report):
    """Alternate reloads and renames. The first rename finds cold caches, so it has its own column."""
    timing = Timing("rename among 2,000 automations")
    reload_samples = []
    settings = {"HASS_CONFIG_DIR": dataset.ha.config_dir}
    async with create_automations(dataset) as file, Environment(dataset.ha, settings) as environment:
        client = await environment.connect(OURS, "stdio")
        await environment.wait_until_ready(client)
        # An even number of renames ends with the first id.
        round_count = WARM_UP_ROUNDS + 2 * max(1, min(options.rounds, MAX_ROUNDS) // 2)
        for round_index in range(round_count):
            start = time.perf_counter()
            await dataset.ha.call_service("automation", "reload")
            reload_samples.append((time.perf_counter() - start) * 1000)
            old_id, new_id = ENTITY_IDS[round_index % 2], ENTITY_IDS[1 - round_index % 2]
            expected_text = file.read_text().replace(old_id, new_id)
            reply = await client.call_tool("update_entity", {"entity_id": old_id, "new_entity_id": new_id})
            await timing.add_reply(reply, lambda _, text=expected_text: file.read_text() == text)
    report.require_correct(timing)
    reload_ms = median(reload_samples[WARM_UP_ROUNDS:])
    ratio = timing.median / reload_ms
    report.add_row(
        f"A rename with {REFERENCE_COUNT} references among {AUTOMATION_COUNT:,} automations (ms)",
        {
            "One reload": format_number(reload_ms),
            "First rename": format_number(timing.samples[0]),
            "Rename": timing,
            "Ratio": f"{ratio:.2f}",
            "Target": format_target(f"at most {MAX_RATIO}", ratio <= MAX_RATIO),
        },
    )


SECTION = Section("rename", measure_rename, (SMALL_HOME_SIZE,), order=3)
