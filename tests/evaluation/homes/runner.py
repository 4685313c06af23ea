"""Send cases from fake XiaoZhi endpoints through the bridge, at its default access, to the server."""

import json
from contextlib import AsyncExitStack, asynccontextmanager

from tests.evaluation.homes.instance import reset_home
from tests.evaluation.homes.loader import DISCOVERY_TOOL
from tests.evaluation.homes.scoring import Verdict, score_case
from tests.support.fakes.xiaozhi import FakeXiaoZhi
from tests.support.programs import Programs


async def run_cases(ha, cases, directory):
    """Start the server and the bridge with their files in `directory`, and return each case's result."""
    speaker_areas = list(dict.fromkeys(case.speaker_area for case in cases))
    async with _start_speakers(ha, speaker_areas, directory) as speakers:
        return [await _run_case(ha, speakers[case.speaker_area], case) for case in cases]


@asynccontextmanager
async def _start_speakers(ha, speaker_areas, directory):
    programs = Programs(ha, None, directory)
    async with AsyncExitStack() as stack:
        speakers = {area: await stack.enter_async_context(FakeXiaoZhi()) for area in speaker_areas}
        endpoints = [
            {"name": f"speaker {index}", "url": speaker.url, "room": area}
            for index, (area, speaker) in enumerate(speakers.items())
        ]
        server = await stack.enter_async_context(programs.run_server(http=True))
        await stack.enter_async_context(
            programs.run_bridge({"ENDPOINTS": json.dumps(endpoints)}, upstream=server)
        )
        for speaker in speakers.values():
            await speaker.wait_for_session()
        yield speakers


async def _run_case(ha, speaker, case):
    await reset_home(ha, case)
    for call in case.previous_calls:
        await _send_call(speaker, call)
    initial_states = await ha.get_states()
    for round_count, calls in enumerate(case.rounds, start=1):
        replies = [await _send_call(speaker, call) for call in calls]
        result = score_case(case, initial_states, await ha.get_states(), replies[-1], round_count)
        if result.verdict in (Verdict.RIGHT, Verdict.WRONG):
            break
    return result


async def _send_call(speaker, call):
    arguments = dict(call)
    tool_name = arguments.pop("tool", "control")
    if tool_name == DISCOVERY_TOOL:
        return await speaker.call_tool_text(tool_name, **arguments)
    return await speaker.call_tool_text("ha_execute", tool_name=tool_name, arguments=arguments)
