"""The add-ons and the package work outside the checkout, with only their declared dependencies."""

import asyncio
import json
import os
import re
import subprocess
import sys

import pytest

from scripts.vendor_core import PACKAGES
from tests.support.install import ROOT, run_uv
from tests.support.polling import wait_until
from tests.support.processes import make_clean_environment

IMPORT_ALL_MODULES = """
import importlib, pkgutil, sys
for module in pkgutil.walk_packages(importlib.import_module(sys.argv[1]).__path__, sys.argv[1] + "."):
    importlib.import_module(module.name)
"""


def run_command(*command, **options):
    """Run `command`, assert that it succeeds and return its output."""
    result = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert result.returncode == 0, result.stderr
    return result.stdout


class Image:
    """The files that an add-on's Dockerfile copies, with its pins in a new virtual environment."""

    def __init__(self, package, directory):
        source = ROOT / f"{package}_addon"
        self.dockerfile = (source / "Dockerfile").read_text()
        self.app_directory = directory / "app"
        self.app_directory.mkdir()
        for name in re.findall(r"(?m)^COPY (\S+)", self.dockerfile):
            (source / name).copy(self.app_directory / name, preserve_metadata=True)
        run_uv("venv", "--python", sys.executable, directory / "env")
        # Source builds are allowed, as this system's glibc may be older than the image's.
        # test_vendor.py checks that the image has a wheel for every pin.
        pins = ["--no-deps", "--requirements", self.app_directory / "requirements.txt"]
        run_uv("pip", "install", "--python", directory / "env", *pins)
        self.environment = {"PATH": f"{directory / 'env/bin'}{os.pathsep}{os.defpath}"}
        self.command = [self.app_directory / "run.sh"]

    async def is_healthy(self, program):
        """Return whether the Dockerfile's `HEALTHCHECK` command succeeds for `program`."""
        check = re.search(r"(?s)\nHEALTHCHECK .*? CMD (.*?)\n\n", self.dockerfile)[1]
        process = await asyncio.create_subprocess_shell(
            check, env=program.environment, stderr=subprocess.DEVNULL
        )
        return await process.wait() == 0


@pytest.fixture(scope="module")
def images(tmp_path_factory):
    return {package: Image(package, tmp_path_factory.mktemp(package)) for package in PACKAGES}


async def assert_voice_request_switches_light(ha, xiaozhi):
    """Turn on a light through `xiaozhi` and check its state in Home Assistant."""

    async def is_server_reachable():
        return (await xiaozhi.execute_tool("get_entity", entity_id="light.porch"))["ok"]

    await wait_until(is_server_reachable, timeout=30)
    assert await ha.get_value("light.porch") == "off"
    assert (await xiaozhi.execute_tool("entity_action", entity_id="light.porch", action="on"))["ok"]
    assert await ha.get_value("light.porch") == "on"


async def test_addons_switch_light_and_exit_cleanly(images, ha, xiaozhi, start_server, start_bridge):
    server_image, bridge_image = images.values()
    server = await start_server(server_image.environment, addon=True, command=server_image.command)
    bridge_environment = bridge_image.environment | {"PAIRING_PORT": server.pairing_port}
    bridge = await start_bridge(bridge_environment, addon=True, command=bridge_image.command, xiaozhi=xiaozhi)
    await assert_voice_request_switches_light(ha, xiaozhi)
    for image, program in ((bridge_image, bridge), (server_image, server)):
        assert await image.is_healthy(program)
        assert await program.stop() == 0
        assert not await image.is_healthy(program)
        assert "Traceback" not in program.log


async def test_server_image_serves_stdio_and_http_without_supervisor(images, start_server):
    image = images["hass_mcp"]
    stdio_client = await start_server(image.environment, command=image.command)
    assert "2026.12.2" in await stdio_client.call_tool_text("get_version")
    server = await start_server(
        image.environment, command=image.command, http=True, args=["--host", "127.0.0.1"]
    )
    async with server.connect() as http_client:
        assert "2026.12.2" in await http_client.call_tool_text("get_version")
    assert await image.is_healthy(server)


@pytest.mark.parametrize("package", PACKAGES)
def test_every_module_imports_with_only_pinned_requirements(images, package, tmp_path):
    image = images[package]
    environment = make_clean_environment(
        tmp_path, image.environment | {"PYTHONPATH": f"{image.app_directory}:{image.app_directory}/vendor"}
    )
    run_command("python3", "-c", IMPORT_ALL_MODULES, package, env=environment, cwd=tmp_path)


@pytest.fixture(scope="module")
def repository_snapshot(tmp_path_factory):
    """A repository of the working tree as it would be committed."""
    directory = tmp_path_factory.mktemp("clone")
    run_command("git", "init", "--quiet", directory)
    git = ["git", "--git-dir", directory / ".git", "--work-tree", ROOT]
    run_command(*git, "add", "--all", cwd=ROOT)
    author = ["-c", "user.name=Tests", "-c", "user.email=tests@localhost", "-c", "commit.gpgsign=false"]
    run_command(*git, *author, "commit", "--quiet", "--no-verify", "--message", "Snapshot", cwd=ROOT)
    run_command("git", "checkout", "--quiet", "--", ".", cwd=directory)
    return directory


@pytest.fixture(scope="module", params=["wheel", "git"])
def bin_directory(request, repository_snapshot, tmp_path_factory):
    """The `bin` directory of a virtual environment in which pip installed the project."""
    directory = tmp_path_factory.mktemp(request.param)
    run_uv("venv", "--python", sys.executable, directory)
    if request.param == "wheel":
        run_uv(
            "build", "--out-dir", directory, repository_snapshot
        )  # through the source archive, as a release is built
        source = next(directory.glob("*.whl"))
    else:
        source = f"git+{repository_snapshot.as_uri()}"
    run_command(sys.executable, "-m", "pip", "--python", directory, "install", "--no-deps", source)
    # Install the declared dependencies with uv, which is many times faster than pip.
    list_requirements = (
        "import importlib.metadata as m, json; print(json.dumps(m.requires('hass-mcp-xiaozhi')))"
    )
    requirements = json.loads(run_command(directory / "bin/python", "-c", list_requirements))
    run_uv(
        "pip", "install", "--python", directory, *(line for line in requirements if "extra ==" not in line)
    )
    return directory / "bin"


async def test_pip_installs_both_commands(bin_directory, ha, xiaozhi, start_server, start_bridge):
    server = await start_server(http=True, command=[bin_directory / "hass-mcp"])
    await start_bridge(xiaozhi=xiaozhi, upstream=server, command=[bin_directory / "xiaozhi-bridge"])
    await assert_voice_request_switches_light(ha, xiaozhi)


@pytest.mark.parametrize(
    ("package", "settings", "expected_name"),
    [
        ("hass_mcp", {"HA_URL": "http://127.0.0.1:1"}, "HA_TOKEN"),
        ("hass_mcp", {"HA_URL": "ftp://127.0.0.1:1", "HA_TOKEN": "x"}, "HA_URL"),
        ("xiaozhi_bridge", {}, "XIAOZHI_MCP_ENDPOINT"),
        ("xiaozhi_bridge", {"XIAOZHI_MCP_ENDPOINT": "ws://127.0.0.1:1/"}, "HA_MCP_ENDPOINT"),
    ],
)
def test_missing_or_invalid_setting_prints_one_line_error(images, package, settings, expected_name, tmp_path):
    image = images[package]
    environment = make_clean_environment(tmp_path, image.environment | settings)
    result = subprocess.run(
        image.command, env=environment, input="", capture_output=True, text=True, timeout=30
    )
    assert (result.returncode, result.stdout) == (1, "")
    [line] = result.stderr.splitlines()
    assert expected_name in line
