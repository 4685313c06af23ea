# Model-written from the naming rules of Z-Wave JS, Lutron Caséta, ecobee, TP-Link Kasa, Sonos, Roku, ratgdo, Schlage, Rachio, Roborock,
# Ring, Bond and EcoNet. A suburban house on a January evening: Dave and Erin, with Tyler (15) and Chloe (7).
# Caséta puts its own room name before each device's name. Dave exposed the locks and a few sensors. A null name is the device's name.
settings: {language: en, country: US, time_zone: America/Chicago, unit_system: us_customary}
floors:  # Garage, Front Porch and Backyard are on no floor
  Basement: [Rec Room, Utility Room]
  Main Floor: [Family Room, Kitchen, Dining Room, Foyer, Office, Powder Room, Laundry Room]
  Upstairs: [Master Bedroom, Master Bathroom, Tyler's Room, Chloe's Room, Guest Bedroom, Upstairs Hallway]
templates:
  - &dim {name: null, supported_color_modes: [brightness], color_mode: brightness, brightness: 180}
  - &color {name: null, supported_color_modes: [color_temp, hs], color_mode: color_temp, brightness: 180, min_color_temp_kelvin: 2500}
  - &temp {name: Temperature, device_class: temperature, native_unit_of_measurement: °F, state_class: measurement}
  - &hum {name: Humidity, device_class: humidity, native_unit_of_measurement: "%", state_class: measurement}
  - &batt {name: Battery, device_class: battery, native_unit_of_measurement: "%", entity_category: diagnostic, native_value: 81}
  - &watt {name: Current consumption, device_class: power, native_unit_of_measurement: W, state_class: measurement}
  - &occupancy {name: Occupancy, device_class: occupancy}
  - &zwave
    sensor.node: {name: Node status, entity_category: diagnostic, native_value: alive}
    button.ping: {name: Ping, entity_category: config}
  - &kasa
    switch.led: {name: LED, entity_category: config, is_on: true}
    binary_sensor.cloud: {name: Cloud connection, device_class: connectivity, entity_category: diagnostic, is_on: true}
  - &sonos
    switch.loudness: {name: Loudness, entity_category: config, is_on: true}
    switch.crossfade: {name: Crossfade, entity_category: config}
    number.bass: {name: Bass, entity_category: config, native_min_value: -10, native_max_value: 10}
  - &speaker {name: null, device_class: speaker, features: play pause stop next_track volume_set volume_mute}
  - &bond {name: null, features: turn_on turn_off set_speed, speed_count: 3, percentage: 33}
  - &shade {name: null, device_class: shade, current_cover_position: 100}
  - &tilt {name: null, device_class: blind, features: open_tilt close_tilt set_tilt_position, current_cover_position: null, current_cover_tilt_position: 50}
  - &ecobee {name: null, features: target_temperature target_temperature_range fan_mode preset_mode turn_on turn_off, native_temperature_unit: °F,
    hvac_modes: [heat_cool, heat, cool, "off"], fan_modes: [auto, "on"], fan_mode: auto, preset_modes: [home, away, sleep], preset_mode: home, min_temp: 45, max_temp: 92,
    native_target_temperature: null, native_target_temperature_low: null, native_target_temperature_high: null}
  - &schlage
    lock: {name: null, registry: {exposed: true}}
    sensor.battery: *batt
    switch.beep: {name: Keypress beep, entity_category: config, is_on: true}
    switch.touch: {name: 1-touch locking, entity_category: config}

devices:
  # Family Room: Caséta still calls it Living Room
  fr_cans: {name: Living Room Main Lights, area: Family Room, manufacturer: "Lutron Electronics Co., Inc", model: PD-6WCL (WallDimmer), entities: {light: {<<: *dim, is_on: true}}}
  fr_lamp: {name: Floor Lamp, area: Family Room, manufacturer: TP-Link, model: KL135, entities: {light: {<<: *color, is_on: true}, sensor.power: {<<: *watt, native_value: 8}}}
  fr_tree: {name: Christmas Tree, area: Family Room, manufacturer: TP-Link, model: HS103, entities: {<<: *kasa, switch: {name: null, is_on: true}}}
  fr_fan: {name: Family Room Fan, area: Family Room, manufacturer: Olibra, model: RMS12, entities: {fan: *bond, light: null, button.dimmer: Start Dimmer}}
  fr_fire: {name: Fireplace, area: Family Room, manufacturer: Zooz, model: ZEN51, entities: {<<: *zwave, switch: null}}
  fr_left: {name: Living Room Left Shade, area: Family Room, manufacturer: "Lutron Electronics Co., Inc", model: CSX-YJ-XX (SerenaHoneycombShade), entities: {cover: *shade}}
  fr_right: {name: Living Room Right Shade, area: Family Room, manufacturer: "Lutron Electronics Co., Inc", model: CSX-YJ-XX (SerenaHoneycombShade), entities: {cover: *shade}}
  fr_tv:
    name: 65" TCL Roku TV
    area: Family Room
    manufacturer: TCL
    model: 65R635
    entities:
      media_player: {name: null, device_class: tv, state: "on", source: Home, source_list: [Home, Netflix, Hulu, YouTube, Disney Plus, HDMI 1],
        features: turn_on turn_off play pause volume_step volume_mute select_source}
      sensor.app: {name: Active app, entity_category: diagnostic, native_value: Home}
      binary_sensor.headphones: Headphones connected
  fr_tv_old: {name: TCL Roku TV, manufacturer: TCL, model: 55S425, entities: {media_player: {name: null, device_class: tv, available: false, features: turn_on turn_off}}}  # replaced, never deleted
  fr_sonos: {name: Family Room, area: Family Room, manufacturer: Sonos, model: Arc,
    entities: {<<: *sonos, media_player: {<<: *speaker, state: paused}, switch.night: {name: Night sound, entity_category: config}}}
  # Kitchen, Dining Room
  k_main: {name: Kitchen Main Lights, area: Kitchen, manufacturer: "Lutron Electronics Co., Inc", model: PD-6WCL (WallDimmer), entities: {light: {<<: *dim, is_on: true}}}
  k_island: {name: Kitchen Island Pendants, area: Kitchen, manufacturer: "Lutron Electronics Co., Inc", model: PD-6WCL (WallDimmer), entities: {light: *dim}}
  k_cabinet: {name: Kitchen Under Cabinet Lights, area: Kitchen, manufacturer: "Lutron Electronics Co., Inc", model: PD-6ANS (WallSwitch), entities: {switch: {name: null, is_on: true}}}
  k_coffee: {name: Coffee Maker, area: Kitchen, manufacturer: TP-Link, model: KP115, entities: {<<: *kasa, switch: null, sensor.power: *watt}}
  k_sonos: {name: Kitchen, area: Kitchen, manufacturer: Sonos, model: Era 100, entities: {<<: *sonos, media_player: {<<: *speaker, state: playing, media_title: Dreams, media_artist: Fleetwood Mac}}}
  k_slider: {name: Sliding Door, area: Kitchen, manufacturer: Ecolink, model: DWZWAVE25,
    entities: {<<: *zwave, binary_sensor: {name: Window/door is open, device_class: door}, sensor.battery: {<<: *batt, name: Battery level}}}
  d_chandelier: {name: Dining Room Chandelier, area: Dining Room, manufacturer: "Lutron Electronics Co., Inc", model: PD-6WCL (WallDimmer), entities: {light: *dim}}
  d_blinds: {name: Dining Room Blinds, area: Dining Room, manufacturer: "Lutron Electronics Co., Inc", model: SYC-EDU-B-J (SerenaTiltOnlyWoodBlind), entities: {cover: *tilt}}
  eco_down:
    name: Downstairs
    area: Dining Room
    manufacturer: ecobee
    model: ecobee Smart Premium Thermostat
    entities:
      climate: {<<: *ecobee, hvac_mode: heat_cool, native_target_temperature_low: 68, native_target_temperature_high: 76, native_current_temperature: 69}
      humidifier: {name: null, device_class: humidifier, features: modes, available_modes: ["off", auto, manual], mode: manual, is_on: true, target_humidity: 36, min_humidity: 15, max_humidity: 50}
      sensor.temp: {<<: *temp, native_value: 69.4}
      sensor.hum: {<<: *hum, native_value: 33}
      binary_sensor.occupancy: *occupancy
      number.fan_time: Fan minimum on time
      switch.aux: Auxiliary heat only
  # Foyer, Front Porch, Office, Powder Room, Laundry Room
  foyer: {name: Front Foyer Main Lights, area: Foyer, manufacturer: "Lutron Electronics Co., Inc", model: PD-6WCL (WallDimmer), entities: {light: {<<: *dim, is_on: true}}}
  front: {name: Front Door, area: Foyer, manufacturer: Schlage, model: be489wb, entities: *schlage}
  porch: {name: Exterior Porch Light, area: Front Porch, manufacturer: "Lutron Electronics Co., Inc", model: PD-6ANS (WallSwitch), entities: {switch: null}}
  bell:
    name: Front Door
    area: Front Porch
    manufacturer: Ring.com
    model: Doorbell Pro 2
    entities: {switch.motion: {name: Motion detection, is_on: true}, switch.chime: {name: In-home chime, is_on: true}, number.volume: Volume}
  o_ceiling: {name: In-Wall Smart Dimmer, area: Office, manufacturer: GE/Enbrighten, model: 46203 / ZW3010, entities: {<<: *zwave, light: *dim}}
  o_strip:
    name: TP-LINK_Power Strip_4F2A
    area: Office
    manufacturer: TP-Link
    model: HS300
    entities:
      <<: *kasa
      switch: {name: null, is_on: true, members: [switch.o_strip_lamp, switch.o_strip_monitor, switch.o_strip_printer, switch.o_strip_modem, switch.o_strip_nas, switch.o_strip_six]}
      switch.lamp: {name: Desk Lamp, is_on: true}
      switch.monitor: {name: Monitors, is_on: true}
      switch.printer: Printer
      switch.modem: {name: Cable Modem, is_on: true}
      switch.nas: {name: Synology, is_on: true}
      switch.six: Plug 6
      sensor.power: {<<: *watt, native_value: 112}
  o_heater: {name: Space Heater, area: Office, manufacturer: TP-Link, model: EP25, entities: {<<: *kasa, switch: null, sensor.power: *watt}}
  o_blinds: {name: Office Wood Blinds, area: Office, manufacturer: "Lutron Electronics Co., Inc", model: SYC-EDU-B-J (SerenaTiltOnlyWoodBlind), entities: {cover: *tilt}}
  o_sensor: {name: Office, area: Office, manufacturer: ecobee, model: ecobee3 Remote Sensor, entities: {sensor.temp: {<<: *temp, native_value: 65.8}, binary_sensor.occupancy: *occupancy}}
  powder: {name: Half Bath Light, area: Powder Room, manufacturer: Zooz, model: ZEN71, entities: {<<: *zwave, switch: null}}
  laundry:  # a switch shown as a light: the helper hides the switch
    name: Laundry Light
    area: Laundry Room
    manufacturer: Zooz
    model: ZEN76
    entities: {<<: *zwave, switch: {name: null, duplicate_of: light.laundry, registry: {hidden: true}}, light: {name: null, duplicate_of: switch.laundry}}
  side: {name: Side Door, area: Laundry Room, manufacturer: Schlage, model: be489wb, entities: *schlage}
  robot:
    name: S8 Pro Ultra
    area: Laundry Room
    manufacturer: Roborock
    model: roborock.vacuum.a70
    entities:
      vacuum: {name: null, features: state start pause stop return_home fan_speed clean_area, fan_speed_list: [quiet, balanced, turbo, max], fan_speed: balanced, registry: {aliases: [Rosie]}}
      sensor.battery: {<<: *batt, native_value: 94}
      select.mop: {name: Mop intensity, entity_category: config, options: ["off", mild, moderate, intense], current_option: moderate}
      switch.dnd: {name: Do not disturb, entity_category: config, is_on: true}
  # Upstairs
  eco_up:
    name: Upstairs
    area: Upstairs Hallway
    manufacturer: ecobee
    model: ecobee3 lite Smart Thermostat
    entities:
      climate: {<<: *ecobee, hvac_mode: heat, native_target_temperature: 67, native_current_temperature: 66, duplicate_of: climate.eco_homekit}
      sensor.temp: {<<: *temp, native_value: 66.2}
      sensor.hum: {<<: *hum, native_value: 38}
  eco_homekit:  # HomeKit's copy of it
    name: Upstairs
    manufacturer: ecobee Inc.
    model: ecobee3 lite
    entities:
      climate: {<<: *ecobee, features: target_temperature target_temperature_range fan_mode turn_on turn_off, hvac_mode: heat, native_target_temperature: 67, native_current_temperature: 66, duplicate_of: climate.eco_up}
      button.hold: Clear Hold
  hall: {name: Upstairs Hallway Main Lights, area: Upstairs Hallway, manufacturer: "Lutron Electronics Co., Inc", model: PD-6WCL (WallDimmer), entities: {light: {<<: *dim, is_on: true}}}
  mb_fan: {name: Master Ceiling Fan, area: Master Bedroom, manufacturer: Olibra, model: RMS35, entities: {fan: {<<: *bond, is_on: true}, light: null}}
  mb_dave: {name: Dave's Lamp, area: Master Bedroom, manufacturer: TP-Link, model: KL125, entities: {light: *color}}
  mb_erin: {name: Erin’s Nightstand, area: Master Bedroom, manufacturer: TP-Link, model: KL125, entities: {light: *color}}
  mb_shade: {name: Master Bedroom Blackout Shade, area: Master Bedroom, manufacturer: "Lutron Electronics Co., Inc", model: SYERX-B-X (SerenaRollerShade), entities: {cover: *shade}}
  mb_tv: {name: Roku Ultra, area: Master Bedroom, manufacturer: Roku, model: 4802X,
    entities: {media_player: {name: null, device_class: receiver, state: idle, source: Home, source_list: [Home, Netflix, Hulu], features: turn_on turn_off play pause select_source}}}
  mb_sensor: {name: Bedroom, area: Master Bedroom, manufacturer: ecobee, model: ecobee3 Remote Sensor, entities: {sensor.temp: {<<: *temp, native_value: 64.7}, binary_sensor.occupancy: *occupancy}}
  mb_window: {name: Master Window, area: Master Bedroom, manufacturer: Zooz, model: ZSE41, entities: {binary_sensor: {name: Window/door is open, device_class: door, is_on: true}, sensor.battery: {<<: *batt, name: Battery level}}}
  ba_vanity: {name: Master Bathroom Vanity Lights, area: Master Bathroom, manufacturer: "Lutron Electronics Co., Inc", model: PD-6WCL (WallDimmer), entities: {light: *dim}}
  ba_fan: {name: Master Bathroom Exhaust Fan, area: Master Bathroom, manufacturer: "Lutron Electronics Co., Inc", model: PD-6ANS (WallSwitch), entities: {switch: null}}
  ty_fan: {name: Tyler Fan, area: Tyler's Room, manufacturer: Olibra, model: RMS12, entities: {fan: *bond, light: {name: null, is_on: true}}}
  ty_strip: {name: Tyler LEDs, area: Tyler's Room, manufacturer: TP-Link, model: KL430,
    entities: {light: {<<: *color, is_on: true, features: effect, effect_list: ["off", Aurora, Ocean, Rainbow]}}}
  ch_light: {name: Bedroom 3 Main Lights, area: Chloe's Room, manufacturer: "Lutron Electronics Co., Inc", model: PD-6WCL (WallDimmer), entities: {light: *dim}}
  ch_night: {name: Chloe Nightlight, area: Chloe's Room, manufacturer: TP-Link, model: EP10, entities: {<<: *kasa, switch: null}}
  ch_sound: {name: Sound Machine, area: Chloe's Room, manufacturer: TP-Link, model: EP10, entities: {<<: *kasa, switch: null}}
  ch_sensor: {name: Nursery, area: Chloe's Room, manufacturer: ecobee, model: ecobee3 Remote Sensor, entities: {sensor.temp: {<<: *temp, native_value: 67.6}, binary_sensor.occupancy: *occupancy}}
  g_lamp: {name: Guest Lamp, area: Guest Bedroom, manufacturer: TP-Link, model: HS103, entities: {<<: *kasa, switch: null}}
  g_old: {name: Guest Lamp, area: Guest Bedroom, manufacturer: TP-Link, model: HS100, entities: {switch: {name: null, available: false}}}
  # Basement
  rec: {name: Basement Cans, area: Rec Room, manufacturer: Inovelli, model: VZW31-SN,
    entities: {<<: *zwave, light: {<<: *dim, is_on: true}, sensor.power: {<<: *watt, name: "Electric Consumption [W]", native_value: 54}}}
  beer: {name: Beer Fridge, area: Rec Room, manufacturer: TP-Link, model: KP115, entities: {<<: *kasa, switch: {name: null, is_on: true}, sensor.power: {<<: *watt, native_value: 71}}}
  util: {name: Utility Room Light, area: Utility Room, manufacturer: Zooz, model: ZEN71, entities: {<<: *zwave, switch: {name: null, is_on: true}}}
  sump: {name: Sump Pump, area: Utility Room, manufacturer: Zooz, model: ZEN15, entities: {<<: *zwave, switch: {name: null, is_on: true}, sensor.power: {<<: *watt, name: "Electric Consumption [W]"}}}
  radon: {name: Radon Fan, area: Utility Room, manufacturer: TP-Link, model: KP115, entities: {<<: *kasa, switch: {name: null, is_on: true}}}
  water: {name: Main Water Shutoff, area: Utility Room, manufacturer: Zooz, model: ZAC36,
    entities: {<<: *zwave, switch: {name: null, is_on: true}, sensor.temp: {<<: *temp, name: Air temperature, native_value: 61.3}, binary_sensor.leak: {name: Water leak detected, device_class: moisture}}}
  tank: {name: Heat Pump Water Heater, area: Utility Room, manufacturer: Rheem, model: XE65T10,
    entities: {water_heater: {name: null, features: target_temperature on_off, native_temperature_unit: °F, native_target_temperature: 120, min_temp: 110, max_temp: 140}}}
  # Garage: the double door has a ratgdo, and one pulse of a relay moves the single door
  gdo:
    name: ratgdov25i 3c9f1a
    area: Garage
    manufacturer: ratgdo
    model: esphome
    entities:
      cover: {name: Door, device_class: garage, registry: {aliases: [Garage Door]}}
      light: Light
      switch.remotes: {name: Lock remotes, entity_category: config}
      binary_sensor.motion: {name: Motion, device_class: motion}
      binary_sensor.obstruction: {name: Obstruction, device_class: problem}
      sensor.openings: {name: Openings, entity_category: diagnostic, native_value: 4120}
      button.restart: Restart
  relay: {name: Third Stall Opener, area: Garage, manufacturer: Zooz, model: ZEN16, entities: {<<: *zwave, switch: null}}
  shop: {name: Garage Shop Lights, area: Garage, manufacturer: Zooz, model: ZEN71, entities: {<<: *zwave, switch: null}}
  freezer: {name: Chest Freezer, area: Garage, manufacturer: TP-Link, model: KP115, entities: {<<: *kasa, switch: {name: null, is_on: true}, sensor.power: {<<: *watt, native_value: 87, registry: {exposed: true}}}}
  rachio:
    name: Rachio-8C21F0
    area: Backyard
    manufacturer: Rachio
    model: GENERATION3_8ZONE
    entities: {switch.front: Front Lawn, switch.back: Back Lawn, switch.beds: Flower Beds Drip, switch.schedule: Water All Zones Schedule, switch.rain: Rain delay, switch.standby: Standby}
  # Backyard
  flood: {name: Backyard, area: Backyard, manufacturer: Ring.com, model: Floodlight Cam Plus, entities: {light: Light, switch.motion: {name: Motion detection, is_on: true}, number.volume: Volume}}
  patio: {name: TP-LINK_Smart Plug_91B7, area: Backyard, manufacturer: TP-Link, model: EP40, entities: {<<: *kasa, switch.string: Patio String Lights, switch.pond: {name: Pond Pump, is_on: true}}}
  gate: {name: Side Gate, area: Backyard, manufacturer: Zooz, model: ZSE41, entities: {binary_sensor: {name: Window/door is open, device_class: door}}}
  # No area
  bridge: {name: Smart Bridge, manufacturer: "Lutron Electronics Co., Inc", model: L-BDG2-WH (SmartBridge), entities: {switch.away: Smart Away}}
  closet: {name: Master Bedroom Closet Light, manufacturer: "Lutron Electronics Co., Inc", model: PD-6ANS (WallSwitch), entities: {switch: null}}
  home:
    entities:
      light.kitchen: {<<: *dim, name: Kitchen Lights, is_on: true, members: [light.k_main, light.k_island], extra_state_attributes: {entity_id: [light.k_main, light.k_island]}}
      light.bedside: {<<: *color, name: Bedside Lamps, members: [light.mb_dave, light.mb_erin], extra_state_attributes: {entity_id: [light.mb_dave, light.mb_erin]}}
      cover.all: {name: Everything That Opens, current_cover_position: 67, members: [cover.fr_left, cover.fr_right, cover.gdo], extra_state_attributes: {entity_id: [cover.fr_left, cover.fr_right, cover.gdo]}}
      scene.movie: Movie Night
      scene.night: Goodnight
      scene.dinner: Dinner Time
      scene.arrive: Arriving Home
      todo: {name: Shopping List, todo_items: []}
      weather: {name: Forecast Home, features: forecast_daily, condition: snowy, native_temperature: 27, native_temperature_unit: °F, humidity: 74, registry: {exposed: true}}
