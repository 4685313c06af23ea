"""The URL, token and TLS settings, against a running Home Assistant."""

import asyncio
import ssl

import pytest
import trustme

from tests.support.tokens import generate_secret


@pytest.mark.parametrize("suffix", ["/", "/api", "/api/", " \n"])
async def test_url_suffix_and_whitespace_are_ignored(ha, start_server, suffix):
    client = await start_server({"HA_URL": f" {ha.url}{suffix}", "HA_TOKEN": f"{ha.token}\n"})
    assert await client.call_tool_text("get_version") == "2026.12.2"


async def test_invalid_token_is_sent_once_and_logged_once(ha, start_server):
    failure_count = ha.log_file.read_text().count("invalid authentication")
    client = await start_server({"HA_TOKEN": generate_secret()})
    for tool in ("list_automations", "get_version", "list_dashboards"):
        assert "Set HA_TOKEN" in (await client.call_failing_tool(tool))["error"]
    await asyncio.sleep(1)  # Longer than several reconnection delays.
    assert client.log_path.read_text().count("refused the token") == 1
    assert ha.log_file.read_text().count("invalid authentication") == failure_count + 1


async def test_revoked_token_is_reported(ha, start_server):
    token = await ha.create_token()
    client = await start_server({"HA_TOKEN": token})
    await client.call_tool_text("get_version")
    await ha.revoke_token(token)
    assert "revoked" in (await client.call_failing_tool("get_version"))["error"]


@pytest.fixture
async def tls_proxy(ha, enter_context, tmp_path):
    """Home Assistant behind a TLS proxy whose certificate comes from a private CA."""
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)

    async def copy_stream(reader, writer):
        while data := await reader.read(65536):
            writer.write(data)
        writer.close()

    async def forward_connection(reader, writer):
        upstream_reader, upstream_writer = await asyncio.open_connection("127.0.0.1", ha.port)
        await asyncio.gather(
            copy_stream(reader, upstream_writer), copy_stream(upstream_reader, writer), return_exceptions=True
        )

    proxy = await enter_context(await asyncio.start_server(forward_connection, "127.0.0.1", 0, ssl=context))
    return f"https://127.0.0.1:{proxy.sockets[0].getsockname()[1]}", tmp_path / "ca.pem"


@pytest.mark.parametrize("setting", ["SSL_CERT_FILE", "CA_FILE"])
async def test_configured_private_ca_is_trusted(start_server, tls_proxy, setting):
    url, ca_file = tls_proxy
    client = await start_server({"HA_URL": url, setting: ca_file})
    assert await client.call_tool_text("get_version") == "2026.12.2"
    assert "log_text" in await client.call_tool("get_error_log", lines=1)


async def test_unknown_ca_and_wrong_path_errors_name_their_setting(ha, start_server, tls_proxy):
    client_without_ca = await start_server({"HA_URL": tls_proxy[0]})
    client_with_wrong_path = await start_server({"HA_URL": f"{ha.url}/lovelace/0"})
    tls_error, path_error = await asyncio.gather(
        client_without_ca.call_failing_tool("get_version"),
        client_with_wrong_path.call_failing_tool("get_version"),
    )
    assert "CA_FILE" in tls_error["error"]
    assert "Check HA_URL" in path_error["error"]
