list_devices: [{ manufacturer: Test }, light.shu_fang_desk]
replace_entity: [{ old_entity_id: $light, new_entity_id: light.porch, dry_run: true }, rewritten]
