configuration:
  XIAOZHI_MCP_ENDPOINT:
    name: MCP-Endpunkt von XiaoZhi
    description: Öffne in der XiaoZhi-Konsole die Einstellungen deines Agenten, kopiere den MCP-Endpunkt (wss://…)
      und füge ihn vollständig hier ein. Halte ihn geheim wie ein Passwort.
  ROOM:
    name: Raum
    description: Der Bereich, in dem dieser Lautsprecher steht, etwa Schlafzimmer. Heißen mehrere Geräte gleich,
      ist das in diesem Raum gemeint.
  LANGUAGE:
    name: Sprache
    description: 'Die Sprache, in der XiaoZhi die Werkzeuge beschrieben bekommt: zh (Chinesisch), en (Englisch)
      oder de (Deutsch). Wähle die, die du sprichst.'
  VOICE_ACCESS:
    name: Was per Sprache erlaubt ist
    description: 'Jeder in Hörweite kann das nutzen. home: alltägliche Bedienung dessen, was für Assist freigegeben
      ist, und das Anlegen von Aliasen.
      Freigegebene Schlösser, Tore und Ventile lassen sich öffnen und Alarmanlagen unscharf schalten, aber nur einzeln und
      mit ihrem Namen. full: alles, was der Server anbietet, auch nicht freigegebene Geräte, Neustart und Änderungen an deiner
      Konfiguration.'
  ENDPOINTS:
    name: Weitere XiaoZhi-Agenten
    description: Füge für jeden weiteren Agenten einen Eintrag hinzu. Bei nur einem Agenten bleibt die Liste leer.
    fields:
      name:
        name: Name
        description: Erscheint im Protokoll und auf der Seite des Add-ons.
      url:
        name: MCP-Endpunkt von XiaoZhi
        description: Öffne in der XiaoZhi-Konsole die Einstellungen deines Agenten, kopiere den MCP-Endpunkt (wss://…)
          und füge ihn vollständig hier ein. Halte ihn geheim wie ein Passwort.
      room:
        name: Raum
        description: Der Bereich, in dem dieser Lautsprecher steht, etwa Schlafzimmer. Heißen mehrere Geräte gleich,
          ist das in diesem Raum gemeint.
  HA_MCP_ENDPOINT:
    name: Anderer MCP-Server
    description: Lass das Feld leer, um das Add-on Hass MCP Server zu nutzen. Sonst die Adresse von ha-mcp (http://…:9583/private_…)
      oder des eingebauten Servers von Home Assistant (http://…:8123/api/mcp).
  API_ACCESS_TOKEN:
    name: Token für den anderen Server
    description: Nur bei einem anderen MCP-Server, der eines verlangt. Für den eingebauten Server ein langlebiges
      Zugriffstoken aus deinem Home-Assistant-Profil.
  MCP_TRANSPORT:
    name: Transport
    description: Wie mit dem MCP-Server gesprochen wird. Der Standard auto findet es selbst heraus.
  MAX_MESSAGE_BYTES:
    name: Größte Nachricht
    description: Höchstzahl an Bytes je Nachricht an XiaoZhi; längere Ergebnisse kommen seitenweise. Der Standard
      8000 passt zur offiziellen Cloud.
  CA_FILE:
    name: Eigene Zertifizierungsstelle
    description: 'Nur nötig, wenn dein XiaoZhi- oder MCP-Server HTTPS mit einem eigenen Zertifikat nutzt: der Name
      der PEM-Datei deiner CA im Ordner ssl, etwa meine-ca.pem. Öffentliche Zertifikate gelten weiterhin.'
  LOG_LEVEL:
    name: Protokollstufe
    description: Wie viel das Protokoll zeigt. Standard ist info; debug hilft bei der Fehlersuche. Token werden
      nie protokolliert.
