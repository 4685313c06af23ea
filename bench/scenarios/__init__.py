"""The benchmark's sections. Each module of this package declares one or more `Section` constants."""

from collections.abc import Callable
from importlib import import_module
from pkgutil import iter_modules
from typing import NamedTuple


class Section(NamedTuple):
    """A part of the benchmark that the command line can select by `name`."""

    name: str
    measure: Callable
    """`await measure(dataset, options, report)` adds the section's rows to the report."""
    sizes: tuple
    """The entity counts of the homes to measure by default."""
    order: int = 0
    """Sections share a home and run in ascending order. One that leaves large data behind runs late."""


def load_sections():
    """Return all sections by name, in the order in which they run."""
    sections = []
    for module_info in iter_modules(__path__):
        module = import_module(f"{__name__}.{module_info.name}")
        sections += [value for value in vars(module).values() if isinstance(value, Section)]
    return {section.name: section for section in sorted(sections, key=lambda section: section.order)}
