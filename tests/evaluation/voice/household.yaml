# A second home, as real households have them: lamps on wall switches, covers without a class, groups, namesakes.
floors: [{ name: 一楼, level: 1 }, { name: 二楼, level: 2 }]
areas:
  - { name: 客厅, floor_id: yi_lou }
  - { name: 厨房, floor_id: yi_lou }
  - { name: 主卧, floor_id: er_lou }
  - { name: 次卧, floor_id: er_lou }
  - { name: 阳台 }
  - { name: Garage }
  - { name: Flur }
labels: []
devices:
  wall: { name: Aqara 墙壁开关, area: ke_ting }
  purifier: { name: 空气净化器, area: zhu_wo }
entities:
  switch.downlight: { name: 筒灯, device: wall, has: { is_on: true } }
  light.hidden: { name: 客厅灯, area: ke_ting, exposed: false, has: { is_on: true } }
  light.aquarium: { name: 鱼缸灯, area: ke_ting, modes: [color_temp], has: { is_on: true } }
  climate.cooler: { name: 客厅空调, area: ke_ting, has: { hvac_mode: dry } }
  climate.floor: { name: 地暖, area: ke_ting, has: { hvac_modes: ["off", heat] } }
  media_player.tv: { name: 小米电视, area: ke_ting, has: { device_class: null, state: playing } }
  media_player.speaker: { name: 小爱同学, area: ke_ting, has: { state: playing } }
  lock.door: { name: 大门, area: ke_ting }
  switch.kitchen: { name: 厨房灯, area: chu_fang, has: { is_on: true } }
  light.strip: { name: 橱柜灯带, area: chu_fang, has: { is_on: true } }
  light.night: { name: 主卧小夜灯, area: zhu_wo, has: { is_on: true } }
  fan.purifier: { name: null, device: purifier, has: { speed_count: 4 } }
  switch.child_lock: { name: 童锁, device: purifier, has: { is_on: true } }
  cover.curtain: { name: 主卧窗帘, area: zhu_wo, positions: false }
  cover.window: { name: 推窗器, area: zhu_wo, has: { device_class: window } }
  light.night_2: { name: 小夜灯, area: ci_wo, has: { is_on: true } }
  light.ceiling: { name: 次卧顶灯, area: ci_wo, has: { is_on: true } }
  cover.airer: { name: 晾衣架, area: yang_tai }
  light.one: { name: Eins, area: yang_tai, has: { is_on: true } }
  light.two: { name: Zwei, area: yang_tai, has: { is_on: true } }
  cover.gate: { name: Sektionaltor, area: garage }
  cover.blind: { name: Rollladen Terrassentür, area: flur }
  switch.opener: { name: Garagentorantrieb, area: garage }
  switch.buzzer: { name: Türöffner, area: flur }
  switch.door_light: { name: Licht Haustür, area: flur }
  button.open: { name: Open Sesame, area: garage }
  light.deaf: { name: Taub, deaf: true, has: { is_on: true } }
  light.failing: { name: Kaputt, fails: no answer, has: { is_on: true } }
  text.password: { name: Passwort, has: { mode: password, native_max: 8, native_value: abc } }
others:
  light.paar: { area: yang_tai }
  light.halb_taub: {}
  cover.alles: { area: flur }
  group.abend: {}
  timer.tea: {}
reset: []
