configuration:
  XIAOZHI_MCP_ENDPOINT:
    name: 小智 MCP 接入点
    description: 在小智控制台打开智能体的“配置角色”，复制 MCP 接入点地址（wss://…），完整粘贴到这里。请像密码一样保密。
  ROOM:
    name: 所在房间
    description: 这台小智所在的区域，例如“卧室”。多个设备同名时，选择这个房间里的设备。
  LANGUAGE:
    name: 语言
    description: 向小智描述工具时使用的语言：zh（中文）、en（英语）或 de（德语）。请选择你说话所用的语言。
  VOICE_ACCESS:
    name: 语音权限
    description: 任何能对小智说话的人都能使用。home：日常控制已公开给 Assist 的设备，并可添加别名。已公开的门锁、大门和阀门可以打开，安防也可以撤防，但每次只限一个，且必须说出名称。full：服务器提供的全部功能，包括未公开的设备、重启和修改配置。
  ENDPOINTS:
    name: 更多小智智能体
    description: 每多一个智能体就添加一项。只有一个时留空。
    fields:
      name:
        name: 名称
        description: 显示在日志和加载项页面中。
      url:
        name: 小智 MCP 接入点
        description: 在小智控制台打开智能体的“配置角色”，复制 MCP 接入点地址（wss://…），完整粘贴到这里。请像密码一样保密。
      room:
        name: 所在房间
        description: 这台小智所在的区域，例如“卧室”。多个设备同名时，选择这个房间里的设备。
  HA_MCP_ENDPOINT:
    name: 其他 MCP 服务器
    description: 留空则自动使用 Hass MCP Server 加载项。也可填写 ha-mcp（http://…:9583/private_…）或 Home Assistant 内置服务器（http://…:8123/api/mcp）的地址。
  API_ACCESS_TOKEN:
    name: 其他服务器的令牌
    description: 仅当其他 MCP 服务器需要令牌时填写。使用内置服务器时，请在 Home Assistant 个人资料中创建长期访问令牌。
  MCP_TRANSPORT:
    name: 传输方式
    description: 与 MCP 服务器通信的方式。默认的 auto 会自动检测。
  MAX_MESSAGE_BYTES:
    name: 单条消息上限
    description: 发给小智的单条消息的最大字节数，更长的结果会分页返回。默认的 8000 适用于官方云服务。
  CA_FILE:
    name: 私有 CA 证书
    description: 仅当自建的小智服务器或 MCP 服务器使用自签发的 HTTPS 证书时需要：填写 ssl 文件夹中 CA 证书（PEM）的文件名，例如 my-ca.pem。公共证书不受影响。
  LOG_LEVEL:
    name: 日志级别
    description: 日志的详细程度。默认为 info，排查问题时可选 debug。令牌不会写入日志。
