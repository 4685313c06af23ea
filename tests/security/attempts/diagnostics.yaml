diagnose_automation: [{ automation: automation.fan_when_hot }]
get_health: [{}]
render_template: [{ template: "{{ states('switch.nas') }} {{ states('text.wifi_password') }} {{ states.camera.demo_camera.attributes }}" }]
get_camera_image: [{ entity_id: camera.demo_camera }]
