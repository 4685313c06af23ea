"""Generate what each add-on needs to build from its own directory: the core, the pins and the version."""

import argparse
import ast
import re
import shutil
import sys
import tempfile
import tomllib
from pathlib import Path

from tests.support.install import ROOT, run_uv

PACKAGES = ("hass_mcp", "xiaozhi_bridge")
# The Dockerfiles' base image is Debian 13, with glibc 2.41. orjson's wheels require 2.39.
IMAGE_PYTHON = "3.15"
IMAGE_PLATFORMS = ("aarch64-manylinux_2_39", "x86_64-manylinux_2_39")
# Modules whose name differs from that of the dependency they require. uvicorn uses httptools if installed.
DEPENDENCY_BY_MODULE = {
    "PIL": "pillow",
    "mcp_types": "mcp",
    "uvicorn": "httptools",
    "yaml": "pyyaml",
    "zoneinfo": "tzdata",
}


class Addon:
    """The generated files of one add-on."""

    def __init__(self, root, package):
        self.package = package
        self.directory = root / f"{package}_addon"
        self.requirements = self.directory / "requirements.txt"
        self._manifest = self.directory / "config.yaml"
        self._core = root / "core" / "addon_core"
        self._vendored_core = self.directory / "vendor" / "addon_core"
        self._dependencies = tomllib.loads((root / "pyproject.toml").read_text())["project"]["dependencies"]

    def find_outdated_files(self):
        """Return the generated paths that do not match their sources. Needs no network."""
        outdated_paths = []
        if _read_files(self._vendored_core) != _read_files(self._core):
            outdated_paths.append(self._vendored_core)
        if self._manifest.read_text() != self._render_manifest():
            outdated_paths.append(self._manifest)
        if not self.requirements.exists() or self._render_header() not in self.requirements.read_text():
            outdated_paths.append(self.requirements)
        return outdated_paths

    def update_files(self, repin):
        """Regenerate the outdated files. With `repin`, also move every pin to its latest release."""
        outdated_paths = self.find_outdated_files()
        if self._vendored_core in outdated_paths:
            shutil.rmtree(self._vendored_core, ignore_errors=True)
            shutil.copytree(self._core, self._vendored_core, ignore=shutil.ignore_patterns("__pycache__"))
        self._manifest.write_text(self._render_manifest())
        if repin or self.requirements in outdated_paths:
            self.requirements.write_text(self._render_header() + self._resolve_pins(repin))

    def find_dependencies(self):
        """Return the project's dependencies that this add-on imports, directly or through the core."""
        pending_paths = list((self.directory / self.package).rglob("*.py"))
        module_names = set()
        while pending_paths:
            for name in _find_imports(pending_paths.pop()) - module_names:
                module_names.add(name)
                module = self._core.parent.joinpath(*name.split("."))
                pending_paths += filter(Path.is_file, [module.with_suffix(".py"), module / "__init__.py"])
        top_level_names = {name.partition(".")[0] for name in module_names}
        dependency_names = {DEPENDENCY_BY_MODULE.get(name, name) for name in top_level_names}
        return [line for line in self._dependencies if _get_dependency_name(line) in dependency_names]

    def _render_header(self):
        lines = [f"Written by scripts/vendor for Python {IMAGE_PYTHON}, from:", *self.find_dependencies()]
        return "".join(f"# {line}\n" for line in lines) + "\n"

    def _resolve_pins(self, repin):
        with tempfile.TemporaryDirectory() as directory:
            input_path, output_path = Path(directory, "requirements.in"), Path(directory, "pins.txt")
            input_path.write_text("\n".join(self.find_dependencies()))
            if self.requirements.exists() and not repin:
                shutil.copy(self.requirements, output_path)  # uv retains the versions in its output file.
            return resolve_requirements(input_path, IMAGE_PLATFORMS[0], "--output-file", output_path)

    def _render_manifest(self):
        version = re.search(r'__version__ = (".+")', (self._core / "__init__.py").read_text())[1]
        return re.sub(r"(?m)^version: .*", f"version: {version}", self._manifest.read_text())


def resolve_requirements(requirements_path, platform, *options):
    """Return the pins of `requirements_path` for an image on `platform`, using wheels only."""
    target = ["--python-version", IMAGE_PYTHON, "--python-platform", platform, "--only-binary", ":all:"]
    return run_uv("pip", "compile", requirements_path, *target, "--no-header", "--no-annotate", *options)


def _get_dependency_name(requirement):
    return re.match(r"[\w.-]+", requirement)[0].replace("-", "_")


def _read_files(directory):
    paths = (path for path in directory.rglob("*") if path.is_file() and "__pycache__" not in path.parts)
    return {path.relative_to(directory): path.read_bytes() for path in paths}


def _find_imports(path):
    names = set()
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            names.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            names.update([node.module, *(f"{node.module}.{alias.name}" for alias in node.names)])
    return names


def main():
    """Update or check both add-ons, as the command line requests."""
    parser = argparse.ArgumentParser(prog="scripts/vendor", description=__doc__)
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--check", action="store_true", help="write nothing, and fail if a file is out of date")
    mode.add_argument("--repin", action="store_true", help="move every pin to the newest version")
    arguments = parser.parse_args()
    addons = [Addon(ROOT, package) for package in PACKAGES]
    if not arguments.check:
        for addon in addons:
            addon.update_files(arguments.repin)
    outdated_paths = [*addon.find_outdated_files() for addon in addons]
    if outdated_paths:
        names = ", ".join(str(path.relative_to(ROOT)) for path in outdated_paths)
        sys.exit(f"Out of date: {names}. Run scripts/vendor.")


if __name__ == "__main__":
    main()
