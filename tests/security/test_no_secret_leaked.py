"""Runs last: searches every debug log and reply of the test session for secrets."""

import re

from tests.support.home_assistant.process import ALARM_CODE, LOCK_CODE, WIFI_PASSWORD
from tests.support.tokens import SECRET_PREFIX

SECRET_PATTERN = re.compile(
    "|".join(
        [
            SECRET_PREFIX,  # Supervisor, XiaoZhi and MCP tokens, and secret paths
            r"eyJ[\w-]{10,}\.[\w-]{10,}",  # Home Assistant's tokens
            r"\b[0-9a-f]{64}\b",  # camera tokens
            r"/private_[\w-]{8,}",
            rf"(?<![\w.])(?:{ALARM_CODE}|{LOCK_CODE})(?!\w)",
            WIFI_PASSWORD,
        ]
    )
)


async def test_logs_and_replies_contain_no_secret(client, log_dir, tmp_path_factory):
    # Produces a log and a reply to search when this test runs alone.
    await client.call_tool("list_entities", domain="camera", detailed=True)
    generated_tokens = [
        path.read_text(errors="replace").strip()
        for path in tmp_path_factory.getbasetemp().rglob("auth-token")
    ]
    texts = {path.name: path.read_text(errors="replace") for path in log_dir.iterdir()}
    assert any("DEBUG" in text for text in texts.values())
    leaks = [
        (name, text[max(0, match.start() - 80) : match.end()])
        for name, text in texts.items()
        for match in SECRET_PATTERN.finditer(text)
    ]
    assert leaks == []
    assert [
        name for name, text in texts.items() if any(token in text for token in generated_tokens if token)
    ] == []
