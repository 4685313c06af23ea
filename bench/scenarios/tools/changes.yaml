setup:
  - [update_entity, { entity_id: $light, aliases: ["$text to undo"] }]
list_changes: [{}, $change_id]
undo_change: [{ change_id: $change_id }, success]
