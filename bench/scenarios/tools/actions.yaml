list_actions: [{ query: turn on light }, turn_on]
entity_action: [{ entity_id: $light, action: toggle }, changed]
call_service_tool: [{ domain: light, service: toggle, data: { entity_id: $light } }, changed]
