configuration:
  HASS_MCP_ACCESS:
    name: 存取權限
    description: 用戶端的最高權限。full：全部權限，包括自動化與儀表板。home：只能查看及控制已公開給 Assist 的實體，並為其新增別名。read_only：可查看全部，無法變更。
  PAIRING:
    name: 允許小智橋接自動連線
    description: 本儲存庫的 XiaoZhi Bridge 附加元件不需權杖即可連線。其他附加元件與區域網路裝置無法使用此通道。
  ALLOW_DANGEROUS_ACTIONS:
    name: 允許危險操作
    description: 允許擁有全部權限的用戶端關閉主機、還原備份或停止附加元件。如無必要請保持關閉。
  ALLOW_FILE_ACCESS:
    name: 允許存取檔案
    description: 允許擁有全部權限的用戶端讀取和編輯設定中的 YAML 與 Jinja 檔案。每次修改都會經過檢查，並且可以復原。secrets.yaml 始終無法存取。
  MCP_AUTH_TOKEN:
    name: 用戶端權杖
    description: 建議留空：附加元件會自動產生權杖並顯示在其頁面上。如需自訂，請填寫夠長的隨機字串。
  PUBLIC_URL:
    name: 公開網址
    description: 僅用於 claude.ai 和 ChatGPT：指向本附加元件的通道或反向代理的 HTTPS 網址，例如 https://mcp.example.com。每個用戶端都需要你在附加元件頁面的「访问权限」中核准。
  ALLOWED_ORIGINS:
    name: 允許的網頁來源
    description: 僅用於在瀏覽器中執行的 MCP 用戶端：填寫其來源網址，以半形逗號分隔，例如 http://localhost:6274。
  CA_FILE:
    name: 私有 CA 憑證
    description: 僅當 Home Assistant 使用自行簽發的 HTTPS 憑證時需要：填寫 ssl 資料夾中 CA 憑證（PEM）的檔名，例如 my-ca.pem。公用憑證不受影響。
  LOG_LEVEL:
    name: 日誌等級
    description: 日誌的詳細程度。預設為 info，排查問題時可選 debug。權杖不會寫入日誌。
network:
  8000/tcp: 區域網路中的 MCP 用戶端透過此連接埠連線，需要權杖。只使用小智橋接時可以清空。
