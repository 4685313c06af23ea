apply_changes: [{ changes: [{ tool: update_entity, arguments: { entity_id: switch.nas, exposed: true } }] }]
