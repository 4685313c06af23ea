"""The translations and the pure functions of both panels."""

import shlex

import pytest

from addon_core.panel.app import choose_language, load_translations
from hass_mcp.devices.builder import BuildContext, build_devices
from hass_mcp.hass.models import Entity
from hass_mcp.panel.client_config import build_snippets
from hass_mcp.panel.name_conflicts import find_homophones
from xiaozhi_bridge import data


@pytest.mark.parametrize("package", ["hass_mcp.panel", "xiaozhi_bridge.panel"])
@pytest.mark.parametrize("language", ["de", "zh-Hans"])
def test_translation_has_same_keys_as_english(package, language):
    def get_structure(text):
        return {(table, key, type(value)) for table in text for key, value in text[table].items()}

    assert get_structure(load_translations(package, language)) == get_structure(
        load_translations(package, "en")
    )


def test_every_bridge_failure_cause_has_translation():
    assert (
        data.load_toml("problems").keys() <= load_translations("xiaozhi_bridge.panel", "en")["causes"].keys()
    )


@pytest.mark.parametrize(
    ("accept_language", "language"),
    [
        ("zh-TW,zh;q=0.9,en;q=0.8", "zh-Hans"),
        ("fr-CH, en;q=0.5, DE-ch; q=0.7", "de"),
        ("de;q=0,fr", "en"),
        (";;q=,", "en"),
    ],
)
def test_choose_language_returns_highest_quality_supported_language(accept_language, language):
    assert choose_language(accept_language) == language


@pytest.mark.parametrize("token", ["plain-token", "a\"b$c`d'e\\"])
def test_command_snippet_quotes_any_token(token):
    command = shlex.split(build_snippets("http://127.0.0.1:1/mcp", token)["Claude Code"])
    assert command[-2:] == ["--header", f"Authorization: Bearer {token}"]


def test_find_homophones_groups_only_different_spellings():
    entities = [
        Entity(f"light.lamp_{index}", "light", "on", {"friendly_name": name}, 0, 0, "", index)
        for index, name in enumerate(["阅读灯", "月读灯", "台灯", "台灯"])
    ]
    devices = [*build_devices([entity], None, BuildContext({})) for entity in entities]
    assert find_homophones(devices) == [("阅读灯 / 月读灯", devices[:2], False)]
