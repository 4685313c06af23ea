name: XiaoZhi Bridge
version: "1.0.0"
slug: xiaozhi_bridge
description: Control your home by voice with XiaoZhi (小智). 用小智语音控制你的家。
arch:
  - aarch64
  - amd64
# With the default role this only reads the address and state of the server add-on.
hassio_api: true
ingress: true
panel_icon: mdi:microphone-message
panel_title: XiaoZhi
map:
  - ssl
options:
  XIAOZHI_MCP_ENDPOINT: ""
  LANGUAGE: zh
  VOICE_ACCESS: home
  ENDPOINTS: []
schema:
  XIAOZHI_MCP_ENDPOINT: password?
  ROOM: str?
  LANGUAGE: list(zh|en|de)
  VOICE_ACCESS: list(home|full)
  ENDPOINTS:
    - name: str?
      url: password
      room: str?
  HA_MCP_ENDPOINT: password?
  API_ACCESS_TOKEN: password?
  MCP_TRANSPORT: list(auto|sse|streamablehttp)?
  MAX_MESSAGE_BYTES: int(2048,1000000)?
  CA_FILE: str?
  LOG_LEVEL: list(debug|info|warning|error)?
