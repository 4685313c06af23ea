"""The refusals of the OAuth endpoints, through a TLS proxy."""

import asyncio
import json
import re
import stat

import pytest

from hass_mcp.auth.oauth.consent import MAX_FAILED_ATTEMPTS, MAX_PENDING_REQUESTS
from hass_mcp.auth.oauth.provider import MAX_REGISTRATIONS
from tests.support.oauth import REDIRECT_URI, OAuthFlow, parse_redirect, run_public_server


@pytest.fixture(scope="module")
async def server(anyio_backend, programs):
    async with run_public_server(programs) as program:
        yield program
        assert "Traceback" not in program.log


@pytest.fixture
def create_flow(enter_context):
    async def create_registered_flow(server, **metadata):
        flow = OAuthFlow(server, await enter_context(server.create_http_client()))
        assert (await flow.register_client(**metadata)).status_code == 201
        return flow

    return create_registered_flow


@pytest.fixture
async def flow(server, create_flow):
    return await create_flow(server)


def get_error(response):
    return response.status_code, response.json()["error"]


@pytest.mark.parametrize("path", ["/mcp", "/sse"])
async def test_401_leads_to_resource_and_server_metadata(server, flow, path):
    response = await flow.http.post(path, headers={"Origin": "https://claude.ai"})
    assert response.status_code == 401
    metadata_url = re.search('resource_metadata="(.*?)"', response.headers["www-authenticate"])[1]
    resource_metadata = (await flow.http.get(metadata_url)).json()
    assert resource_metadata["resource"] == server.public_url + path
    assert resource_metadata["authorization_servers"] == [server.public_url]
    metadata = (await flow.http.get("/.well-known/oauth-authorization-server")).json()
    assert metadata["issuer"] == server.public_url
    assert metadata["code_challenge_methods_supported"] == ["S256"]
    redirect = parse_redirect(await flow.submit_consent(await flow.start_consent()))
    assert (redirect["iss"], redirect["state"]) == (server.public_url, "a b&c")


@pytest.mark.parametrize(
    "uri",
    [
        *("http://assistant.example/", "javascript:alert(1)", "http://localhost.example/", "app://callback"),
        *("https://claude.ai@assistant.example/", f"{REDIRECT_URI}#fragment", f"{REDIRECT_URI}/{'a' * 600}"),
    ],
)
async def test_unsafe_redirect_uri_is_not_registered(flow, uri):
    response = await flow.register_client(redirect_uris=[REDIRECT_URI, uri])
    assert get_error(response) == (400, "invalid_redirect_uri")


@pytest.mark.parametrize(
    ("params", "error"),
    [
        ({"redirect_uri": "https://other.example/callback"}, "invalid_request"),
        ({"redirect_uri": f"{REDIRECT_URI}/other"}, "invalid_request"),
        ({"redirect_uri": "https://assistant.example:8443/callback"}, "invalid_request"),
        ({"client_id": "unknown"}, "invalid_request"),
        ({"code_challenge": None}, "invalid_request"),
        ({"code_challenge": ""}, "invalid_request"),
        ({"code_challenge_method": "plain"}, "invalid_request"),
        ({"state": "s" * 3000}, "invalid_request"),
        ({"response_type": "token"}, "unsupported_response_type"),
        ({"resource": "https://other.example/mcp"}, "invalid_target"),
    ],
)
async def test_invalid_authorization_request_is_refused_without_redirect(flow, params, error):
    assert get_error(await flow.request_authorization(**params)) == (400, error)


async def test_malformed_or_oversized_input_is_refused_without_log_entry(server, flow):
    log = server.log
    assert get_error(await flow.register_client(redirect_uris=None)) == (400, "invalid_redirect_uri")
    assert (await flow.request_authorization(state="s" * 20_000)).status_code == 414
    content_types = (
        "application/json",
        "application/x-www-form-urlencoded",
        "multipart/form-data; boundary=a",
    )
    for path in ("/register", "/authorize", "/token", "/revoke", "/consent?code=%ff", "/access"):
        _, writer = await asyncio.open_connection(server.host, server.port)
        headers = f"Host: a\r\nContent-Type: {content_types[1]}\r\nContent-Length: 9"
        writer.write(f"POST {path} HTTP/1.1\r\n{headers}\r\n\r\na".encode())
        writer.close()
        for content_type in content_types:
            for body in (b"client_id=%ff&token=\xff\x00&resource=%", b"[" * 9000):
                response = await flow.http.post(path, content=body, headers={"Content-Type": content_type})
                assert response.status_code < 500, (path, content_type)
    assert server.log == log


async def test_loopback_redirect_uri_may_change_only_its_port(server, create_flow):
    flow = await create_flow(server, redirect_uris=["http://127.0.0.1:1/callback"])
    assert (await flow.request_authorization(redirect_uri="http://127.0.0.1:2/callback")).status_code == 302
    assert (await flow.request_authorization(redirect_uri="http://127.0.0.1:2/other")).status_code == 400


async def test_consent_page_cannot_be_framed_or_used_from_another_browser(server, flow, create_flow):
    url = await flow.start_consent()
    assert "frame-ancestors 'none'" in (await flow.http.get(url)).headers["content-security-policy"]
    other_browser = await create_flow(server)
    assert (await other_browser.http.get(url)).status_code == 404
    assert (await other_browser.submit_consent(url)).status_code == 404
    assert (await flow.submit_consent(url)).status_code == 303
    assert (await flow.submit_consent(url)).status_code == 404


async def test_wrong_server_tokens_end_consent_request(flow):
    url = await flow.start_consent()
    client_token = (await flow.obtain_tokens(level="full"))["access_token"]
    for token in [client_token, "", *["错"] * (MAX_FAILED_ATTEMPTS - 2)]:
        assert (await flow.submit_consent(url, token=token)).status_code == 403
    assert (await flow.submit_consent(url)).status_code == 404


async def test_denied_request_redirects_without_code(flow):
    redirect = parse_redirect(await flow.submit_consent(await flow.start_consent(), action="deny", token=""))
    assert redirect["error"] == "access_denied"
    assert "code" not in redirect


@pytest.mark.parametrize(
    ("form", "expected"),
    [
        ({"code_verifier": "w" * 43}, (400, "invalid_grant")),
        ({"redirect_uri": "https://other.example/callback"}, (400, "invalid_request")),
        ({"resource": "https://other.example/mcp"}, (400, "invalid_target")),
        ({"client_secret": "wrong"}, (401, "invalid_client")),
        ({"client_secret": ""}, (401, "invalid_client")),
    ],
)
async def test_code_exchange_with_wrong_parameter_is_refused(flow, form, expected):
    code = await flow.obtain_code()
    assert get_error(await flow.exchange_code(code, **form)) == expected
    assert (await flow.exchange_code(code)).status_code == 200


async def test_client_secret_in_basic_header_is_verified(server, create_flow):
    flow = await create_flow(server, token_endpoint_auth_method="client_secret_basic")
    form = {"grant_type": "refresh_token", "refresh_token": (await flow.obtain_tokens())["refresh_token"]}
    client_id, secret = flow.credentials.values()
    assert (await flow.http.post("/token", data=form, auth=(client_id, "wrong"))).status_code == 401
    assert (await flow.http.post("/token", data=form, auth=(client_id, secret))).status_code == 200


async def test_other_client_cannot_use_or_revoke_credentials(server, flow, create_flow):
    other_flow = await create_flow(server)
    await other_flow.obtain_tokens()
    code = await flow.obtain_code()
    assert get_error(await other_flow.exchange_code(code)) == (400, "invalid_grant")
    tokens = (await flow.exchange_code(code)).json()
    assert get_error(await other_flow.refresh_tokens(tokens)) == (400, "invalid_grant")
    await other_flow.http.post("/revoke", data=other_flow.credentials | {"token": tokens["access_token"]})
    assert await flow.get_mcp_status(tokens["access_token"]) == 200


async def test_reused_code_revokes_its_tokens(flow):
    code = await flow.obtain_code()
    tokens = (await flow.exchange_code(code)).json()
    await flow.exchange_code(code, code_verifier="w" * 43)
    assert await flow.get_mcp_status(tokens["access_token"]) == 200
    assert get_error(await flow.exchange_code(code)) == (400, "invalid_grant")
    assert await flow.get_mcp_status(tokens["access_token"]) == 401


async def test_reused_refresh_token_revokes_its_successors(flow):
    first_tokens = tokens = await flow.obtain_tokens()
    for _ in range(3):
        tokens = (await flow.refresh_tokens(tokens)).json()
    assert await flow.get_mcp_status(tokens["access_token"]) == 200
    assert await flow.get_mcp_status(first_tokens["access_token"]) == 401
    assert get_error(await flow.refresh_tokens(first_tokens)) == (400, "invalid_grant")
    assert await flow.get_mcp_status(tokens["access_token"]) == 401
    assert get_error(await flow.refresh_tokens(tokens)) == (400, "invalid_grant")


async def test_only_one_of_concurrent_exchanges_succeeds(flow):
    code = await flow.obtain_code()
    responses = await asyncio.gather(*(flow.exchange_code(code) for _ in range(4)))
    assert sorted(response.status_code for response in responses) == [200, 400, 400, 400]
    tokens = await flow.obtain_tokens()
    responses = await asyncio.gather(*(flow.refresh_tokens(tokens) for _ in range(4)))
    assert sorted(response.status_code for response in responses) == [200, 400, 400, 400]


async def test_client_cannot_raise_its_level(server, flow):
    redirect = parse_redirect(
        await flow.submit_consent(await flow.start_consent(scope="full"), level="read_only")
    )
    tokens = (await flow.exchange_code(redirect["code"])).json()
    assert tokens["scope"] == "read_only"
    assert get_error(await flow.refresh_tokens(tokens, scope="full")) == (400, "invalid_scope")
    for sse in (False, True):
        headers = {"Authorization": f"Bearer {tokens['access_token']}"}
        async with server.connect(access="full", headers=headers, sse=sse) as client:
            assert (await client.call_failing_tool("control", action="on", name="Porch Light"))[
                "code"
            ] == "refused"


async def test_tokens_work_only_in_their_role(flow):
    tokens = await flow.obtain_tokens()
    assert await flow.get_mcp_status(tokens["refresh_token"]) == 401
    assert await flow.get_mcp_status("none", f"/private_{tokens['access_token']}") == 401
    assert (await flow.refresh_tokens({"refresh_token": tokens["access_token"]})).status_code == 400
    assert await flow.get_mcp_status("none", f"/private_{flow.server.token}") == 200


@pytest.mark.parametrize("token_type", ["access_token", "refresh_token"])
async def test_revocation_ends_grant_and_open_stream(flow, token_type):
    tokens = await flow.obtain_tokens()
    headers = {"Authorization": f"Bearer {tokens['access_token']}"}
    async with flow.http.stream("GET", "/sse", headers=headers) as stream:
        assert stream.status_code == 200
        await flow.http.post("/revoke", data=flow.credentials | {"token": tokens[token_type]})
        await stream.aread()  # Returns only when the server ends the stream.
    assert await flow.get_mcp_status(tokens["access_token"]) == 401
    assert get_error(await flow.refresh_tokens(tokens)) == (400, "invalid_grant")


async def test_flood_evicts_only_unapproved_state(server, flow, create_flow):
    tokens = await flow.obtain_tokens()
    unapproved_flow = await create_flow(server)
    unapproved_url = await unapproved_flow.start_consent()
    stored_content = (server.data_dir / "clients.json").read_bytes()
    flooding_flow = await create_flow(server)
    for _ in range(max(MAX_REGISTRATIONS, MAX_PENDING_REQUESTS)):
        await flooding_flow.register_client()
        await flooding_flow.start_consent()
        flooding_flow.http.cookies.clear()
    assert (await flooding_flow.register_client(client_name="a" * 20_000)).status_code == 413
    assert (server.data_dir / "clients.json").read_bytes() == stored_content
    assert (await unapproved_flow.http.get(unapproved_url)).status_code == 404
    assert (await unapproved_flow.request_authorization()).status_code == 400
    assert await flow.get_mcp_status(tokens["access_token"]) == 200
    assert (await flow.refresh_tokens(tokens)).status_code == 200


async def test_store_and_log_contain_no_credential(server, flow):
    code = await flow.obtain_code()
    tokens = (await flow.exchange_code(code)).json()
    path = server.data_dir / "clients.json"
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert flow.credentials["client_id"] in path.read_text()
    for secret in (
        code,
        tokens["access_token"],
        *tokens["refresh_token"].split("."),
        flow.credentials["client_secret"],
    ):
        assert secret not in path.read_text() + server.log


async def test_restart_applies_expiry_lower_cap_and_other_audience(programs, enter_context, create_flow):
    server = await enter_context(run_public_server(programs))
    flow = await create_flow(server)
    tokens = await flow.obtain_tokens(level="full")
    await server.stop()
    path = server.data_dir / "clients.json"
    content = json.loads(path.read_text())
    grant = content["clients"][0]["grant"]
    grant["access_token_expiries"] = dict.fromkeys(grant["access_token_expiries"], 1)
    path.write_text(json.dumps(content))
    server.environment["HASS_MCP_ACCESS"] = "home"
    await server.start()
    assert await flow.get_mcp_status(tokens["access_token"]) == 401
    tokens = (await flow.refresh_tokens(tokens)).json()
    async with server.connect(headers={"Authorization": f"Bearer {tokens['access_token']}"}) as client:
        assert (await client.call_failing_tool("list_changes"))["code"] == "refused"
    url = await flow.start_consent()
    for level in ("full", "read_only", "root", ""):
        assert (await flow.submit_consent(url, level=level)).status_code == 403
    assert (await flow.submit_consent(url, level="home")).status_code == 303
    await server.stop()
    server.environment["PUBLIC_URL"] = "https://127.0.0.1:1"
    await server.start()
    assert await flow.get_mcp_status(tokens["access_token"]) == 401
    assert get_error(await flow.refresh_tokens(tokens)) == (400, "invalid_grant")


async def test_standalone_access_page_needs_server_token_and_revokes(server, flow):
    tokens = await flow.obtain_tokens(level="full")
    revocation = {"revoke": flow.credentials["client_id"]}
    assert "assistant.example" not in (await flow.http.get("/access")).text
    for form in ({}, {"token": tokens["access_token"]}, {"csrf_token": "guess"}):
        assert (await flow.http.post("/access", data=revocation | form)).status_code == 403
    assert await flow.get_mcp_status(tokens["access_token"]) == 200
    page = (await flow.http.post("/access", data={"token": server.token})).text
    assert "assistant.example" in page
    assert server.token not in page
    session = re.search('name="csrf_token" value="(.*?)"', page)[1]
    await flow.http.post("/access", data=revocation | {"csrf_token": session})
    assert await flow.get_mcp_status(tokens["access_token"]) == 401
