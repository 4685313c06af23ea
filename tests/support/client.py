"""The SDK's client, with the reply format of our tools checked on every call."""

import asyncio
import json
from contextlib import asynccontextmanager

import httpx2
from mcp import Client as SdkClient
from mcp.client.sse import sse_client
from mcp.client.streamable_http import streamable_http_client


@asynccontextmanager
async def open_http_transport(url, headers):
    """Open a Streamable HTTP transport to `url` that ignores proxy settings."""
    async with (
        httpx2.AsyncClient(headers=headers, timeout=90, trust_env=False) as http,
        streamable_http_client(url, http_client=http) as streams,
    ):
        yield streams


def open_sse_transport(url, headers):
    """Return an SSE transport to `url` that ignores proxy settings."""

    def create_http_client(**options):
        return httpx2.AsyncClient(**options, trust_env=False)

    return sse_client(url, headers=headers, httpx_client_factory=create_http_client)


class Client:
    """`async with Client(transport, transcript) as client`. `session` is the SDK's client."""

    def __init__(self, transport, transcript, **options):
        self.session = SdkClient(transport, read_timeout_seconds=90, **options)
        self._transcript = transcript

    async def __aenter__(self):
        # The SDK's cancel scopes must nest within one task, and fixtures of different scopes do not.
        opened = asyncio.Event()
        self._closing = asyncio.Event()

        async def run_session():
            try:
                async with self.session:
                    opened.set()
                    await self._closing.wait()
            finally:
                opened.set()

        self._session_task = asyncio.create_task(run_session())
        await opened.wait()
        if self._session_task.done():
            self._session_task.result()
        return self

    async def __aexit__(self, *_):
        self._closing.set()
        await self._session_task

    async def call_tool_raw(self, tool, /, **arguments):
        """Return the SDK's result, unchecked."""
        result = await self.session.call_tool(tool, arguments)
        with self._transcript.open("a") as transcript:
            transcript.writelines(
                f"{tool}: {block.text}\n" for block in result.content if block.type == "text"
            )
        return result

    async def call_tool_text(self, tool, /, **arguments):
        """Return the one text block of a call that succeeds."""
        return _get_single_text(await self.call_tool_raw(tool, **arguments), is_error=False)

    async def call_tool(self, tool, /, **arguments):
        """Return the JSON of a call that succeeds."""
        return json.loads(await self.call_tool_text(tool, **arguments))

    async def call_failing_tool(self, tool, /, **arguments):
        """Return the JSON of a call that fails: `{"error": message, "code": ...}`."""
        return json.loads(_get_single_text(await self.call_tool_raw(tool, **arguments), is_error=True))

    async def list_tools(self):
        """Return the server's tools by name."""
        return {tool.name: tool for tool in (await self.session.list_tools()).tools}


def _get_single_text(result, is_error):
    assert bool(result.is_error) is is_error, result.content
    assert [block.type for block in result.content] == ["text"], result.content
    return result.content[0].text
