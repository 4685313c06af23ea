configuration:
  HASS_MCP_ACCESS:
    name: 访问权限
    description: 客户端的最高权限。full：全部权限，包括自动化和仪表盘。home：只能查看和控制已公开给 Assist 的实体，并为其添加别名。read_only：可查看全部，不能更改。
  PAIRING:
    name: 允许小智桥接自动连接
    description: 本仓库的 XiaoZhi Bridge 加载项无需令牌即可连接。其他加载项和局域网设备无法使用此通道。
  ALLOW_DANGEROUS_ACTIONS:
    name: 允许危险操作
    description: 允许拥有全部权限的客户端关闭主机、还原备份或停止加载项。如无必要请保持关闭。
  ALLOW_FILE_ACCESS:
    name: 允许访问文件
    description: 允许拥有全部权限的客户端读取和编辑配置中的 YAML 与 Jinja 文件。每次修改都会先检查，并且可以撤销。secrets.yaml 始终无法访问。
  MCP_AUTH_TOKEN:
    name: 客户端令牌
    description: 建议留空：加载项会自动生成令牌并显示在其页面上。如需自定义，请填写足够长的随机字符串。
  PUBLIC_URL:
    name: 公网地址
    description: 仅用于 claude.ai 和 ChatGPT：指向本加载项的隧道或反向代理的 HTTPS 地址，例如 https://mcp.example.com。每个客户端都需要你在加载项页面的“访问权限”中批准。
  ALLOWED_ORIGINS:
    name: 允许的网页来源
    description: 仅用于在浏览器中运行的 MCP 客户端：填写其来源地址，用英文逗号分隔，例如 http://localhost:6274。
  CA_FILE:
    name: 私有 CA 证书
    description: 仅当 Home Assistant 使用自签发的 HTTPS 证书时需要：填写 ssl 文件夹中 CA 证书（PEM）的文件名，例如 my-ca.pem。公共证书不受影响。
  LOG_LEVEL:
    name: 日志级别
    description: 日志的详细程度。默认为 info，排查问题时可选 debug。令牌不会写入日志。
network:
  8000/tcp: 局域网中的 MCP 客户端通过此端口连接，需要令牌。只使用小智桥接时可以清空。
