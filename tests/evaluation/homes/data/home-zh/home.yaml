# Model-written from the naming rules of Xiaomi Home, Midea AC LAN, Tuya, SonoffLAN, ESPHome, Bemfa, Opple and Ecovacs.
# A flat in January: a couple, a baby, a grandfather and a cat. There are no floors.
# Xiaomi Home names an entity " service" or " service property" ("* " for a maker's own). SonoffLAN gives each channel the device's name,
# so the owner renamed some. Opple's lights and Bemfa's MQTT topics have no device. A null name is the device's name.
settings: {language: zh-Hans, country: CN, time_zone: Asia/Shanghai, unit_system: metric}
templates:
  - &white {name: null, supported_color_modes: [color_temp], color_mode: color_temp, brightness: 140}
  - &color {name: null, supported_color_modes: [color_temp, hs], color_mode: color_temp, brightness: 140}
  - &temp {name: 温度, device_class: temperature, native_unit_of_measurement: °C, state_class: measurement}
  - &hum {name: 湿度, device_class: humidity, native_unit_of_measurement: "%", state_class: measurement}
  - &batt {name: " 电池 电池电量", device_class: battery, native_unit_of_measurement: "%", native_value: 68}
  - &watt {name: 功率, device_class: power, native_unit_of_measurement: W, state_class: measurement}
  - &led {light.led: {name: " 指示灯", entity_category: config, is_on: true}}
  - &extras {switch.beep: {name: " 提示音 提示音", is_on: true}, switch.childlock: " 物理控制锁 物理控制锁"}
  - &sonoff {switch.led: {name: LED, entity_category: config, is_on: true}, switch.pulse: {name: INCHING, entity_category: config}}
  - &plug
    <<: *led
    switch: {name: " 开关 开关", is_on: true}
    sensor.chip: {<<: *temp, name: " 开关 温度", native_value: 43}
    switch.loop: "* 循环任务 循环开关"
  - &socket {name: 插座 1, device_class: outlet}
  - &ac {name: null, features: target_temperature fan_mode swing_mode preset_mode turn_on turn_off, mode_with_temperature: true, hvac_modes: ["off", auto, cool, dry, heat, fan_only],
    native_target_temperature: 25, min_temp: 17, max_temp: 30, target_temperature_step: 0.5, fan_modes: [silent, low, medium, high, full, auto], fan_mode: auto,
    swing_modes: ["off", vertical, horizontal, both], swing_mode: "off", preset_modes: [none, comfort, eco, boost, sleep], preset_mode: none}
  - &midea {switch.aux: 电辅热, switch.screen: {name: 屏幕显示, is_on: true}, switch.beep: {name: 提示音, is_on: true}}

devices:
  # 客餐厅
  lr_track: {name: 磁吸格栅灯, area: 客厅, manufacturer: 领普科技, model: linp.light.lp1bc, entities: {light: {<<: *white, name: " 灯", is_on: true}, switch.flex: " 灯 凌动开关", select.power_on: " 灯 默认上电状态"}}
  lr_spot1: {name: 射灯1, area: 客厅, manufacturer: 小米, model: xiaomi.light.spot, entities: {light: {<<: *white, name: " 灯", is_on: true}, select.power_on: " 灯 默认上电状态"}}
  lr_spot2: {name: 射灯2, area: 客厅, manufacturer: 小米, model: xiaomi.light.spot, entities: {light: {<<: *white, name: " 灯", is_on: true}, select.power_on: " 灯 默认上电状态"}}
  lr_spot3: {name: 射灯3, area: 客厅, manufacturer: 小米, model: xiaomi.light.spot, entities: {light: {<<: *white, name: " 灯"}, select.power_on: " 灯 默认上电状态"}}
  lr_strip: {name: 米家追光氛围灯带, area: 客厅, manufacturer: 飞利浦, model: philips.light.strip3, entities: {light: {<<: *color, name: " 灯"}, switch.music: "* 音乐律动 律动开关"}}
  lr_ac: {name: 客厅风管机, area: 客厅, manufacturer: Midea, model: Air Conditioner 22012369,
    entities: {<<: *midea, climate: {<<: *ac, native_current_temperature: 18.5}, fan.fresh: {name: 新风, features: turn_on turn_off set_speed}, sensor.inside: {<<: *temp, name: 室内温度, native_value: 18.5}, sensor.outside: {<<: *temp, name: 室外温度, native_value: 6.5}}}
  lr_dream: {name: 梦幻帘, area: 客厅, manufacturer: Tuya, model: 梦幻帘电机,
    entities: {cover: {name: 窗帘, device_class: curtain, current_cover_position: 100, current_cover_tilt_position: 100, features: open close stop set_position set_tilt_position}, select.motor: {name: 电机模式, entity_category: config}}}
  projector: {name: 米家激光投影仪, area: 客厅, manufacturer: 峰米, model: fengmi.projector.l176,
    entities: {media_player: {name: " 电视", device_class: tv, state: "on", source: HDMI 1, source_list: [HDMI 1, HDMI 2, USB], features: turn_on turn_off play pause volume_set volume_step volume_mute select_source}, button.home: " 遥控器 主页"}}
  screen: {name: Xiaomi 智能家庭屏 6, area: 客厅, manufacturer: 小米, model: xiaomi.wifispeaker.x6a,
    entities: {media_player: {name: " 音箱", device_class: speaker, state: playing, media_title: 晴天, features: play pause stop next_track volume_set volume_mute}, switch.mic: " 麦克风 静音", switch.sleep: " 智能音箱 睡眠模式"}}
  lr_fan: {name: 米家智能空气循环扇, area: 客厅, manufacturer: 造梦者, model: dmaker.fan.p28,
    entities: {<<: [*extras, *led], fan: {name: " 风扇", features: turn_on turn_off set_speed preset_mode oscillate, preset_modes: [直吹风, 自然风, 智能风, 睡眠风], preset_mode: 直吹风}, switch.vertical: " 风扇 上下摆风"}}
  lr_air: {name: 青萍空气检测仪, area: 客厅, manufacturer: 青萍, model: cgllc.airm.cgs2,
    entities: {sensor.temp: {<<: *temp, name: " 环境 温度", native_value: 18.9}, sensor.hum: {<<: *hum, name: " 环境 相对湿度", native_value: 56},
      sensor.pm25: {name: " 环境 PM2.5密度", device_class: pm25, native_unit_of_measurement: μg/m³, native_value: 48}, sensor.co2: {name: " 环境 二氧化碳密度", device_class: carbon_dioxide, native_unit_of_measurement: ppm, native_value: 735}}}
  robot:
    name: DEEBOT T30 PRO
    area: 客厅
    manufacturer: Ecovacs
    model: DEEBOT T30 PRO OMNI
    entities:
      vacuum: {name: null, features: state start pause stop return_home fan_speed clean_area, fan_speed_list: [quiet, normal, max, max_plus], fan_speed: normal}
      sensor.battery: {<<: *batt, name: 电池, entity_category: diagnostic, native_value: 76}
      select.mode: {name: 工作模式, entity_category: config, options: [mop, vacuum, vacuum_and_mop], current_option: vacuum}
      switch.carpet: {name: 地毯自动增强吸力, entity_category: config}
      button.relocate: {name: 重新定位, entity_category: config}
  turtle: {name: 乌龟缸加热棒, area: 客厅, manufacturer: Tuya, model: 智能插座, entities: {switch: {<<: *socket, is_on: true}, sensor.power: {<<: *watt, native_value: 50}}}
  feeder: {name: 米家智能宠物喂食器2, area: 客厅, manufacturer: 小米, model: xiaomi.feeder.pi2001,
    entities: {<<: *led, button.feed: {name: " 宠物喂食器 出粮", registry: {exposed: true}}, sensor.food: {name: " 宠物喂食器 余粮状态", native_value: 充足}, switch.plan: {name: "* 喂食计划 计划开关", is_on: true}}}
  # 饭厅, 厨房
  dr_wall: {name: 饭厅两路, area: 饭厅, manufacturer: SONOFF, model: T3EU2C, entities: {<<: *sonoff, switch.one: {name: null, registry: {name: 长条吊灯}}, switch.two: {name: null, registry: {name: 餐边柜灯带}}}}
  dr_water: {name: 米家台式净饮机, area: 饭厅, manufacturer: 云米, model: yunmi.waterpuri.s20, entities: {<<: *extras, sensor.temp: {<<: *temp, name: " 净水器 温度", native_value: 45}, sensor.tds: {name: " TDS传感器 出水TDS", native_value: 11}}}
  kettle: {name: 米家养生壶, area: 饭厅, manufacturer: 纯米, model: chunmi.health_pot.a1, entities: {switch: " 养生壶 开关", switch.warm: {name: " 养生壶 自动保温", is_on: true}, sensor.temp: {<<: *temp, name: " 养生壶 温度", native_value: 62}}}
  k_light: {name: 厨房灯, area: 厨房, manufacturer: SONOFF, model: MINIR4, entities: {<<: *sonoff, switch: {name: null, is_on: true}}}
  hood: {name: 美的烟机, area: 厨房, manufacturer: Midea, model: Range Hood, entities: {fan: {name: null, features: turn_on turn_off set_speed, speed_count: 3, percentage: 33}, switch.light: 灯光, binary_sensor.oil: 油杯满提示, binary_sensor.clean: 清洁提示}}
  dishes: {name: 洗碗机, area: 厨房, manufacturer: Midea, model: Dishwasher,
    entities: {switch.power: 电源开关, switch.storage: 保管开关, lock.child: {name: 童锁, is_locked: false}, binary_sensor.salt: 软水盐不足, sensor.left: {name: 剩余时间, native_unit_of_measurement: min, native_value: 0}}}
  fridge: {name: COLMO冰箱, area: 厨房, manufacturer: Midea, model: Refrigerator,
    entities: {sensor.cold: {<<: *temp, name: 冷藏室实际温度, native_value: 5}, sensor.frozen: {<<: *temp, name: 冷冻室实际温度, native_value: -19}, binary_sensor.cold: {name: 冷藏室门状态, device_class: door}, binary_sensor.frozen: {name: 冷冻室门状态, device_class: door}}}
  fridge_plug: {name: 冰箱插座, area: 厨房, manufacturer: 酷控, model: cuco.plug.v3, entities: *plug}
  under_sink: {name: 小厨宝, area: 厨房, manufacturer: SONOFF, model: S26R2, entities: {<<: *sonoff, switch: null}}
  gas: {name: 煤气总阀, area: 厨房, manufacturer: Tuya, model: WiFi机械手, entities: {switch: 开关 1}}
  smoke: {name: 小米烟感卫士, area: 厨房, manufacturer: 绿米, model: lumi.sensor_smoke.mcn02, entities: {binary_sensor: {name: " 烟雾传感器 烟雾状态", device_class: smoke}, sensor.battery: *batt}}
  # 大卧室
  mb_left: {name: 老婆的阅读灯, area: 大卧室, manufacturer: Tuya, model: 智能壁灯, entities: {light: *white}}
  mb_right: {name: 老公的阅读灯, area: 大卧室, manufacturer: Tuya, model: 智能壁灯, entities: {light: *white}}
  mb_ac: {name: 华凌空调, area: 大卧室, manufacturer: Midea, model: Air Conditioner 22040047, entities: {<<: *midea, climate: {<<: *ac, hvac_mode: heat, native_target_temperature: 23, native_current_temperature: 21.5}, switch.indirect: 防直吹}}
  mb_old: {name: 华凌空调, manufacturer: Midea, model: Air Conditioner, entities: {climate: {<<: *ac, available: false}}}  # left from another Midea integration
  mb_curtain: {name: 杜亚窗帘电机M7, area: 大卧室, manufacturer: 杜亚, model: dooya.curtain.m7, entities: {cover: {name: " 窗帘电机", device_class: curtain, current_cover_position: 100}, switch.reverse: " 窗帘电机 电机反向", sensor.fault: " 窗帘电机 故障"}}
  mb_mat: {name: 米家智能水暖毯, area: 大卧室, manufacturer: 绘睡, model: hddz.blanket.zndrt,
    entities: {<<: *extras, climate: {name: " 电热毯", features: target_temperature turn_on turn_off, hvac_modes: [heat, "off"], native_target_temperature: 36, native_current_temperature: 22, min_temp: 25, max_temp: 55}}}
  mb_opener: {name: 推窗器, area: 大卧室, manufacturer: Tuya, model: 链式开窗器, entities: {cover: {name: null, device_class: window}}}
  mb_speaker: {name: 小爱音箱Play增强版, area: 大卧室, manufacturer: 小米, model: xiaomi.wifispeaker.l05c, entities: {media_player: {name: " 音箱", device_class: speaker, features: play pause stop next_track volume_set}, switch.mic: " 麦克风 静音"}}
  # 宝宝房
  baby_light: {name: 云朵吸顶灯, area: 宝宝房, manufacturer: 易来, model: yeelink.light.ceil40,
    entities: {light: {<<: *white, name: " 灯", is_on: true, features: effect, effect_list: [日光模式, 月光模式]}, switch.flex: {name: " 灯 凌动开关", is_on: true}, number.delay: "* 其他功能 延时关灯"}}
  baby_night: {name: 喂奶小夜灯, area: 宝宝房, manufacturer: Tuya, model: 夜灯, entities: {light: *white}}
  baby_heater: {name: 美的油汀, area: 宝宝房, manufacturer: Midea, model: Electric Heater,
    entities: {climate: {name: null, features: target_temperature turn_on turn_off, hvac_modes: ["off", heat], hvac_mode: heat, native_target_temperature: 22, native_current_temperature: 21, min_temp: 5, max_temp: 35}, lock.child: 童锁}}
  baby_humid: {name: 米家无雾加湿器3, area: 宝宝房, manufacturer: 小米, model: xiaomi.humidifier.p800,
    entities: {<<: *extras, humidifier: {name: " 加湿器", device_class: humidifier, features: modes, available_modes: [恒湿, 睡眠, 强力], mode: 恒湿, target_humidity: 50}, switch.dry: {name: " 加湿器 自动风干", is_on: true}}}
  baby_camera: {name: 婴儿看护器, area: 宝宝房, manufacturer: 创米, model: chuangmi.camera.079ac1, entities: {<<: *led, switch: {name: " 摄像机控制 开关", is_on: true}, switch.cry: {name: "* 智能看护 哭声检测", is_on: true}, switch.track: " 摄像机控制 移动追踪"}}
  baby_milk: {name: 恒温调奶器, area: 宝宝房, manufacturer: Tuya, model: 智能插座, entities: {switch: {<<: *socket, is_on: true}}}
  baby_sensor: {name: esp32-baby, area: 宝宝房, manufacturer: Espressif, model: esp32dev,
    entities: {sensor.temp: {<<: *temp, name: Temperature, native_value: 21.4}, sensor.hum: {<<: *hum, name: Humidity, native_value: 49}, sensor.chip: {<<: *temp, name: Internal Temperature, entity_category: diagnostic, native_value: 53.3}, light.status: {name: Status LED, entity_category: config, is_on: true}}}
  # 爷爷房间: the air conditioner has an infrared companion plug
  gp_ac:
    name: 米家空调伴侣2
    area: 爷爷房间
    manufacturer: 绿米
    model: lumi.acpartner.mcn02
    entities:
      <<: *led
      climate: {name: " 空调", features: target_temperature fan_mode turn_on turn_off, hvac_modes: [auto, cool, dry, heat, fan_only, "off"], native_target_temperature: 26, min_temp: 16, max_temp: 30, fan_modes: [自动, 低, 中, 高], fan_mode: 自动}
      sensor.power: {<<: *watt, name: "* 功耗 电功率"}
  gp_tv: {name: 电视, area: 爷爷房间, manufacturer: 小米, model: miir.tv.ir01,
    entities: {"button.on": {name: " 红外电视控制 开机", registry: {exposed: true}}, "button.off": {name: " 红外电视控制 关机", registry: {exposed: true}}, button.up: " 红外电视控制 音量+", button.down: " 红外电视控制 音量-"}}
  gp_breath: {name: 呼吸机, area: 爷爷房间, manufacturer: 酷控, model: cuco.plug.v3, entities: *plug}
  gp_foot: {name: 米家智能足浴器, area: 爷爷房间, manufacturer: 小米, model: xiaomi.foot_bath.m1, entities: {switch: " 足浴器 开关", switch.massage: " 足浴器 按摩", sensor.temp: {<<: *temp, name: " 足浴器 温度", native_value: 15}}}
  # 工作间
  w_light: {name: Sonoff 10017a3f2c, area: 工作间, manufacturer: SONOFF, model: B05-BL, entities: {light: {<<: *color, is_on: true}}}
  w_lamp: {name: 米家皮皮灯, area: 工作间, manufacturer: 小米, model: xiaomi.light.lamp30, entities: {light: {<<: *color, name: " 灯"}, switch.gesture: {name: "* 互动 手势控制", is_on: true}}}
  w_strip: {name: 桌下插排, area: 工作间, manufacturer: Tuya, model: 分控插排,
    entities: {switch.one: {<<: *socket, is_on: true, registry: {name: 软路由}}, switch.two: {<<: *socket, name: 插座 2, is_on: true, registry: {name: 光猫}}, switch.three: {<<: *socket, name: 插座 3, registry: {name: 暖脚垫}}, switch.four: {<<: *socket, name: 插座 4, is_on: true}}}
  w_blind: {name: 蜂巢帘, area: 工作间, manufacturer: Tuya, model: 管状电机, entities: {cover: {name: 窗帘, device_class: curtain, current_cover_position: 100}}}
  # 浴室, 过道, 门口, 生活阳台
  bath: {name: 奥普浴霸, area: 浴室, manufacturer: 奥普, model: aupu.bhf_light.s368m,
    entities: {climate: {name: " 浴霸", behavior: bath_heater, features: target_temperature preset_mode, hvac_modes: [auto, "off"], preset_modes: [取暖, 吹风, 换气, 干燥, 待机], preset_mode: 待机, native_target_temperature: 32, native_current_temperature: 16, min_temp: 20, max_temp: 42}, light: " 灯"}}
  toilet: {name: 智能马桶, area: 浴室, manufacturer: Midea, model: Toilet, entities: {switch.power: {name: 电源开关, is_on: true}, switch.foam: {name: 泡沫盾, is_on: true}, switch.sensor: {name: 感应夜灯, is_on: true}, sensor.seat: {<<: *temp, name: 座温, native_value: 34}, number.seat: {name: 座温档位, native_max_value: 5, native_value: 2}}}
  heater: {name: 电热水器, area: 浴室, manufacturer: Midea, model: Electric Water Heater,
    entities: {water_heater: {name: null, features: target_temperature on_off, native_target_temperature: 60, native_current_temperature: 52, min_temp: 30, max_temp: 75}, switch.whole: 全胆速热, binary_sensor.heating: {name: 加热, is_on: true}}}
  hall: {name: 走廊感应灯, area: 过道, manufacturer: SONOFF, model: MINIR2, entities: {<<: *sonoff, switch: {name: null, is_on: true}}}
  entry: {name: 鞋柜灯, area: 门口, manufacturer: Tuya, model: 灯带控制器, entities: {light: {<<: *white, is_on: true}}}
  lock: {name: 德施曼智能锁, area: 门口, manufacturer: 德施曼, model: Q5M, entities: {lock: {name: null, registry: {exposed: true, aliases: [大门]}}, sensor.battery: {<<: *batt, name: 电池, native_value: 31, registry: {exposed: true}}}}
  lobby: {name: 单元门禁, area: 门口, manufacturer: SONOFF, model: RE5V1C, entities: {<<: *sonoff, switch: null}}
  breaker: {name: 总闸, area: 门口, manufacturer: Tuya, model: 智能断路器, entities: {switch: {name: 开关, is_on: true}, sensor.power: {<<: *watt, native_value: 2140, registry: {exposed: true}}, sensor.chip: {<<: *temp, native_value: 36}}}
  airer: {name: 邦先生晾衣架, area: 生活阳台, manufacturer: 邦先生, model: mrbond.airer.m1s, entities: {cover: {name: " 晾衣架", device_class: blind, current_cover_position: 100}, light: " 灯", switch.dry: " 晾衣架 烘干"}}
  washer: {name: 米家洗烘一体机, area: 生活阳台, manufacturer: 小米, model: mibx5.washer.f35,
    entities: {switch: {name: " 洗衣机 开关", is_on: true}, switch.childlock: " 物理控制锁 物理控制锁", sensor.left: {name: " 洗衣机 剩余时间", native_unit_of_measurement: min, native_value: 67, registry: {exposed: true}}, button.pause: " 洗衣机 暂停"}}
  plants: {name: 自动浇花, area: 生活阳台, manufacturer: Espressif, model: esp01_1m, entities: {switch: Relay, sensor.soil: {name: Soil Moisture, device_class: moisture, native_unit_of_measurement: "%", native_value: 27}}}
  window: {name: 阳台窗, area: 生活阳台, manufacturer: 小米, model: isa.magnet.dw2hl, entities: {binary_sensor: {name: " 门窗传感器 接触状态", device_class: door, is_on: true}, sensor.battery: *batt}}
  # No area
  dry: {name: 美的除湿机, manufacturer: Midea, model: Dehumidifier, entities: {humidifier: {name: null, device_class: dehumidifier, target_humidity: 60}, switch.anion: 负离子开关, binary_sensor.tank: 水箱状态}}
  aroma: {name: 香薰机, manufacturer: Tuya, model: 香薰机, entities: {switch: 电源, switch.spray: 喷雾, light: {<<: *color, name: 灯光}}}
  opple:
    entities:
      light.master: {<<: *white, name: 大卧室顶灯}
      light.grandpa: {<<: *white, name: 欧普吸顶灯, is_on: true, registry: {area: 爷爷房间}}
  bemfa:
    entities:
      switch.pc: {name: 台式机, registry: {area: 工作间}}
      switch.bike: 电动车充电
      switch.storage: 储藏室卷闸门
  home:
    entities:
      light.spots: {<<: *white, name: 客厅射灯组, is_on: true, members: [light.lr_spot1, light.lr_spot2, light.lr_spot3], extra_state_attributes: {entity_id: [light.lr_spot1, light.lr_spot2, light.lr_spot3]}}
      scene.baby: 哄睡
      scene.movie: 看电影
      scene.dinner: 用餐模式
      todo: 待办事项
      weather: {name: 彩云天气, features: forecast_daily, condition: cloudy, native_temperature: 6, native_temperature_unit: °C, humidity: 81, registry: {exposed: true}}
