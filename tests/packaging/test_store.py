"""The rules of the Supervisor's store and of the add-on linter that this repository could break."""

import re
import subprocess
from pathlib import Path

import pytest
import yaml
from PIL import Image

from addon_core.settings import load_settings
from hass_mcp.settings import ServerSettings
from tests.support.install import ROOT
from xiaozhi_bridge.settings import BridgeSettings

SETTINGS = {"hass_mcp": ServerSettings, "xiaozhi_bridge": BridgeSettings}
LANGUAGES = ["de", "en", "zh-Hans", "zh-Hant"]
# The Supervisor ignores an unknown key, the linter rejects a key with its default value, and most
# other keys grant a privilege. A new key must therefore be allowed here explicitly.
ALLOWED_KEYS = {
    *("name", "version", "slug", "description", "url", "image", "arch", "options", "schema", "map", "ports"),
    "homeassistant",
    *("homeassistant_api", "hassio_api", "hassio_role", "ingress", "panel_icon", "panel_title"),
}
parametrize_addons = pytest.mark.parametrize("slug", SETTINGS)


def read_yaml(slug, name="config.yaml"):
    return yaml.safe_load((ROOT / f"{slug}_addon" / name).read_text())


def test_repository_contains_exactly_two_manifests():
    command = ["git", "ls-files", "--cached", "--others", "--exclude-standard"]
    files = subprocess.run(command, cwd=ROOT, check=True, capture_output=True, text=True).stdout.splitlines()
    manifest_paths = {path for path in files if re.fullmatch(r"config(\..*)?\.(ya?ml|json)", Path(path).name)}
    assert manifest_paths == {f"{slug}_addon/config.yaml" for slug in SETTINGS}
    assert yaml.safe_load((ROOT / "repository.yaml").read_text())["name"]


@parametrize_addons
def test_manifest_has_required_keys_and_only_allowed_keys(slug):
    manifest = read_yaml(slug)
    assert {"name", "version", "description"} <= manifest.keys() <= ALLOWED_KEYS
    assert (manifest["slug"], manifest["arch"], manifest["ingress"]) == (slug, ["aarch64", "amd64"], True)
    assert isinstance(manifest["version"], str)
    config_mount = {"type": "homeassistant_config", "read_only": False}
    assert manifest["map"] == (["ssl", config_mount] if manifest["slug"] == "hass_mcp" else ["ssl"])


def test_manifests_request_minimal_privileges_and_ports():
    server, bridge = read_yaml("hass_mcp"), read_yaml("xiaozhi_bridge")
    assert server["hassio_role"] == "homeassistant"
    assert not bridge.keys() & {"homeassistant_api", "hassio_role", "ports"}
    # Only the port that always asks for the token; never the panel's or the pairing port.
    assert list(server["ports"]) == ["8000/tcp"]
    assert server["ports"]["8000/tcp"] not in {9583, 9584}, "ha-mcp publishes these"


@parametrize_addons
def test_required_options_have_defaults(slug):
    manifest = read_yaml(slug)
    required = {
        name for name, option_type in manifest["schema"].items() if not str(option_type).endswith("?")
    }
    assert required <= manifest["options"].keys() <= manifest["schema"].keys()
    assert None not in manifest["options"].values()


@parametrize_addons
def test_each_option_is_a_setting_with_the_same_default_and_choices(slug, tmp_path):
    manifest, model = read_yaml(slug), SETTINGS[slug]
    base_environment = {
        "SUPERVISOR_TOKEN": "x",
        "DATA_DIR": str(tmp_path),
        "XIAOZHI_MCP_ENDPOINT": "ws://127.0.0.1:1/",
    }
    assert {name.lower() for name in manifest["schema"]} <= model.model_fields.keys()
    assert load_settings(model, base_environment, manifest["options"]) == load_settings(
        model, base_environment
    )
    for name, option_type in manifest["schema"].items():
        if choices := re.match(r"list\((.+)\)", str(option_type)):
            for choice in choices[1].split("|"):
                assert getattr(load_settings(model, base_environment, {name: choice}), name.lower()) == choice


@parametrize_addons
def test_secrets_are_masked_on_the_options_page(slug):
    schema = read_yaml(slug)["schema"]
    options = schema | schema.get("ENDPOINTS", [{}])[0]
    secret_types = [
        option_type for name, option_type in options.items() if re.search("(TOKEN|ENDPOINT|url)$", name)
    ]
    assert secret_types
    assert all(option_type.startswith("password") for option_type in secret_types)


@parametrize_addons
@pytest.mark.parametrize("language", LANGUAGES)
def test_each_option_has_a_label_and_help(slug, language):
    manifest, texts = read_yaml(slug), read_yaml(slug, f"translations/{language}.yaml")

    def assert_labelled(schema, labels):
        assert labels.keys() == schema.keys()
        for name, option_type in schema.items():
            assert labels[name]["name"]
            assert labels[name]["description"]
            if isinstance(option_type, list) and isinstance(option_type[0], dict):
                assert_labelled(option_type[0], labels[name]["fields"])

    assert_labelled(manifest["schema"], texts["configuration"])
    assert texts.get("network", {}).keys() == manifest.get("ports", {}).keys()


@parametrize_addons
def test_icon_and_logo_have_store_dimensions(slug):
    for name, size in (("icon.png", (128, 128)), ("logo.png", (250, 100))):
        with Image.open(ROOT / f"{slug}_addon" / name) as image:
            assert (image.format, image.size) == ("PNG", size)
