"""The MCP client: reconnection, session, delivery tracking and the tool catalog."""
