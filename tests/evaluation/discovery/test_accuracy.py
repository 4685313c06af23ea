"""Discovery on the tool lists of the real servers. Run with `-s` to see the figures."""

import re

import pytest

from addon_core.permissions import SERVER_NAME
from tests.evaluation.discovery.scoring import JOBS, LANGUAGES, compute_ranks, iter_requests
from tests.support.client import Client, open_http_transport
from xiaozhi_bridge.adapters import create_adapter
from xiaozhi_bridge.discovery import ToolIndex

SERVERS = ("builtin", "ha_mcp", "ours")
MUSIC, HISTORY = "播放周杰伦的晴天", "how warm was the bedroom yesterday"
CREATE, DIAGNOSE = "erstelle eine Automatisierung für das Flurlicht", "为什么夜灯自动化没有触发"


@pytest.fixture(scope="module")
async def catalogs(anyio_backend, ha, programs, client, home_client, tmp_path_factory):
    """The tools that the bridge offers, by server and voice access."""
    connection = open_http_transport(f"{ha.url}/api/mcp", {"Authorization": f"Bearer {ha.token}"})
    async with Client(connection, tmp_path_factory.mktemp("builtin") / "replies") as mcp_client:
        builtin = list((await mcp_client.list_tools()).values())
    async with programs.run_ha_mcp() as peer, peer.connect() as mcp_client:
        ha_mcp = list((await mcp_client.list_tools()).values())
    tool_lists = {
        ("builtin", "full"): ("home-assistant", builtin),
        ("builtin", "home"): ("home-assistant", builtin),
        ("ha_mcp", "full"): ("ha-mcp", ha_mcp),
        ("ha_mcp", "home"): ("ha-mcp", ha_mcp),
        ("ours", "full"): (SERVER_NAME, list((await client.list_tools()).values())),
        ("ours", "home"): (SERVER_NAME, list((await home_client.list_tools()).values())),
    }
    return {
        key: list(create_adapter(name, tools, home_access=key[1] == "home").offered_tools.values())
        for key, (name, tools) in tool_lists.items()
    }


def assert_top3_accuracy(ranks, title):
    assert {language for _, language in ranks} == set(LANGUAGES)
    for (category, language), ranks_by_text in sorted(ranks.items()):
        missed = [text for text, rank in ranks_by_text.items() if rank is None]
        top3 = 1 - len(missed) / len(ranks_by_text)
        top1 = list(ranks_by_text.values()).count(1) / len(ranks_by_text)
        print(
            f"{title} {category} {language}: {top3:.0%} in three, {top1:.0%} first, of {len(ranks_by_text)}"
        )
        assert top3 >= 0.9, missed


@pytest.mark.parametrize("access", ["full", "home"])
@pytest.mark.parametrize("server", SERVERS)
def test_top3_accuracy_is_at_least_90_percent(catalogs, server, access):
    assert_top3_accuracy(compute_ranks(server, catalogs[server, access]), f"{server} {access}")


@pytest.mark.parametrize("server", SERVERS)
def test_top3_accuracy_holds_with_prefixed_names(catalogs, server):
    tools = [tool.model_copy(update={"name": f"my_villa__{tool.name}"}) for tool in catalogs[server, "full"]]
    ranks = compute_ranks(server, tools)
    assert_top3_accuracy(ranks, f"prefixed {server}")


@pytest.mark.parametrize("server", SERVERS)
def test_every_labelled_job_has_existing_tool(catalogs, server):
    """A renamed tool must not silently exclude its requests from the score."""
    names = {name for tool in catalogs[server, "full"] for name in (tool.name, tool.name.split("__")[-1])}
    jobs = JOBS["everyday"] | JOBS["administration"]
    assert [
        job for job, tools in jobs.items() if server in tools and names.isdisjoint(tools[server].split())
    ] == []


@pytest.mark.parametrize("server", SERVERS)
def test_tool_ranks_first_for_its_own_name(catalogs, server):
    tools = catalogs[server, "full"]
    index = ToolIndex(tools)
    assert [tool.name for tool in tools if index.rank_tools(tool.name)[:1] != [tool]] == []


@pytest.mark.parametrize(
    ("server", "query", "name", "tools"),
    [
        ("builtin", MUSIC, "music", ["media_player__search_media", "media_player__play_media"]),
        ("builtin", HISTORY, "history", ["search__search", "history__get_history"]),
        ("builtin", DIAGNOSE, "diagnose_automation", ["automation__list_automations", "trace__list_traces"]),
        ("ha_mcp", MUSIC, "music", ["ha_get_integration", "ha_call_service"]),
        ("ha_mcp", HISTORY, "history", ["ha_search", "ha_get_history"]),
        ("ha_mcp", CREATE, "create_automation", ["ha_search", "ha_config_set_automation"]),
        ("ha_mcp", DIAGNOSE, "diagnose_automation", ["ha_search", "ha_get_automation_traces"]),
        ("ours", MUSIC, "music", ["play_media", "find_media"]),
        ("ours", HISTORY, "history", ["search_entities_tool", "get_history"]),
        ("ours", CREATE, "create_automation", ["search_entities_tool", "save_config"]),
        ("ours", DIAGNOSE, "diagnose_automation", ["list_automations", "diagnose_automation"]),
        ("ours", "undo that", "undo", ["undo_action", "list_changes", "undo_change"]),
    ],
)
def test_workflow_steps_name_the_servers_tools(catalogs, server, query, name, tools):
    index = ToolIndex(catalogs[server, "full"])
    for language in LANGUAGES:
        (workflow,) = index.find_workflows(query, language=language)
        assert workflow.name == name
        for step, tool in zip(workflow.steps, tools, strict=True):
            assert tool in re.findall(r"[\w.]*\w", step, re.ASCII)


@pytest.mark.parametrize("server", SERVERS)
def test_workflow_needing_denied_tools_is_not_offered(catalogs, server):
    assert ToolIndex(catalogs[server, "home"]).find_workflows(CREATE) == []


@pytest.mark.parametrize("server", SERVERS)
def test_simple_requests_match_no_workflow(catalogs, server):
    index = ToolIndex(catalogs[server, "full"])
    jobs = {"off", "light", "position", "climate", "fan", "pause", "volume", "status", "todo_add"}
    assert [text for job, _, text in iter_requests() if job in jobs and index.find_workflows(text)] == []


@pytest.mark.parametrize("access", ["full", "home"])
@pytest.mark.parametrize("query", ["打开阅读灯", "把阅读灯关了", "打开显示器", "turn on the display light"])
def test_reading_verb_in_device_name_does_not_rank_status_tool_first(catalogs, access, query):
    assert ToolIndex(catalogs["ours", access]).rank_tools(query)[0].name == "control"


@pytest.mark.parametrize("access", ["full", "home"])
@pytest.mark.parametrize(
    ("server", "expected_name"),
    [("ours", "control"), ("builtin", "vacuum__HassVacuumCleanArea"), ("ha_mcp", "ha_call_service")],
)
def test_vacuuming_a_room_finds_a_tool(catalogs, server, access, expected_name):
    index = ToolIndex(catalogs[server, access])
    queries = [
        "vacuum the study",
        "vacuum in here",
        "打扫书房",
        "分区清扫",
        "扫地机器人清扫指定房间",
        "扫地机 清扫 房间",
        "给卧室吸个尘",
        "把主卧吸一下",
        "吸一下客厅",
        "Flur saugen",
        "sauge hier",
        "Saug im Wohnzimmer",
    ]
    rankings = {query: [tool.name for tool in index.rank_tools(query, limit=3)] for query in queries}
    assert {query: names for query, names in rankings.items() if expected_name not in names} == {}


@pytest.mark.parametrize("access", ["full", "home"])
@pytest.mark.parametrize(
    ("server", "expected_name"),
    [("ours", "control"), ("builtin", "HassTurnOn"), ("ha_mcp", "ha_call_service")],
)
def test_greeting_finds_tool_that_runs_scenes_and_scripts(catalogs, server, access, expected_name):
    index = ToolIndex(catalogs[server, access])
    for query in ["晚安", "good night", "Gute Nacht", "我要睡觉了", "Good morning!", "ich gehe ins Bett"]:
        names = [tool.name.split("__")[-1] for tool in index.rank_tools(query, limit=2)]
        assert expected_name in names, query


@pytest.mark.parametrize("access", ["full", "home"])
@pytest.mark.parametrize(
    ("expected_name", "queries"),
    [
        (
            "undo_action",
            [
                "不对，改回去",
                "撤销刚才的操作",
                "take that back",
                "undo",
                "mach das rückgängig",
                "nimm das zurück",
            ],
        ),
        (
            "add_alias",
            [
                "给吸顶灯加个别名",
                "台灯以后就叫小太阳",
                "call the lamp Luxo",
                "add an alias",
                "nenn die Lampe Sonne",
            ],
        ),
    ],
)
def test_correction_finds_its_tool(catalogs, access, expected_name, queries):
    index = ToolIndex(catalogs["ours", access])
    rankings = {query: [tool.name for tool in index.rank_tools(query, limit=3)] for query in queries}
    assert {query: names for query, names in rankings.items() if expected_name not in names} == {}
