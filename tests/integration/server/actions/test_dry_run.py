"""`control` with `dry_run` reports the plan and calls no service."""

import pytest


async def test_dry_run_returns_plan_without_call_or_timer(ha, start_server):
    server = await start_server(http=True)
    async with server.connect(access="home") as client:
        timers = await client.call_tool("list_timers")
        for extra_arguments in (
            {},
            {"when": "in 10 minutes"},
            {"duration": "5 minutes"},
            {"dry_run": "true"},
        ):
            arguments = {"action": "on", "name": "light.porch", "dry_run": True} | extra_arguments
            reply = await client.call_tool("control", **arguments)
            (row,) = reply["entities"]
            assert (row["outcome"], row["services"]) == ("planned", ["light.turn_on"])
            assert reply["dry_run"] is True
            assert "success" not in reply
        assert await client.call_tool("list_timers") == timers
    assert not await ha.get_calls()


@pytest.mark.parametrize(
    ("names", "outcome"),
    [(["lock.front_door"], "planned"), (["lock.front_door", "lock.yang_tai"], "refused")],
)
async def test_dry_run_applies_safety_policy(ha, home_client, names, outcome):
    reply = await home_client.call_tool("control", action="unlock", name=names, dry_run=True)
    assert [row["outcome"] for row in reply["entities"]] == [outcome] * len(names)
    assert not await ha.get_calls()


async def test_dry_run_reports_unavailable_device(ha, home_client):
    await ha.change_device("light.porch", available=False)
    await ha.wait_for_state("light.porch", "unavailable")
    reply = await home_client.call_tool("control", action="on", name="light.porch", dry_run=True)
    assert [row["outcome"] for row in reply["entities"]] == ["unavailable"]
