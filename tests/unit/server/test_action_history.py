"""The last action of each speaker expires."""

import time

import pytest

from hass_mcp.actions.undo import ActionHistory


@pytest.mark.parametrize(("elapsed_seconds", "is_available"), [(599, True), (601, False)])
def test_action_is_available_for_ten_minutes(monkeypatch, elapsed_seconds, is_available):
    history = ActionHistory()
    history.record_action("speaker", "control", [])
    later = time.monotonic() + elapsed_seconds
    monkeypatch.setattr(time, "monotonic", lambda: later)
    assert (history.pop_action("speaker") is not None) is is_available


def test_requeued_action_does_not_replace_newer_one():
    history = ActionHistory()
    history.record_action("speaker", "control", [])
    action = history.pop_action("speaker")
    history.record_action("speaker", "play_media", [])
    history.requeue_action("speaker", action)
    assert history.pop_action("speaker").tool_name == "play_media"
