"""Each request of requests.yaml, from XiaoZhi's socket through the bridge and the server to the device."""

import json
from contextlib import AsyncExitStack
from pathlib import Path

import pytest
import yaml

from tests.support.fakes.xiaozhi import FakeXiaoZhi
from tests.support.polling import wait_until

REQUESTS = yaml.safe_load(Path(__file__).with_name("requests.yaml").read_text("utf-8"))


@pytest.fixture(scope="module")
async def speakers(programs, log_dir):
    """One bridge with an endpoint for each speaker area in requests.yaml."""
    async with AsyncExitStack() as stack:
        speakers_by_area = {
            area: await stack.enter_async_context(FakeXiaoZhi(transcript=log_dir / "xiaozhi.replies"))
            for area in {request.get("speaker_area") for request in REQUESTS}
        }
        endpoints = [
            {"name": area or "any", "url": speaker.url, "room": area}
            for area, speaker in speakers_by_area.items()
        ]
        server = await stack.enter_async_context(programs.run_server(http=True))
        await stack.enter_async_context(
            programs.run_bridge({"ENDPOINTS": json.dumps(endpoints)}, upstream=server)
        )
        for speaker in speakers_by_area.values():
            await speaker.wait_for_session()
        yield speakers_by_area


def test_requests_include_enough_cases_and_refusals():
    assert len(REQUESTS) >= 100
    assert sum("error_code" in request for request in REQUESTS) >= 20


@pytest.mark.parametrize(
    "case", REQUESTS, ids=[f"{index} {case['utterance']}" for index, case in enumerate(REQUESTS)]
)
async def test_request_completes_in_one_call(ha, speakers, case):
    reply = await speakers[case.get("speaker_area")].execute_tool(case.get("tool", "control"), **case["call"])
    text = json.dumps(reply, ensure_ascii=False, separators=(",", ":"))
    assert reply["ok"] is ("error_code" not in case), text
    assert len(text.encode()) < 1000, text
    for substring in case.get("reply_includes", []) + (
        [f'"{case["error_code"]}"'] if "error_code" in case else []
    ):
        assert substring in text

    async def assert_expected_states():
        for entity_id, expected in case.get("expected_states", {}).items():
            state = await ha.get_state(entity_id)
            actual = state["attributes"] | {"state": state["state"]}
            expected = expected if isinstance(expected, dict) else {"state": expected}
            assert {key: actual.get(key) for key in expected} == expected, entity_id
        return True

    await wait_until(assert_expected_states, timeout=2)
    helper_prefixes = ("input_", "timer.")  # Home Assistant's helpers do not record their calls.
    expected_ids = {
        entity_id
        for entity_id in case.get("expected_states", {})
        if not entity_id.startswith(helper_prefixes)
    }
    assert {call["entity_id"] for call in await ha.get_calls()} == expected_ids
    assert '"outcome":"sent"' not in text or case["call"]["action"] == "stop"
