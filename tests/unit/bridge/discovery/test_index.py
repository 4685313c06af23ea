"""Discovery on synthetic catalogs that the lexicons were not tuned for."""

from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st
from mcp.types import Tool

from xiaozhi_bridge.discovery import ToolIndex

NOUNS = """
    email contact note file recipe parcel printer user invoice ticket playlist bookmark server customer order
    project comment subscription coupon warehouse supplier shift booking vehicle plant workout habit receipt
    loan donation survey quiz lesson podcast sticker licence certificate tenant locker permit
""".split()  # noqa: SIM905
VERBS = {
    "fetch": "Fetches one",
    "list": "Lists every",
    "new": "Makes a",
    "modify": "Edits a",
    "erase": "Erases a",
}


def make_tool(name, description=None, **properties):
    return Tool(name=name, description=description, input_schema={"type": "object", "properties": properties})


OFFICE_TOOLS = [
    make_tool(f"acme.{noun}.{verb}", f"{VERBS[verb]} {noun}.") for noun, verb in product(NOUNS, VERBS)
]
HOME_TOOLS = [
    make_tool("powerOnAppliance", "Switches something on."),
    make_tool("powerOffAppliance", "Switches something off."),
    make_tool("dimLamp", "Changes how bright a lamp is."),
    make_tool("readStatus", "Tells the present state of something."),
    make_tool("pausePlayback", "Holds the music."),
    make_tool("resumePlayback", "Carries on with the music."),
    make_tool("t17", "Sets the target temperature of a thermostat."),
    make_tool("t18", "给锦鲤投喂饲料"),
    make_tool("t19", "Schickt den Rasenmäher zur Ladestation."),
]
INDEX = ToolIndex(OFFICE_TOOLS + HOME_TOOLS)


def rank_tool_names(*args, **options):
    return [tool.name for tool in INDEX.rank_tools(*args, **options)]


@pytest.mark.parametrize(
    ("query", "expected_name"),
    [
        ("delete the invoice", "acme.invoice.erase"),
        ("list my coupons", "acme.coupon.list"),
        ("create a support ticket", "acme.ticket.new"),
        ("删除这封邮件", "acme.email.erase"),
        ("新建一个联系人", "acme.contact.new"),
        ("bearbeite die Notiz", "acme.note.modify"),
        ("liste alle Rezepte auf", "acme.recipe.list"),
        ("把 Zorblax 打开", "powerOnAppliance"),
        ("turn Zorblax off", "powerOffAppliance"),
        ("is Zorblax off?", "readStatus"),
        ("can you turn Zorblax off?", "powerOffAppliance"),
        ("台灯关了吗", "readStatus"),
        ("帮我把台灯关掉好吗", "powerOffAppliance"),
        ("打开玄关的开关", "powerOnAppliance"),
        ("關閉客廳的燈", "powerOffAppliance"),
        ("Wohnzimmerdeckenlampenhelligkeit auf 40", "dimLamp"),
        ("mach die Lampe an der Decke aus", "powerOffAppliance"),
        ("halte die Musik an", "pausePlayback"),
        ("setz die Wiedergabe bitte fort", "resumePlayback"),
        ("ist die Lampe eingeschaltet", "readStatus"),
        ("空调调到２６℃", "t17"),
        ("喂一下锦鲤", "t18"),
        ("让割草机回充", "t19"),
    ],
)
def test_expected_tool_ranks_first_among_200(query, expected_name):
    assert rank_tool_names(query)[0] == expected_name


@pytest.mark.parametrize("query", ["", "  ", "?!", "xyzzy plugh", "你好", "the of and", "delete the xyzzy"])
def test_unrelated_query_returns_nothing(query):
    assert rank_tool_names(query) == []
    assert INDEX.find_workflows(query) == []


def test_context_disambiguates_but_does_not_override_query():
    assert rank_tool_names("delete it", context="we were talking about a coupon")[0] == "acme.coupon.erase"
    assert (
        rank_tool_names("delete the invoice", context="we were talking about a coupon")[0]
        == "acme.invoice.erase"
    )


def test_tool_mentioned_by_name_ranks_first():
    assert rank_tool_names("use t18 to turn the lamp on")[0] == "t18"


def test_empty_and_degenerate_catalogs_are_searchable():
    assert ToolIndex([]).rank_tools("turn on the light") == []
    degenerate_tools = [
        make_tool("_"),
        make_tool("x", "", kind=True, mode={"enum": 3}),
        Tool(name="turn_on", input_schema={"type": "object"}),
    ]
    assert ToolIndex(degenerate_tools).rank_tools("开灯") == degenerate_tools[2:]


def test_workflow_requires_its_tools_and_omits_optional_steps():
    query = "昨天卧室的温度"
    assert INDEX.find_workflows(query) == []
    (workflow,) = ToolIndex([make_tool("past{0}History")]).find_workflows(query, language="en")
    assert workflow.steps == ["Read the period's history with past{0}History."]


WORDS = st.sampled_from(
    ["an", "aus", "on", "off", "打开", "吗", "灯", "{{", "5", "%", "^", "$", "#", "Licht", "list"]
)


@given(st.lists(WORDS | st.text(max_size=8), max_size=12).map(" ".join), st.integers(-1, 8))
def test_results_are_distinct_and_limit_only_truncates(query, limit):
    tool_names = rank_tool_names(query, limit=limit)
    assert len(set(tool_names)) == len(tool_names)
    assert tool_names == rank_tool_names(query, limit=300)[: max(limit, 0)]


@given(st.text(max_size=40), st.text(max_size=200))
def test_any_tool_can_be_indexed(name, description):
    random_tool = make_tool(name, description)
    assert ToolIndex([random_tool]).rank_tools(description) in ([], [random_tool])
