import pytest

from addon_core.errors import InvalidInputError
from hass_mcp.configuration.dashboard_validation import validate_dashboard


@pytest.mark.parametrize(
    ("invalid_view", "expected_text"),
    [({"cards": [{"entity": "light.desk"}]}, "with a type"), ("kitchen", "Each view")],
)
def test_existing_invalid_view_is_accepted_but_its_copy_is_rejected(invalid_view, expected_text):
    before = {"views": [invalid_view]}
    validate_dashboard({"views": [{"title": "New"}, invalid_view]}, before)
    with pytest.raises(InvalidInputError, match=expected_text):
        validate_dashboard({"views": [invalid_view, invalid_view]}, before)
