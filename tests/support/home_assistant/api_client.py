"""A Home Assistant client that shares no code with the product, as the tests' independent reference."""

import secrets
from datetime import datetime

import aiohttp

from tests.support.polling import wait_until


class CommandFailedError(Exception):
    """Home Assistant answered a WebSocket command with an error."""

    def __init__(self, error):
        super().__init__(f"{error['code']}: {error['message']}")
        self.code = error["code"]


class HassApi:
    """Each request has a connection of its own, so none is affected by a restart or by another."""

    url: str
    token: str
    _token_names: dict

    async def send_request(self, method, path, json=None, token=None):
        """Return the JSON or text of `path`, such as `/api/config`. Raises for an error status."""
        headers = {"Authorization": f"Bearer {token or self.token}"}
        async with aiohttp.request(method, self.url + path, json=json, headers=headers) as reply:
            reply.raise_for_status()
            return await (reply.json() if reply.content_type == "application/json" else reply.text())

    async def send_command(self, type, /, **fields):  # noqa: A002
        """Return the result of a WebSocket command. Raises `CommandFailedError`."""
        async with (
            aiohttp.ClientSession() as http,
            http.ws_connect(f"{self.url}/api/websocket", max_msg_size=0) as socket,
        ):
            await socket.receive_json()
            await socket.send_json({"type": "auth", "access_token": self.token})
            await socket.receive_json()
            await socket.send_json({**fields, "id": 1, "type": type})
            while (reply := await socket.receive_json())["type"] != "result":
                pass
        if not reply["success"]:
            raise CommandFailedError(reply["error"])
        return reply["result"]

    async def call_service(self, domain, service, /, return_response=False, **data):
        """Call a service, wait for it to finish and return its response if `return_response` is set."""
        result = await self.send_command(
            "call_service", domain=domain, service=service, service_data=data, return_response=return_response
        )
        return result.get("response")

    async def get_state(self, entity_id):
        """Return the state object (`state`, `attributes`, ...), or None."""
        try:
            return await self.send_request("GET", f"/api/states/{entity_id}")
        except aiohttp.ClientResponseError as error:
            if error.status != 404:
                raise
            return None

    async def get_value(self, entity_id, attribute=None):
        """Return the state string or the value of `attribute`, or None for an unknown entity."""
        state = await self.get_state(entity_id)
        if state is None:
            return None
        if attribute:
            return state["attributes"].get(attribute)
        return state["state"]

    async def get_states(self):
        """Return all state objects by entity id."""
        return {state["entity_id"]: state for state in await self.send_request("GET", "/api/states")}

    async def wait_for_state(self, entity_id, expected, attribute=None, timeout=10):
        """Wait until the state, or `attribute`, equals `expected`."""

        async def has_expected_value():
            actual = await self.get_value(entity_id, attribute)
            assert actual == expected, f"{entity_id} is {actual!r}, not {expected!r}"
            return True

        await wait_until(has_expected_value, timeout)

    async def set_state(self, entity_id, state, attributes=None, **more_attributes):
        """Write a state through the REST API. This replaces the attributes and bypasses the device."""
        body = {"state": str(state), "attributes": (attributes or {}) | more_attributes}
        await self.send_request("POST", f"/api/states/{entity_id}", body)
        # The second request ensures that subscribers have been notified, which the POST alone does not.
        return await self.get_state(entity_id)

    async def remove_state(self, entity_id):
        """Delete a state, and return once subscribers have been notified."""
        await self.send_request("DELETE", f"/api/states/{entity_id}")
        await self.get_state(entity_id)

    async def fire_event(self, event_type, **data):
        """Fire an event on the bus."""
        await self.send_command("fire_event", event_type=event_type, event_data=data)

    async def expose_entities(self, *entity_ids, exposed=True):
        """Set whether `entity_ids` are exposed to Assist."""
        await self.send_command(
            "homeassistant/expose_entity",
            assistants=["conversation"],
            entity_ids=entity_ids,
            should_expose=exposed,
        )

    async def create_token(self):
        """Return a new administrator token that a test may revoke."""
        name = secrets.token_hex(4)
        token = await self.send_command("auth/long_lived_access_token", client_name=name, lifespan=1)
        self._token_names[token] = name
        return token

    async def revoke_token(self, token):
        """Revoke a token from `create_token`."""
        tokens = await self.send_command("auth/refresh_tokens")
        refresh_token = next(entry for entry in tokens if entry["client_name"] == self._token_names[token])
        await self.send_command("auth/delete_refresh_token", refresh_token_id=refresh_token["id"])

    # The remaining methods use the services of the test_home integration.

    async def reset_devices(self):
        """Restore the initial state of all test devices and helpers, and clear their recorded calls."""
        await self.call_service("test_home", "reset")

    async def get_calls(self, entity_id=None):
        """Return the calls `{entity_id, method, data}` since the reset, to `entity_id`, `hassio` or all."""
        calls = (await self.call_service("test_home", "calls", return_response=True))["calls"]
        return [call for call in calls if entity_id in {None, call["entity_id"]}]

    async def change_device(self, entity_id, **attributes):
        """Change attributes at the device: `is_on=True`, `native_value=30`, `available=False`."""
        await self.call_service("test_home", "change", entity=entity_id, attributes=attributes)

    async def add_device(self, entities, **info):
        """Add a device with `entities`, specified as in home.yaml, and return its id. No reset affects it."""
        response = await self.call_service(
            "test_home", "add_device", return_response=True, key=min(entities), info=info, entities=entities
        )
        return response["device_id"]

    async def release_blocked_calls(self):
        """Unblock the pending calls to `switch.blocking`."""
        await self.call_service("test_home", "release")

    async def emit_state_burst(self, count, entity_id="sensor.burst", padding=0, per_second=0, at_once=False):
        """Emit `count` changes. `at_once` never yields, so more than 4,096 disconnect the subscribers."""
        pacing = {"per_second": per_second, "at_once": at_once}
        await self.call_service(
            "test_home", "burst", count=count, entity=entity_id, padding=padding, **pacing
        )

    async def record_history(self, entity_id, rows, **attributes):
        """Record `rows` of (aware datetime or timestamp, state), oldest first."""
        rows = [(time.timestamp() if isinstance(time, datetime) else time, state) for time, state in rows]
        await self.call_service("test_home", "record", entity=entity_id, rows=rows, attributes=attributes)

    async def play_states(self, changes):
        """Apply `changes` of (entity id, state or None to remove it, attributes, pause in seconds)."""
        await self.call_service("test_home", "play", changes=changes)

    async def flush_recorder(self):
        """Wait until the recorder has stored everything."""
        await self.call_service("test_home", "flush")

    async def write_log(
        self, message, level="error", logger="custom_components.test_home", traceback="", count=1
    ):
        """Log a record; with `traceback`, one that ends in `RuntimeError: <traceback>`."""
        record = {"message": message, "level": level, "logger": logger, "traceback": traceback}
        await self.call_service("test_home", "log", **record, count=count)

    async def set_repair_issue(self, issue_id, present=True):
        """Create the repair issue `issue_id`, or delete it if `present` is false."""
        await self.call_service("test_home", "repair", issue_id=issue_id, present=present)
