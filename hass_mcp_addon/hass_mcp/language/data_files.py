"""Load the word lists of all languages from `data/<language>/<topic>.toml`."""

import tomllib
from importlib.resources import files
from typing import Any


def load_language_data(topic: str) -> dict[str, dict[str, Any]]:
    """Return the parsed `topic` file of each language, by language code in alphabetical order."""
    directories = sorted(files(__package__).joinpath("data").iterdir(), key=lambda directory: directory.name)
    return {
        directory.name: tomllib.loads(directory.joinpath(f"{topic}.toml").read_text())
        for directory in directories
        if directory.is_dir()
    }
