import pytest

from addon_core.errors import InvalidInputError
from hass_mcp.editing.handlers import HANDLERS, get_public_handler
from hass_mcp.editing.handlers.base import ConfigHandler

PUBLIC_KINDS = [name for name, handler in HANDLERS.items() if handler.is_public]


@pytest.mark.parametrize("kind", PUBLIC_KINDS)
def test_public_handler_implements_the_methods_of_public_kinds(kind):
    handler_class = type(get_public_handler(kind))
    for method_name in ("list_items", "find_item", "plan_save"):
        assert getattr(handler_class, method_name) is not getattr(ConfigHandler, method_name)


@pytest.mark.parametrize("kind", sorted(HANDLERS.keys() - PUBLIC_KINDS))
def test_internal_kind_is_rejected_with_the_public_kinds(kind):
    with pytest.raises(InvalidInputError) as error_info:
        get_public_handler(kind)
    assert error_info.value.details["kinds"] == PUBLIC_KINDS
