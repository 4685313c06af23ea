"""The client store, and the bounded state of OAuth."""

import pytest

from addon_core.errors import AddonError, SettingsError, UnavailableError
from addon_core.permissions import AccessLevel
from hass_mcp.auth.client_store import MAX_CLIENTS, ClientStore
from hass_mcp.auth.oauth.expiring_map import ExpiringMap


@pytest.fixture
def path(tmp_path):
    return tmp_path / "clients.json"


@pytest.mark.parametrize(
    ("name", "level", "cause"),
    [
        ("Other", "full", "bad_level"),
        ("Other", "read_only", "bad_level"),
        (" \u202e ", "home", "bad_name"),
        ("a" * 61, "home", "bad_name"),
        (" my\nSCRIPT ", "home", "duplicate_name"),
        ("xiaozhi bridge", "home", "duplicate_name"),
    ],
)
async def test_invalid_named_token_is_refused(path, name, level, cause):
    store = ClientStore(path, AccessLevel.HOME)
    await store.create_named_token("My script", "home")
    with pytest.raises(AddonError) as raised:
        await store.create_named_token(name, level)
    assert raised.value.details["cause"] == cause


async def test_full_store_refuses_new_client_and_evicts_none(path):
    store = ClientStore(path, AccessLevel.FULL)
    tokens = [await store.create_named_token(f"Client {index}", "home") for index in range(MAX_CLIENTS)]
    with pytest.raises(AddonError, match=str(MAX_CLIENTS)):
        await store.create_named_token("Another", "home")
    assert all(map(ClientStore(path, AccessLevel.FULL).find_named_client, tokens))


async def test_failed_write_adds_no_client_but_still_revokes(path):
    store = ClientStore(path, AccessLevel.FULL)
    token = await store.create_named_token("First", "home")
    path.unlink()
    path.mkdir()
    with pytest.raises(UnavailableError):
        await store.create_named_token("Second", "home")
    with pytest.raises(UnavailableError):
        await store.revoke_client(store.find_named_client(token).id)
    assert store.list_clients() == []


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("{", "damaged"),
        ("[]", "damaged"),
        ('{"version":1,"clients":[{}]}', "damaged"),
        ('{"version":2}', "newer"),
    ],
)
def test_unusable_file_is_reported_and_kept(path, content, message):
    path.write_text(content)
    with pytest.raises(SettingsError, match=message):
        ClientStore(path, AccessLevel.FULL)
    assert path.read_text() == content


@pytest.mark.parametrize(("ttl_seconds", "expected"), [(60, [None, "b", "c"]), (0, [None] * 3)])
def test_expiring_map_drops_oldest_and_expired_values(ttl_seconds, expected):
    values = ExpiringMap(max_items=2, ttl_seconds=ttl_seconds)
    for key in "abc":
        values.put(key, key)
    assert [values.get(key) for key in "abc"] == expected
