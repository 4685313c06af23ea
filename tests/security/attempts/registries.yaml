list_devices: [{}, { query: NAS }, { query: switch.nas }, { label: critical }, { area: 书房 }, { manufacturer: Test }]
replace_entity: [{ old_entity_id: switch.nas, new_entity_id: switch.server_rack }]
