"""A seeded home that changes between rounds, with the expected values read from Home Assistant."""

import asyncio
import random
import time
from collections import defaultdict
from datetime import UTC, datetime, timedelta

from tests.support.polling import wait_until

SMALL_HOME_SIZE = 300
LARGE_HOME_SIZE = 5000
ALL_HOME_SIZES = (SMALL_HOME_SIZE, LARGE_HOME_SIZE, 50_000)
DASHBOARD_PATH = "bench-board"
INTEGRATIONS = ["hue", "zha", "esphome", "shelly", "tuya", "sonos", "matter", "knx"]
# Home Assistant needs this long to store a change, which would otherwise slow the next timed call.
SETTLE_SECONDS = 0.005


async def import_meter(ha, entity_id, kwh_per_hour):
    """Import 32 days of statistics for the energy meter `entity_id`."""
    now = datetime.now(UTC).replace(minute=0, second=0, microsecond=0)
    hour_count = 32 * 24
    await ha.set_state(entity_id, kwh_per_hour * hour_count, unit_of_measurement="kWh", device_class="energy")
    metadata = {"statistic_id": entity_id, "source": "recorder", "name": None, "has_sum": True}
    metadata |= {"unit_of_measurement": "kWh", "unit_class": "energy", "mean_type": 0}
    rows = [
        {
            "start": (now - timedelta(hours=hour_count - index)).isoformat(),
            "sum": kwh_per_hour * index,
            "state": kwh_per_hour * index,
        }
        for index in range(hour_count)
    ]
    await ha.send_command("recorder/import_statistics", metadata=metadata, stats=rows)
    # A second write leaves the metadata in the recorder's cache, where a real meter's always is.
    await ha.send_command("recorder/import_statistics", metadata=metadata, stats=rows[-1:])
    await ha.flush_recorder()
    await wait_until(lambda: ha.send_command("recorder/get_statistics_metadata", statistic_ids=[entity_id]))


def build_switch_command(light, state):
    """Return the WebSocket command that turns `light` on or off."""
    return {
        "type": "call_service",
        "domain": "light",
        "service": f"turn_{state}",
        "target": {"entity_id": light},
    }


class Dataset:
    """The contents of one benchmark home, and the operations that change it."""

    def __init__(self, ha, size, seed):
        self.ha = ha
        self.size = size
        self.rng = random.Random(seed)
        self.states = {}
        self.names = {}
        self.entities_by_area = defaultdict(list)
        self.histories = {}
        self.meters = {}

    async def populate(self):
        """Add history, statistics, log records and a dashboard to the home."""
        await self.refresh_states()
        for entity_id in self.names:
            if ".filler_" in entity_id:
                self.entities_by_area[self.get_area_name(entity_id)].append(entity_id)
        self.lights = [entity_id for entity_id in self.names if entity_id.startswith("light.filler_")]
        await self._add_history_and_logs()
        cards = [{"type": "tile", "entity": light} for light in self.rng.choices(self.lights, k=60)]
        self.dashboard = {"views": [{"path": f"v{index}", "cards": cards[index::3]} for index in range(3)]}
        await self.ha.send_command("lovelace/dashboards/create", url_path=DASHBOARD_PATH, title="Bench")
        await self.save_dashboard()
        await self.ha.flush_recorder()

    async def _add_history_and_logs(self):
        for sensor_index in range(4):
            values = [self.generate_reading() for _ in range(40)]
            rows = [(time.time() - 40 * (len(values) - index), value) for index, value in enumerate(values)]
            await self.ha.record_history(f"sensor.past_{sensor_index}", rows, unit_of_measurement="W")
            self.histories[f"sensor.past_{sensor_index}"] = values
            self.meters[f"sensor.meter_{sensor_index}"] = kwh_per_hour = self.rng.randrange(11, 40)
            await import_meter(self.ha, f"sensor.meter_{sensor_index}", kwh_per_hour)
        for integration in INTEGRATIONS:
            logger = f"homeassistant.components.{integration}.coordinator"
            await self.ha.write_log("Update is taking over 10 seconds", "warning", logger, count=60)

    async def refresh_states(self):
        """Read all states and names from Home Assistant."""
        for entity_id, state in (await self.ha.get_states()).items():
            self.states[entity_id] = state["state"]
            self.names[entity_id] = state["attributes"].get("friendly_name", entity_id)

    def get_area_name(self, entity_id):
        """Return the area of a generated entity, whose name starts with it."""
        return self.names[entity_id].rsplit(" ", 2)[0]

    def generate_reading(self):
        """Return a random sensor value as text."""
        return f"{self.rng.randrange(100, 999)}.{self.rng.randrange(1, 10)}"

    def get_opposite_state(self, entity_id):
        """Return `on` or `off`, whichever the entity is not."""
        return "off" if self.states[entity_id] == "on" else "on"

    async def set_switch_state(self, entity_id, state):
        """Change the state of a light or switch at the device, without a service call to it."""
        await self.ha.change_device(entity_id, is_on=state == "on")
        self.states[entity_id] = state
        await asyncio.sleep(SETTLE_SECONDS)

    async def toggle_random_entity(self, entity_ids=None):
        """Toggle one of `entity_ids` (default: the lights) and return its id."""
        entity_id = self.rng.choice(entity_ids or self.lights)
        await self.set_switch_state(entity_id, self.get_opposite_state(entity_id))
        return entity_id

    async def has_state(self, entity_id, state):
        """Return whether Home Assistant now reports `state` for `entity_id`."""
        self.states[entity_id] = await self.ha.get_value(entity_id)
        return self.states[entity_id] == state

    async def save_dashboard(self):
        """Write `self.dashboard` to Home Assistant."""
        await self.ha.send_command("lovelace/config/save", url_path=DASHBOARD_PATH, config=self.dashboard)
        await asyncio.sleep(SETTLE_SECONDS)
