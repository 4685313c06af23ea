"""Install Home Assistant and the peer servers under `.cache/`, each in its own virtual environment.

`python -m tests.support.install [home-assistant] [ha-mcp] [hass-mcp]` does it ahead of time.
"""

import asyncio
import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock
lazy import rattler

ROOT = Path(__file__).resolve().parents[2]
CACHE = ROOT / ".cache"
HOME_ASSISTANT_VERSION = "2026.12.2"
PEER_VERSIONS = {"ha-mcp": "8.7.0", "hass-mcp": "0.6.1"}
# Home Assistant does not run on Python 3.15 yet. The peer servers use the same interpreter.
HOME_ASSISTANT_PYTHON = ">=3.14.2,<3.15"
# Only so that the real integration's actions can be imported; it never connects, so any version will do.
MUSIC_ASSISTANT_REQUIREMENT = "music-assistant-client"
# These need a compiler and only filter microphone audio, so configuration/launch.py stubs them.
STUBBED_REQUIREMENTS = ("pymicro-vad", "pyspeex-noise")

# What the test home loads, and what Home Assistant loads or imports whatever its configuration says.
INTEGRATIONS = """
    analytics application_credentials assist_pipeline assist_satellite backup blueprint brands camera config
    conversation demo energy frontend group hardware history isal logbook lovelace marketplace mcp_server
    media_source recorder repairs search stream sun system_health system_log tag template
    ai_task image_processing infrared radio_frequency stt tts wake_word
""".split()  # noqa: SIM905


def install_home_assistant():
    """Return the interpreter of an environment that holds Home Assistant."""
    directory = CACHE / f"home-assistant-{HOME_ASSISTANT_VERSION}"
    with build_once(
        directory, f"Home Assistant {HOME_ASSISTANT_VERSION}", fingerprint=" ".join(INTEGRATIONS)
    ) as needs_build:
        if needs_build:
            _create_environment(directory, f"homeassistant=={HOME_ASSISTANT_VERSION}")
            package = next(directory.glob("lib/*/site-packages/homeassistant"))
            constraints = package / "package_constraints.txt"
            _install_packages(
                directory,
                "--constraints",
                constraints,
                MUSIC_ASSISTANT_REQUIREMENT,
                *_find_requirements(package / "components"),
            )
    return directory / "bin" / "python"


def install_integration(domain):
    """Add the requirements of an integration that only some tests load to Home Assistant's environment."""
    directory = install_home_assistant().parents[1]
    with build_once(directory / f"integration-{domain}", f"the integration {domain}") as needs_build:
        if needs_build:
            package = next(directory.glob("lib/*/site-packages/homeassistant"))
            manifest = json.loads((package / "components" / domain / "manifest.json").read_text())
            constraints = package / "package_constraints.txt"
            _install_packages(directory, "--constraints", constraints, *manifest["requirements"])


def install_peer(name):
    """Return the `bin` directory of `ha-mcp` or `hass-mcp`."""
    version = PEER_VERSIONS[name]
    directory = CACHE / f"{name}-{version}"
    with build_once(directory, f"{name} {version}") as needs_build:
        if needs_build:
            _create_environment(directory, f"{name}=={version}")
    return directory / "bin"


def install_python():
    """Return the Python 3.14 interpreter for Home Assistant, from uv or else from conda-forge."""
    directory = CACHE / "python"
    with build_once(directory, "Python 3.14") as needs_build:
        if needs_build:
            try:
                run_uv(
                    "python",
                    "install",
                    "--no-bin",
                    "--install-dir",
                    directory,
                    HOME_ASSISTANT_PYTHON,
                    UV_HTTP_RETRIES="0",
                )
            except RuntimeError:
                _create_conda_environment(directory / "conda-forge", f"python{HOME_ASSISTANT_PYTHON}")
    return next(directory.glob("*/bin/python3.14"))


def install_conda_program(name):
    """Return the path of a program from conda-forge."""
    directory = CACHE / name
    with build_once(directory, name) as needs_build:
        if needs_build:
            _create_conda_environment(directory / "conda-forge", name)
    return directory / "conda-forge" / "bin" / name


@contextmanager
def build_once(directory, title, fingerprint=""):
    """Lock `directory` and yield whether it must be built: it is incomplete or `fingerprint` changed."""
    CACHE.mkdir(exist_ok=True)
    marker = directory / ".complete"
    with FileLock(f"{directory}.lock"):
        if marker.exists() and marker.read_text() == fingerprint:
            yield False
            return
        print(f"Setting up {title} (once) ...", end=" ", file=sys.stderr, flush=True)
        start_time = time.monotonic()
        shutil.rmtree(directory, ignore_errors=True)
        directory.mkdir(parents=True)
        yield True
        marker.write_text(fingerprint)
        print(f"done in {time.monotonic() - start_time:.0f} s", file=sys.stderr, flush=True)


def run_uv(*arguments, **environment):
    """Run uv outside any project, trusting the certificates that the system trusts."""
    return _run_command(
        sys.executable, "-m", "uv", "--no-config", *arguments, UV_SYSTEM_CERTS="1", **environment
    )


def _run_command(*command, **environment):
    result = subprocess.run(
        command, env=os.environ | environment, capture_output=True, text=True, check=False
    )
    if result.returncode:
        raise RuntimeError(f"{' '.join(map(str, command))} failed:\n{result.stderr[-4000:]}")
    return result.stdout


def _create_environment(directory, requirement):
    run_uv("venv", "--python", install_python(), directory)
    _install_packages(directory, requirement)


def _install_packages(directory, *arguments):
    run_uv("pip", "install", "--compile-bytecode", "--python", directory, *arguments)


def _create_conda_environment(directory, spec):
    if shutil.which("micromamba"):
        _run_command(
            "micromamba",
            "create",
            "--yes",
            "--quiet",
            "--prefix",
            directory,
            "--channel",
            "conda-forge",
            spec,
        )
        return
    run_uv("pip", "install", "--python", sys.executable, "py-rattler")

    async def solve_and_install():
        records = await rattler.solve(
            ["conda-forge"], [spec], virtual_packages=rattler.VirtualPackage.detect()
        )
        await rattler.install(records, target_prefix=directory, show_progress=False)

    asyncio.run(solve_and_install())


def _find_requirements(components):
    pending_domains = list(INTEGRATIONS)
    visited_domains = set()
    requirements = set()
    while pending_domains:
        domain = pending_domains.pop()
        if domain not in visited_domains:
            visited_domains.add(domain)
            manifest = json.loads((components / domain / "manifest.json").read_text())
            requirements.update(manifest.get("requirements", ()))
            pending_domains += manifest.get("dependencies", []) + manifest.get("after_dependencies", [])
    return sorted(line for line in requirements if not line.startswith(STUBBED_REQUIREMENTS))


if __name__ == "__main__":
    for program_name in sys.argv[1:] or ["home-assistant", *PEER_VERSIONS]:
        if program_name == "home-assistant":
            install_home_assistant()
        else:
            install_peer(program_name)
