"""Connects a XiaoZhi voice assistant to a Home Assistant MCP server."""
