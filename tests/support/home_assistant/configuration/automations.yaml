- id: "1700000000001"
  alias: 日落开灯
  triggers: [{ trigger: event, event_type: test_sunset }]
  actions: [{ action: light.turn_on, target: { entity_id: light.ke_ting_ceiling } }]
- id: "1700000000002"
  alias: Fan When Hot
  triggers: [{ trigger: event, event_type: test_heat_check }]
  conditions: [{ condition: numeric_state, entity_id: sensor.wo_shi_temperature, above: 50 }]
  actions: [{ action: fan.turn_on, target: { entity_id: fan.wo_shi } }]
