name: Hass MCP Server
version: "1.0.0"
slug: hass_mcp
description: Lets Claude, Cursor, XiaoZhi and other MCP clients read, control and configure your home.
arch:
  - aarch64
  - amd64
homeassistant: "2025.10.0"
homeassistant_api: true
# The lowest role that may read Home Assistant's log, which has no other source under the Supervisor.
hassio_api: true
hassio_role: homeassistant
ingress: true
panel_icon: mdi:home-automation
panel_title: Hass MCP
ports:
  8000/tcp: 9585
map:
  - ssl
  # Automations, scripts and scenes are edited in their own files, which keeps the comments.
  - type: homeassistant_config
    read_only: false
options:
  HASS_MCP_ACCESS: full
  PAIRING: true
  ALLOW_DANGEROUS_ACTIONS: false
  ALLOW_FILE_ACCESS: false
schema:
  HASS_MCP_ACCESS: list(full|home|read_only)
  PAIRING: bool
  ALLOW_DANGEROUS_ACTIONS: bool
  ALLOW_FILE_ACCESS: bool
  MCP_AUTH_TOKEN: password?
  PUBLIC_URL: str?
  ALLOWED_ORIGINS: str?
  CA_FILE: str?
  LOG_LEVEL: list(debug|info|warning|error)?
