"""Redaction of requests by their target."""

import pytest

from xiaozhi_bridge.adapters.home import Area, HomeOverview
from xiaozhi_bridge.tools.request_redaction import RequestRedactor

REDACTOR = RequestRedactor(
    HomeOverview(
        areas=[Area(name="Hall", devices=["Front Door", "Front Door Light", "Gästenetz"])],
        secret_names=["Front Door", "Gästenetz"],
    )
)


@pytest.mark.parametrize(
    ("arguments", "reply"),
    [
        ({"action": "set", "name": "gästenetz", "value": "plum"}, {"ok": True}),
        (
            {"name": "Gestenetz", "value": "plum"},
            {"ok": True, "result": {"entities": [{"name": "Gästenetz"}]}},
        ),
        ({"name": ["Hall", "Front Door"], "value": "plum"}, {"ok": True}),
        ({"name": "Unknown", "value": "plum"}, {"ok": False}),
        ({"domain": "input_text", "service": "set_value", "data": {"value": "plum"}}, {"ok": True}),
    ],
)
def test_secret_or_unknown_target_hides_values_and_purpose(arguments, reply):
    redacted_arguments, purpose = REDACTOR.redact_call(arguments, "make it p-l-u-m", reply)
    assert "plum" not in str(redacted_arguments)
    assert redacted_arguments.get("name") == arguments.get("name")
    assert purpose == "***"


@pytest.mark.parametrize("is_ok", [True, False])
def test_known_ordinary_target_keeps_values_and_purpose(is_ok):
    arguments = {"action": "set", "name": "Front Door Light", "value": "2700"}
    assert REDACTOR.redact_call(arguments, "warm white", {"ok": is_ok}) == (arguments, "warm white")


@pytest.mark.parametrize("text", ["Gästenetz auf Pflaume setzen", "plum is the password", "unlock with 471"])
def test_text_about_secret_target_is_hidden(text):
    assert REDACTOR.redact_text(text) == "***"
