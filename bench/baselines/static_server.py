"""A server without the SDK that gives every request one fixed response: the cost of the transport alone."""

import json
import os
import sys

import uvicorn

RESULT = {"tools": [], "content": [{"type": "text", "text": "{}"}]}
RESPONSE = json.dumps({"jsonrpc": "2.0", "id": 1, "result": RESULT}).encode() + b"\n"
HEADERS = [(b"content-type", b"application/json"), (b"content-length", b"%d" % len(RESPONSE))]


async def app(_scope, receive, send):
    """Send `RESPONSE` to any HTTP request."""
    await receive()
    await send({"type": "http.response.start", "status": 200, "headers": HEADERS})
    await send({"type": "http.response.body", "body": RESPONSE})


if __name__ == "__main__":
    if "--http" in sys.argv:
        port = int(os.environ["MCP_PORT"])
        uvicorn.run(
            app, host="127.0.0.1", port=port, log_level="warning", lifespan="off", proxy_headers=False
        )
    else:
        for line in sys.stdin.buffer:
            if b'"id"' in line:
                os.write(sys.stdout.fileno(), RESPONSE)
