"""An MCP server for Home Assistant."""
