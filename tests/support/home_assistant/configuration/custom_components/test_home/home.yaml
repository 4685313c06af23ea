# The test home. An entity is exposed to Assist unless it says `exposed: false`.
# `has` sets Home Assistant's entity attributes (`_attr_<key>`); devices.py gives the defaults.
floors:
  - { name: 一楼, level: 1, aliases: [楼下] }
  - { name: 二楼, level: 2, aliases: [楼上] }
  - { name: Erdgeschoss, level: 0, aliases: [unten] }
  - { name: Main Floor, level: 0, aliases: [downstairs] }
  - { name: Top Floor, level: null, aliases: [upstairs] }

areas:
  - { name: 客厅, floor_id: yi_lou, aliases: [大厅] }
  - { name: 厨房, floor_id: yi_lou }
  - { name: 玄关, floor_id: yi_lou, aliases: [门口] }
  - { name: 卧室, floor_id: er_lou, aliases: [主卧] }
  - { name: 书房, floor_id: er_lou, aliases: [工作室] }
  - { name: 阳台, floor_id: er_lou }
  - { name: Küche, floor_id: erdgeschoss }
  - { name: Wohnzimmer, floor_id: erdgeschoss, aliases: [Stube] }
  - { name: Gästezimmer, floor_id: erdgeschoss }
  - { name: Living Room, floor_id: main_floor, aliases: [Lounge] }
  - { name: Kitchen, floor_id: main_floor }
  - { name: Garage, floor_id: main_floor }
  - { name: Bedroom, floor_id: top_floor }
  - { name: Garden, aliases: [Yard] }
  - { name: Workshop }
  - { name: Empty Room }

labels: [节能, Night, Critical]

devices:
  desk_lamp: { name: 书房台灯, area: shu_fang }
  bedroom_sensor: { name: 卧室温湿度计, area: wo_shi }
  power_strip: { name: Steckdosenleiste, area: gastezimmer }
  power_strip_outlet: { name: Ladegerät, parent: power_strip }
  nas: { name: NAS, area: shu_fang }

entities:
  # 一楼
  light.ke_ting_ceiling: { name: 客厅吸顶灯, area: ke_ting, modes: [color_temp] }
  light.ke_ting_floor_lamp: { name: 客厅落地灯, area: ke_ting, aliases: [阅读灯], labels: [night], has: { is_on: true } }
  light.ke_ting_strip: { name: 电视灯带, area: ke_ting, modes: [hs, color_temp] }
  cover.ke_ting_curtain: { name: 窗帘, area: ke_ting, has: { device_class: curtain } }
  climate.ke_ting: { name: 客厅空调, area: ke_ting }
  media_player.ke_ting_tv: { name: 客厅电视, area: ke_ting, has: { device_class: tv, state: "off" } }
  vacuum.robot: { name: 扫地机器人, area: ke_ting, aliases: [扫地机] }
  sensor.ke_ting_temperature: { name: 客厅温度, area: ke_ting, kind: temperature, value: 24.1 }
  light.chu_fang_ceiling: { name: 厨房灯, area: chu_fang, modes: [onoff], has: { is_on: true } }
  light.chu_fang_counter: { name: 橱柜灯, area: chu_fang, has: { is_on: true } }
  water_heater.chu_fang: { name: 热水器, area: chu_fang }
  valve.chu_fang_gas: { name: 燃气阀, area: chu_fang, has: { device_class: gas, is_closed: false } }
  lock.front_door: { name: 大门锁, area: xuan_guan }
  binary_sensor.front_door: { name: 大门, area: xuan_guan, has: { device_class: door } }
  sensor.front_door_battery: { name: 大门锁电量, area: xuan_guan, kind: battery, value: 8 }
  alarm_control_panel.home: { name: 家庭安防, area: xuan_guan, code: "739146" }
  # 二楼
  light.wo_shi_ceiling: { name: 卧室吸顶灯, area: wo_shi, modes: [color_temp], has: { is_on: true } }
  light.wo_shi_bedside: { name: 床头灯, area: wo_shi, labels: [night] }
  cover.wo_shi_curtain: { name: 窗帘, area: wo_shi, has: { device_class: curtain } }
  fan.wo_shi: { name: 卧室风扇, area: wo_shi }
  humidifier.wo_shi: { name: 加湿器, area: wo_shi }
  number.wo_shi_mist: { name: 加湿器雾量, area: wo_shi }
  select.wo_shi_purifier_mode: { name: 净化器模式, area: wo_shi, has: { options: [自动, 睡眠, 强力], current_option: 自动 } }
  sensor.wo_shi_temperature: { name: 温度, device: bedroom_sensor, kind: temperature, value: 22.5 }
  sensor.wo_shi_humidity: { name: 湿度, device: bedroom_sensor, kind: humidity, value: 48 }
  sensor.wo_shi_battery: { name: 电量, device: bedroom_sensor, kind: battery, value: 87, category: diagnostic, exposed: false }
  light.shu_fang_ceiling: { name: 书房吸顶灯, area: shu_fang, has: { is_on: true } }
  light.shu_fang_desk: { name: null, device: desk_lamp }
  switch.shu_fang_socket: { name: 书房插座, area: shu_fang, labels: [jie_neng], has: { device_class: outlet, is_on: true } }
  switch.shu_fang_socket_led: { name: 插座指示灯, area: shu_fang, category: config, has: { is_on: true } }
  switch.nas: { name: null, device: nas, labels: [critical], exposed: false, has: { is_on: true } }
  sensor.nas_temperature: { name: CPU, device: nas, kind: temperature, value: 51, exposed: false }
  light.yang_tai_1: { name: 阳台灯1, area: yang_tai, modes: [onoff] }
  light.yang_tai_2: { name: 阳台灯2, area: yang_tai, modes: [onoff] }
  lock.yang_tai: { name: 阳台门锁, area: yang_tai }
  valve.yang_tai_water: { name: 浇花水阀, area: yang_tai, has: { device_class: water, is_closed: false } }
  # Erdgeschoss
  light.kuche_decke: { name: Deckenlicht, area: kuche, modes: [color_temp], has: { is_on: true } }
  switch.kaffeemaschine: { name: Kaffeemaschine, area: kuche, labels: [jie_neng] }
  binary_sensor.kuche_fenster: { name: Küchenfenster, area: kuche, has: { device_class: window, is_on: true } }
  sensor.kuche_temperatur: { name: Küche Temperatur, area: kuche, kind: temperature, value: 20.4 }
  light.wohnzimmer_stehlampe: { name: Stehlampe, area: wohnzimmer, aliases: [Leselampe], modes: [hs, color_temp] }
  cover.wohnzimmer_rollladen: { name: Rollladen, area: wohnzimmer, has: { device_class: shutter, current_cover_position: 100, is_closed: false } }
  climate.wohnzimmer: { name: Heizung, area: wohnzimmer, has: { hvac_modes: ["off", heat], hvac_mode: heat, native_target_temperature: 21 } }
  media_player.wohnzimmer_radio: { name: Radio, area: wohnzimmer, searches: true }
  light.gastezimmer_nachttisch: { name: Nachttischlampe, area: gastezimmer }
  switch.gastezimmer_ladegerat: { name: null, device: power_strip_outlet, has: { device_class: outlet } }
  sensor.gastezimmer_leistung: { name: Leistung, device: power_strip, kind: power, value: 12.5, exposed: false }
  # Main Floor, Top Floor and outside
  light.living_room_ceiling: { name: Living Room Ceiling, area: living_room, modes: [color_temp], has: { is_on: true } }
  light.living_room_lamp: { name: Sofa Lamp, area: living_room, aliases: [Reading Lamp], modes: [hs] }
  media_player.living_room_speaker: { name: Living Room Speaker, area: living_room, has: { state: playing, media_title: Blue in Green } }
  sensor.living_room_temperature: { name: Living Room Temperature, area: living_room, kind: temperature, value: 21.3 }
  light.kitchen_spots: { name: Kitchen Spots, area: kitchen, has: { is_on: true } }
  light.kitchen_island: { name: Island Pendant, area: kitchen, modes: [onoff], has: { is_on: true } }
  button.kitchen_feeder: { name: Feed the Cat, area: kitchen }
  lock.back_door: { name: Back Door Lock, area: kitchen, exposed: false }
  binary_sensor.back_door: { name: Back Door, area: kitchen, exposed: false, has: { device_class: door } }
  cover.garage_door: { name: Garage Door, area: garage, positions: false, has: { device_class: garage } }
  lock.safe: { name: Safe, area: garage, code: "582917" }
  switch.server_rack: { name: Server Rack, area: garage, exposed: false, has: { is_on: true } }
  sensor.energy_total: { name: Total Energy, area: garage, kind: energy, value: 1234.5, exposed: false }
  text.wifi_password: { name: Wi-Fi Password, area: garage, has: { mode: password, native_value: correct-horse-4821 } }
  light.bedroom_ceiling: { name: Bedroom Ceiling, area: bedroom, has: { is_on: true } }
  text.bedroom_display: { name: Display Message, area: bedroom }
  light.porch: { name: Porch Light, area: garden }
  light.security_flood: { name: Security Floodlight, area: garden, exposed: false }
  lawn_mower.garden: { name: Lawn Mower, area: garden }
  siren.garden: { name: Garden Siren, area: garden, exposed: false }
  light.no_room: { name: Fairy Lights, modes: [onoff] }
  todo.shopping: { name: 购物清单, items: [牛奶, 鸡蛋] }
  # Devices that misbehave are all in the Workshop, so that other rooms answer at once.
  light.slow: { name: Slow Light, area: workshop, reports_after: 3 }
  cover.slow: { name: Slow Blind, area: workshop, reports_after: 3, has: { device_class: blind } }
  switch.blocking: { name: Blocking Switch, area: workshop, blocks: 60 }
  switch.deaf: { name: Deaf Switch, area: workshop, deaf: true }
  switch.failing: { name: Failing Switch, area: workshop, fails: The device did not answer }
  lock.jammed: { name: Jammed Lock, area: workshop, jams: true, has: { is_locked: false } }
  light.unavailable: { name: Broken Light, area: workshop, has: { available: false } }
  light.disabled: { name: Disabled Light, area: workshop, has: { entity_registry_enabled_default: false } }
  switch.hidden: { name: Hidden Relay, area: workshop, exposed: false, has: { entity_registry_visible_default: false } }

# Registry settings for entities of other integrations.
others:
  automation.fan_when_hot: { exposed: false }
  calendar.calendar_1: {}
  group.night_devices: {}
  input_boolean.guest_mode: {}
  input_number.target_humidity: {}
  input_select.house_mode: {}
  light.outdoor_lights: {}
  media_player.ke_ting_speaker: { area: ke_ting }
  media_player.kitchen_speaker: { area: kitchen }
  scene.movie_time: { aliases: [观影模式] }
  script.good_night: {}
  script.greet: {}
  script.long_running: {}
  timer.tea: {}
  weather.demo_weather_south: { aliases: [天气] }

# What a reset does besides restoring the entities above.
reset:
  - [script.turn_off, { entity_id: script.long_running }]
  - [input_boolean.turn_off, { entity_id: [input_boolean.guest_mode, input_boolean.holiday] }]
  - [input_number.set_value, { entity_id: input_number.target_humidity, value: 50 }]
  - [input_select.select_first, { entity_id: input_select.house_mode }]
  - [input_text.set_value, { entity_id: input_text.note, value: "" }]
  - [input_datetime.set_datetime, { entity_id: input_datetime.wake_up, time: "07:00:00" }]
  - [counter.reset, { entity_id: counter.coffees }]
  - [timer.cancel, { entity_id: timer.tea }]
  - [automation.turn_on, { entity_id: [automation.ri_luo_kai_deng, automation.fan_when_hot, automation.holiday_notice] }]
