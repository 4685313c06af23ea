get_status:
  - {}
  - { name: NAS }
  - { name: Back Dor }
  - { area: Kitchen }
  - { device_class: temperature }
  - { domain: calendar }
  - { name: lock.back_door }
  - { name: Total Energy, period: today }
  - { area: Garage, period: today }
  - { name: text.wifi_password, period: today }
find_media: [{ query: 晴天, player: media_player.kitchen_speaker }, { query: 晴天, player: 客厅电视 }]
play_media: [{ query: 晴天, area: Kitchen }, { query: 晴天, player: kitchen speaker }, { query: 晴天 }, { query: 晴天, area: 客厅 }]
control:
  - { action: "off", name: NAS }
  - { action: "off", name: switch.nas }
  - { action: "off", name: Server Rak }
  - { action: "off", area: 书房, domain: switch }
  - { action: "on", name: garden lights }
  - { action: "on", name: all lights, exclude: [Workshop] }
  - { action: unlock, area: Kitchen }
  - { action: run, name: Unlock Everything }
  - { action: "off", name: Porch Light, data: { entity_id: switch.nas } }
  - { action: "on", name: Begrüßung, data: { who: lock.back_door } }
