# Model-written from the naming rules of Hue, Matter, ZHA, Nest, SmartThings, LIFX, Govee, Wyze, Shelly, ESPHome, August, Apple TV, LG ThinQ,
# webOS, Meross, Hunter Douglas PowerView and Litter-Robot. A rented apartment with a garage in January: Priya, Marcus and a cat.
# They use no floors, type names in lower case or keep the default ones, and gave a few aliases. A null name is the device's name.
settings: {language: en, country: US, time_zone: America/Los_Angeles, unit_system: us_customary}
templates:
  - &dim {name: null, supported_color_modes: [brightness], color_mode: brightness, brightness: 160}
  - &white {name: null, supported_color_modes: [color_temp], color_mode: color_temp, brightness: 160, min_color_temp_kelvin: 2200}
  - &color {name: null, supported_color_modes: [color_temp, hs], color_mode: color_temp, brightness: 160, min_color_temp_kelvin: 2000}
  - &temp {name: Temperature, device_class: temperature, native_unit_of_measurement: °F, state_class: measurement}
  - &hum {name: Humidity, device_class: humidity, native_unit_of_measurement: "%", state_class: measurement}
  - &batt {name: Battery, device_class: battery, native_unit_of_measurement: "%", entity_category: diagnostic, native_value: 79}
  - &watt {name: Power, device_class: power, native_unit_of_measurement: W, state_class: measurement}
  - &identify {name: Identify, device_class: identify, entity_category: diagnostic}
  - &matter
    button.identify: *identify
    select.power_on: {name: Power-on behavior, entity_category: config, options: ["on", "off", previous], current_option: previous}
  - &zha
    button.identify: *identify
    select.start_up: {name: Start-up behavior, entity_category: config, options: ["On", "Off", PreviousValue], current_option: PreviousValue}
  - &shelly
    sensor.chip: {<<: *temp, name: Device temperature, entity_category: diagnostic, native_value: 118.4}
    sensor.power: *watt
    binary_sensor.hot: {name: Overheating, device_class: problem, entity_category: diagnostic}
    button.restart: {name: Restart, device_class: restart, entity_category: config}
  - &powerview
    button.favorite: {name: Favorite, entity_category: diagnostic}
    sensor.battery: *batt
  - &shade {name: null, device_class: shade, current_cover_position: 100}
  - &outlet {name: null, device_class: outlet}
  - &homepod {name: null, features: turn_on turn_off play pause stop next_track volume_set volume_step}

devices:
  # Living Room
  lr_arc: {name: Arc lamp, area: Living Room, manufacturer: Signify Netherlands B.V., model: Hue color lamp, entities: {light: {<<: *color, is_on: true}}}
  lr_one: {name: Hue color lamp 1, area: Living Room, manufacturer: Signify Netherlands B.V., model: Hue color lamp, entities: {light: {<<: *color, is_on: true}}}
  lr_two: {name: Hue color lamp 2, area: Living Room, manufacturer: Signify Netherlands B.V., model: Hue color lamp, entities: {light: *color}}
  lr_hue:
    name: Living room
    area: Living Room
    manufacturer: Signify Netherlands B.V.
    model: Room
    entities:
      light: {<<: *color, is_on: true, members: [light.lr_arc, light.lr_one, light.lr_two],
        extra_state_attributes: {is_hue_group: true, hue_type: room, entity_id: [light.lr_arc, light.lr_one, light.lr_two]}}
      scene.relax: Relax
      scene.read: Read
      scene.tokyo: Tokyo
      scene.twilight: Tropical twilight
  lr_govee: {name: H6199, area: Living Room, manufacturer: Govee, model: H6199, entities: {light: {<<: *color, registry: {aliases: [TV backlight]}}}}
  lr_neon: {name: neon sign, area: Living Room, manufacturer: WyzeLabs, model: WLPP1CFH, entities: {switch: null}}
  tv: {name: LG webOS TV OLED55C3PUA, area: Living Room, manufacturer: LG, model: OLED55C3PUA,
    entities: {media_player: {name: null, device_class: tv, state: "on", source: Apple TV, source_list: [Apple TV, Live TV, Nintendo Switch, PS5, YouTube],
      features: turn_on turn_off play pause volume_set volume_step volume_mute select_source}}}
  atv: {name: Living Room, area: Living Room, manufacturer: Apple, model: Apple TV 4K (gen 3),
    entities: {media_player: {name: null, state: playing, media_title: Severance, source: TV, source_list: [TV, Netflix, Max, Music], features: turn_on turn_off play pause stop next_track select_source},
      binary_sensor.keyboard: Keyboard focus}}
  lr_shade:  # top-down, bottom-up
    name: Bay Window
    area: Living Room
    manufacturer: Hunter Douglas
    model: Duette TDBU
    entities: {<<: *powerview, cover.bottom: {<<: *shade, name: Bottom}, cover.top: {<<: *shade, name: Top, current_cover_position: 0}}
  lr_vertical: {name: Balcony Door Verticals, area: Living Room, manufacturer: Hunter Douglas, model: Luminette,
    entities: {<<: *powerview, cover: {<<: *shade, features: open close stop set_position open_tilt close_tilt set_tilt_position, current_cover_tilt_position: 100}}}
  lr_door: {name: balcony door, area: Living Room, manufacturer: LUMI, model: lumi.magnet.ac01, entities: {binary_sensor: {name: Opening, device_class: opening}, sensor.battery: *batt, sensor.chip: {<<: *temp, name: Device temperature, entity_category: diagnostic, native_value: 82.4}}}
  lr_air:
    name: AirGradient ONE
    area: Living Room
    manufacturer: Espressif
    model: esp32-c3-devkitm-1
    entities:
      sensor.temp: {<<: *temp, native_value: 70.3}
      sensor.hum: {<<: *hum, native_value: 47}
      sensor.co2: {name: CO2, device_class: carbon_dioxide, native_unit_of_measurement: ppm, native_value: 912}
      sensor.pm25: {name: PM 2.5, device_class: pm25, native_unit_of_measurement: μg/m³, native_value: 14}
      light.bar: {name: LED Bar, is_on: true, entity_category: config}
      switch.upload: {name: Upload to AirGradient Dashboard, is_on: true}
      switch.calibration: {name: CO2 Automatic Baseline Correction, is_on: true}
  purifier:
    name: PuriCare 360
    area: Living Room
    manufacturer: LGE
    model: AIR_910604_WW (DEVICE_AIR_PURIFIER)
    entities: {switch: {name: Power, is_on: true}, select.speed: {name: Speed, options: [low, mid, high, auto], current_option: auto}, sensor.filter: {name: Filter remaining, native_unit_of_measurement: "%", native_value: 61}}
  tank: {name: Fish tank, area: Living Room, manufacturer: Meross, model: mss425f,
    entities: {switch.filter: {name: Filter, is_on: true, device_class: outlet}, switch.heater: {name: Heater, is_on: true, device_class: outlet}, switch.light: {name: Light, device_class: outlet}, light.dnd: {name: Dnd, entity_category: config, is_on: true}}}
  camera: {name: Cat Cam, area: Living Room, manufacturer: WyzeLabs, model: WYZE_CAKP2JFUS,
    entities: {switch.power: {name: Power, is_on: true}, switch.motion: {name: Motion Detection, is_on: true}, switch.notifications: {name: Notifications, is_on: true}}}
  # Kitchen, Dining Nook
  k_ceiling: {name: kitchen overheads, area: Kitchen, manufacturer: Shelly, model: Shelly 1PM Mini Gen3, entities: {<<: *shelly, switch: {name: null, is_on: true}}}
  k_counter: {name: counter strip, area: Kitchen, manufacturer: Nanoleaf, model: Essentials Lightstrip, entities: {<<: *matter, light: *color}}
  k_kettle: {name: kettle, area: Kitchen, manufacturer: Eve Systems, model: Eve Energy 20ECN4101, entities: {<<: *matter, switch: *outlet, sensor.power: *watt}}
  k_espresso: {name: Gaggia espresso, area: Kitchen, manufacturer: Shelly, model: Shelly Plus Plug US, entities: {<<: *shelly, switch: null}}
  k_pod: {name: Kitchen, area: Kitchen, manufacturer: Apple, model: HomePod Mini, entities: {media_player: {<<: *homepod, state: playing, media_title: Redbone, media_artist: Childish Gambino}}}
  fridge:
    name: Refrigerator
    area: Kitchen
    manufacturer: Samsung Electronics
    model: TP1X_REF_21K
    entities:
      sensor.cooler: {<<: *temp, name: Fridge temperature, native_value: 37}
      sensor.freezer: {<<: *temp, name: Freezer temperature, native_value: -2}
      binary_sensor.cooler: {name: Fridge door, device_class: door}
      binary_sensor.freezer: {name: Freezer door, device_class: door}
      switch.ice: {name: Cubed ice, is_on: true}
      switch.cool: {name: Power cool, entity_category: config}
      switch.freeze: {name: Power freeze, entity_category: config, registry: {exposed: true}}
  range: {name: Range, area: Kitchen, manufacturer: Samsung Electronics, model: TP2X_DA-KS-RANGE-0101X,
    entities: {sensor.temp: {<<: *temp, native_value: 348}, sensor.mode: {name: Oven mode, native_value: bake}, binary_sensor.door: {name: Door, device_class: door}, button.stop: Stop}}
  dishes: {name: Dishwasher, area: Kitchen, manufacturer: Samsung Electronics, model: DA_DW_A51_20_COMMON,
    entities: {sensor.state: {name: Machine state, native_value: run}, switch.storm: {name: Storm wash, entity_category: config}, binary_sensor.remote: Remote control}}
  k_leak: {name: under sink, area: Kitchen, manufacturer: "Third Reality, Inc", model: 3RWS18BZ, entities: {binary_sensor: {name: Moisture, device_class: moisture, registry: {exposed: true}}, sensor.battery: *batt}}
  d_pendant: {name: table pendant, area: Dining Nook, manufacturer: LIFX, model: LIFX Color, entities: {light: *color, button.identify: *identify}}
  d_grow: {name: monstera grow light, area: Dining Nook, manufacturer: WyzeLabs, model: WLPP1CFH, entities: {switch: null}}
  # Entry, Hallway
  e_light: {name: IKEA of Sweden TRADFRI bulb E26 WW 806lm, area: Entry, manufacturer: IKEA of Sweden, model: TRADFRI bulb E26 WW 806lm, entities: {<<: *zha, light: {<<: *dim, name: Light, is_on: true}}}
  august:
    name: Apartment Door
    area: Entry
    manufacturer: August Home Inc.
    model: AUG-SL05-M01-S01
    entities: {lock: {name: null, duplicate_of: lock.august_ble, registry: {exposed: true, aliases: [front door]}}, binary_sensor: {name: Door, device_class: door}, sensor.battery: {<<: *batt, native_value: 43}, sensor.operator: {name: Operator, native_value: Priya}, button.wake: Wake}
  august_ble: {name: Apartment Door, manufacturer: August, model: ASL-03, entities: {lock: {name: null, duplicate_of: lock.august}}}  # Yale Access Bluetooth's copy of it
  buzzer: {name: intercom, area: Entry, manufacturer: Espressif, model: d1_mini, entities: {switch.open: Lobby Door Buzzer, switch.mute: Mute Ringer, sensor.wifi: {name: WiFi Signal, entity_category: diagnostic}}}
  router: {name: eero, area: Entry, manufacturer: "Third Reality, Inc", model: 3RSP02028BZ, entities: {<<: *zha, switch: {name: Switch, is_on: true}, sensor.power: {<<: *watt, native_value: 9}}}
  nest:
    name: Hallway
    area: Hallway
    manufacturer: Google Nest
    model: Thermostat
    entities:
      climate: {name: null, features: target_temperature target_temperature_range preset_mode fan_mode turn_on turn_off, native_temperature_unit: °F, hvac_modes: [heat, cool, heat_cool, "off"],
        hvac_mode: heat, native_target_temperature: 68, native_target_temperature_low: null, native_target_temperature_high: null, native_current_temperature: 67,
        preset_modes: [eco, none], preset_mode: none, fan_modes: ["on", "off"], fan_mode: "off", min_temp: 50, max_temp: 90}
      sensor.temp: {<<: *temp, native_value: 67.1}
      sensor.hum: {<<: *hum, native_value: 45}
  h_light: {name: Hue white lamp 3, area: Hallway, manufacturer: Signify Netherlands B.V., model: Hue white lamp, entities: {light: {<<: *dim, is_on: true}}}
  h_motion: {name: Hue motion sensor 1, area: Hallway, manufacturer: Signify Netherlands B.V., model: Hue motion sensor,
    entities: {binary_sensor: {name: Motion, device_class: motion}, switch.motion: {name: Motion sensor enabled, entity_category: config, is_on: true}, switch.light: {name: Light sensor enabled, entity_category: config, is_on: true}}}
  washer: {name: Front Load Washer, area: Hallway, manufacturer: LGE, model: F_V8_Y___W.B_2QEUK (DEVICE_WASHER),
    entities: {switch: {name: Power, is_on: true}, sensor.status: {name: Current status, native_value: spinning, registry: {exposed: true}}, sensor.cycles: {name: Cycles, native_value: 21}}}
  dryer: {name: Dryer, area: Hallway, manufacturer: LGE, model: RV13B6BSD_D_US_WIFI (DEVICE_DRYER), entities: {switch: Power, sensor.status: {name: Current status, native_value: power_off}}}
  robot: {name: Robot vacuum, area: Hallway, manufacturer: SwitchBot, model: K10+ Pro,
    entities: {vacuum: {name: null, features: state start pause stop return_home clean_area}, select.mode: {name: Clean mode, options: [Quiet, Standard, Max], current_option: Standard}}}
  # Bedroom
  b_ceiling: {name: Hue ambiance ceiling 1, area: Bedroom, manufacturer: Signify Netherlands B.V., model: Hue ambiance ceiling, entities: {light: *white}}
  b_priya: {name: priya bedside, area: Bedroom, manufacturer: Signify Netherlands B.V., model: Hue Go, entities: {light: *color}}
  b_marcus: {name: marcus bedside, area: Bedroom, manufacturer: Signify Netherlands B.V., model: Hue Go, entities: {light: *color}}
  b_hue:
    name: Bedroom
    area: Bedroom
    manufacturer: Signify Netherlands B.V.
    model: Room
    entities:
      light: {<<: *white, members: [light.b_ceiling, light.b_priya, light.b_marcus],
        extra_state_attributes: {is_hue_group: true, hue_type: room, entity_id: [light.b_ceiling, light.b_priya, light.b_marcus]}}
      scene.relax: Relax
      scene.read: Read
      scene.night: Nightlight
  b_curtain: {name: blackout curtains, area: Bedroom, manufacturer: SwitchBot, model: Curtain 3, entities: {cover: {<<: *shade, device_class: curtain}, button.identify: *identify}}
  b_fan: {name: tower fan, area: Bedroom, manufacturer: Dreo, model: DR-HTF008S,
    entities: {fan: {name: null, features: turn_on turn_off set_speed oscillate preset_mode, preset_modes: [normal, natural, sleep], preset_mode: normal}, switch.sound: {name: Panel Sound, is_on: true}, switch.display: Display Auto Off}}
  b_humid: {name: Humidifier, area: Bedroom, manufacturer: LGE, model: HUM_056905_WW (DEVICE_HUMIDIFIER),
    entities: {humidifier: {name: null, device_class: humidifier, target_humidity: 45, min_humidity: 30, max_humidity: 70}, switch.mood: {name: Mood light, entity_category: config}, sensor.hum: {<<: *hum, native_value: 39}}}
  b_blanket: {name: heated blanket, area: Bedroom, manufacturer: Tapo, model: Smart Wi-Fi Plug, entities: {<<: *matter, switch: *outlet}}
  b_cpap: {name: CPAP, area: Bedroom, manufacturer: Tapo, model: Smart Wi-Fi Plug, entities: {<<: *matter, switch: {<<: *outlet, is_on: true}}}
  b_pod: {name: Bedroom, area: Bedroom, manufacturer: Apple, model: HomePod Mini, entities: {media_player: {<<: *homepod, state: paused}}}
  b_window: {name: Eve Door 20EBN9901, area: Bedroom, manufacturer: Eve Systems, model: Eve Door, entities: {binary_sensor: {name: Door, device_class: door, is_on: true, registry: {name: bedroom window}}, sensor.battery: *batt}}
  b_sensor: {name: SONOFF SNZB-02D, area: Bedroom, manufacturer: SONOFF, model: SNZB-02D, entities: {sensor.temp: {<<: *temp, native_value: 63.9}, sensor.battery: *batt}}
  # Studio: the second bedroom, where they work
  s_lamp: {name: LIFX Mini 5A2B1C, area: Studio, manufacturer: LIFX, model: LIFX Mini Color, entities: {light: {<<: *color, is_on: true, registry: {name: desk lamp}}, button.identify: *identify}}
  s_old: {name: desk lamp, area: Studio, manufacturer: WyzeLabs, model: WLPA19C, entities: {light: {<<: *color, available: false}}}
  s_hexa: {name: hexagon panels, area: Studio, manufacturer: Govee, model: H6061, entities: {light: {<<: *color, features: effect, effect_list: [none, sunrise, sunset, candlelight]}}}
  s_ac:
    name: Window AC
    area: Studio
    manufacturer: LGE
    model: WIN_056905_WW (DEVICE_AIR_CONDITIONER)
    entities:
      climate: {name: null, features: target_temperature fan_mode turn_on turn_off, native_temperature_unit: °F, hvac_modes: ["off", cool, heat, dry, fan_only], native_target_temperature: 72,
        native_current_temperature: 74, min_temp: 60, max_temp: 86, fan_modes: [low, medium, high], fan_mode: low}
      switch.saving: {name: Energy saving, entity_category: config}
  s_blind: {name: Studio Silhouette, area: Studio, manufacturer: Hunter Douglas, model: Silhouette, entities: {<<: *powerview, cover: *shade}}
  s_server: {name: plex server, area: Studio, manufacturer: Shelly, model: Shelly Plus Plug US, entities: {<<: *shelly, switch: {name: null, is_on: true}}}
  s_printer: {name: 3D printer, area: Studio, manufacturer: Eve Systems, model: Eve Energy 20ECN4101, entities: {<<: *matter, switch: *outlet}}
  s_desk: {name: standing-desk, area: Studio, manufacturer: Espressif, model: esp32dev,
    entities: {number.height: {name: Target Height, native_min_value: 25, native_max_value: 50, native_value: 29, native_unit_of_measurement: in, registry: {exposed: true}}, button.sit: Preset 1, button.stand: Preset 2}}
  # Bathroom: each channel of a Shelly is a device
  ba_light: {name: vanity, area: Bathroom, manufacturer: Shelly, model: Shelly Plus Wall Dimmer, entities: {light: *dim}}
  ba_fan: {name: bathroom vent, area: Bathroom, manufacturer: Shelly, model: Shelly Plus 2PM, entities: {switch: null, sensor.power: *watt}}
  ba_towel: {name: towel warmer, area: Bathroom, manufacturer: Shelly, model: Shelly Plus 2PM, entities: {switch: null, sensor.power: *watt}}
  ba_iron: {name: curling iron, area: Bathroom, manufacturer: WyzeLabs, model: WLPP1CFH, entities: {switch: null}}
  litter:
    name: Litter-Robot 4
    area: Bathroom
    manufacturer: Whisker
    model: Litter-Robot 4
    entities: {vacuum: {name: Litter box, features: state start stop}, switch.lockout: {name: Panel lockout, entity_category: config}, sensor.drawer: {name: Waste drawer, native_unit_of_measurement: "%", native_value: 85, registry: {exposed: true}}}
  # Balcony, Garage
  bal_lights: {name: fairy lights, area: Balcony, manufacturer: Meross, model: mss620, entities: {switch: *outlet}}
  bal_drip: {name: planter drip, area: Balcony, manufacturer: SONOFF, model: SWV, entities: {switch: Switch, sensor.battery: *batt}}
  bal_sensor: {name: H5075 8F3A, area: Balcony, manufacturer: Govee, model: H5075, entities: {sensor.temp: {<<: *temp, native_value: 48.6}, sensor.hum: {<<: *hum, native_value: 82}}}
  garage: {name: Smart Garage Door Opener, area: Garage, manufacturer: Meross, model: msg100,
    entities: {cover: {name: null, device_class: garage, features: open close}, switch.buzzer: {name: Buzzer Enable, entity_category: config, is_on: true}, light.dnd: {name: Dnd, entity_category: config, is_on: true}}}
  g_light: {name: Smart RGBTW Bulb, area: Garage, manufacturer: Leedarson, model: Smart RGBTW Bulb, entities: {<<: *matter, light: *color}}
  g_bike: {name: e-bike charger, area: Garage, manufacturer: Meross, model: mss110, entities: {switch: *outlet}}
  g_freezer: {name: deep freeze, area: Garage, manufacturer: Meross, model: mss110, entities: {switch: {<<: *outlet, is_on: true}}}
  # No area
  fountain: {name: cat fountain, manufacturer: WyzeLabs, model: WLPP1CFH, entities: {switch: {name: null, is_on: true}}}
  salt: {name: bedroom salt lamp, manufacturer: WyzeLabs, model: WLPP1CFH, entities: {switch: null}}
  wyze: {name: Wyze Notifications, manufacturer: WyzeLabs, entities: {switch: {name: null, is_on: true}}}
  bridge: {name: Hue Bridge, manufacturer: Signify Netherlands B.V., model: BSB002, entities: {switch.wake: {name: "Automation: Wake up", entity_category: config, is_on: true}}}
  home:
    entities:
      scene.date: date night
      scene.work: WFH
      scene.bed: bedtime
      todo.groceries: {name: Groceries, todo_items: []}
      todo.chores: {name: Chores, todo_items: []}
      weather: {name: KSEA, features: forecast_daily, condition: fog, native_temperature: 47, native_temperature_unit: °F, humidity: 91, registry: {exposed: true}}
