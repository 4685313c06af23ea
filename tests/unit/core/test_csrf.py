"""The CSRF tokens of both panels."""

import time

from addon_core.panel.csrf import CsrfSigner


def test_token_is_valid_only_for_its_user_and_installation(tmp_path):
    token = CsrfSigner(tmp_path / "first").create_token("admin")
    assert CsrfSigner(tmp_path / "first").verify_token("admin", token)
    assert not CsrfSigner(tmp_path / "first").verify_token("guest", token)
    assert not CsrfSigner(tmp_path / "second").verify_token("admin", token)
    assert (tmp_path / "first/panel-key-v1").stat().st_mode & 0o077 == 0


def test_token_expires_after_a_week(tmp_path, monkeypatch):
    signer, start_time = CsrfSigner(tmp_path), time.time()
    token = signer.create_token("admin")
    for age_in_days, expected in ((5, True), (8, False)):
        monkeypatch.setattr(time, "time", lambda age=age_in_days: start_time + age * 86_400)
        assert signer.verify_token("admin", token) is expected


def test_empty_key_file_is_replaced_with_random_key(tmp_path):
    (tmp_path / "panel-key-v1").touch()
    CsrfSigner(tmp_path)
    assert len((tmp_path / "panel-key-v1").read_bytes()) == 32


def test_unwritable_directory_still_gives_valid_tokens(tmp_path):
    (tmp_path / "file").touch()
    signer = CsrfSigner(tmp_path / "file")
    assert signer.verify_token("admin", signer.create_token("admin"))
