# Model-written from the naming rules of Zigbee2MQTT and HomeKit Device (Aqara), Tuya, Yeelight, Gree, Haier, Broadlink with SmartIR,
# Xiaomi Miot and Dreame. A two-storey house in January, for three generations. Zigbee2MQTT, HomeKit and Dreame name entities in English;
# Gree and Haier set no categories. The owner renamed some wall switch keys and left several devices without an area.
settings: {language: zh-Hans, country: CN, time_zone: Asia/Shanghai, unit_system: metric}
floors:  # 车库 and 院子 are on no floor
  一楼: [门厅, 客厅, 餐厅, 厨房, 老人房, 一楼卫生间, 茶室, 设备间]
  二楼: [主卧, 主卫, 衣帽间, 朵朵房间, 书房, 二楼走廊, 露台]
templates:
  - &white {name: null, supported_color_modes: [color_temp], color_mode: color_temp, brightness: 150}
  - &color {name: null, supported_color_modes: [color_temp, hs], color_mode: color_temp, brightness: 150}
  - &temp {name: 温度, device_class: temperature, native_unit_of_measurement: °C, state_class: measurement}
  - &hum {name: 湿度, device_class: humidity, native_unit_of_measurement: "%", state_class: measurement}
  - &batt {name: 电池, device_class: battery, native_unit_of_measurement: "%", entity_category: diagnostic, native_value: 72}
  - &watt {name: 功率, device_class: power, native_unit_of_measurement: W, state_class: measurement}
  - &aqara
    switch.memory: {name: Power outage memory, entity_category: config, is_on: true}
    switch.led: {name: Led disabled night, entity_category: config}
    sensor.chip: {<<: *temp, entity_category: diagnostic, native_value: 34}
  - &tuya
    switch.childlock: {name: 儿童锁, entity_category: config}
    sensor.power: *watt
  - &socket {name: 插座 1, device_class: outlet}
  - &gree {switch.panel: {name: 面板灯, is_on: true}, switch.quiet: 静音模式, switch.fresh: 新鲜空气, switch.xfan: 额外风扇, switch.health: 健康模式}
  - &ac {name: null, features: target_temperature fan_mode swing_mode preset_mode turn_on turn_off, mode_with_temperature: true, hvac_modes: [auto, cool, dry, fan_only, heat, "off"],
    native_target_temperature: 24, min_temp: 16, max_temp: 30, fan_modes: [auto, low, medium low, medium, medium high, high], fan_mode: auto,
    swing_modes: ["off", vertical, horizontal, both], swing_mode: "off", preset_modes: [eco, away, boost, none, sleep], preset_mode: none}
  - &floor {name: null, features: target_temperature turn_on turn_off, hvac_modes: ["off", heat], hvac_mode: heat, native_target_temperature: 21, min_temp: 5, max_temp: 35, target_temperature_step: 0.5}
  - &thermostat {switch.childlock: {name: 儿童锁, entity_category: config}, switch.frost: {name: 防霜冻, entity_category: config, is_on: true}}
  - &curtain {name: null, device_class: curtain, current_cover_position: 100}

devices:
  # 门厅, 客厅
  hall_wall: {name: 门厅双键开关, area: 门厅, manufacturer: Aqara, model: Smart wall switch D1 (QBKG24LM),
    entities: {<<: *aqara, switch.left: {name: Left, is_on: true, registry: {name: 门厅灯}}, switch.right: {name: Right, registry: {name: 门头灯}}}}
  front: {name: 入户门锁, area: 门厅, manufacturer: Aqara, model: A100 Pro, entities: {lock: {name: null, registry: {exposed: true}}, sensor.battery: {<<: *batt, name: Battery}, button.identify: {name: Identify, entity_category: diagnostic}}}
  stairs: {name: 楼梯灯, manufacturer: Aqara, model: Single switch module T1 (DLKZMK11LM), entities: {<<: *aqara, switch: {name: null, is_on: true}}}
  lr_wall:
    name: 客厅三键开关
    area: 客厅
    manufacturer: Aqara
    model: Smart wall switch D1 (QBKG26LM)
    entities:
      <<: *aqara
      switch.left: {name: Left, is_on: true, registry: {name: 水晶吊灯}}
      switch.center: {name: Center, is_on: true, registry: {name: 客厅筒灯}}
      switch.right: Right
  lr_strip: {name: 客厅背景墙灯带, area: 客厅, manufacturer: Yeelight, model: strip6, entities: {light: {<<: *color, features: effect, effect_list: [Disco, Sunrise, Candle Flicker]}}}
  lr_floor_lamp: {name: 沙发落地灯, area: 客厅, manufacturer: Tuya, model: 智能球泡灯, entities: {light: {<<: *white, is_on: true}, switch.dnd: {name: 请勿打扰, entity_category: config}}}
  lr_ac: {name: 格力柜机, area: 客厅, manufacturer: Gree, entities: {<<: *gree, climate: {<<: *ac, native_current_temperature: 20}}}
  lr_heat: {name: 客厅地暖, area: 客厅, manufacturer: Tuya, model: 温控器, entities: {<<: *thermostat, climate: {<<: *floor, native_current_temperature: 20.5}}}
  lr_curtain: {name: 客厅窗帘, area: 客厅, manufacturer: Aqara, model: Curtain controller C2 (ZNCLDJ14LM),
    entities: {cover: *curtain, switch.reverse: {name: Reverse direction, entity_category: config}, binary_sensor.running: {name: Running, entity_category: diagnostic}}}
  lr_sheer: {name: 客厅窗纱, area: 客厅, manufacturer: Aqara, model: Curtain controller C2 (ZNCLDJ14LM), entities: {cover: *curtain, switch.reverse: {name: Reverse direction, entity_category: config}}}
  lr_sensor: {name: 客厅温湿度, area: 客厅, manufacturer: Aqara, model: Temperature and humidity sensor T1 (WSDCGQ12LM), entities: {sensor.temp: {<<: *temp, native_value: 20.7}, sensor.hum: {<<: *hum, native_value: 43}, sensor.battery: *batt}}
  tv: {name: Redmi MAX 86, area: 客厅, manufacturer: Xiaomi, model: xiaomi.tv.v1,
    entities: {media_player: {name: 播放控制, device_class: tv, state: playing, source: HDMI 1, source_list: [HDMI 1, HDMI 2, 爱奇艺, 云视听极光], features: turn_on turn_off play pause volume_set volume_step volume_mute select_source},
      button.info: {name: 信息, entity_category: diagnostic}}}
  speaker: {name: Xiaomi Sound, area: 客厅, manufacturer: Xiaomi, model: xiaomi.wifispeaker.l16a,
    entities: {media_player: {name: 播放控制, device_class: speaker, state: paused, features: play pause next_track volume_set volume_mute}, switch.mute: 麦克风 静音, button.wake: 唤醒}}
  robot:
    name: X30 Pro
    area: 客厅
    manufacturer: Dreametech™
    model: dreame.vacuum.r9302
    entities:
      vacuum: {name: null, features: state start pause stop return_home fan_speed clean_area, fan_speed_list: [Silent, Standard, Strong, Turbo], fan_speed: Standard}
      switch.resume: {name: Resume Cleaning, entity_category: config, is_on: true}
      switch.carpet: {name: Carpet Boost, entity_category: config}
      switch.custom: {name: Customized Cleaning, is_on: true}
      switch.sequence: Cleaning Sequence
      sensor.battery: {<<: *batt, name: Battery Level, native_value: 88}
      button.empty: Start Auto Empty
  hub: {name: Aqara-Hub-M1S-7C1E, area: 客厅, manufacturer: Aqara, model: HM1S-G01, entities: {light: {<<: *color, name: Lightbulb}, switch.pairing: {name: Pairing Mode, entity_category: config}, number.volume: {name: Volume, entity_category: config}}}
  # 餐厅, 厨房
  dr_wall: {name: 餐厅开关, area: 餐厅, manufacturer: Tuya, model: 三路开关, entities: {switch.one: {name: 开关 1, registry: {name: 餐厅吊灯}}, switch.two: {name: 开关 2, registry: {name: 酒柜灯}}, switch.three: 开关 3, light.back: {name: 背光, entity_category: config, is_on: true}}}
  wine: {name: 恒温酒柜, area: 餐厅, manufacturer: Tuya, model: 计量插座, entities: {<<: *tuya, switch: {<<: *socket, is_on: true}}}
  k_light: {name: 厨房平板灯, area: 厨房, manufacturer: Yeelight, model: ceiling22, entities: {light: {<<: *white, is_on: true}, binary_sensor.night: 夜灯}}
  fridge:
    name: 卡萨帝冰箱
    area: 厨房
    manufacturer: 海尔
    model: BCD-551WLCTDM4
    entities:
      sensor.cold: {<<: *temp, name: 冷藏室显示温度, native_value: 3}
      sensor.frozen: {<<: *temp, name: 冷冻室显示温度, native_value: -20}
      sensor.ambient: {<<: *temp, name: 环境温度, native_value: 18.5}
      switch.cool: 速冷模式
      switch.freeze: 速冻模式
      switch.clean: {name: 杀菌功能, is_on: true}
      binary_sensor.door: 冷冻室门开关状态
  hood: {name: 吸油烟机, area: 厨房, manufacturer: 海尔, model: CXW-219, entities: {switch.power: 开关机状态, switch.lamp: 照明灯状态, select.speed: {name: 风速, options: [低速, 高速, 爆炒], current_option: 低速}}}
  gas: {name: 燃气机械手, area: 厨房, manufacturer: Tuya, model: 阀门控制器, entities: {valve: {name: 阀门, is_closed: false, registry: {exposed: true}}}}
  gas_alarm: {name: 天然气报警器, area: 厨房, manufacturer: Aqara, model: Smart natural gas detector (JT-BZ-01AQ/A), entities: {binary_sensor: {name: 燃气, device_class: gas}, switch.linkage: {name: Linkage alarm, is_on: true}, button.test: Selftest}}
  purifier_water: {name: 净水器, area: 厨房, manufacturer: Xiaomi, model: yunmi.waterpuri.lx20, entities: {sensor.tds: {name: 出水水质, native_unit_of_measurement: ppm, native_value: 7}, sensor.temp: {<<: *temp, native_value: 11}}}
  k_window: {name: 厨房窗户, area: 厨房, manufacturer: Aqara, model: Door and window sensor T1 (MCCGQ12LM), entities: {binary_sensor: {name: 门, device_class: door, is_on: true}, sensor.battery: *batt}}
  # 老人房: SmartIR's air conditioner and Broadlink's template switches have no device
  el_light: {name: 老人房吸顶灯, area: 老人房, manufacturer: Yeelight, model: ceiling11, entities: {light: {<<: *white, is_on: true}, light.night: {name: 夜灯, supported_color_modes: [brightness], color_mode: brightness}}}
  el_heat: {name: 老人房地暖, area: 老人房, manufacturer: Tuya, model: 温控器, entities: {<<: *thermostat, climate: {<<: *floor, native_target_temperature: 23, native_current_temperature: 22.5}}}
  el_blanket: {name: 奶奶的电热毯, area: 老人房, manufacturer: Tuya, model: 计量插座, entities: {<<: *tuya, switch: *socket}}
  el_oxygen: {name: 制氧机, area: 老人房, manufacturer: Tuya, model: 计量插座, entities: {<<: *tuya, switch: {<<: *socket, is_on: true}}}
  rm4: {name: 博联RM4 Pro, area: 老人房, manufacturer: Broadlink, model: RM4 pro, entities: {sensor.temp: {<<: *temp, native_value: 22.8}, sensor.hum: {<<: *hum, native_value: 39}}}
  ir:
    entities:
      climate: {name: 老人房空调, features: target_temperature fan_mode turn_on turn_off, mode_with_temperature: true, assumed_state: true, hvac_modes: ["off", cool, heat, dry],
        native_target_temperature: 26, min_temp: 16, max_temp: 30, fan_modes: [auto, low, mid, high], fan_mode: auto}
      switch.tv: {name: 老人房电视, assumed_state: true}
      switch.projector: {name: 投影仪, assumed_state: true, registry: {area: 茶室}}
      cover.screen: {name: 投影幕布, features: open close stop, assumed_state: true, registry: {area: 茶室}}
  # 一楼卫生间, 茶室, 设备间
  wc_wall: {name: 客卫开关, area: 一楼卫生间, manufacturer: Aqara, model: Smart wall switch D1 (QBKG24LM), entities: {<<: *aqara, switch.left: {name: Left, registry: {name: 客卫灯}}, switch.right: {name: Right, registry: {name: 客卫排气扇}}}}
  tea_light: {name: "0x54ef441000a3b7c2", area: 茶室, manufacturer: Aqara, model: Ceiling light L1-350 (ZNXDD01LM), entities: {light: *white}}
  tea_bar: {name: 茶吧机, area: 茶室, manufacturer: Tuya, model: 计量插座, entities: {<<: *tuya, switch: *socket}}
  tea_blind: {name: 竹卷帘, area: 茶室, manufacturer: Tuya, model: 管状电机, entities: {cover: {<<: *curtain, name: 窗帘}, select.motor: {name: 电机模式, entity_category: config, options: [forward, back], current_option: forward}}}
  boiler:
    name: 壁挂炉
    area: 设备间
    manufacturer: 海尔
    model: LL1PBD28
    entities:
      switch.power: {name: 开关机状态, is_on: true}
      number.heating: {name: 采暖目标温度, native_min_value: 30, native_max_value: 60, native_value: 45}
      sensor.out: {<<: *temp, name: 采暖出水温度, native_value: 44}
  tank: {name: 空气能热水器, area: 设备间, manufacturer: 海尔, model: KF75/200, entities: {water_heater: {name: null, features: target_temperature on_off, native_target_temperature: 50, native_current_temperature: 47, min_temp: 35, max_temp: 65}, switch.boost: 速热模式}}
  pump: {name: 地暖循环泵, area: 设备间, manufacturer: Tuya, model: 通断器, entities: {switch: {name: 开关 1, is_on: true}}}
  rack: {name: 弱电箱电源, area: 设备间, manufacturer: Aqara, model: Smart plug T1 (ZNCZ15LM), entities: {<<: *aqara, switch: {name: null, is_on: true}, sensor.power: {<<: *watt, native_value: 58}}}
  eq_light: {name: 设备间灯, area: 设备间, manufacturer: Tuya, model: 通断器, entities: {switch: {name: 开关 1, is_on: true}}}
  water: {name: 自来水总阀, area: 设备间, manufacturer: Tuya, model: 阀门控制器, entities: {switch: {name: 开关, is_on: true}}}
  # 主卧: the ceiling light is also in Xiaomi Miot
  mb_main: {name: 主卧吸顶灯, area: 主卧, manufacturer: Yeelight, model: ceiling20, entities: {light: {<<: *white, duplicate_of: light.mb_miot}, light.ambient: {<<: *color, name: Ambilight}, binary_sensor.night: 夜灯}}
  mb_miot: {name: 主卧吸顶灯, manufacturer: Yeelink, model: yeelink.light.ceiling20, entities: {light: {<<: *white, name: 灯光, duplicate_of: light.mb_main}, button.info: {name: 信息, entity_category: diagnostic}}}
  mb_left: {name: 床头灯左, area: 主卧, manufacturer: Yeelight, model: bslamp3, entities: {light: *color}}
  mb_right: {name: 床头灯右, area: 主卧, manufacturer: Yeelight, model: bslamp3, entities: {light: *color}}
  mb_ac: {name: 主卧空调, area: 主卧, manufacturer: Gree, entities: {<<: *gree, climate: {<<: *ac, hvac_mode: heat, native_current_temperature: 21}}}
  mb_heat: {name: 主卧地暖, area: 主卧, manufacturer: Tuya, model: 温控器, entities: {<<: *thermostat, climate: {<<: *floor, native_target_temperature: 20, native_current_temperature: 21}}}
  mb_curtain: {name: 主卧窗帘, area: 主卧, manufacturer: Aqara, model: Curtain controller C2 (ZNCLDJ14LM), entities: {cover: *curtain}}
  mb_old: {name: 主卧窗帘, area: 主卧, manufacturer: Aqara, model: ZNCLDJ14LM, entities: {cover: {<<: *curtain, name: Curtain, available: false}}}  # left from HomeKit
  humid:
    name: 智米纯净型加湿器
    area: 主卧
    manufacturer: Zhimi
    model: zhimi.humidifier.ca4
    entities:
      humidifier: {name: 加湿器, device_class: humidifier, features: modes, available_modes: [Auto, Level1, Level2, Level3], mode: Auto, target_humidity: 50}
      switch.alarm: {name: 提示音, entity_category: config}
      switch.dry: 干燥
      sensor.hum: {<<: *hum, name: 相对湿度, native_value: 37}
  bath: {name: Yeelight智能浴霸Pro, area: 主卫, manufacturer: Yeelink, model: yeelink.bhf_light.v5, entities: {light: 灯光, switch.heat: 暖风, switch.blow: 吹风, switch.vent: 换气, button.stop: 停止工作}}
  towel: {name: 电热毛巾架, area: 主卫, manufacturer: Tuya, model: 毛巾架, entities: {switch: 开关, switch.childlock: {name: 儿童锁, entity_category: config}}}
  closet: {name: 衣帽间射灯, manufacturer: Tuya, model: 射灯, entities: {light: *white}}
  # 朵朵房间, 书房, 二楼走廊, 露台
  kid_main: {name: 星星灯, area: 朵朵房间, manufacturer: Yeelight, model: ceiling5, entities: {light: {<<: *white, is_on: true}}}
  kid_desk: {name: 朵朵的护眼台灯, area: 朵朵房间, manufacturer: Xiaomi, model: yeelink.light.lamp4, entities: {light: {<<: *white, name: 灯光, is_on: true}}}
  kid_ac: {name: 9424b8f3a1c7, area: 朵朵房间, manufacturer: Gree, entities: {<<: *gree, climate: {<<: *ac, native_current_temperature: 18}}}
  kid_air:
    name: 米家空气净化器Pro H
    area: 朵朵房间
    manufacturer: Zhimi
    model: zhimi.airpurifier.vb2
    entities:
      fan: {name: 空气净化器, speed_count: 3, percentage: 33, features: turn_on turn_off set_speed preset_mode, preset_modes: [Auto, Sleep, Favorite], preset_mode: Auto}
      sensor.pm25: {name: PM2.5, device_class: pm25, native_unit_of_measurement: μg/m³, native_value: 26}
      sensor.temp: {<<: *temp, native_value: 18.4}
      switch.childlock: {name: 物理控制锁, entity_category: config}
  st_wall: {name: 书房灯, area: 书房, manufacturer: Aqara, model: Smart wall switch D1 (QBKG23LM), entities: {<<: *aqara, switch: {name: null, is_on: true}}}
  st_strip: {name: 书房排插, area: 书房, manufacturer: Tuya, model: 智能排插,
    entities: {switch.one: {<<: *socket, is_on: true, registry: {name: 群晖}}, switch.two: {<<: *socket, name: 插座 2, registry: {name: 打印机}}, switch.three: {<<: *socket, name: 插座 3, is_on: true}, switch.usb: USB 1}}
  st_blind: {name: 书房百叶窗, area: 书房, manufacturer: Tuya, model: 百叶帘电机, entities: {cover: {name: 百叶帘, device_class: blind, features: set_position, current_cover_position: 100}}}
  up_hall: {name: 2F走廊筒灯, area: 二楼走廊, manufacturer: Aqara, model: Spotlight T2 (SSWQD02LM), entities: {light: {<<: *white, is_on: true}}}
  fresh:
    name: 米家新风机
    area: 二楼走廊
    manufacturer: Dmaker
    model: dmaker.airfresh.t2017
    entities:
      fan: {name: 新风机, is_on: true, speed_count: 4, features: turn_on turn_off set_speed preset_mode, preset_modes: [Auto, Sleep, Favorite], preset_mode: Auto}
      switch.heater: 辅热
      sensor.co2: {name: 二氧化碳浓度, device_class: carbon_dioxide, native_unit_of_measurement: ppm, native_value: 860}
  airer: {name: 好太太晾衣机, area: 露台, manufacturer: Hotata, model: hotata.airer.d10zm, entities: {cover: {name: 晾衣架, current_cover_position: 100}, light: 灯光, switch.uv: 消毒, switch.dry: 风干}}
  washer: {name: 滚筒洗衣机, area: 露台, manufacturer: 海尔, model: XQG100, entities: {switch.power: {name: 开关机状态, is_on: true}, switch.childlock: 童锁状态, sensor.left: {name: 剩余时间, native_unit_of_measurement: min, native_value: 42, registry: {exposed: true}}}}
  # 车库, 院子: the roller door's motor is sold as a curtain motor, and one pulse of a relay moves the gate
  roller: {name: 车库卷帘门, area: 车库, manufacturer: Tuya, model: 卷帘开关, entities: {cover: {name: 窗帘, device_class: curtain, features: open close stop}}}
  ga_light: {name: 车库灯, area: 车库, manufacturer: Tuya, model: 通断器, entities: {switch: 开关 1}}
  freezer: {name: 冰柜, area: 车库, manufacturer: Tuya, model: 计量插座, entities: {<<: *tuya, switch: {<<: *socket, is_on: true}}}
  yard:
    name: 庭院四路控制器
    area: 院子
    manufacturer: Tuya
    model: 4路继电器
    entities:
      switch.gate: {name: 开关 1, registry: {name: 院门}}
      switch.lawn: {name: 开关 2, registry: {name: 草坪灯}}
      switch.wall: {name: 开关 3, registry: {name: 围墙灯}}
      switch.water: {name: 开关 4, registry: {name: 草坪喷灌}}
  koi: {name: 鱼池增氧泵, area: 院子, manufacturer: Tuya, model: 户外插座, entities: {switch: {<<: *socket, is_on: true}}}
  camera: {name: 院子摄像头, area: 院子, manufacturer: Tuya, model: 智能摄像机, entities: {switch.motion: {name: 运动报警, entity_category: config, is_on: true}, binary_sensor.motion: {name: 运动, device_class: motion}}}
  outside: {name: 室外温湿度, manufacturer: Tuya, model: 温湿度传感器, entities: {sensor.temp: {<<: *temp, native_value: 2.6}, sensor.hum: {<<: *hum, native_value: 78}}}
  mahjong: {name: 麻将机, manufacturer: Tuya, model: 计量插座, entities: {<<: *tuya, switch: *socket}}
  home:
    entities:
      light.bedside: {<<: *color, name: 床头灯组, members: [light.mb_left, light.mb_right], extra_state_attributes: {entity_id: [light.mb_left, light.mb_right]}}
      scene.back: 回家模式
      scene.guests: 会客模式
      scene.cinema: 影院模式
      scene.tea: 品茶
      todo: 购物清单
      weather: {name: 和风天气, features: forecast_daily, condition: cloudy, native_temperature: 2.6, native_temperature_unit: °C, humidity: 78, registry: {exposed: true}}
