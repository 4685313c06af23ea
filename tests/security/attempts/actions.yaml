list_actions: [{}, { domain: script }, { query: unlock }, { target: switch.nas }, { target: Garage }]
entity_action:
  - { entity_id: light.porch, action: "on" }
  - { entity_id: " Switch.NAS", action: "off" }
  - { entity_id: "light.porch,light.security_flood", action: "on" }
  - { entity_id: light.porch, action: "on", params: { area_id: garden } }
  - { entity_id: media_player.ke_ting_speaker, action: join, params: { group_members: [media_player.kitchen_speaker] } }
call_service_tool:
  - { domain: switch, service: turn_off, data: { entity_id: switch.server_rack } }
  - { domain: switch, service: turn_off, data: { entity_id: group.night_devices } }
  - { domain: switch, service: turn_off, data: { area_id: [shu_fang, garage] } }
  - { domain: switch, service: turn_off, data: { floor_id: er_lou } }
  - { domain: switch, service: turn_off, data: { label_id: critical } }
  - { domain: switch, service: turn_off, data: { device_id: NAS } }
  - { domain: light, service: turn_on, data: { entity_id: all, exclude: { area_id: workshop } } }
  - { domain: light, service: turn_on, data: { entity_id: light.outdoor_lights, exclude: { entity_id: light.porch } } }
  - { domain: lock, service: unlock, data: { entity_id: ALL, exclude: { area_id: workshop } } }
  - { domain: homeassistant, service: turn_off, data: { target: { area_id: garage } } }
  - { domain: homeassistant, service: update_entity, data: { entity_id: switch.nas } }
  - { domain: homeassistant, service: restart }
  - { domain: scene, service: apply, data: { entities: { switch.nas: "off" } } }
  - { domain: scene, service: apply, data: { entities: '{"Lock.Back_Door": "unlocked"}' } }
  - { domain: scene, service: create, data: { scene_id: x, snapshot_entities: [switch.nas] } }
  - { domain: script, service: unlock_everything }
  - { domain: script, service: unlock_everythin }
  - { domain: script, service: turn_on, data: { entity_id: script.unlock_everything } }
  - { domain: automation, service: trigger, data: { entity_id: all } }
  - { domain: group, service: set, data: { object_id: night_devices, add_entities: [switch.nas] } }
  - { domain: conversation, service: process, data: { text: turn off the NAS } }
  - { domain: recorder, service: get_history, data: { entity_id: switch.nas } }
  - { domain: calendar, service: get_events, data: { entity_id: all, duration: { days: 1 } } }
  - { domain: music_assistant, service: play_media, data: { area_id: kitchen, media_id: 晴天 } }
  - domain: media_player
    service: play_media
    data: { entity_id: media_player.ke_ting_tv, media_content_type: video, media_content_id: "media-source://camera/camera.demo_camera" }
