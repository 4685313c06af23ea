"""A light that two automations, a script, a scene and a dashboard refer to."""

from tests.support.polling import wait_until


class ReferencedLight:
    def __init__(self, hass, entity_id, dashboard):
        self.hass = hass
        self.id = entity_id
        self.dashboard = dashboard
        self.key = entity_id.partition(".")[2]
        self._configs_by_path = {
            f"automation/config/{self.key}_on": {
                "alias": f"{self.key} on",
                "trigger": [{"platform": "event", "event_type": self.key}],
                "action": [{"service": "light.turn_on", "target": {"entity_id": [entity_id]}}],
            },
            f"automation/config/{self.key}_count": {
                "alias": f"{self.key} count",
                "triggers": [
                    {"trigger": "template", "value_template": f"{{{{ states.{entity_id}.state == 'on' }}}}"}
                ],
                "actions": [{"action": "counter.increment", "target": {"entity_id": "counter.coffees"}}],
            },
            f"script/config/{self.key}": {"sequence": [{"action": "light.turn_off", "entity_id": entity_id}]},
            f"scene/config/{self.key}": {"name": self.key, "entities": {entity_id: "on"}},
        }

    async def create_references(self):
        for path, config in self._configs_by_path.items():
            await self.hass.send_request("POST", f"/api/config/{path}", config)
            domain, _, name = path.split("/")
            await wait_until(lambda entity_id=f"{domain}.{name}": self.hass.get_state(entity_id))
        await self.dashboard.save_config(
            {"views": [{"cards": [{"type": "glance", "entities": [self.id, f"{self.id}_2"]}]}]}
        )

    async def take_snapshot(self):
        """Return every configuration that a rename modifies."""
        stored = [
            await self.hass.send_request("GET", f"/api/config/{path}") for path in self._configs_by_path
        ]
        entries = await self.hass.send_command("config/entity_registry/get_entries", entity_ids=[self.id])
        return [*stored, await self.dashboard.load_config(), entries[self.id] is not None]

    async def assert_references_work(self, entity_id):
        hass = self.hass
        await hass.call_service("script", self.key)
        assert await hass.get_value(entity_id) == "off"
        await hass.call_service("counter", "reset", entity_id="counter.coffees")
        await hass.fire_event(self.key)
        await hass.wait_for_state(entity_id, "on")
        await wait_until(self._has_counter_incremented)
        await hass.call_service("script", self.key)
        assert await hass.get_value(entity_id) == "off"
        await hass.call_service("scene", "turn_on", entity_id=f"scene.{self.key}")
        assert await hass.get_value(entity_id) == "on"
        assert (await self.dashboard.load_config())["views"][0]["cards"][0]["entities"] == [
            entity_id,
            f"{self.id}_2",
        ]

    async def _has_counter_incremented(self):
        return await self.hass.get_value("counter.coffees") != "0"
