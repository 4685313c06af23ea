- id: "1700000000101"
  name: Movie Time
  entities:
    light.ke_ting_ceiling: { state: "on", brightness: 26 }
    light.ke_ting_floor_lamp: { state: "off" }
