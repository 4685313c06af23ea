save_config:
  - kind: automation
    config:
      alias: $text
      triggers: [{ trigger: sun, event: sunset }]
      actions: [{ action: light.turn_on, target: { entity_id: $light } }]
  - change_id
get_config: [{ kind: automation, id: $text }, $light]
find_references: [{ entity_id: $light }, $text]
delete_config: [{ kind: automation, id: $text }, change_id]
update_entity: [{ entity_id: $light, aliases: [$text] }, change_id]
