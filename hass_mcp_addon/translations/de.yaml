configuration:
  HASS_MCP_ACCESS:
    name: Zugriff
    description: 'Was ein Client höchstens darf. full: alles, auch Automationen und Dashboards. home: nur lesen
      und bedienen, was für Assist freigegeben ist, und Aliase dafür anlegen. read_only: alles sehen, nichts ändern.'
  PAIRING:
    name: XiaoZhi Bridge zulassen
    description: Das Add-on XiaoZhi Bridge aus diesem Repository verbindet sich ohne Token. Andere Add-ons und Geräte
      in deinem Netz können das nicht nutzen.
  ALLOW_DANGEROUS_ACTIONS:
    name: Gefährliche Aktionen erlauben
    description: Clients mit vollem Zugriff dürfen dann den Host herunterfahren, ein Backup wiederherstellen oder
      Add-ons stoppen. Lass das aus, wenn du es nicht brauchst.
  ALLOW_FILE_ACCESS:
    name: Dateizugriff erlauben
    description: Clients mit vollem Zugriff dürfen dann die YAML- und Jinja-Dateien deiner Konfiguration lesen und
      bearbeiten. Jede Änderung wird geprüft und lässt sich rückgängig machen. secrets.yaml bleibt immer gesperrt.
  MCP_AUTH_TOKEN:
    name: Token für Clients
    description: 'Lass das Feld leer: Das Add-on erzeugt ein Token und zeigt es auf seiner Seite. Trage nur etwas
      ein, wenn du selbst ein langes, zufälliges wählen willst.'
  PUBLIC_URL:
    name: Öffentliche Adresse
    description: Nur für claude.ai und ChatGPT. Die HTTPS-Adresse deines Tunnels oder Reverse-Proxys zu diesem Add-on, etwa
      https://mcp.example.com. Jeden Client genehmigst du auf der Seite des Add-ons unter Zugriff.
  ALLOWED_ORIGINS:
    name: Erlaubte Webseiten
    description: 'Nur für MCP-Clients, die im Browser laufen: ihre Origins, durch Kommas getrennt, etwa http://localhost:6274.'
  CA_FILE:
    name: Eigene Zertifizierungsstelle
    description: 'Nur nötig, wenn Home Assistant HTTPS mit einem eigenen Zertifikat nutzt: der Name der PEM-Datei
      deiner CA im Ordner ssl, etwa meine-ca.pem. Öffentliche Zertifikate gelten weiterhin.'
  LOG_LEVEL:
    name: Protokollstufe
    description: Wie viel das Protokoll zeigt. Standard ist info; debug hilft bei der Fehlersuche. Token werden
      nie protokolliert.
network:
  8000/tcp: Hier verbinden sich MCP-Clients aus deinem Netz, mit dem Token. Leere das Feld, wenn du nur die XiaoZhi
    Bridge nutzt.
