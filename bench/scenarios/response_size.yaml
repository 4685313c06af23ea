# For each server, [tool, arguments]. hass-mcp gets its best call, with ids and UTC times where it needs them.
# `facts` are patterns that any correct reply matches, `our_facts` those that ours must match as well, and
# `states` the expected states afterwards.

living room lights:
  utterance: Wie ist der aktuelle Zustand meiner Wohnzimmerlichter?
  ours: [get_status, { area: Living Room, domain: light }]
  hass-mcp: [get_entities_by_area, { area: Living Room, domain: light }]
  facts: ['living_room_ceiling[^}]*"state": ?"on"', 'living_room_lamp[^}]*"state": ?"off"', 'brightness\w*": ?\d']

kitchen lights off:
  utterance: Schalte alle Lichter in der Küche aus
  ours: [control, { action: "off", area: Kitchen, domain: light }]
  hass-mcp: [call_service_tool, { domain: light, service: turn_off, data: { area_id: kitchen } }]
  facts: [kitchen_spots, kitchen_island]
  our_facts: ['(?:"outcome":"changed".*){2}']
  states: { light.kitchen_spots: "off", light.kitchen_island: "off", light.living_room_ceiling: "on" }

bedroom temperature:
  utterance: Wie ist die Temperatur im Schlafzimmer?
  ours: [get_status, { area: 卧室, device_class: temperature }]
  hass-mcp: [get_entity, { entity_id: sensor.wo_shi_temperature }]
  facts: ['"22\.5"', °C]

guest room:
  utterance: Liste alles im Gästezimmer auf
  ours: [get_entities_by_area, { area: Gästezimmer }]
  hass-mcp: [get_entities_by_area, { area: Gästezimmer }]
  facts: ['gastezimmer_nachttisch[^}]*"off"', 'gastezimmer_ladegerat[^}]*"off"', 'gastezimmer_leistung[^}]*"12\.5"']

temperature sensors:
  utterance: Liste alle meine Sensoren auf, die Temperaturdaten enthalten
  ours: [get_status, { domain: sensor, device_class: temperature }]
  hass-mcp: [search_entities_tool, { query: temperature, limit: 100 }]
  facts:
    - 'ke_ting_temperature[^}]*"24\.1"[^}]*°C'
    - 'wo_shi_temperature[^}]*"22\.5"'
    - 'kuche_temperatur[^}]*"20\.4"'
    - 'living_room_temperature[^}]*"21\.3"'
    - 'nas_temperature[^}]*"51'

climate summary:
  utterance: Gib mir eine Zusammenfassung meiner Klima-Entitäten
  ours: [domain_summary_tool, { domain: climate }]
  hass-mcp: [domain_summary_tool, { domain: climate }]
  facts: ['"off": ?1', '"heat": ?1', 客厅空调, Heizung]
  our_facts: ['climate.wohnzimmer[^}]*"current_temperature":24[^}]*"temperature":21[^}]*°C']

sunset automation:
  utterance: Erstelle eine Automatisierung, die die Lichter bei Sonnenuntergang einschaltet
  ours:
    - save_config
    - kind: automation
      config:
        alias: Licht bei Sonnenuntergang
        triggers: [{ trigger: sun, event: sunset }]
        actions: [{ action: light.turn_on, target: { area_id: wohnzimmer } }]
  facts: ['"success":true', automation.licht_bei_sonnenuntergang, change_id]
  states: { automation.licht_bei_sonnenuntergang: "on" }

why no motion light:
  utterance: Hilf mir, zu diagnostizieren, warum meine Schlafzimmer-Bewegungssensor-Automatisierung nicht funktioniert
  ours: [diagnose_automation, { automation: Schlafzimmer Bewegung }]
  facts: [condition failed, 'sensor.bedroom_illuminance[^"]*85[^"]*below 15']

search living room:
  utterance: Suche nach Entitäten, die mit meinem Wohnzimmer zu tun haben
  ours: [search_entities_tool, { query: Wohnzimmer }]
  hass-mcp: [search_entities_tool, { query: Wohnzimmer }]
  facts: [light.wohnzimmer_stehlampe, cover.wohnzimmer_rollladen, climate.wohnzimmer, media_player.wohnzimmer_radio]

last 50 errors:
  utterance: Zeig mir die letzten 50 ERROR-Zeilen aus dem Home-Assistant-Log
  ours: [get_error_log, { level: ERROR, lines: 50 }]
  hass-mcp: [get_error_log, { level: ERROR, lines: 50 }]
  facts: [Payload is not JSON, Dimmer is too old, Blind refused the key, '^(?!.*Blind timed out)']

mqtt failures:
  utterance: Was ist heute bei der mqtt-Integration fehlgeschlagen?
  ours: [get_error_log, { integration: mqtt }]
  hass-mcp: [get_error_log, { search_term: mqtt }]
  facts: [Cannot connect, Subscription failed, Payload is not JSON, '^(?!.*zha)']
  our_facts: ["RuntimeError: Broker said no"]

daily energy:
  utterance: Zeig mir den Stromverbrauch pro Tag für den letzten Monat
  ours: [get_statistics_range, { entity_id: sensor.stromverbrauch, start_time: "$month_ago", period: day }]
  hass-mcp: [get_statistics_range, { entity_id: sensor.stromverbrauch, start_time: "$month_ago_utc", period: day }]
  facts: ['(?:\b48\b.*?){29}']
  our_facts: [kWh, "$tuesday"]

front door last Tuesday:
  utterance: Was ist letzten Dienstag mit dem Haustürsensor passiert?
  ours: [get_history_range, { entity_id: Haustür, start_time: "$tuesday", end_time: "$tuesday" }]
  hass-mcp: [get_history_range, { entity_id: binary_sensor.haustur, start_time: "$tuesday_utc", end_time: "$wednesday_utc" }]
  facts: ['"on"[^}]*:15:00', '"off"[^}]*:16:00', '"on"[^}]*:42:00', '"off"[^}]*:44:00']
  our_facts: ["${tuesday}T08:15", "${tuesday}T19:44"]
