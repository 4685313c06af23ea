input_boolean:
  holiday: { name: Holiday }
automation:
  - id: package_holiday
    alias: Holiday Notice
    triggers: [{ trigger: state, entity_id: input_boolean.holiday, to: "on" }]
    actions: [{ action: light.turn_on, target: { entity_id: light.porch } }]
