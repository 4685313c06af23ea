configuration:
  XIAOZHI_MCP_ENDPOINT:
    name: 小智 MCP 接入點
    description: 在小智控制台開啟智能體的「配置角色」，複製 MCP 接入點網址（wss://…），完整貼到這裡。請像密碼一樣保密。
  ROOM:
    name: 所在房間
    description: 這台小智所在的區域，例如「臥室」。多個裝置同名時，選擇這個房間裡的裝置。
  LANGUAGE:
    name: 語言
    description: 向小智描述工具時使用的語言：zh（中文）、en（英文）或 de（德文）。請選擇你說話所用的語言。
  VOICE_ACCESS:
    name: 語音權限
    description: 任何能對小智說話的人都能使用。home：日常控制已公開給 Assist 的裝置，並可新增別名。已公開的門鎖、大門和閥門可以開啟，保全也可以解除，但每次只限一個，且必須說出名稱。full：伺服器提供的全部功能，包括未公開的裝置、重新啟動與修改設定。
  ENDPOINTS:
    name: 更多小智智能體
    description: 每多一個智能體就新增一項。只有一個時留空。
    fields:
      name:
        name: 名稱
        description: 顯示在日誌與附加元件頁面中。
      url:
        name: 小智 MCP 接入點
        description: 在小智控制台開啟智能體的「配置角色」，複製 MCP 接入點網址（wss://…），完整貼到這裡。請像密碼一樣保密。
      room:
        name: 所在房間
        description: 這台小智所在的區域，例如「臥室」。多個裝置同名時，選擇這個房間裡的裝置。
  HA_MCP_ENDPOINT:
    name: 其他 MCP 伺服器
    description: 留空則自動使用 Hass MCP Server 附加元件。也可填寫 ha-mcp（http://…:9583/private_…）或 Home Assistant 內建伺服器（http://…:8123/api/mcp）的網址。
  API_ACCESS_TOKEN:
    name: 其他伺服器的權杖
    description: 僅當其他 MCP 伺服器需要權杖時填寫。使用內建伺服器時，請在 Home Assistant 個人資料中建立長期存取權杖。
  MCP_TRANSPORT:
    name: 傳輸方式
    description: 與 MCP 伺服器通訊的方式。預設的 auto 會自動偵測。
  MAX_MESSAGE_BYTES:
    name: 單則訊息上限
    description: 傳給小智的單則訊息的最大位元組數，更長的結果會分頁傳回。預設的 8000 適用於官方雲端服務。
  CA_FILE:
    name: 私有 CA 憑證
    description: 僅當自架的小智伺服器或 MCP 伺服器使用自行簽發的 HTTPS 憑證時需要：填寫 ssl 資料夾中 CA 憑證（PEM）的檔名，例如 my-ca.pem。公用憑證不受影響。
  LOG_LEVEL:
    name: 日誌等級
    description: 日誌的詳細程度。預設為 info，排查問題時可選 debug。權杖不會寫入日誌。
