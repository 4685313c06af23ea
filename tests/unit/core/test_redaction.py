import json
import logging

import pytest
from hypothesis import given
from hypothesis import strategies as st

from addon_core.log_config import configure_logging
from addon_core.redaction import Redactor, is_secret_key, redact_tree
from addon_core.spoken_codes import redact_spoken_codes


@pytest.mark.parametrize(
    "text",
    [
        "GET http://127.0.0.1/private_abcdef123 failed",
        "wss://example.invalid/mcp/?token=abcdef123&x=1",
        "Authorization: Bearer abcdef123",
        "rtsp://camera:abcdef123@127.0.0.1/stream",
        "rtsp://me@example.invalid:abcdef123@127.0.0.1/stream",
        "http://127.0.0.1/a?api-key=abcdef123&b=1",
        "http://127.0.0.1/a?b=1&KEY=abcdef123",
        "http://127.0.0.1/a?next=http://127.0.0.1/?wlanPasswort=abcdef123",
        "POST /api/webhook/abcdef123",
        "Config(user='me', password='abcdef123')",
    ],
)
def test_credential_is_redacted_and_json_stays_valid(text):
    redacted_text = json.loads(Redactor()(json.dumps({"text": text})))["text"]
    assert redacted_text == text.replace("abcdef123", "***")


@pytest.mark.parametrize("password", ["p@ss", "p@s:s@", "pa/ss", "pa#ss?", "密码"])
def test_url_password_with_reserved_characters_is_redacted_whole(password):
    assert Redactor()(f"rtsp://me:{password}@host/a") == "rtsp://me:***@host/a"


@pytest.mark.parametrize(
    "text",
    [
        "/local/private_photos/a.jpg",
        "/media/private_holiday_photos_2026/a.jpg",
        "http://127.0.0.1/private_photos/a.jpg",
        "http://127.0.0.1:8123/logo@2x.png",
        "http://[::1]:8123/logo@2x.png",
        "sorted(rows, key=name), spin=1200",
        "/api/image?token={{ token }}",
        "Bearer authentication failed",
    ],
)
def test_ordinary_text_is_unchanged(text):
    assert Redactor()(text) == text


@given(
    st.lists(st.sampled_from([*"\"\\\n@:/=?&' a1", "://", "token=", "Bearer ", "/private_", "/api/webhook/"]))
)
def test_redacted_json_stays_valid(fragments):
    text = "".join(fragments)
    assert len(json.loads(Redactor()(json.dumps([text, {text: 1}, text])))) == 3


def test_secret_keys_are_recognized_in_any_case_and_language():
    secret_keys = (
        "webhook_id door_code frontDoorCode wlanPasswort X-Api-Key Türcode wifi密码 noise_psk password2"
    )
    ordinary_keys = "postal_code outdoor_code error_code spin next_pass key sort_key token_count max_tokens"
    assert [key for key in secret_keys.split() if not is_secret_key(key)] == []
    assert [key for key in ordinary_keys.split() if is_secret_key(key)] == []


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ({"users": [{"userCode": 12}]}, {"users": [{"userCode": "***"}]}),
        ({"data": {"code": "abc"}}, {"data": {"code": "***"}}),
        ({"password": ["a", ["b"]], "max_tokens": 9}, {"password": ["***", ["***"]], "max_tokens": 9}),
        ({"user_codes": {"Ann": "1234"}}, {"user_codes": {"Ann": "***"}}),
        ({"codes": [1234], "pin": {"name": "PIN"}}, {"codes": ["***"], "pin": {"name": "PIN"}}),
        ({"code": "1234"}, {"code": "***"}),
        ({"mode": "password", "initial": "a"}, {"mode": "password", "initial": "***"}),
        ({"mode": "text", "initial": "a"}, {"mode": "text", "initial": "a"}),
        ({"code": 404, "pin": True, "token": ""}, {"code": 404, "pin": True, "token": ""}),
    ],
)
def test_tree_redaction_replaces_only_secret_fields(value, expected):
    assert redact_tree(value, lambda scalar, key: scalar, redact_secret_fields=True) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("空调调到26度", "空调调到26度"),
        ("把色温调到2700", "把色温调到2700"),
        ("warm white, 3000K", "warm white, 3000K"),
        ("Farbtemperatur auf 2700", "Farbtemperatur auf 2700"),
        ("Postal code: 10115", "Postal code: 10115"),
        ("what ran on 2027-01-06", "what ran on 2027-01-06"),
        ("3000K, then open with 4821", "3000K, then open with ***"),
        ("the PIN is 4821K", "the PIN is ***"),
        ("开锁，密码是123", "开锁，密码是***"),
        ("unlock it, the PIN is 42a", "unlock it, the PIN is ***"),
        ("Alarm aus mit eins zwei drei vier", "Alarm aus mit ***"),
        ("开门１２３４５６", "开门***"),
    ],
)
def test_spoken_code_is_redacted(text, expected):
    assert redact_spoken_codes(text) == expected


def test_log_record_has_redacted_traceback_and_escaped_newline(capsys, monkeypatch):
    monkeypatch.setattr(logging.root, "handlers", [])
    configure_logging("example", "info", Redactor(["hunter2hunter2"]))
    logging.getLogger("example").error("name %s", "x\nERROR forged", exc_info=ValueError("hunter2hunter2"))
    message_line, traceback_line = capsys.readouterr().err.splitlines()
    assert message_line.endswith("name x\\nERROR forged")
    assert traceback_line == "ValueError: ***"
