configuration:
  XIAOZHI_MCP_ENDPOINT:
    name: XiaoZhi MCP endpoint
    description: In the XiaoZhi console, open your agent's settings, copy its MCP endpoint (wss://…) and paste all
      of it here. Keep it secret, like a password.
  ROOM:
    name: Room
    description: The area in which this speaker stands, such as Bedroom. When several devices share a name, the
      one in this room is meant.
  LANGUAGE:
    name: Language
    description: 'The language in which the tools are described to XiaoZhi: zh (Chinese), en (English) or de (German).
      Choose the one you speak.'
  VOICE_ACCESS:
    name: What voice may do
    description: 'Anyone in earshot can use this. home: everyday control of what is exposed to Assist, and adding aliases.
      An exposed lock, gate or valve can be opened, and an exposed alarm disarmed, but only one at a time and by its name. full: everything the
      server offers, including devices that are not exposed, restarting and changing your configuration.'
  ENDPOINTS:
    name: More XiaoZhi agents
    description: Add one entry for each further agent. With a single agent, leave this empty.
    fields:
      name:
        name: Name
        description: Shown in the log and on the add-on's page.
      url:
        name: XiaoZhi MCP endpoint
        description: In the XiaoZhi console, open your agent's settings, copy its MCP endpoint (wss://…) and paste
          all of it here. Keep it secret, like a password.
      room:
        name: Room
        description: The area in which this speaker stands, such as Bedroom. When several devices share a name,
          the one in this room is meant.
  HA_MCP_ENDPOINT:
    name: Another MCP server
    description: Leave this empty to use the Hass MCP Server add-on. Otherwise, the address of ha-mcp (http://…:9583/private_…)
      or of Home Assistant's built-in server (http://…:8123/api/mcp).
  API_ACCESS_TOKEN:
    name: Token for the other server
    description: Only with another MCP server that asks for one. For the built-in server, a long-lived access token
      from your Home Assistant profile.
  MCP_TRANSPORT:
    name: Transport
    description: How to talk to the MCP server. The default, auto, finds out by trying.
  MAX_MESSAGE_BYTES:
    name: Largest message
    description: The most bytes in one message to XiaoZhi; longer results come in pages. The default, 8000, suits
      the official cloud.
  CA_FILE:
    name: Private certificate authority
    description: 'Only if your XiaoZhi server or MCP server uses HTTPS with a certificate of your own: the name
      of the CA''s PEM file in the ssl folder, such as my-ca.pem. Public certificates keep working.'
  LOG_LEVEL:
    name: Log level
    description: How much the log shows. The default is info; choose debug to look into a problem. Tokens are never
      logged.
