"""Jobs with helpers, blueprints, categories, persons, the energy dashboard, pipelines and integrations."""

from bench.scenarios.jobs import Job

SENSOR = "sensor.wo_shi_temperature"
TEMPLATE = {"state": f"{{{{ states('{SENSOR}') | float(0) + 1 }}}}", "unit_of_measurement": "°C"}
LIGHTS = ["light.porch", "light.security_flood"]
METER = {"source": SENSOR, "cycle": "monthly"}
TIME_ZONES = ("Europe/Berlin", "Europe/Vienna")
BLUEPRINT = "homeassistant/motion_light.yaml"
FLOW_PATH = "/api/config/config_entries/flow"


async def find_entry(ha, name):
    """Return the config entry with the title `name`."""
    entries = await ha.send_command("config_entries/get")
    return next((entry for entry in entries if entry["title"] == name), None)


async def is_entry_loaded(ha, name, _text):
    """Return whether the config entry `name` is loaded."""
    entry = await find_entry(ha, name)
    return entry and entry["state"] == "loaded"


async def is_clock_added(ha, _name, text):
    """Return whether the reply names a loaded world clock. Each has its own time zone."""
    entries = await ha.send_command("config_entries/get", domain="worldclock")
    return any(entry["entry_id"] in text and entry["state"] == "loaded" for entry in entries)


async def create_template_sensor(ha, name):
    """Create the template helper `name`."""
    flow = await ha.send_request("POST", FLOW_PATH, {"handler": "template"})
    await ha.send_request("POST", f"{FLOW_PATH}/{flow['flow_id']}", {"next_step_id": "sensor"})
    await ha.send_request("POST", f"{FLOW_PATH}/{flow['flow_id']}", {"name": name} | TEMPLATE)


def get_sensor_id(name):
    """Return the entity id of the template helper `name`."""
    return f"sensor.{name.lower().replace(' ', '_')}"


async def has_new_template(ha, name, _text):
    """Return whether the helper has the new state and still its unit."""
    await ha.wait_for_state(get_sensor_id(name), "7")
    return await ha.get_value(get_sensor_id(name), "unit_of_measurement") == "°C"


async def disable_with_ha_mcp(call, ha, name):
    """Find the config entry, whose id ha-mcp requires, and disable it."""
    await call("ha_get_integration", query=name)
    await call("ha_set_integration", entry_id=(await find_entry(ha, name))["entry_id"], enabled=False)


async def is_entry_disabled(ha, name, _text):
    """Return whether the config entry `name` is disabled."""
    return (await find_entry(ha, name))["disabled_by"]


async def change_template_with_ha_mcp(call, ha, name):
    """Change the template. The look-up of the config entry id, which ha-mcp requires, is not counted."""
    entry_id = (await find_entry(ha, name))["entry_id"]
    await set_peer_helper(call, helper_type="template", helper_id=entry_id, config={"state": "{{ 7 }}"})


async def clear_energy_devices(ha, _name):
    """Remove all devices from the energy dashboard."""
    await ha.send_command("energy/save_prefs", device_consumption=[])


async def add_energy_device(call, _ha, name):
    """Append one device to the list."""
    device = {"stat_consumption": SENSOR, "name": name}
    await call(
        "save_config", kind="energy", patch=[{"op": "add", "path": "/device_consumption/-", "value": device}]
    )


def set_peer_helper(call, **arguments):
    """Call ha-mcp's helper tool without the 53 KB guide that it appends by default."""
    return call("ha_config_set_helper", MandatoryBPS=False, **arguments)


def make_command_check(command, **fields):
    """Return a `verify` function that looks for the job's name in the result of a WebSocket command."""

    async def has_name(ha, name, _text):
        return name in str(await ha.send_command(command, **fields))

    return has_name


async def has_blueprint_inputs(_ha, _name, text):
    """Return whether the reply names the inputs of `BLUEPRINT`."""
    return all(name in text for name in ("motion_entity", "light_target", "no_motion_wait"))


def make_helper_job(title, domain, config, menu_entry=None):
    """Return the job that creates a config-flow helper."""
    our_config = config | ({"type": menu_entry} if menu_entry else {})
    peer_config = config | ({"next_step_id": menu_entry} if menu_entry else {})
    return Job(
        title,
        lambda call, _, name: call("save_config", kind=domain, config=our_config | {"name": name}),
        lambda call, _, name: set_peer_helper(call, helper_type=domain, name=name, config=peer_config),
        is_entry_loaded,
    )


JOBS = (
    make_helper_job("Create a template sensor", "template", TEMPLATE, "sensor"),
    make_helper_job("Create a light group", "group", {"entities": LIGHTS}, "light"),
    make_helper_job("Create a utility meter", "utility_meter", METER),
    Job(
        "Change a template sensor",
        lambda call, _, name: call("save_config", kind="template", id=name, config={"state": "{{ 7 }}"}),
        change_template_with_ha_mcp,
        has_new_template,
        create_template_sensor,
    ),
    Job(
        "Read a blueprint's inputs",
        lambda call, *_: call("get_config", kind="blueprint", id=BLUEPRINT),
        lambda call, *_: call("ha_manage_blueprints", action="get", path=BLUEPRINT),
        has_blueprint_inputs,
    ),
    Job(
        "Create a category",
        lambda call, _, name: call("save_config", kind="category", config={"name": name, "scope": "script"}),
        lambda call, _, name: call("ha_config_set_category", name=name, scope="script"),
        make_command_check("config/category_registry/list", scope="script"),
    ),
    Job(
        "Create a person",
        lambda call, _, name: call("save_config", kind="person", config={"name": name}),
        lambda call, _, name: set_peer_helper(call, helper_type="person", name=name),
        make_command_check("person/list"),
    ),
    Job(
        "Add a device to the energy dashboard",
        add_energy_device,
        lambda call, _, name: call(
            "ha_manage_energy_prefs", mode="add_device", stat_consumption=SENSOR, name=name
        ),
        make_command_check("energy/get_prefs"),
        clear_energy_devices,
    ),
    Job(
        "Create an Assist pipeline",
        lambda call, _, name: call("save_config", kind="assist_pipeline", config={"name": name}),
        lambda call, _, name: call(
            "ha_manage_pipeline",
            action="create",
            name=name,
            conversation_engine="conversation.home_assistant",
        ),
        make_command_check("assist_pipeline/pipeline/list"),
    ),
    Job(
        "Add an integration",
        lambda call, _, name: call(
            "configure_integration", action="add", domain="worldclock", data={"time_zone": TIME_ZONES[0]}
        ),
        lambda call, _, name: call(
            "ha_set_integration", domain="worldclock", config={"time_zone": TIME_ZONES[1]}
        ),
        is_clock_added,
    ),
    Job(
        "Disable an integration",
        lambda call, _, name: call("configure_integration", action="disable", entry_id=name),
        disable_with_ha_mcp,
        is_entry_disabled,
        create_template_sensor,
    ),
)
