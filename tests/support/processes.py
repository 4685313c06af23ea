"""Child processes with a clean environment and a log file, which terminate with their parent."""

import asyncio
import ctypes
import os
import random
import signal
import socket
import subprocess
import sys
from pathlib import Path

from tests.support.polling import wait_until

PR_SET_PDEATHSIG = 1


def find_free_port():
    """Return a free port below the ephemeral range, so that no outgoing connection takes it."""
    while True:
        port = random.SystemRandom().randrange(10000, 32000)
        with socket.socket() as probe:
            try:
                probe.bind(("127.0.0.1", port))
            except OSError:
                continue
            return port


def is_listening(port, host="127.0.0.1"):
    """Return whether `host` accepts connections on `port`."""
    with socket.socket() as probe:
        return probe.connect_ex((host, port)) == 0


def make_clean_environment(home_directory, settings=None):
    """Return environment variables with no inherited settings. `None` in `settings` omits a variable."""
    Path(home_directory).mkdir(parents=True, exist_ok=True)
    environment = {
        "PATH": os.environ["PATH"],
        "HOME": home_directory,
        "LANG": "C.UTF-8",
        "PYTHONUNBUFFERED": "1",
    }
    return {key: str(value) for key, value in (environment | (settings or {})).items() if value is not None}


def _set_parent_death_signal():
    ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)


class Process:
    """A command that can be started again after it has stopped. Its output is appended to `log_path`."""

    def __init__(self, command, environment, log_path):
        self.command = [str(part) for part in command]
        self.environment = environment
        self.log_path = Path(log_path)
        self._child = None

    @property
    def pid(self):
        """The process id."""
        return self._child.pid

    @property
    def running(self):
        """Whether the process has been started and has not exited."""
        return self._child is not None and self._child.poll() is None

    @property
    def log(self):
        """The output of all runs so far."""
        return self.log_path.read_text(errors="replace")

    def spawn(self):
        """Start the process without waiting for it."""
        self.log_path.parent.mkdir(parents=True, exist_ok=True)
        with self.log_path.open("ab") as log:
            self._child = subprocess.Popen(
                self.command,
                env=self.environment,
                cwd=self.environment["HOME"],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,  # Ctrl-C goes to the parent, which stops its children in order
                preexec_fn=_set_parent_death_signal if sys.platform == "linux" else None,
            )

    async def wait_until(self, check, timeout=30):
        """Poll `check`, and fail immediately with the log if the process exits first."""

        def check_while_running():
            if not self.running:
                raise RuntimeError(
                    f"{self.command} exited with {self._child.returncode}:\n{self.log[-4000:]}"
                )
            return check()

        try:
            return await wait_until(check_while_running, timeout)
        except AssertionError as error:
            error.add_note(f"The log of {self.command} ends:\n{self.log[-4000:]}")
            raise

    async def wait_for_log(self, text, count=1, timeout=15):
        """Wait until the log has `text` at least `count` times."""
        await wait_until(lambda: self.log.count(text) >= count or not self.running, timeout)
        assert self.log.count(text) >= count, self.log[-4000:]

    async def wait(self, timeout=15):
        """Wait for the process to exit and return its exit status."""
        await wait_until(lambda: not self.running, timeout)
        return self._child.returncode

    async def stop(self, timeout=15):
        """Send SIGTERM and return the exit status."""
        if self.running:
            self.resume_process()
            self._child.terminate()
            try:
                await self.wait(timeout)
            except AssertionError, asyncio.CancelledError:
                self.kill()
                raise
        return self._child and self._child.returncode

    def kill(self):
        """Send SIGKILL and wait for the exit."""
        if self.running:
            self._child.kill()
            self._child.wait()

    def suspend_process(self):
        """Send SIGSTOP."""
        self._child.send_signal(signal.SIGSTOP)

    def resume_process(self):
        """Send SIGCONT."""
        self._child.send_signal(signal.SIGCONT)
