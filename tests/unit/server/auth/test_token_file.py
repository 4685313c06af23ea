"""A hand-written `auth-token` is accepted or reported, and never overwritten."""

import pytest

from addon_core.errors import SettingsError
from addon_core.redaction import Redactor
from hass_mcp.auth.token import AuthToken
from hass_mcp.settings import ServerSettings

TOKEN = "k7+Qw/9zL2pXv0Rt4A=="


@pytest.fixture
def token_path(tmp_path_factory):
    path = tmp_path_factory.mktemp("data") / "auth-token"
    yield path
    path.unlink()  # The search for leaked secrets reads every file of this name.


def load_token(path):
    return AuthToken(ServerSettings(HA_TOKEN="unused", DATA_DIR=path.parent), Redactor())


@pytest.mark.parametrize(
    "content",
    [
        TOKEN.encode("utf-8-sig"),
        f"{TOKEN}\r\n".encode("utf-16"),
        f" '{TOKEN}'\n".encode(),
        f'"Bearer {TOKEN}"'.encode(),
    ],
)
def test_hand_written_token_is_accepted_and_file_is_unchanged(token_path, content):
    token_path.write_bytes(content)
    assert load_token(token_path).value == TOKEN
    assert token_path.read_bytes() == content


@pytest.mark.parametrize(
    "content", [b"short", b'""', b"\xff\x00", f"{TOKEN}\n{TOKEN}".encode(), f"{TOKEN}ü".encode()]
)
def test_unusable_token_raises_and_file_is_unchanged(token_path, content):
    token_path.write_bytes(content)
    with pytest.raises(SettingsError, match="auth-token") as raised:
        load_token(token_path)
    assert TOKEN not in str(raised.value)
    assert token_path.read_bytes() == content
