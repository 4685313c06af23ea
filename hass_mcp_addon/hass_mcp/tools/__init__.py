"""The MCP tools. Each handler takes its arguments, calls one function and returns the reply."""

from importlib import import_module
from pkgutil import iter_modules

from hass_mcp.tools.definition import Tool


def _discover_tools() -> tuple[Tool, ...]:
    tools_by_name: dict[str, Tool] = {}
    for module_info in iter_modules(__path__):
        module = import_module(f"{__name__}.{module_info.name}")
        for value in vars(module).values():
            if isinstance(value, Tool) and tools_by_name.setdefault(value.name, value) is not value:
                raise ValueError(f"{module.__name__} declares a second tool with the name {value.name!r}.")
    return tuple(tools_by_name.values())


TOOLS = _discover_tools()
"""Every tool that a module of this package declares, by module name and then in declaration order."""
