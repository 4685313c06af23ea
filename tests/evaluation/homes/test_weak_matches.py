"""A weak match asks and changes nothing, and a word of a name does not become a bulk request."""

from tests.evaluation.homes.instance import start_home_assistant
from tests.evaluation.homes.loader import Case, load_home
from tests.evaluation.homes.report import format_result
from tests.evaluation.homes.runner import run_cases

HOME_YAML = """
settings: {language: en, country: US, time_zone: America/Chicago, unit_system: us_customary}
devices:
  reading: {name: Reading Lamp, area: Den, model: P1, entities: {light: null}}
  arc: {name: Arc Lamp, area: Den, entities: {light: null}}
  desk: {name: Desk Fan, area: Den, entities: {fan: {features: turn_on turn_off}}}
  attic: {name: QuietCool Whole House Fan, entities: {fan: {features: turn_on turn_off}}}
  left: {name: Left Bedside Lamp, area: Bedroom, entities: {light: null}}
  spot1: {name: 射灯1, area: Bedroom, entities: {light: null}}
  spot2: {name: 射灯2, area: Bedroom, entities: {light: null}}
  table: {name: Table Pendant, area: Kitchen, entities: {light: null}}
  wall: {name: Kitchen Sconce, area: Kitchen, entities: {light: null}}
  nest: {name: Nest, area: Kitchen, entities: {climate: {hvac_modes: ["off", heat], features: turn_on}}}
  main: {name: Hall 吸顶灯, area: Hall, entities: {light: {name: null, registry: {aliases: [大灯]}}}}
  other: {name: Attic 吸顶灯, area: Attic, entities: {light: null}}
  speaker: {name: 音箱, area: Kitchen, entities: {media_player: null, switch.sleep: 睡眠模式}}
  strip: {name: Power Strip, area: Den, entities: {switch.one: Printer, switch.two: Outlet 2}}
  bell: {name: Gatehouse, area: Hall, model: Video Doorbell, entities: {switch.chime: In-home chime}}
  oven: {name: Oven, area: Kitchen, manufacturer: Whirlpool, entities: {light: Light}}
"""
UNMATCHED_NAMES = [
    ("left lamp", "ambiguous"),
    ("table lamp", "ambiguous"),
    ("wall light", "ambiguous"),
    ("晚安", "ambiguous"),
    ("power strip", "ambiguous"),
    ("lamp 1", "ambiguous|not_found"),
    ("Gatehouse", "unsupported"),
    ("spa light", "not_found"),
    ("space heater", "not_found"),
    ("两个射灯", "not_found"),
]
MATCHED_NAMES = [
    ("both lamps", "Den", ["light.reading", "light.arc"]),
    ("whole house fan", "Den", ["fan.attic"]),
    ("第二个射灯", "Bedroom", ["light.spot2"]),
    ("the second spotlight", "Bedroom", ["light.spot2"]),
    ("wall light", "Kitchen", ["light.wall"]),
    ("Gatehouse in-home chime", "Hall", ["switch.bell_chime"]),
    ("sconce", "Kitchen", ["light.wall"]),
    ("power strip outlet 2", "Den", ["switch.strip_two"]),
]


def make_case(name, speaker_area, **expectations):
    return Case(0, "weak_match", name, [{"action": "on", "name": name}], speaker_area, **expectations)


async def test_weak_matches_change_only_the_expected_entities(anyio_backend, tmp_path):
    (tmp_path / "home.yaml").write_text(HOME_YAML)
    (tmp_path / "cases.json").write_text("[]")
    cases = [make_case(name, "Den", reply_includes=[f'"code":"({code})"']) for name, code in UNMATCHED_NAMES]
    cases += [
        make_case(name, area, expected_states=dict.fromkeys(entity_ids, "on"))
        for name, area, entity_ids in MATCHED_NAMES
    ]
    query = {"tool": "get_status", "name": "大灯"}
    expectations = {"reply_includes": ["light.main"], "reply_excludes": ["light.other"]}
    cases.append(Case(0, "alias", "大灯", [query], "Den", **expectations))
    async with start_home_assistant(load_home(tmp_path), tmp_path / "home") as ha:
        results = await run_cases(ha, cases, tmp_path / "programs")
    failures = [format_result(result) for result in results if not result.is_right_in_one_round]
    assert not failures, "\n".join(failures)
