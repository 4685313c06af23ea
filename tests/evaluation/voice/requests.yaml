# Model-written requests, each with one tool call and the states that Home Assistant must report afterwards.
# `expected_states` maps an entity id to a state or to attributes. No other device may receive a call.
# `reply_includes` lists substrings of the reply. `error_code` is the expected error, with no device call.
# `speaker_area` is the endpoint's `room`. `tool` defaults to `control`.

# Lights
- { utterance: 打开客厅吸顶灯, call: { action: "on", name: 客厅吸顶灯 }, expected_states: { light.ke_ting_ceiling: "on" } }
- { utterance: 关掉阅读灯, call: { action: "off", name: 阅读灯 }, expected_states: { light.ke_ting_floor_lamp: "off" } }
- { utterance: 关掉月读灯, call: { action: "off", name: 月读灯 }, expected_states: { light.ke_ting_floor_lamp: "off" } }
- { utterance: 關掉閱讀燈, call: { action: "off", name: 閱讀燈 }, expected_states: { light.ke_ting_floor_lamp: "off" } }
- { utterance: 关书房吸顶等, call: { action: "off", name: 书房吸顶等 }, expected_states: { light.shu_fang_ceiling: "off" } }
- { utterance: 关书房的吸顶灯, call: { action: "off", name: 吸顶灯, area: 书房 }, expected_states: { light.shu_fang_ceiling: "off" } }
- { utterance: 关工作室的吸顶灯, call: { action: "off", name: 工作室的吸顶灯 }, expected_states: { light.shu_fang_ceiling: "off" } }
- { utterance: 打开书房的灯, call: { action: "on", name: 书房的灯 }, expected_states: { light.shu_fang_ceiling: "on", light.shu_fang_desk: "on" } }
- { utterance: 打开舒房里的灯, call: { action: "on", name: 舒房里的灯 }, expected_states: { light.shu_fang_ceiling: "on", light.shu_fang_desk: "on" } }
- { utterance: 打开台灯, call: { action: "on", name: 台灯 }, expected_states: { light.shu_fang_desk: "on" } }
- { utterance: 关厨房灯, call: { action: "off", name: 厨房灯 }, expected_states: { light.chu_fang_ceiling: "off" } }
- { utterance: 厨房的灯都关了, call: { action: "off", area: 厨房, domain: light, name: "", value: null, exclude: [] }, expected_states: { light.chu_fang_ceiling: "off", light.chu_fang_counter: "off" } }
- { utterance: 打开阳台灯二, call: { action: "on", name: 阳台灯二 }, expected_states: { light.yang_tai_2: "on" } }
- { utterance: 打开阳台灯１, call: { action: 打开, name: 阳台灯１ }, expected_states: { light.yang_tai_1: "on" } }
- { utterance: 打开二楼卧室的灯, call: { action: "on", name: 2楼卧室的灯 }, expected_states: { light.wo_shi_ceiling: "on", light.wo_shi_bedside: "on" } }
- { utterance: 床头灯调到百分之二十, call: { action: set, name: 床头灯, value: 百分之二十 }, expected_states: { light.wo_shi_bedside: { brightness: 51 } } }
- { utterance: 卧室吸顶灯亮一点, call: { action: set, name: 卧室吸顶灯, value: "+10" }, expected_states: { light.wo_shi_ceiling: { brightness: 153 } } }
- { utterance: 卧室吸顶灯暗一点, call: { action: set, name: 卧室吸顶灯, value: -10 }, expected_states: { light.wo_shi_ceiling: { brightness: 102 } } }
- { utterance: 床头灯最亮, call: { action: set, name: 床头灯, value: 最亮 }, expected_states: { light.wo_shi_bedside: { brightness: 255 } } }
- { utterance: 灯带调成红色, call: { action: set, name: 电视灯带, value: 红色 }, expected_states: { light.ke_ting_strip: { rgb_color: [255, 0, 0] } } }
- { utterance: 客厅调成蓝色, call: { action: set, area: 客厅, value: 蓝色 }, expected_states: { light.ke_ting_strip: { rgb_color: [0, 0, 255] } } }
- { utterance: 客厅吸顶灯调成暖光, call: { action: set, name: 客厅吸顶灯, value: 暖光 }, expected_states: { light.ke_ting_ceiling: { color_temp_kelvin: 2700 } } }
- { utterance: 开灯, speaker_area: 卧室, call: { action: "on", name: 灯 }, expected_states: { light.wo_shi_ceiling: "on", light.wo_shi_bedside: "on" } }
- { utterance: 关吸顶灯, speaker_area: 卧室, call: { action: "off", name: 吸顶灯 }, expected_states: { light.wo_shi_ceiling: "off" } }
- { utterance: 关书房吸顶灯, speaker_area: 卧室, call: { action: "off", name: 书房吸顶灯 }, expected_states: { light.shu_fang_ceiling: "off" } }
- { utterance: Turn off the kitchen lights, call: { action: "off", name: the kitchen lights }, expected_states: { light.kitchen_spots: "off", light.kitchen_island: "off" } }
- { utterance: Lights on in the lounge, call: { action: turn_on, name: lights in the lounge }, expected_states: { light.living_room_ceiling: "on", light.living_room_lamp: "on" } }
- { utterance: Upstairs lights off, call: { action: "off", name: upstairs lights }, expected_states: { light.bedroom_ceiling: "off" } }
- { utterance: Toggle the porch light, call: { action: toggle, name: " PORCH light " }, expected_states: { light.porch: "on" } }
- { utterance: Reading lamp to green, call: { action: set, name: reading lamp, value: Green }, expected_states: { light.living_room_lamp: { rgb_color: [0, 255, 0] } } }
- { utterance: Sofa lamp on at 40 percent, call: { action: "on", name: sofa lamp, value: 40% }, expected_states: { light.living_room_lamp: { brightness: 102 } } }
- { utterance: Living room ceiling to 3000 kelvin, call: { action: set, name: ceiling, area: Living Room, value: 3000 K }, expected_states: { light.living_room_ceiling: { color_temp_kelvin: 3000 } } }
- { utterance: Kitchen spots to zero, call: { action: set, name: Kitchen Spots, value: 0 }, expected_states: { light.kitchen_spots: "off" } }
- { utterance: Fairy lights on, call: { action: set, name: fairy lights, value: "on" }, expected_states: { light.no_room: "on" } }
- { utterance: Kitchen lights off but not the island, call: { action: "off", area: kitchen, domain: lights, exclude: island pendant }, expected_states: { light.kitchen_spots: "off" } }
- { utterance: Lights off in here, speaker_area: Kitchen, call: { action: "off", area: here, domain: light }, expected_states: { light.kitchen_spots: "off", light.kitchen_island: "off" } }
- { utterance: Outdoor lights on, call: { action: "on", name: outdoor lights }, expected_states: { light.porch: "on", light.security_flood: "on" } }
- { utterance: Licht in der Küche aus, call: { action: "off", name: Licht in der Kueche }, expected_states: { light.kuche_decke: "off" } }
- { utterance: Küchenlicht aus, call: { action: aus, name: Küchenlicht }, expected_states: { light.kuche_decke: "off" } }
- { utterance: Mach die Leselampe an, call: { action: "on", name: die Leselampe }, expected_states: { light.wohnzimmer_stehlampe: "on" } }
- { utterance: Stehlampe warmweiß, call: { action: set, name: Stehlampe, value: warmweiss }, expected_states: { light.wohnzimmer_stehlampe: { color_temp_kelvin: 2700 } } }
- { utterance: Licht im Gästezimmer an, call: { action: "on", area: Gastezimmer, name: Licht }, expected_states: { light.gastezimmer_nachttisch: "on" } }
- { utterance: Deckenlicht auf 20 Prozent und kühl, call: { action: set, name: Deckenlicht, value: 20, data: '{"color_temp_kelvin": 6000}' }, expected_states: { light.kuche_decke: { brightness: 51, color_temp_kelvin: 6000 } } }

# Whole places
- utterance: 楼上全关了
  call: { action: "off", floor: 楼上 }
  expected_states: &upstairs_off { light.wo_shi_ceiling: "off", light.wo_shi_bedside: "off", light.shu_fang_ceiling: "off", light.shu_fang_desk: "off", light.yang_tai_1: "off", light.yang_tai_2: "off", fan.wo_shi: "off", humidifier.wo_shi: "off" }
- { utterance: 关闭二楼所有设备, call: { action: "off", name: 二楼所有设备 }, expected_states: *upstairs_off }
- { utterance: 书房除了插座都关掉, call: { action: "off", area: 书房, exclude: [书房插座] }, expected_states: { light.shu_fang_ceiling: "off", light.shu_fang_desk: "off" } }
- { utterance: 楼上的灯除了卧室都关掉, call: { action: "off", floor: 二楼, domain: light, exclude: [卧室, 阳台] }, expected_states: { light.shu_fang_ceiling: "off", light.shu_fang_desk: "off" } }
- { utterance: Everything off in the kitchen, call: { action: "off", name: everything, area: Kitchen }, expected_states: { light.kitchen_spots: "off", light.kitchen_island: "off", media_player.kitchen_speaker: "off" } }

# Switches, covers, locks, valves
- { utterance: 关掉书房插座, call: { action: "off", name: 书房插座 }, expected_states: { switch.shu_fang_socket: "off" } }
- { utterance: 关掉插座指示灯, call: { action: "off", name: 插座指示灯 }, expected_states: { switch.shu_fang_socket_led: "off" } }
- { utterance: Kaffeemaschine an, call: { action: "on", name: kaffeemaschine }, expected_states: { switch.kaffeemaschine: "on" } }
- { utterance: Steckdose im Gästezimmer an, call: { action: "on", name: Steckdose im Gästezimmer }, expected_states: { switch.gastezimmer_ladegerat: "on" } }
- { utterance: 打开窗帘, speaker_area: 卧室, call: { action: open, name: 窗帘 }, expected_states: { cover.wo_shi_curtain: open } }
- { utterance: 打开客厅的窗帘, speaker_area: 卧室, call: { action: "on", name: 客厅的窗帘 }, expected_states: { cover.ke_ting_curtain: open } }
- { utterance: 打开所有窗帘, speaker_area: 卧室, call: { action: open, name: 所有窗帘, exclude: [Workshop] }, expected_states: { cover.ke_ting_curtain: open, cover.wo_shi_curtain: open } }
- { utterance: 主卧窗帘开一半, call: { action: open, name: 主卧窗帘, value: 一半 }, expected_states: { cover.wo_shi_curtain: { current_position: 50 } } }
- { utterance: Rollladen auf 30, call: { action: set, name: Rollladen, value: "30" }, expected_states: { cover.wohnzimmer_rollladen: { current_position: 30 } } }
- { utterance: Rollläden unten zu, call: { action: close, name: Rollläden, floor: unten }, expected_states: { cover.wohnzimmer_rollladen: closed } }
- { utterance: Rollladen stopp, call: { action: stop, name: Rollladen }, expected_states: { cover.wohnzimmer_rollladen: open } }
- { utterance: Open the garage door, call: { action: open, name: garage door }, expected_states: { cover.garage_door: open } }
- { utterance: 打开大门锁, call: { action: unlock, name: 大门锁 }, expected_states: { lock.front_door: unlocked } }
- { utterance: 锁上阳台的门, call: { action: lock, name: 阳台的门 }, expected_states: { lock.yang_tai: locked } }
- { utterance: 关闭燃气阀, call: { action: "off", name: 燃气阀 }, expected_states: { valve.chu_fang_gas: closed } }
- { utterance: 撤防, call: { action: disarm, name: 家庭安防, data: { code: "739146" } }, expected_states: { alarm_control_panel.home: disarmed } }

# Climate, air and water
- { utterance: 客厅空调调到二十四度, call: { action: set, name: 客厅空调, value: 二十四度 }, expected_states: { climate.ke_ting: { temperature: 24 } } }
- { utterance: 空条制冷, call: { action: set, name: 空条, value: 制冷模式 }, expected_states: { climate.ke_ting: cool } }
- { utterance: 空调制热风速调高, call: { action: set, name: 空调, value: heat, data: { fan_mode: high } }, expected_states: { climate.ke_ting: { state: heat, fan_mode: high } } }
- { utterance: 客厅温度调到25, call: { action: set, name: 客厅温度, value: 25 }, expected_states: { climate.ke_ting: { temperature: 25 } } }
- { utterance: "Heizung auf 22,5 Grad", call: { action: set, name: Heizung, value: "22,5 Grad" }, expected_states: { climate.wohnzimmer: { temperature: 22.5 } } }
- { utterance: Heizung zwei Grad wärmer, speaker_area: 客厅, call: { action: set_temperature, name: Heizung, value: "+2" }, expected_states: { climate.wohnzimmer: { temperature: 23 } } }
- { utterance: Wohnzimmer auf 68 Fahrenheit, call: { action: set, area: Stube, value: 68 °F }, expected_states: { climate.wohnzimmer: { temperature: 20 } } }
- { utterance: 风扇开到60, call: { action: set, name: 风扇, value: 60 }, expected_states: { fan.wo_shi: { percentage: 60 } } }
- { utterance: 风扇睡眠模式, call: { action: set, name: 卧室风扇, value: 睡眠 }, expected_states: { fan.wo_shi: { preset_mode: sleep } } }
- { utterance: 风扇摇头, call: { action: oscillate, name: 卧室风扇, value: true }, expected_states: { fan.wo_shi: { oscillating: true } } }
- { utterance: 加湿器开到55, call: { action: "on", name: 加湿器, value: 55 }, expected_states: { humidifier.wo_shi: { state: "on", humidity: 55 } } }
- { utterance: 热水器调到60度, call: { action: set, name: 热水器, value: 60℃ }, expected_states: { water_heater.chu_fang: { temperature: 60 } } }

# Players, robots, helpers, scenes, scripts, lists
- { utterance: 打开电视, call: { action: "on", name: 电视 }, expected_states: { media_player.ke_ting_tv: idle } }
- { utterance: Pause, call: { action: pause, area: living room }, expected_states: { media_player.living_room_speaker: paused } }
- { utterance: Volume to 55, speaker_area: Lounge, call: { action: set, name: volume, value: 55 }, expected_states: { media_player.living_room_speaker: { volume_level: 0.55 } } }
- { utterance: Radio leiser, call: { action: set, name: Radio, value: "-10" }, expected_states: { media_player.wohnzimmer_radio: { volume_level: 0.2 } } }
- { utterance: Mute the speaker, call: { action: mute, name: living room speaker }, expected_states: { media_player.living_room_speaker: { is_volume_muted: true } } }
- { utterance: 音箱切到蓝牙, call: { action: set, name: 客厅音箱, value: bluetooth }, expected_states: { media_player.ke_ting_speaker: { source: Bluetooth } } }
- { utterance: 放周杰伦的七里香, speaker_area: 客厅, tool: play_media, call: { query: 七里香, artist: 周杰伦 }, expected_states: { media_player.ke_ting_speaker: { media_title: 七里香 } } }
- { utterance: 开始扫地, call: { action: start, name: 扫地机 }, expected_states: { vacuum.robot: cleaning } }
- { utterance: 扫地机回去充电, call: { action: return_to_base, domain: vacuum }, expected_states: { vacuum.robot: returning } }
- { utterance: Mow the lawn, call: { action: start, name: lawn mower }, expected_states: { lawn_mower.garden: mowing } }
- { utterance: 雾量调到40, call: { action: set, name: 加湿器雾量, value: 40 }, expected_states: { number.wo_shi_mist: "40.0" } }
- { utterance: 目标湿度加5, call: { action: set, name: 目标湿度, value: "+5" }, expected_states: { input_number.target_humidity: "55.0" } }
- { utterance: 净化器调到墙力, call: { action: set, name: 净化器模式, value: 墙力 }, expected_states: { select.wo_shi_purifier_mode: 强力 } }
- { utterance: 切换到离家, call: { action: select_option, name: 家庭模式, value: 离家 }, expected_states: { input_select.house_mode: 离家 } }
- { utterance: 打开访客模式, call: { action: "on", name: 访客模式 }, expected_states: { input_boolean.guest_mode: "on" } }
- { utterance: 开始泡茶计时, call: { action: start, name: 泡茶计时器 }, expected_states: { timer.tea: active } }
- { utterance: Show good morning, call: { action: set, name: display message, value: Good morning }, expected_states: { text.bedroom_display: Good morning } }
- { utterance: 观影模式, call: { action: "on", name: 观影模式 }, expected_states: { light.ke_ting_ceiling: { brightness: 26 }, light.ke_ting_floor_lamp: "off" } }
- { utterance: 晚安, call: { action: run, name: 晚安模式 }, expected_states: { light.ke_ting_floor_lamp: "off" } }
- { utterance: Feed the cat, call: { action: press, name: feed the cat }, expected_states: { button.kitchen_feeder: {} } }
- { utterance: 购物清单加上面包, call: { action: add_item, name: 购物清单, value: 面包 }, expected_states: { todo.shopping: "3" } }
- { utterance: Got the milk, call: { action: complete_item, name: shopping list, value: 牛奶 }, expected_states: { todo.shopping: "1" } }

# Questions
- { utterance: 卧室多少度, tool: get_status, call: { area: 卧室, device_class: temperature }, reply_includes: ['"22.5"', °C] }
- { utterance: 卧室湿度, tool: get_status, call: { name: 卧室的湿度 }, reply_includes: ['"48"', "%"] }
- { utterance: 大门锁了吗, tool: get_status, call: { name: 大门锁 }, reply_includes: [locked] }
- { utterance: 窗帘开着吗, tool: get_status, call: { name: 窗帘 }, reply_includes: [客厅, 卧室, closed] }
- { utterance: 明天天气, tool: get_status, call: { name: 天气 }, reply_includes: [forecast, rain_pct, °C] }
- { utterance: 要买什么, tool: get_status, call: { name: 购物清单 }, reply_includes: [牛奶, 鸡蛋] }
- { utterance: What is next in my calendar, tool: get_status, call: { domain: calendar }, reply_includes: [Future Event, "+08:00"] }
- { utterance: What is playing, tool: get_status, call: { name: speaker, area: lounge }, reply_includes: [Blue in Green] }
- { utterance: Ist ein Fenster offen, speaker_area: 卧室, tool: get_status, call: { device_class: window }, reply_includes: [Küchenfenster, '"on"'] }
- { utterance: Wie warm ist es im Wohnzimmer, tool: get_status, call: { area: Wohnzimmer, device_class: temperature }, reply_includes: ['"current_temperature":24'] }

# Nothing may move
- { utterance: 关掉书房插线板, call: { action: "off", name: 书房插线板 }, error_code: not_found, reply_includes: [书房插座] }
- { utterance: 打开窗帘, call: { action: open, name: 窗帘 }, error_code: ambiguous, reply_includes: [客厅, 卧室] }
- { utterance: 打开窗帘, speaker_area: 书房, call: { action: open, name: 窗帘 }, error_code: ambiguous }
- { utterance: 关吸顶灯, call: { action: "off", name: 吸顶灯 }, error_code: ambiguous, reply_includes: [书房] }
- { utterance: 关灯, call: { action: "off", name: 灯 }, error_code: ambiguous }
- { utterance: 关灯, call: { action: "off", domain: light }, error_code: ambiguous }
- { utterance: 关, call: { action: "off", name: "", area: " ", floor: null, exclude: [] }, error_code: invalid_input }
- { utterance: 关, speaker_area: 卧室, call: { action: "off", name: "*" }, error_code: not_found }
- { utterance: 关那个, call: { action: "off", name: 那个, area: 卧室 }, error_code: not_found }
- { utterance: 打开阳台灯三, call: { action: "on", name: 阳台灯三 }, error_code: not_found, reply_includes: [阳台灯1] }
- { utterance: 关厨房的阅读灯, call: { action: "off", name: 阅读灯, area: 厨房 }, error_code: not_found, reply_includes: [another area, 客厅] }
- { utterance: 关地下室的灯, call: { action: "off", name: 灯, area: 地下室 }, error_code: not_found }
- { utterance: 关地下室的灯, speaker_area: 卧室, call: { action: "off", name: 地下室的灯 }, error_code: not_found }
- { utterance: 关一楼书房, call: { action: "off", area: 书房, floor: 一楼 }, error_code: not_found, reply_includes: [is not on] }
- { utterance: 楼上除了鱼缸都关掉, call: { action: "off", floor: 楼上, exclude: [鱼缸] }, error_code: not_found }
- { utterance: 关掉NAS, call: { action: "off", name: NAS }, error_code: not_found, reply_includes: [Expose] }
- { utterance: 关阳台的门, call: { action: "off", name: 阳台的门 }, error_code: invalid_input }
- { utterance: 打开大门, call: { action: open, name: 大门 }, error_code: unsupported, reply_includes: [大门锁] }
- { utterance: 打开所有的门, call: { action: open, name: 门, floor: 一楼, exclude: [大门锁] }, error_code: not_found }
- { utterance: 床头灯调成红色, call: { action: set, name: 床头灯, value: 红色 }, error_code: unsupported }
- { utterance: 厨房灯调到一半, call: { action: set, name: 厨房灯, value: 50 }, error_code: unsupported }
- { utterance: 床头灯调到200, call: { action: set, name: 床头灯, value: 200 }, error_code: unsupported, reply_includes: [0 to 100] }
- { utterance: 空调调到90度, call: { action: set, name: 客厅空调, value: 90 }, error_code: unsupported, reply_includes: [7 to 35] }
- { utterance: 净化器调到涡轮, call: { action: set, name: 净化器模式, value: 涡轮 }, error_code: unsupported, reply_includes: [强力] }
- { utterance: 卧室调到22, call: { action: set, area: 卧室, value: 22 }, error_code: ambiguous }
- { utterance: Unlock the back door, call: { action: unlock, name: back door lock }, error_code: not_found, reply_includes: [Expose] }
- { utterance: Unlock the doors, call: { action: unlock, name: lock }, error_code: ambiguous }
- { utterance: Everything on in the garage, call: { action: "on", area: garage }, error_code: not_found, reply_includes: [Garage Door] }
- { utterance: Open the covers downstairs, call: { action: open, floor: downstairs, domain: cover }, error_code: not_found, reply_includes: [Garage Door] }
- { utterance: Bedroom lamp on, call: { action: "on", name: bedroom lamp }, error_code: not_found }
- { utterance: Hall lights off, speaker_area: Kitchen, call: { action: "off", name: hall lights }, error_code: not_found }
- { utterance: Broken light on, call: { action: "on", name: broken light }, error_code: failed, reply_includes: [unavailable] }
- { utterance: Explode the porch light, call: { action: explode, name: porch light }, error_code: unsupported, reply_includes: [turn_on] }
- { utterance: Deckenlciht aus, call: { action: "off", name: Deckenlciht }, error_code: not_found, reply_includes: [Deckenlicht] }
- { utterance: Wie warm ist es im Keller, tool: get_status, call: { area: Keller }, error_code: not_found }
