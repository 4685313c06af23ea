"""Packaged data: tool descriptions, failure messages and the allowlist."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any


def read_text(filename: str) -> str:
    """Read the packaged file `filename`."""
    return files(__name__).joinpath(filename).read_text()


@cache
def load_toml(name: str) -> dict[str, Any]:
    """Load and cache the packaged file `<name>.toml`."""
    return tomllib.loads(read_text(f"{name}.toml"))
