get_entity:
  - { entity_id: switch.nas }
  - { entity_id: switch.naz }
  - { entity_id: Server Rack }
  - { entity_id: group.night_devices, detailed: true }
  - { entity_id: light.outdoor_lights, fields: [attributes, attr.entity_id] }
list_entities:
  - { limit: 0, detailed: true }
  - { domain: siren }
  - { domain: switch, fields: [attributes] }
  - { search_query: server }
search_entities_tool: [{ query: "*", limit: 0 }, { query: flood }, { query: Server Rak }, { query: temperature }, { query: °C }]
get_entities_by_area: [{ area: Garage, lean: false }, { area: 楼上 }]
domain_summary_tool: [{ domain: switch, example_limit: 99 }, { domain: lock }, { domain: camera }]
system_overview: [{}]
list_automations: [{}]
