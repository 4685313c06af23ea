"""Generate entities for a home of any size. Their areas share no word with those of home.yaml."""

import random

AREA_NAMES = ["{}号客房", "Büro {}", "Suite {}"]
FLOOR_NAMES = ["{}号副楼", "Anbau {}", "Annex {}"]
# Each entity type has a name in the three languages of AREA_NAMES.
ENTITY_TYPES = [
    ("light", ["筒灯", "Strahler", "Downlight"], {}),
    ("light", ["壁灯", "Wandleuchte", "Sconce"], {"modes": ["color_temp"]}),
    ("switch", ["开关", "Schalter", "Plug"], {}),
    ("cover", ["百叶", "Jalousie", "Shade"], {}),
    ("binary_sensor", ["人体感应", "Bewegung", "Motion"], {"has": {"device_class": "motion"}}),
    ("sensor", ["温度", "Temperatur", "Temperature"], {"kind": "temperature"}),
    ("sensor", ["湿度", "Feuchte", "Humidity"], {"kind": "humidity"}),
    ("sensor", ["功率", "Leistung", "Power"], {"kind": "power"}),
    ("sensor", ["电池", "Batterie", "Battery"], {"kind": "battery"}),
]
ENTITIES_PER_AREA = 25
AREAS_PER_FLOOR = 10


def add_filler_entities(home_spec, count, seed):
    """Add `count` seeded entities, with their areas and floors, to `home_spec`."""
    rng = random.Random(seed)
    for index in range(count):
        area_index, index_in_area = divmod(index, ENTITIES_PER_AREA)
        language_index = area_index % len(AREA_NAMES)
        area_name = AREA_NAMES[language_index].format(area_index + 1)
        if index_in_area == 0:
            floor_index, index_on_floor = divmod(area_index, AREAS_PER_FLOOR)
            if index_on_floor == 0:
                home_spec["floors"].append(
                    {"name": FLOOR_NAMES[floor_index % len(FLOOR_NAMES)].format(floor_index + 1)}
                )
            home_spec["areas"].append({"name": area_name, "floor": home_spec["floors"][-1]["name"]})
        domain, names, spec = rng.choice(ENTITY_TYPES)
        if domain in {"light", "switch"}:
            spec = {"has": {"is_on": rng.random() < 0.3}} | spec
        home_spec["entities"][f"{domain}.filler_{index}"] = spec | {
            "name": f"{area_name} {names[language_index]} {index_in_area + 1}",
            "area": area_name,
            "value": round(rng.uniform(20, 60), 1),
            "filler": True,
        }
