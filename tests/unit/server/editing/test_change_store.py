import asyncio
import json
import random
import time
from datetime import datetime

import pytest

from addon_core.errors import UnavailableError
from hass_mcp.access.caller import Caller, use_caller
from hass_mcp.editing import change_store
from hass_mcp.editing.change_ids import parse_timestamp
from hass_mcp.editing.change_store import ChangeStore
from hass_mcp.editing.errors import StoreError
from hass_mcp.editing.models import ConfigEdit


def record_change(store, *edits):
    change = store.begin_change("", list(edits), None)
    store.finish_change(change, list(edits))
    return change.id


def make_large_edit(card_count):
    generator = random.Random(0)
    cards = [{"content": generator.randbytes(100).hex()} for _ in range(card_count)]
    return ConfigEdit("dashboard", "large", {"cards": cards}, {"cards": [{"content": "new"}, *cards]})


@pytest.mark.parametrize("item_ids", [["frequent"], ["frequent", "second"], [""]])
def test_long_history_is_pruned_and_evicts_no_other_change(tmp_path, monkeypatch, item_ids):
    monkeypatch.setattr(change_store, "MAX_CHANGES_PER_ITEM", 8)
    store = ChangeStore(tmp_path)
    imported_backup = tmp_path / "lovelace_default_20200101T000000_000000Z.json"
    imported_backup.write_text("{}")
    (tmp_path / ".draft-left").touch()
    other_ids = [
        record_change(store, ConfigEdit("automation", "a", {}, None)),
        record_change(store, ConfigEdit("timer", "", None, {"name": "Tea"})),
        record_change(store, ConfigEdit("entity", "b", {}, {}), ConfigEdit("dashboard", "frequent", {}, {})),
    ]
    edits = [ConfigEdit("dashboard", item_id, None, {}) for item_id in item_ids]
    frequent_ids = [record_change(store, *edits) for _ in range(20)]
    assert store.list_ids()[::-1] == other_ids + frequent_ids[-8:]
    assert imported_backup.exists()
    assert not list(tmp_path.glob(".draft-*"))


def test_large_history_is_pruned_by_size_and_evicts_no_other_change(tmp_path, monkeypatch):
    monkeypatch.setattr(change_store, "MAX_BYTES_PER_ITEM", 1000)
    store = ChangeStore(tmp_path)
    deletion_id = record_change(store, ConfigEdit("automation", "a", {}, None))
    large_ids = [record_change(store, make_large_edit(100)) for _ in range(10)]
    assert store.list_ids()[::-1] == [deletion_id, *large_ids[-change_store.MIN_CHANGES_PER_ITEM :]]


@pytest.mark.parametrize(("item_count", "retains_every_item"), [(3, True), (12, False)])
def test_total_limit_trims_the_largest_histories_first(tmp_path, monkeypatch, item_count, retains_every_item):
    monkeypatch.setattr(change_store, "MAX_TOTAL_BYTES", 30_000)
    store = ChangeStore(tmp_path)
    deletion_id = record_change(store, ConfigEdit("automation", "a", {}, None))
    newest_ids = {}
    for index in range(24):
        edit = ConfigEdit("dashboard", f"board-{index % item_count}", {}, {"title": "x" * 5000})
        newest_ids[edit.id] = record_change(store, edit)
        assert sum(path.stat().st_size for path in tmp_path.iterdir()) <= 30_000
        assert {deletion_id, newest_ids[edit.id]} <= set(store.list_ids())
    assert (set(newest_ids.values()) <= set(store.list_ids())) is retains_every_item


def test_large_change_is_smaller_than_one_version_and_corruption_is_detected(tmp_path):
    store = ChangeStore(tmp_path)
    edit = make_large_edit(14_000)
    change_id = record_change(store, edit)
    [path] = tmp_path.glob("change_*")
    assert path.stat().st_size < len(json.dumps(edit.before)) * 0.75
    assert store.load_change(change_id).edits == (edit,)
    content = path.read_bytes()
    path.write_bytes(content[:5000] + b"AAAA" + content[5004:])
    with pytest.raises(StoreError):
        store.load_change(change_id)


def test_read_by_one_client_does_not_update_the_known_version_of_another(tmp_path):
    store = ChangeStore(tmp_path)
    key = ("script", "a")
    store.known_versions.set_config(key, {"alias": "Old"})
    with use_caller(Caller("other", "Other")):
        store.known_versions.set_config(key, {"alias": "Edited"})
    assert store.known_versions.is_outdated(key, {"alias": "Edited"})


def test_metadata_with_any_keys_is_stored(tmp_path):
    store = ChangeStore(tmp_path)
    edit = ConfigEdit("area", "a", None, {}, {"file": "x.yaml"})
    change = store.begin_change("", [edit], None, {"client": {"name": "Claude"}})
    loaded = store.load_change(change.id)
    assert (loaded.metadata, loaded.edits[0].metadata) == ({"client": {"name": "Claude"}}, {"file": "x.yaml"})


def test_version_1_file_dated_in_the_future_changes_neither_order_nor_time_of_later_changes(tmp_path):
    store = ChangeStore(tmp_path)
    edit = ConfigEdit("area", "a", None, {})
    first_id = record_change(store, edit)
    future_id = f"{datetime.now().astimezone().year + 1}0102T120120_019891Z-000000"
    (tmp_path / f"change_{future_id}.json").write_text(
        '{"version":1,"summary":"s","undoes":null,"steps":[{"kind":"area","id":"a","before":null,"after":{}}]}'
    )
    assert store.load_change(future_id).edits == (edit,)
    later_ids = [record_change(writer, edit) for writer in (store, ChangeStore(tmp_path), store)]
    assert store.list_ids()[::-1] == [first_id, future_id, *later_ids]
    assert all(parse_timestamp(change_id) <= time.time() for change_id in later_ids)


async def hold_lock(store):
    async with store.acquire_lock():
        return True


async def test_lock_held_by_another_store_times_out_and_is_available_after_release(tmp_path, monkeypatch):
    monkeypatch.setattr(change_store, "LOCK_TIMEOUT", 0.02)
    waiting_store = ChangeStore(tmp_path)
    async with ChangeStore(tmp_path).acquire_lock():
        with pytest.raises(UnavailableError):
            await hold_lock(waiting_store)
    assert await hold_lock(waiting_store)


async def test_cancelled_waiter_does_not_retain_the_lock(tmp_path):
    waiting_store = ChangeStore(tmp_path)
    async with ChangeStore(tmp_path).acquire_lock():
        waiter = asyncio.create_task(hold_lock(waiting_store))
        await asyncio.sleep(0.02)
        assert not waiter.done()
        waiter.cancel()
        await asyncio.wait([waiter])
    assert await hold_lock(waiting_store)
