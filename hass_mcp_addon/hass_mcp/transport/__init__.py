"""The MCP transports: stdio, streamable HTTP and SSE."""
