"""The pure logic behind the bridge's page: option problems, sentences, summaries and the call log."""

from datetime import UTC, datetime

import pytest

from addon_core.panel.app import load_translations
from addon_core.settings import load_settings
from xiaozhi_bridge import data
from xiaozhi_bridge.panel.sentences import parse_sentence
from xiaozhi_bridge.settings import BridgeSettings
from xiaozhi_bridge.tools.call_log import MAX_RECORDS, CallLog
from xiaozhi_bridge.tools.call_summary import summarize_call

FIRST_URL, SECOND_URL = "ws://127.0.0.1:1/first", "ws://127.0.0.1:1/second"


@pytest.mark.parametrize(
    ("options", "expected_names", "expected_problems"),
    [
        ({}, [], [("XIAOZHI_MCP_ENDPOINT", "missing", None)]),
        (
            {"XIAOZHI_MCP_ENDPOINT": "http://127.0.0.1:1/", "ENDPOINTS": [{"url": SECOND_URL, "name": "a"}]},
            ["a"],
            [("XIAOZHI_MCP_ENDPOINT", "invalid", None)],
        ),
        (
            {
                "XIAOZHI_MCP_ENDPOINT": FIRST_URL,
                "ENDPOINTS": [{"url": "token"}, {"url": FIRST_URL}, {"url": ""}],
            },
            ["main"],
            [("ENDPOINTS", "invalid", 1), ("ENDPOINTS", "duplicate_url", 2), ("ENDPOINTS", "invalid", 3)],
        ),
        (
            {"ENDPOINTS": [{"url": FIRST_URL, "name": "a"}, {"url": SECOND_URL, "name": "a"}]},
            ["a", "a (2)"],
            [("ENDPOINTS", "duplicate_name", 2)],
        ),
        (
            {"XIAOZHI_MCP_ENDPOINT": FIRST_URL, "HA_MCP_ENDPOINT": "127.0.0.1:1", "API_ACCESS_TOKEN": "a b"},
            ["main"],
            [("HA_MCP_ENDPOINT", "invalid", None), ("API_ACCESS_TOKEN", "invalid", None)],
        ),
    ],
)
def test_addon_with_invalid_options_keeps_valid_endpoints(
    tmp_path, options, expected_names, expected_problems
):
    settings = load_settings(
        BridgeSettings, {"SUPERVISOR_TOKEN": "token", "DATA_DIR": str(tmp_path)}, options
    )
    assert [endpoint.name for endpoint in settings.all_endpoints] == expected_names
    assert list(settings.option_problems) == expected_problems
    assert settings.has_valid_server is ("HA_MCP_ENDPOINT" not in options)


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("Please turn on the kitchen light.", ("on", "kitchen light", None)),
        ("  Switch the  porch light OFF ", ("off", "porch light", None)),
        ("set the blind to 40%", ("set", "blind", "40%")),
        ("Unlock the front door", ("unlock", "front door", None)),
        ("Licht in der Küche an", ("on", "Licht in der Küche", None)),
        ("Mach bitte das Licht auf dem Balkon aus", ("off", "Licht auf dem Balkon", None)),
        ("Stelle den Rollladen auf 40", ("set", "Rollladen", "40")),
        ("Schließ die Haustür auf", ("unlock", "Haustür", None)),
        ("请打开一下厨房的灯。", ("打开", "厨房的灯", None)),
        ("把客厅的开关关掉", ("关掉", "客厅的开关", None)),
        ("把空调调到26度", ("set", "空调", "26度")),
        ("Is the kitchen light on?", None),
        ("Turn off the fan in 10 minutes", None),
        ("Licht nicht ausschalten", None),
        ("灯打开了吗", None),
        ("I am cold", None),
    ],
)
def test_parse_sentence_returns_command_or_none(sentence, expected):
    arguments = parse_sentence(sentence)
    assert (arguments and (arguments["action"], arguments["name"], arguments.get("value"))) == expected


def test_every_action_key_has_translation():
    translated_actions = load_translations("xiaozhi_bridge.panel", "en")["actions"]
    assert data.load_toml("sentences")["actions"].keys() <= translated_actions.keys()


@pytest.mark.parametrize(
    ("outcomes", "fields", "expected"),
    [
        (["changed", "already"], {}, "ok"),
        (["already"], {}, "already"),
        (["changed", "sent"], {}, "sent"),
        (["changed"], {"outcomes": {"changed": 9, "sent": 1}, "total": 10}, "sent"),
        (["unavailable", "changed"], {"partial": True}, "partial"),
        (["refused"], {"dry_run": True}, "refused"),
        (["planned"], {"dry_run": True}, "planned"),
        ([], {"timer": {}}, "scheduled"),
    ],
)
def test_summary_of_successful_reply_has_least_certain_outcome(outcomes, fields, expected):
    result = {"entities": [{"name": "Lamp", "outcome": outcome} for outcome in outcomes]} | fields
    assert summarize_call("control", {}, {"ok": True, "result": result}).outcome == expected


def test_summary_of_shortened_skipped_names_has_no_english_text():
    reply = {"ok": True, "result": {"left_alone": ["冰箱", "and 3 more"]}}
    assert summarize_call("control", {}, reply).skipped_names == ("冰箱", "…")


def test_call_log_of_busy_endpoint_does_not_displace_other_endpoint():
    call_log = CallLog(str)
    for endpoint_name in ["quiet", *["busy"] * (MAX_RECORDS + 5)]:
        call_log.add_record(
            call_log.create_record(endpoint_name, "echo", {}, {"ok": True}, datetime.now(UTC))
        )
    assert [record.endpoint_name for record in call_log] == ["busy"] * MAX_RECORDS + ["quiet"]
