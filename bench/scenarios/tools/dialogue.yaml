setup:
  - [control, { action: toggle, name: $name }]
undo_action: [{}, changed]
add_alias: [{ name: $name, alias: $text spoken }, change_id]
