name: Hass MCP and XiaoZhi Bridge
maintainer: The hass-mcp-xiaozhi contributors
