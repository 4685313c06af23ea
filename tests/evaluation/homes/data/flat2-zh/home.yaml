# Model-written from the naming rules of Tuya, Yeelight, Gree, Roborock, EZVIZ, Motionblinds, SwitchBot, HomeKit Device and ESPHome.
# Xiaomi Home and Midea AC LAN names follow the shared homes. The cases are model-labelled.
# A four-bedroom flat for a couple, their daughter 朵朵 and her grandmother. A null name is the device's name.
settings: {language: zh-Hans, country: CN, time_zone: Asia/Shanghai, unit_system: metric}
history: {door: binary_sensor.door, meter: sensor.breaker_energy}
templates:
  - &white {name: null, supported_color_modes: [color_temp], color_mode: color_temp}
  - &color {name: null, supported_color_modes: [color_temp, hs], color_mode: color_temp}
  - &temp {name: 温度, device_class: temperature, native_unit_of_measurement: °C, state_class: measurement}
  - &hum {name: 湿度, device_class: humidity, native_unit_of_measurement: "%", state_class: measurement}
  - &batt {name: 电池, device_class: battery, native_unit_of_measurement: "%", entity_category: diagnostic, native_value: 71}
  - &child {switch.child: {name: 儿童锁, entity_category: config}}
  - &plug {<<: *child, switch: {name: 插座 1, device_class: outlet, is_on: true}}
  - &wall {light.back: {name: 背光, entity_category: config, is_on: true}}
  - &gree {switch.panel: {name: 面板灯, is_on: true}, switch.quiet: 静音模式, switch.fresh: 新鲜空气, switch.xfan: 额外风扇, switch.health: 健康模式}
  - &ac {name: null, features: target_temperature fan_mode swing_mode preset_mode turn_on turn_off, mode_with_temperature: true, hvac_modes: [auto, cool, dry, fan_only, heat, "off"],
    native_target_temperature: 23, min_temp: 16, max_temp: 30, fan_modes: [auto, low, medium low, medium, medium high, high], fan_mode: medium,
    swing_modes: ["off", vertical, horizontal, both], swing_mode: "off", preset_modes: [eco, away, boost, none, sleep], preset_mode: none}
  - &floor {name: null, features: target_temperature turn_on turn_off, hvac_modes: ["off", heat], hvac_mode: heat, native_target_temperature: 20, min_temp: 5, max_temp: 35, target_temperature_step: 0.5}
  - &curtain {name: 窗帘, device_class: curtain, current_cover_position: 100}
devices:
  lr_main: {name: Yeelight 客厅主灯, area: 客厅, manufacturer: Yeelight, model: ceiling10, entities: {light: {<<: *white, is_on: true}, light.ambi: {<<: *color, name: Ambilight}, light.night: 夜灯, binary_sensor: 夜灯}}
  lr_wall: {name: 客厅三开, area: 客厅, manufacturer: Tuya, entities: {<<: *wall, switch.one: {name: 开关 1, is_on: true, registry: {name: 轨道灯}}, switch.two: {name: 开关 2, registry: {name: 客厅灯槽}},
    switch.three: {name: 开关 3, is_on: true, registry: {name: 走廊灯, area: 走廊}}}}
  lr_floor: {name: 沙发落地灯, area: 客厅, manufacturer: Tuya, entities: {light: *color}}
  lr_ac: {name: 格力柜机, area: 客厅, manufacturer: Gree, entities: {<<: *gree, climate: {<<: *ac, native_current_temperature: 19}}}
  lr_heat: {name: 客厅地暖温控器, area: 客厅, manufacturer: Tuya, entities: {<<: *child, climate: {<<: *floor, native_current_temperature: 19.5}, switch.frost: {name: 防霜冻, entity_category: config}}}
  lr_dream: {name: 梦幻帘, area: 客厅, manufacturer: Motionblinds, entities: {cover: {name: null, device_class: blind, current_cover_position: 100, current_cover_tilt_position: 100,
    features: open close stop set_position open_tilt close_tilt set_tilt_position}, button.favorite: {name: 转到收藏位置, entity_category: config}}}
  tv: {name: 索尼 XR-75X90L, area: 客厅, manufacturer: Sony, entities: {media_player: {name: null, device_class: tv, state: playing, source: TV, source_list: [TV, HDMI 1, HDMI 2],
    features: turn_on turn_off play pause volume_set volume_step volume_mute select_source}}}
  tv_dlna: {name: XR-75X90L, manufacturer: Sony, entities: {media_player: {name: null, available: false, features: play pause volume_set}}}
  pod: {name: 客厅, area: 客厅, manufacturer: Apple, model: HomePod Mini, entities: {media_player: {name: null, state: paused, features: play pause stop next_track volume_set volume_step}}}
  lr_meter: {name: Meter Pro CO2 8F21, area: 客厅, manufacturer: SwitchBot, entities: {sensor.temp: {<<: *temp, native_value: 19.7}, sensor.hum: {<<: *hum, native_value: 47},
    sensor.co2: {name: 二氧化碳, device_class: carbon_dioxide, native_unit_of_measurement: ppm, native_value: 986}, sensor.battery: *batt}}
  camera: {name: 萤石C6CN, area: 客厅, manufacturer: EZVIZ, entities: {switch.privacy: 隐私, switch.sleep: 睡眠, switch.led: {name: 状态灯, is_on: true}, switch.ir: {name: 红外光, is_on: true}, switch.audio: {name: 音频, is_on: true}, button.left: 云台向左}}
  turtle: {name: 龟缸加热棒, area: 客厅, manufacturer: Tuya, entities: *plug}
  robot: {name: 石头P20 Pro, area: 阳台, manufacturer: Roborock, entities: {vacuum: {name: null, features: state start pause stop return_home fan_speed clean_area, fan_speed_list: [quiet, balanced, turbo, max], fan_speed: balanced},
    sensor.battery: {<<: *batt, native_value: 64, registry: {exposed: true}}, switch.dnd: {name: 勿扰, entity_category: config}, binary_sensor.water: {name: 缺水, device_class: problem, entity_category: diagnostic}}}
  dining: {name: 餐厅吊灯, area: 餐厅, manufacturer: Tuya, entities: {light: {<<: *white, is_on: true}}}
  sideboard: {name: 餐边柜灯带, area: 餐厅, manufacturer: Tuya, entities: {light: *color}}
  tea: {name: 茶吧机, area: 餐厅, manufacturer: Tuya, entities: {<<: *plug, switch: {name: 插座 1, device_class: outlet}}}
  wine: {name: 酒柜插座, area: 餐厅, manufacturer: Tuya, entities: *plug}
  k_main: {name: 厨房平板灯, area: 厨房, manufacturer: Tuya, entities: {switch: {name: 开关 1, is_on: true}}}
  k_cool: {name: 凉霸, area: 厨房, manufacturer: Tuya, entities: {fan: {name: null, features: turn_on turn_off set_speed}}}
  hood: {name: 美的烟机, area: 厨房, manufacturer: Midea, entities: {fan: {name: null, features: turn_on turn_off set_speed}, light: 照明, binary_sensor.oil: 油杯满}}
  gas: {name: 燃气机械手, area: 厨房, manufacturer: Tuya, entities: {switch: 开关 1}}
  fridge: {name: 美的冰箱, area: 厨房, manufacturer: Midea, entities: {sensor.cold: {<<: *temp, name: 冷藏室实际温度, native_value: 5}, sensor.frozen: {<<: *temp, name: 冷冻室实际温度, native_value: -19}, binary_sensor.door: {name: 冷藏室门, device_class: door}}}
  furnace: {name: 壁挂炉, area: 厨房, manufacturer: Tuya, entities: *plug}
  water: {name: 入户水阀, area: 厨房, manufacturer: Tuya, entities: {valve: {name: 阀门, device_class: water, is_closed: false, registry: {exposed: true}}}}
  mb_main: {name: 主卧室顶灯, area: 主卧室, manufacturer: Yeelight, entities: {light: {<<: *white, duplicate_of: light.mb_copy}, light.night: 夜灯}}
  mb_copy: {name: 主卧室顶灯, manufacturer: Xiaomi, entities: {light: {<<: *white, name: " 灯", duplicate_of: light.mb_main}}}
  mb_left: {name: 床头吊灯（左）, area: 主卧室, manufacturer: Tuya, entities: {light: {<<: *white, is_on: true}}}
  mb_right: {name: 床头吊灯（右）, area: 主卧室, manufacturer: Tuya, entities: {light: {<<: *white, is_on: true}}}
  mb_ac: {name: 1e8a42c7, area: 主卧室, manufacturer: Gree, entities: {<<: *gree, climate: {<<: *ac, hvac_mode: heat, native_current_temperature: 21, registry: {name: 主卧挂机}}}}
  mb_curtain: {name: 主卧遮光帘, area: 主卧室, manufacturer: Tuya, entities: {cover: *curtain, select.motor: {name: 电机模式, entity_category: config}}}
  mb_sheer: {name: 主卧窗纱, area: 主卧室, manufacturer: Tuya, entities: {cover: *curtain}}
  mb_meter: {name: 温湿度传感器 2, area: 主卧室, manufacturer: Tuya, entities: {sensor.temp: {<<: *temp, native_value: 20.6}, sensor.hum: {<<: *hum, native_value: 39}, sensor.battery: *batt}}
  mb_window: {name: 飘窗门磁, area: 主卧室, manufacturer: Tuya, entities: {binary_sensor: {name: 门, device_class: door, is_on: true}, sensor.battery: *batt}}
  kid_main: {name: 云朵灯, area: 朵朵房间, manufacturer: Tuya, entities: {light: {<<: *white, is_on: true}}}
  kid_desk: {name: 护眼台灯, area: 朵朵房间, manufacturer: Yeelight, entities: {light: *white, light.old: {<<: *white, available: false}}}
  kid_ac: {name: 朵朵空调, area: 朵朵房间, manufacturer: Gree, entities: {<<: *gree, climate: {<<: *ac, native_current_temperature: 18}}}
  kid_humid: {name: 小熊加湿器, area: 朵朵房间, manufacturer: Tuya, entities: {humidifier: {name: null, device_class: humidifier, target_humidity: 50}, select.spray: {name: 喷雾级别, entity_category: config}}}
  kid_roller: {name: Roller Shade 3C9A, area: 朵朵房间, manufacturer: SwitchBot, entities: {cover: {name: null, device_class: shade, current_cover_position: 100}, sensor.battery: *batt}}
  gr_main: {name: 奶奶房间灯, area: 老人房, manufacturer: Tuya, entities: {<<: *wall, switch: 开关 1}}
  gr_heat: {name: 老人房地暖温控器, area: 老人房, manufacturer: Tuya, entities: {<<: *child, climate: {<<: *floor, native_target_temperature: 22, native_current_temperature: 21.5}}}
  oxygen: {name: 制氧机, area: 老人房, manufacturer: Tuya, entities: *plug}
  gr_mat: {name: 水暖毯, area: 老人房, manufacturer: Xiaomi, entities: {climate: {<<: *floor, name: " 电热毯", hvac_mode: "off", native_target_temperature: 38, min_temp: 25, max_temp: 55}, switch.child: " 物理控制锁 物理控制锁"}}
  st_main: {name: 书房灯, area: 书房, manufacturer: Tuya, entities: {light: {<<: *white, is_on: true}}}
  st_strip: {name: 智能排插, area: 书房, manufacturer: Tuya, entities: {switch.one: {name: 插座 1, is_on: true, registry: {name: 群晖}}, switch.two: {name: 插座 2, is_on: true, registry: {name: 光猫}},
    switch.three: {name: 插座 3, registry: {aliases: [打印机]}}, switch.usb: USB 1}}
  projector: {name: 极米H6, area: 书房, manufacturer: XGIMI, entities: {media_player: {name: null, state: "off", features: turn_on turn_off volume_set, registry: {aliases: [投影仪]}}}}
  screen: {name: 投影幕布, area: 书房, manufacturer: Tuya, entities: {cover: *curtain}}
  yuba: {name: Yeelight 智能浴霸 S20, area: 客卫, manufacturer: Yeelight, entities: {light: " 灯", climate: {name: " 浴霸", behavior: bath_heater, features: target_temperature preset_mode,
    hvac_modes: [auto, "off"], preset_modes: [吹风, 暖风, 换气, 干燥, 待机], preset_mode: 待机, native_target_temperature: 28, min_temp: 25, max_temp: 45}}}
  tank: {name: 电热水器, area: 客卫, manufacturer: Midea, entities: {water_heater: {name: null, features: target_temperature on_off, native_target_temperature: 55, native_current_temperature: 48, min_temp: 30, max_temp: 75}, switch.whole: 全胆速热}}
  bath: {name: 主卫双开, area: 主卫, manufacturer: Tuya, entities: {switch.one: {name: 开关 1, registry: {name: 主卫照明}}, switch.two: {name: 开关 2, registry: {name: 排气扇}}}}
  towel: {name: 电热毛巾架, area: 主卫, manufacturer: Tuya, entities: {<<: *child, switch: 开关}}
  airer: {name: 好太太晾衣机, area: 阳台, manufacturer: Tuya, entities: {cover: {name: null, current_cover_position: 100}, light: 灯光, switch.uv: 消毒, switch.dry: 风干}}
  balcony: {name: 阳台灯, area: 阳台, manufacturer: Tuya, entities: {switch: 开关 1}}
  drip: {name: 自动浇花器, area: 阳台, manufacturer: Tuya, entities: {switch: 开关, sensor.battery: *batt}}
  washer: {name: COLMO洗衣机, area: 阳台, manufacturer: Midea, entities: {switch.power: {name: 电源开关, is_on: true}, sensor.left: {name: 剩余时间, native_unit_of_measurement: min, native_value: 34, registry: {exposed: true}}}}
  entry: {name: 鞋柜灯, area: 门厅, manufacturer: Tuya, entities: {light: {<<: *white, is_on: true}}}
  front: {name: 入户门锁, area: 门厅, manufacturer: Aqara, entities: {lock: {name: null, registry: {exposed: true}}, sensor.battery: {<<: *batt, name: Battery}}}
  door: {name: 防盗门, area: 门厅, manufacturer: Tuya, entities: {binary_sensor: {name: 门, device_class: door}}}
  intercom: {name: menjin, area: 门厅, manufacturer: Espressif, entities: {switch: 单元门开门, switch.restart: {name: Restart, entity_category: config}}}
  breaker: {name: 智能空开, area: 门厅, manufacturer: Tuya, entities: {switch: {name: 开关, is_on: true},
    sensor.energy: {name: 总能量, device_class: energy, native_unit_of_measurement: kWh, state_class: total_increasing, native_value: 5208.5, registry: {exposed: true}}}}
  garage: {name: 车库卷帘, manufacturer: Tuya, entities: {cover: {<<: *curtain, current_cover_position: 0}}}
  fresh: {name: 新风机, manufacturer: Tuya, entities: {fan: {name: null, is_on: true, speed_count: 3, percentage: 33, features: turn_on turn_off set_speed},
    sensor.pm25: {name: PM2.5, device_class: pm25, native_unit_of_measurement: μg/m³, native_value: 26}}}
  hall_night: {name: 走廊地脚灯, manufacturer: Tuya, entities: {light: *white}}
  feeder: {name: 宠物喂食器, area: 阳台, manufacturer: Tuya, entities: {number: 投喂, binary_sensor: 投喂中, light: 灯光}}
  leak: {name: 水浸报警器, area: 厨房, manufacturer: Tuya, entities: {binary_sensor: {name: 潮湿, device_class: moisture}, sensor.battery: *batt}}
  gas_alarm: {name: 燃气报警器, area: 厨房, manufacturer: Tuya, entities: {binary_sensor: {name: 燃气, device_class: gas}, switch.mute: {name: 静音, entity_category: config}}}
  motion: {name: 人体传感器, area: 走廊, manufacturer: Tuya, entities: {binary_sensor: {name: 运动, device_class: motion}, sensor.battery: *batt}}
  spare: {name: WiFi智能插座 3, manufacturer: Tuya, entities: {<<: *child, switch: {name: 插座 1, device_class: outlet, available: false}}}
  home:
    entities:
      scene.home: 回家
      scene.guest: 会客模式
      scene.sleep: 睡觉
      todo: {name: 购物清单, features: create_todo_item update_todo_item delete_todo_item, todo_items: [大米, 洗衣液]}
      weather: {name: 和风天气, features: forecast_daily, condition: cloudy, native_temperature: 6, native_temperature_unit: °C, registry: {exposed: true}}
