views:
  - title: From YAML
    cards: [{ type: entities, entities: [light.porch] }]
