"""A real Home Assistant with the test home, on loopback."""

import json
import re
import shutil
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path

import aiohttp

from tests.support import install
from tests.support.home_assistant.api_client import HassApi
from tests.support.processes import Process, find_free_port, make_clean_environment

CONFIGURATION_DIRECTORY = Path(__file__).with_name("configuration")
# The codes and the password in the test home, which no reply and no log may show.
ALARM_CODE = "739146"
LOCK_CODE = "582917"
WIFI_PASSWORD = "correct-horse-4821"


class HomeAssistant(HassApi):
    """`async with HomeAssistant(directory) as ha`. `size` grows the home to about that many entities.

    `password` lets `admin` and `user` log in to the frontend. `files` adds or replaces files of the
    configuration directory, as {relative path: text}.
    """

    def __init__(
        self,
        directory,
        *,
        size=0,
        seed=1,
        time_zone="Asia/Shanghai",
        language="en",
        music_assistant=True,
        password=None,
        files=None,
    ):
        self.config_dir = Path(directory)
        self.time_zone = time_zone
        self.port = find_free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.log_file = self.config_dir / "home-assistant.log"
        self._token_names = {}
        python = install.install_home_assistant()
        self.process = Process(
            [python, "-P", CONFIGURATION_DIRECTORY / "launch.py", "--config", self.config_dir, "--skip-pip"],
            make_clean_environment(self.config_dir, {"TZ": time_zone}),
            self.config_dir / "output.txt",
        )
        shutil.copytree(
            CONFIGURATION_DIRECTORY,
            self.config_dir,
            dirs_exist_ok=True,
            ignore=shutil.ignore_patterns("launch.py"),
        )
        self._write_platforms()
        self._copy_music_assistant_texts(python)
        self._write_storage(language, {"size": size, "seed": seed, "password": password}, music_assistant)
        for name, text in (files or {}).items():
            (self.config_dir / name).parent.mkdir(parents=True, exist_ok=True)
            (self.config_dir / name).write_text(text)

    async def __aenter__(self):
        try:
            await self.start()
        except BaseException:
            self.process.kill()
            raise
        return self

    async def __aexit__(self, *_):
        self.process.kill()

    async def start(self, wait=True):
        """Spawn Home Assistant. With `wait`, return once it is running."""
        self.process.spawn()
        if wait:
            await self.wait_until_running()

    async def wait_until_running(self, timeout=170):
        """Wait until Home Assistant is running, and read the accounts' ids and tokens."""
        accounts_file = self.config_dir / "accounts.json"
        await self.process.wait_until(lambda: accounts_file.exists() or self._raise_on_load_error(), timeout)
        accounts = json.loads(accounts_file.read_text())
        self.token, self.admin_id = accounts["admin"]["token"], accounts["admin"]["id"]
        self.user_token, self.user_id = accounts["user"]["token"], accounts["user"]["id"]
        await self.process.wait_until(self.is_running, timeout)

    def _raise_on_load_error(self):
        if re.search("recovery mode|ERROR.*(test_home|Test home|never retrieved)", log := self.process.log):
            raise RuntimeError(f"The test home did not load:\n{log[:8000]}")

    async def is_running(self):
        """Return whether Home Assistant reports the state `RUNNING`."""
        try:
            return (await self.send_request("GET", "/api/core/state"))["state"] == "RUNNING"
        except aiohttp.ClientError:
            return False

    async def stop(self):
        """Stop Home Assistant gracefully."""
        await self.process.stop(timeout=60)

    async def restart(self):
        """Stop Home Assistant and start it again."""
        await self.stop()
        await self.start()

    def reset_devices_blocking(self):
        """Do what `reset_devices` does, for callers outside the event loop."""
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=30)) as http:
            http.request(
                "POST", "/api/services/test_home/reset", headers={"Authorization": f"Bearer {self.token}"}
            )
            assert http.getresponse().status == 200, self.process.log[-4000:]

    def suspend_process(self):
        """Send SIGSTOP."""
        self.process.suspend_process()

    def resume_process(self):
        """Send SIGCONT."""
        self.process.resume_process()

    def _write_platforms(self):
        """Generate the platform module that Home Assistant requires for each domain."""
        directory = self.config_dir / "custom_components/test_home"
        for domain in set(re.findall(r"(?m)^  (\w+)\.\w+: \{ name", (directory / "home.yaml").read_text())):
            (directory / f"{domain}.py").write_text(
                f"from . import make_platform_setup\nasync_setup_entry = make_platform_setup({domain!r})\n"
            )

    def _copy_music_assistant_texts(self, python):
        source = next(python.parents[1].glob("lib/*/site-packages/homeassistant/components/music_assistant"))
        destination = self.config_dir / "custom_components/music_assistant"
        shutil.copy(source / "services.yaml", destination)
        shutil.copytree(source / "translations", destination / "translations")

    def _write_storage(self, language, home_options, music_assistant):
        # `http:` in YAML reverts to every interface after five minutes, so the address goes here.
        http = {
            "server_host": ["127.0.0.1"],
            "server_port": self.port,
            "ssl_profile": "modern_v6",
            "ssl_peer_certificate_remote": False,
            "cors_allowed_origins": [],
            "ip_ban_enabled": True,
            "login_attempts_threshold": -1,
            "use_x_frame_options": True,
            "created_at": "2026-01-01T00:00:00+00:00",
            "error": None,
            "error_message": None,
        }
        self._write_storage_file(
            "http", (3, 2), {"stable": http, "pending": None, "yaml_migration_done": True}
        )
        self._write_storage_file(
            "onboarding", (4, 1), {"done": ["user", "core_config", "analytics", "integration"]}
        )
        location = {
            "latitude": 31.23,
            "longitude": 121.47,
            "elevation": 4,
            "radius": 100,
            "location_name": "Test Home",
        }
        locale = {"time_zone": self.time_zone, "language": language, "country": "CN", "currency": "CNY"}
        self._write_storage_file("core.config", (1, 4), location | locale | {"unit_system_v2": "metric"})
        mcp = {"all_llm_apis": True, "llm_hass_api": [], "require_admin": True, "read_only": False}
        entries = [
            _build_config_entry("test_home", "Test home", home_options),
            _build_config_entry("demo", "Demo"),
            _build_config_entry("mcp_server", "All LLM APIs", mcp, minor_version=4),
            _build_config_entry("marketplace", "Marketplace", disabled_by="user"),  # it would poll GitHub
        ]
        if music_assistant:
            entries.append(_build_config_entry("music_assistant", "Music Assistant"))
        self._write_storage_file("core.config_entries", (1, 1), {"entries": entries})

    def _write_storage_file(self, key, version, data):
        path = self.config_dir / ".storage" / key
        path.parent.mkdir(exist_ok=True)
        path.write_text(
            json.dumps({"version": version[0], "minor_version": version[1], "key": key, "data": data})
        )


def _build_config_entry(domain, title, data=None, **overrides):
    entry = {"entry_id": f"{domain}_entry", "domain": domain, "title": title, "data": data or {}}
    return entry | {"version": 1, "source": "user"} | overrides
