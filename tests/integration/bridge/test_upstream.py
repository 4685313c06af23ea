"""The connection to the upstream MCP server: transports, restarts and failures."""

import asyncio
import socket
import ssl

import pytest
import trustme

from tests.support.fakes.upstream import ECHO, TRANSPORTS, FakeUpstream, make_tool
from tests.support.polling import wait_until
from tests.support.processes import find_free_port
from tests.support.tokens import generate_secret

for_each_transport = pytest.mark.parametrize("transport", TRANSPORTS)


def get_warnings(caplog):
    return [
        record.getMessage()
        for record in caplog.records
        if record.name.startswith("xiaozhi") and record.levelname == "WARNING"
    ]


@pytest.mark.parametrize(
    ("transport", "path", "suffix", "expected_transport"),
    [
        ("stateless", "/mcp", "/", "streamablehttp"),
        ("stateless", "/sse", "", "streamablehttp"),
        ("stateful", "/private_abcdef", "", "streamablehttp"),
        ("sse", "/sse", "?key=1", "sse"),
        ("sse", "/events", "", "sse"),
    ],
)
async def test_auto_transport_is_detected(
    xiaozhi, start_upstream, run_bridge, caplog, transport, path, suffix, expected_transport
):
    upstream = await start_upstream(transport, path=path)
    await run_bridge(xiaozhi, upstream.url + suffix, VOICE_ACCESS="full")
    assert await xiaozhi.execute_tool("echo", text="你好") == {"ok": True, "result": {"text": "你好"}}
    assert f"HA MCP transport selected: {expected_transport}" in caplog.text
    assert not get_warnings(caplog)


async def test_redirect_is_reported_as_cause(xiaozhi, upstream, run_bridge):
    upstream.forced_status = 301
    await run_bridge(xiaozhi, upstream)
    assert (await xiaozhi.execute_tool("echo"))["cause"] == "redirected"


async def test_explicit_transport_has_no_fallback(xiaozhi, start_upstream, run_bridge):
    await run_bridge(xiaozhi, await start_upstream("sse"), MCP_TRANSPORT="streamablehttp")
    reply = await xiaozhi.execute_tool("echo")
    assert reply["cause"] == "wrong_path"
    assert "MCP_TRANSPORT" in reply["error"]


@for_each_transport
async def test_bridge_starts_while_upstream_is_down(xiaozhi, enter_context, run_bridge, transport):
    upstream = FakeUpstream(transport)
    bridge = await run_bridge(xiaozhi, upstream)
    assert len((await xiaozhi.wait_for_session()).tools) == 3
    for reply in (await xiaozhi.execute_tool("echo"), await xiaozhi.call_tool("ha_discover", query="repeat")):
        assert (reply["ok"], reply["code"], reply["cause"]) == (False, "unavailable", "unreachable")
    await enter_context(upstream)
    assert (await xiaozhi.execute_tool("echo"))["ok"]
    assert bridge.upstream.status.is_connected


@for_each_transport
async def test_call_succeeds_after_upstream_restart(xiaozhi, start_upstream, run_bridge, transport):
    upstream = await start_upstream(transport)
    bridge = await run_bridge(xiaozhi, upstream)
    assert (await xiaozhi.execute_tool("echo"))["ok"]
    await upstream.restart()
    assert (await xiaozhi.execute_tool("echo"))["ok"]
    await upstream.stop()
    assert (await xiaozhi.execute_tool("echo"))["code"] == "unavailable"
    assert bridge.upstream.status.cause == "unreachable"
    await upstream.start()
    assert (await xiaozhi.execute_tool("echo"))["ok"]
    assert len(upstream.calls) == 3


@pytest.mark.parametrize("transport", ["stateful", "sse"])
async def test_expired_session_is_replaced(xiaozhi, start_upstream, run_bridge, transport):
    upstream = await start_upstream(transport)
    await run_bridge(xiaozhi, upstream)
    assert (await xiaozhi.execute_tool("echo"))["ok"]
    upstream.sessions.clear()
    replies = await asyncio.gather(*(xiaozhi.execute_tool("echo", text=str(n)) for n in range(4)))
    assert replies == [{"ok": True, "result": {"text": str(n)}} for n in range(4)]
    assert len(upstream.calls) == 5


@for_each_transport
async def test_in_flight_call_reports_outcome_unknown_and_is_not_retried(
    xiaozhi, start_upstream, run_bridge, transport
):
    upstream = await start_upstream(transport)
    await run_bridge(xiaozhi, upstream)
    call = asyncio.create_task(xiaozhi.execute_tool("hold"))
    await wait_until(lambda: upstream.calls)
    await upstream.restart()
    assert (await call)["code"] == "outcome_unknown"
    assert await xiaozhi.execute_tool("echo") == {"ok": True, "result": {}}
    assert [call["name"] for call in upstream.calls] == ["hold", "echo"]


@for_each_transport
async def test_gateway_error_reports_outcome_unknown(xiaozhi, start_upstream, run_bridge, transport):
    upstream = await start_upstream(transport)
    await run_bridge(xiaozhi, upstream)
    await xiaozhi.wait_for_session()
    upstream.forced_status = 502
    assert (await xiaozhi.execute_tool("echo"))["code"] == "outcome_unknown"
    upstream.forced_status = None
    assert (await xiaozhi.execute_tool("echo"))["ok"]


@for_each_transport
async def test_starting_server_reports_unavailable(xiaozhi, start_upstream, run_bridge, transport):
    upstream = await start_upstream(transport)
    await run_bridge(xiaozhi, upstream)
    await xiaozhi.wait_for_session()
    upstream.forced_status = 404
    assert (await xiaozhi.execute_tool("echo"))["code"] == "unavailable"
    upstream.forced_status = None
    assert (await xiaozhi.execute_tool("echo"))["ok"]


@for_each_transport
async def test_tool_is_found_after_restart_adds_prefix(xiaozhi, start_upstream, run_bridge, transport):
    upstream = await start_upstream(transport)
    await run_bridge(xiaozhi, upstream)
    await xiaozhi.wait_for_session()
    upstream.tools = [ECHO | {"name": "text__echo"}]
    await upstream.restart()
    assert (await xiaozhi.execute_tool("echo"))["ok"]
    assert [call["name"] for call in upstream.calls] == ["text__echo"]
    assert (await xiaozhi.call_tool("ha_discover", query="repeat a text"))["candidates"][0][
        "name"
    ] == "text__echo"


@for_each_transport
async def test_new_tool_is_callable_immediately(xiaozhi, start_upstream, run_bridge, transport):
    upstream = await start_upstream(transport)
    await run_bridge(xiaozhi, upstream)
    await xiaozhi.wait_for_session()
    upstream.tools.append(make_tool("get_tide"))
    assert (await xiaozhi.execute_tool("get_tide"))["ok"]


async def test_list_changed_notification_reloads_catalog(xiaozhi, start_upstream, run_bridge):
    upstream = await start_upstream("sse")
    bridge = await run_bridge(xiaozhi, upstream)
    await xiaozhi.wait_for_session()
    upstream.tools.append(make_tool("get_tide"))
    upstream.notify_tools_changed()
    await wait_until(lambda: "get_tide" in bridge.upstream.catalog.tools_by_name)


async def test_calls_reuse_connection_and_do_not_list_tools(xiaozhi, upstream, bridge):
    await xiaozhi.wait_for_session()
    upstream.client_addresses.clear()
    upstream.list_request_count = 0
    for _ in range(10):
        assert (await xiaozhi.execute_tool("echo"))["ok"]
    assert (len(upstream.client_addresses), upstream.list_request_count) == (1, 0)


@for_each_transport
@pytest.mark.parametrize("revoked", [False, True])
async def test_rejected_token_is_sent_once(xiaozhi, start_upstream, run_bridge, caplog, transport, revoked):
    upstream, token = await start_upstream(transport), generate_secret()
    upstream.token = token if revoked else generate_secret()
    await run_bridge(xiaozhi, upstream, API_ACCESS_TOKEN=token)
    await xiaozhi.wait_for_session()
    if revoked:
        upstream.token = generate_secret()
        upstream.request_headers.clear()
    for _ in range(5):
        reply = await xiaozhi.execute_tool("echo")
        assert (reply["code"], reply["cause"]) == ("unavailable", "wrong_token")
    assert len(upstream.request_headers) == 1
    (message,) = get_warnings(caplog)
    assert "API_ACCESS_TOKEN" in message


async def test_each_connection_failure_has_distinct_cause_and_fix(
    start_xiaozhi, upstream, start_upstream, run_bridge, monkeypatch
):
    real_getaddrinfo = socket.getaddrinfo

    def fake_getaddrinfo(host, *args, **options):
        if host in ("typo.invalid", b"typo.invalid"):
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        return real_getaddrinfo(host, *args, **options)

    monkeypatch.setattr(socket, "getaddrinfo", fake_getaddrinfo)
    for name in ("http_proxy", "HTTP_PROXY"):
        monkeypatch.delenv(name, raising=False)
    protected_upstream = await start_upstream()
    protected_upstream.token = generate_secret()
    urls_by_cause = {
        "wrong_token": protected_upstream.url,
        "unknown_host": "http://typo.invalid/mcp",
        "unreachable": f"http://127.0.0.1:{find_free_port()}/mcp",
        "wrong_scheme": upstream.url.replace("http", "https"),
        "wrong_path": upstream.url + "x",
    }
    fixes = set()
    for cause, url in urls_by_cause.items():
        xiaozhi = await start_xiaozhi()
        status = (await run_bridge(xiaozhi, url)).upstream.status
        reply = await xiaozhi.execute_tool("echo")
        assert (reply["cause"], status.cause) == (cause, cause)
        assert status.fix in reply["error"]
        fixes.add(status.fix)
    assert len(fixes) == len(urls_by_cause)


@for_each_transport
async def test_private_ca_applies_to_both_connections(
    start_xiaozhi, start_upstream, run_bridge, tmp_path, transport
):
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    upstream, xiaozhi = await start_upstream(transport, tls=tls), await start_xiaozhi(tls=tls)

    untrusting_bridge = await run_bridge(xiaozhi, upstream)
    await wait_until(
        lambda: (
            untrusting_bridge.upstream.status.cause
            == untrusting_bridge.connections[0].status.cause
            == "certificate"
        )
    )
    plaintext_bridge = await run_bridge(
        xiaozhi.url.replace("wss", "ws"), upstream.url.replace("https", "http")
    )
    await wait_until(
        lambda: (
            plaintext_bridge.upstream.status.cause
            == plaintext_bridge.connections[0].status.cause
            == "no_answer"
        )
    )
    assert not upstream.request_headers

    setting = "SSL_CERT_FILE" if transport == "sse" else "CA_FILE"
    await run_bridge(xiaozhi, upstream, **{setting: str(tmp_path / "ca.pem")})
    assert (await xiaozhi.execute_tool("echo"))["ok"]


async def test_addon_without_server_reports_unavailable(xiaozhi, run_bridge, tmp_path):
    addon = {
        "SUPERVISOR_TOKEN": generate_secret(),
        "SUPERVISOR_URL": "http://127.0.0.1:1",
        "DATA_DIR": str(tmp_path),
    }
    await run_bridge(xiaozhi, None, **addon)
    reply = await xiaozhi.execute_tool("echo")
    assert reply["code"] == "unavailable"
    assert "HA_MCP_ENDPOINT" in reply["error"]
