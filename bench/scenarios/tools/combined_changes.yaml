apply_changes:
  - changes:
      - { tool: update_entity, arguments: { entity_id: $light, aliases: [$text] } }
      - { tool: update_entity, arguments: { entity_id: $light, add_aliases: [$name] } }
  - change_id
