configuration:
  HASS_MCP_ACCESS:
    name: Access
    description: 'The most that any client may do. full: everything, including automations and dashboards. home:
      read and operate only what is exposed to Assist, and add aliases to it. read_only: see everything, change nothing.'
  PAIRING:
    name: Let the XiaoZhi Bridge in
    description: The XiaoZhi Bridge add-on of this repository connects without a token. No other add-on and no device
      on your network can use this.
  ALLOW_DANGEROUS_ACTIONS:
    name: Allow dangerous actions
    description: Lets clients with full access shut down the host, restore a backup or stop add-ons. Leave this
      off unless you need it.
  ALLOW_FILE_ACCESS:
    name: Allow file access
    description: Lets clients with full access read and edit the YAML and Jinja files of your configuration. Every
      edit is checked and can be undone. secrets.yaml is never accessible.
  MCP_AUTH_TOKEN:
    name: Token for clients
    description: 'Leave this empty: the add-on makes a token and shows it on its page. Fill it in only to choose
      a long, random one yourself.'
  PUBLIC_URL:
    name: Public address
    description: Only for claude.ai and ChatGPT. The HTTPS address of your tunnel or reverse proxy to this add-on, such as
      https://mcp.example.com. You approve each client on the add-on's page, under Access.
  ALLOWED_ORIGINS:
    name: Allowed web pages
    description: 'Only for MCP clients that run in a browser: their origins, separated by commas, such as http://localhost:6274.'
  CA_FILE:
    name: Private certificate authority
    description: 'Only if Home Assistant uses HTTPS with a certificate of your own: the name of the CA''s PEM file
      in the ssl folder, such as my-ca.pem. Public certificates keep working.'
  LOG_LEVEL:
    name: Log level
    description: How much the log shows. The default is info; choose debug to look into a problem. Tokens are never
      logged.
network:
  8000/tcp: MCP clients on your network connect here, with the token. Clear it if you use only the XiaoZhi Bridge.
