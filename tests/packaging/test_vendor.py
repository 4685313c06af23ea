"""The generated files are current, and the pins install in the images without a compiler."""

import shutil

import pytest

from scripts.vendor_core import IMAGE_PLATFORMS, IMAGE_PYTHON, PACKAGES, Addon, resolve_requirements
from tests.support.install import ROOT

parametrize_addons = pytest.mark.parametrize("package", PACKAGES)


@parametrize_addons
def test_generated_files_are_current(package):
    assert Addon(ROOT, package).find_outdated_files() == [], "run scripts/vendor"


def test_changed_core_or_imports_mark_files_as_outdated(tmp_path):
    for directory in ("core", "xiaozhi_bridge_addon"):
        shutil.copytree(ROOT / directory, tmp_path / directory, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    addon = Addon(tmp_path, "xiaozhi_bridge")
    addon.update_files(repin=False)
    (tmp_path / "core/addon_core/__init__.py").write_text('__version__ = "99.0"\n')
    assert [path.name for path in addon.find_outdated_files()] == ["addon_core", "config.yaml"]
    addon.update_files(repin=False)
    assert addon.find_outdated_files() == []
    assert 'version: "99.0"' in (addon.directory / "config.yaml").read_text()
    (addon.directory / "xiaozhi_bridge/new.py").write_text("lazy from PIL import Image\n")
    assert addon.find_outdated_files() == [addon.requirements]


@parametrize_addons
@pytest.mark.parametrize("platform", IMAGE_PLATFORMS)
def test_pins_are_complete_and_have_wheels(package, platform):
    addon = Addon(ROOT, package)
    assert f"BASE_IMAGE=python:{IMAGE_PYTHON}-slim" in (addon.directory / "Dockerfile").read_text()
    pins = [line for line in addon.requirements.read_text().splitlines() if line and not line.startswith("#")]
    try:
        # A released wheel never changes, so uv's cache is sufficient.
        resolved = resolve_requirements(addon.requirements, platform, "--offline")
    except RuntimeError:
        resolved = resolve_requirements(addon.requirements, platform)
    assert resolved.splitlines() == pins
