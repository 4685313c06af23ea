"""One handler per entity domain. No I/O.

The handler of a domain is the `DomainHandler` subclass defined in the module of the same name.
"""

import pkgutil
from functools import cache, lru_cache
from importlib import import_module

from hass_mcp.domains.base import DomainHandler


@lru_cache(maxsize=256)
def get_handler(domain: str) -> DomainHandler:
    """Return the handler of `domain`, importing it on first use. A domain without one gets the defaults."""
    if domain in _get_module_names():
        module = import_module(f"{__name__}.{domain}")
        for member in vars(module).values():
            is_handler = isinstance(member, type) and issubclass(member, DomainHandler)
            if is_handler and member.__module__ == module.__name__:
                handler: DomainHandler = member(domain)
                return handler
    return DomainHandler(domain)


@cache
def _get_module_names() -> frozenset[str]:
    return frozenset(module.name for module in pkgutil.iter_modules(__path__))
