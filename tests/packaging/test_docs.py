"""The docs match the code, and their links resolve."""

import re
from pathlib import Path

import pytest

from hass_mcp.settings import ServerSettings
from scripts import generate_tool_reference
from xiaozhi_bridge.settings import BridgeSettings

ROOT = Path(__file__).parents[2]
PAGES = sorted(
    [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("*_addon/*.md"), *ROOT.glob("bench/*.md")]
)


def test_tool_reference_matches_declarations():
    assert generate_tool_reference.PAGE.read_text() == generate_tool_reference.render_page()


def test_settings_page_lists_every_setting():
    text = (ROOT / "docs/settings.md").read_text()
    names = {name.upper() for model in (ServerSettings, BridgeSettings) for name in model.model_fields}
    assert {name for name in names if f"`{name}`" not in text} == set()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_relative_links_and_anchors_resolve(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)", page.read_text()):
        target = page.parent / (path or page.name)
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"(?m)^#+ (.+)", target.read_text())
            anchors = [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
            assert anchor in anchors
