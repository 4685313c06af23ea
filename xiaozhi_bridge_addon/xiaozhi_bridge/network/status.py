"""Connection status, and classification of connection failures."""

import logging
import socket
import ssl
import time
from collections.abc import Iterator

import httpx2

from xiaozhi_bridge import data

log = logging.getLogger(__name__)

STABLE_CONNECTION_SECONDS = 30
"""A connection that stays open for this long resets the backoff."""

# The first match wins, so subclasses precede their base classes.
_EXCEPTION_CAUSES: tuple[tuple[str, type[BaseException] | tuple[type[BaseException], ...]], ...] = (
    ("certificate", ssl.SSLCertVerificationError),
    ("unknown_host", socket.gaierror),
    ("timeout", (TimeoutError, httpx2.TimeoutException)),
    ("no_answer", (EOFError, ssl.SSLEOFError, httpx2.RemoteProtocolError, httpx2.ReadError)),
    ("wrong_scheme", ssl.SSLError),
    ("no_answer", ConnectionResetError),
    ("unreachable", (OSError, httpx2.ConnectError)),
)


class ConnectionFailedError(Exception):
    """`cause` is a key of data/problems.toml. `detail` is an HTTP status or a close code, never a URL."""

    def __init__(self, cause: str, detail: str = "") -> None:
        super().__init__(cause, detail)
        self.cause = cause
        self.detail = detail


def classify_error(error: BaseException) -> ConnectionFailedError:
    """Determine the cause of `error` from its chain of wrapped exceptions."""
    chain = list(_iter_exception_chain(error))
    for exception in chain:
        if isinstance(exception, ConnectionFailedError):
            return exception
    for cause, exception_types in _EXCEPTION_CAUSES:
        if any(isinstance(exception, exception_types) for exception in chain):
            return ConnectionFailedError(cause)
    return ConnectionFailedError("failed", type(chain[-1]).__name__)


def was_connection_stable(connected_at: float | None, min_seconds: float = STABLE_CONNECTION_SECONDS) -> bool:
    """Return whether more than `min_seconds` have elapsed since the monotonic time `connected_at`."""
    return connected_at is not None and time.monotonic() - connected_at > min_seconds


def _iter_exception_chain(error: BaseException) -> Iterator[BaseException]:
    if isinstance(error, BaseExceptionGroup):
        for member in error.exceptions:
            yield from _iter_exception_chain(member)
        return
    # TLS waits for I/O inside an `except` block, so these two become the context of unrelated errors.
    if not isinstance(error, ssl.SSLWantReadError | ssl.SSLWantWriteError):
        yield error
    if inner_error := error.__cause__ or error.__context__:
        yield from _iter_exception_chain(inner_error)


class ConnectionStatus:
    """The state of one connection. While it is down, `cause`, `message` and `fix` describe the failure."""

    def __init__(self, peer_name: str, url_setting: str) -> None:
        self.peer_name = peer_name
        self.cause: str | None = None
        self.message = ""
        self.fix = ""
        self._url_setting = url_setting
        self._last_logged_message: str | None = None
        self._set_failure(ConnectionFailedError("starting"))

    @property
    def is_connected(self) -> bool:
        """Whether the connection is up."""
        return self.cause is None

    def mark_connected(self) -> None:
        """Clear the failure and log the connection."""
        self.cause = None
        self.message = ""
        self.fix = ""
        log.info("%s: connected", self.peer_name)

    def mark_disconnected(self, failure: ConnectionFailedError, *, was_stable: bool) -> None:
        """Record `failure`. Repeats are logged at debug level, so that they do not flood the log."""
        self._set_failure(failure)
        is_repeat = self.message == self._last_logged_message and not was_stable
        self._last_logged_message = self.message
        log.log(logging.DEBUG if is_repeat else logging.WARNING, "%s", self)

    def _set_failure(self, failure: ConnectionFailedError) -> None:
        message, fix = data.load_toml("problems")[failure.cause]
        if failure.detail:
            message = f"{message[:-1]} ({failure.detail})."
        self.cause = failure.cause
        self.message = message
        self.fix = fix.format(setting=self._url_setting)

    def __str__(self) -> str:
        return f"{self.peer_name}: {self.message} {self.fix}"
