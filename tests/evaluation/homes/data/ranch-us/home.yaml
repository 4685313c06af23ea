# Model-written from the naming rules of Lutron Caseta, TP-Link, Bond, ecobee, Sonos, Roku, Schlage, Ring, Rachio, Flo, YoLink,
# ScreenLogic, EcoNet, Whirlpool, Litter-Robot, Shark IQ, PowerView, Aladdin Connect and SimpliSafe. The cases are model-labelled.
# A ranch house with a basement and a pool: Dana and Greg, with Wyatt and Maddie. A null name is the device's name.
settings: {language: en, country: US, time_zone: America/Chicago, unit_system: us_customary}
floors:  # Garage, Front Porch and Backyard are on no floor
  Basement: [Rec Room, Utility Room]
  Main Floor: [Family Room, Kitchen, Dining Room, Foyer, Hallway, Den, Primary Bedroom, Primary Bath, "Wyatt's Room", "Maddie's Room", Laundry Room]
history: {door: binary_sensor.slider}
templates:
  - &dim {name: null, supported_color_modes: [brightness], color_mode: brightness, brightness: 180}
  - &lit {<<: *dim, is_on: true}
  - &color {name: null, supported_color_modes: [color_temp, hs], color_mode: color_temp, brightness: 180}
  - &temp {name: Temperature, device_class: temperature, native_unit_of_measurement: °F, state_class: measurement}
  - &hum {name: Humidity, device_class: humidity, native_unit_of_measurement: "%", state_class: measurement}
  - &batt {name: Battery, device_class: battery, native_unit_of_measurement: "%", entity_category: diagnostic, native_value: 73}
  - &kasa {switch.led: {name: LED, entity_category: config, is_on: true}, binary_sensor.cloud: {name: Cloud connection, device_class: connectivity, entity_category: diagnostic, is_on: true}}
  - &fan {name: null, speed_count: 3, percentage: 33, current_direction: forward, features: turn_on turn_off set_speed direction}
  - &shade {name: null, device_class: shade, current_cover_position: 100}
  - &sonos {switch.loudness: {name: Loudness, entity_category: config, is_on: true}, number.bass: {name: Bass, entity_category: config, native_min_value: -10, native_max_value: 10}}
  - &speaker {name: null, device_class: speaker, features: play pause stop next_track previous_track volume_set volume_mute}
  - &roku {name: null, device_class: tv, source: Home, source_list: [Home, Netflix, Hulu, YouTube, Disney Plus], features: turn_on turn_off play pause volume_step volume_mute select_source}
devices:
  fr_cans: {name: Family Room Main Lights, area: Family Room, manufacturer: Lutron Electronics Co., model: PD-6WCL, entities: {light: *lit}}
  fr_lamp: {name: Floor Lamp, area: Family Room, manufacturer: TP-Link, model: EP10, entities: {<<: *kasa, switch: {name: null, is_on: true}}}
  fr_fan: {name: Family Room Fan, area: Family Room, manufacturer: Olibra, model: RMS12, entities: {fan: {<<: *fan, is_on: true}, light: null, button.stop: Stop Actions}}
  fire: {name: Fireplace, area: Family Room, manufacturer: Olibra, entities: {switch: null}}
  fr_left: {name: Family Room Left, area: Family Room, manufacturer: Hunter Douglas, model: Duette, entities: {cover: *shade, sensor.battery: *batt, button.favorite: {name: Favorite, entity_category: diagnostic}}}
  fr_right: {name: Family Room Right, area: Family Room, manufacturer: Hunter Douglas, model: Duette, entities: {cover: *shade, sensor.battery: *batt}}
  tv: {name: 65" TCL Roku TV, area: Family Room, manufacturer: TCL, model: 65R635, entities: {media_player: {<<: *roku, state: playing}, sensor.app: {name: Active app, entity_category: diagnostic, native_value: Home}}}
  slider: {name: Patio Slider, area: Family Room, manufacturer: YoLink, model: DoorSensor, entities: {binary_sensor: {name: Door, device_class: door}, sensor.battery: *batt}}
  k_cans: {name: Kitchen Main Lights, area: Kitchen, manufacturer: Lutron Electronics Co., entities: {light: *lit}}
  k_island: {name: Kitchen Island Pendants, area: Kitchen, manufacturer: Lutron Electronics Co., entities: {light: *dim}}
  k_under: {name: Under Cabinet, area: Kitchen, manufacturer: TP-Link, model: KL430, entities: {light: *color}}
  k_sonos: {name: Kitchen, area: Kitchen, manufacturer: Sonos, model: Era 100, entities: {<<: *sonos, media_player: {<<: *speaker, state: playing, media_title: Jolene}}}
  coffee: {name: Coffee Maker, area: Kitchen, manufacturer: TP-Link, model: KP125, entities: {<<: *kasa, switch: null}}
  oven: {name: Oven, area: Kitchen, manufacturer: Whirlpool, entities: {light: Light, sensor.temp: {<<: *temp, name: Current temperature, native_value: 347}, sensor.state: {name: State, native_value: cooking}, button.stop: Stop}}
  k_window: {name: Sink Window, area: Kitchen, manufacturer: YoLink, model: DoorSensor, entities: {binary_sensor: {name: Door, device_class: door, is_on: true}, sensor.battery: *batt}}
  dining: {name: Dining Room Chandelier, area: Dining Room, manufacturer: Lutron Electronics Co., entities: {light: *dim}}
  dr_blinds: {name: Dining Room Wood Blinds, area: Dining Room, manufacturer: Lutron Electronics Co., model: SerenaTiltOnlyWoodBlind,
    entities: {cover: {name: null, device_class: blind, current_cover_position: null, current_cover_tilt_position: 50, features: open_tilt close_tilt set_tilt_position}}}
  foyer: {name: Foyer Main Lights, area: Foyer, manufacturer: Lutron Electronics Co., model: PD-6ANS, entities: {switch: {name: null, is_on: true}}}
  front: {name: Front Door, area: Foyer, manufacturer: Schlage, model: be489wb, entities: {lock: {name: null, registry: {exposed: true}}, sensor.battery: *batt,
    switch.beep: {name: Keypress beep, entity_category: config, is_on: true}, switch.touch: {name: 1-touch locking, entity_category: config}}}
  alarm: {name: 412 Pecan Hollow Dr, area: Foyer, manufacturer: SimpliSafe, entities: {alarm_control_panel: {name: null, registry: {exposed: true}}}}
  hall: {name: Hallway Main Lights, area: Hallway, manufacturer: Lutron Electronics Co., entities: {light: *lit}}
  ecobee: {name: My ecobee, area: Hallway, manufacturer: ecobee, model: ecobee Smart Premium Thermostat, entities: {
    climate: {name: null, native_temperature_unit: °F, features: target_temperature target_temperature_range fan_mode preset_mode turn_on turn_off, hvac_modes: [heat_cool, heat, cool, "off"], hvac_mode: heat_cool,
      native_target_temperature_low: 67, native_target_temperature_high: 76, native_current_temperature: 69, min_temp: 45, max_temp: 92, fan_modes: [auto, "on"], fan_mode: auto, preset_modes: [home, away, sleep], preset_mode: home},
    sensor.temp: {<<: *temp, native_value: 69.4}, sensor.hum: {<<: *hum, native_value: 38}, switch.aux: Auxiliary heat only, number.fan: Fan minimum on time}}
  den_lamp: {name: Desk Lamp, area: Den, manufacturer: TP-Link, model: KL125, entities: {light: *color, light.old: {<<: *color, available: false}}}
  strip: {name: TP-LINK_Power Strip_7A3F, area: Den, manufacturer: TP-Link, model: HS300, entities: {<<: *kasa, switch: {name: null, is_on: true, members: [switch.modem, switch.printer, switch.synology]}}}
  modem: {name: Modem, area: Den, manufacturer: TP-Link, model: Socket for HS300(US), entities: {switch: {name: null, is_on: true}}}
  synology: {name: Synology, area: Den, manufacturer: TP-Link, model: Socket for HS300(US), entities: {switch: {name: null, is_on: true}}}
  printer: {name: Printer, area: Den, manufacturer: TP-Link, model: Socket for HS300(US), entities: {switch: null}}
  pb_main: {name: Master Bedroom Main Lights, area: Primary Bedroom, manufacturer: Lutron Electronics Co., entities: {light: *dim}}
  dana: {name: Dana Nightstand, area: Primary Bedroom, manufacturer: TP-Link, model: KL125, entities: {light: *color}}
  greg: {name: Greg Nightstand, area: Primary Bedroom, manufacturer: TP-Link, model: KL125, entities: {light: *color}}
  pb_fan: {name: Master Fan, area: Primary Bedroom, manufacturer: Olibra, entities: {fan: *fan, button.stop: Stop Actions}}
  pb_shade: {name: Master Blackout, area: Primary Bedroom, manufacturer: Hunter Douglas, entities: {cover: *shade, sensor.battery: *batt}}
  pb_sensor: {name: Bedroom, area: Primary Bedroom, manufacturer: ecobee, model: ecobee Room Sensor, entities: {sensor.temp: {<<: *temp, native_value: 66.2}, binary_sensor: {name: Occupancy, device_class: occupancy}}}
  pb_tv: {name: 43" Hisense Roku TV, area: Primary Bedroom, manufacturer: Hisense, entities: {media_player: {<<: *roku, state: "off"}}}
  vanity: {name: Master Bathroom Vanity Lights, area: Primary Bath, manufacturer: Lutron Electronics Co., entities: {light: *dim}}
  exhaust: {name: Master Bathroom Exhaust Fan, area: Primary Bath, manufacturer: Lutron Electronics Co., model: PD-6ANS, entities: {switch: null}}
  wyatt: {name: Wyatt Overhead, area: "Wyatt's Room", manufacturer: TP-Link, model: HS220, entities: {<<: *kasa, light: *lit}}
  tank: {name: Gecko Heat Lamp, area: "Wyatt's Room", manufacturer: TP-Link, model: EP10, entities: {switch: {name: null, is_on: true}}}
  maddie: {name: Maddie Fan, area: "Maddie's Room", manufacturer: Olibra, entities: {fan: *fan, light: null}}
  noise: {name: Sound Machine, area: "Maddie's Room", manufacturer: TP-Link, model: EP10, entities: {<<: *kasa, switch: null}}
  md_sensor: {name: Nursery, area: "Maddie's Room", manufacturer: ecobee, model: ecobee Room Sensor, entities: {sensor.temp: {<<: *temp, native_value: 71.3}, binary_sensor: {name: Occupancy, device_class: occupancy}}}
  laundry: {name: Laundry Light, area: Laundry Room, manufacturer: TP-Link, model: HS200, entities: {<<: *kasa, switch: {name: null, is_on: true}}}
  dryer: {name: Dryer, area: Laundry Room, manufacturer: Whirlpool, entities: {sensor.state: {name: State, native_value: running_maincycle, registry: {exposed: true}}, binary_sensor: {name: Door, device_class: door}}}
  litter: {name: Litter-Robot 4, area: Laundry Room, manufacturer: Whisker, entities: {vacuum: {name: Litter box, features: state start stop},
    sensor.drawer: {name: Waste drawer, native_unit_of_measurement: "%", native_value: 82, registry: {exposed: true}}, switch.lockout: {name: Panel lockout, entity_category: config}}}
  shark: {name: Sharky, area: Dining Room, manufacturer: Shark, model: RV1001AE, entities: {vacuum: {name: null, features: state start pause stop return_home fan_speed locate, fan_speed_list: [Eco, Normal, Max], fan_speed: Normal}}}
  back: {name: Garage Entry, area: Laundry Room, manufacturer: Schlage, entities: {lock: {name: null, registry: {exposed: true}}, sensor.battery: *batt}}
  rec: {name: Basement Main Lights, area: Rec Room, manufacturer: Lutron Electronics Co., entities: {light: *lit}}
  bar: {name: Bar Neon Sign, area: Rec Room, manufacturer: TP-Link, model: EP10, entities: {switch: null}}
  keg: {name: Kegerator, area: Rec Room, manufacturer: TP-Link, model: KP125, entities: {<<: *kasa, switch: {name: null, is_on: true}}}
  split: {name: Basement Mini Split, area: Rec Room, manufacturer: Mitsubishi, entities: {climate: {name: null, native_temperature_unit: °F, features: target_temperature fan_mode turn_on turn_off,
    hvac_modes: ["off", heat, cool, dry], hvac_mode: heat, native_target_temperature: 66, native_current_temperature: 64, min_temp: 61, max_temp: 88, fan_modes: [auto, low, medium, high], fan_mode: auto}}}
  utility: {name: Utility Light, area: Utility Room, manufacturer: TP-Link, model: HS200, entities: {switch: {name: null, is_on: true}}}
  sump: {name: Sump Pump, area: Utility Room, manufacturer: TP-Link, model: KP125, entities: {switch: {name: null, is_on: true}}}
  radon: {name: Radon Fan, area: Utility Room, manufacturer: TP-Link, model: KP125, entities: {switch: {name: null, is_on: true}}}
  flo: {name: Smart Water Shutoff, area: Utility Room, manufacturer: Flo by Moen, entities: {switch: {name: Shutoff valve, is_on: true}, sensor.temp: {<<: *temp, name: Water temperature, native_value: 54}, sensor.flow: Water flow rate}}
  rheem: {name: Heat Pump Water Heater, area: Utility Room, manufacturer: Rheem, entities: {water_heater: {name: null, native_temperature_unit: °F, features: target_temperature operation_mode,
    operation_list: ["off", eco, heat_pump, high_demand], current_operation: eco, native_target_temperature: 120, min_temp: 110, max_temp: 140}, sensor.hot: Available hot water}}
  garage: {name: Double Door, area: Garage, manufacturer: Aladdin Connect, entities: {cover: {name: null, device_class: garage, features: open close}, sensor.battery: *batt}}
  bay: {name: Third Bay Opener, area: Garage, manufacturer: Shelly, model: Shelly Plus 1, entities: {switch: null, sensor.chip: {<<: *temp, entity_category: diagnostic, native_value: 118}}}
  shop: {name: Garage Shop Lights, area: Garage, manufacturer: Lutron Electronics Co., model: PD-6ANS, entities: {switch: null}}
  freezer: {name: Deep Freeze, area: Garage, manufacturer: TP-Link, model: KP125, entities: {<<: *kasa, switch: {name: null, is_on: true}}}
  freezer_probe: {name: Chest Freezer Sensor, area: Garage, manufacturer: YoLink, model: THSensor, entities: {sensor.temp: {<<: *temp, native_value: -4.2}, sensor.battery: *batt}}
  porch: {name: Exterior Coach Lights, area: Front Porch, manufacturer: Lutron Electronics Co., model: PD-6ANS, entities: {switch: null}}
  ring: {name: Front Door, area: Front Porch, manufacturer: Ring, model: Doorbell Pro, entities: {switch.motion: {name: Motion detection, is_on: true}, switch.chime: {name: In-home chime, is_on: true}}}
  flood: {name: Backyard Floodlight, area: Backyard, manufacturer: Ring, model: Floodlight Cam, entities: {light: Light, siren: Siren, switch.motion: {name: Motion detection, is_on: true}}}
  bistro: {name: String Lights, area: Backyard, manufacturer: TP-Link, model: EP40, entities: {switch: null}}
  pool: {name: "Pentair: 1A-4C-9E", area: Backyard, manufacturer: Pentair, model: EasyTouch2 8, entities: {switch.pool: {name: Pool, is_on: true}, switch.spa: Spa, switch.falls: Waterfall, light: Pool Light,
    climate.spa: {name: Spa heat, native_temperature_unit: °F, features: target_temperature turn_on turn_off, hvac_modes: ["off", heat], hvac_mode: heat, native_target_temperature: 98, native_current_temperature: 91, min_temp: 40, max_temp: 104},
    sensor.air: {<<: *temp, name: Air temperature, native_value: 43}}}
  rachio: {name: Rachio-3F21B0, area: Backyard, manufacturer: Rachio, entities: {switch.standby: Standby, switch.rain: Rain delay, switch.front: Front Lawn, switch.beds: Flower Beds Drip}}
  gate: {name: Driveway Gate, manufacturer: Shelly, model: Shelly Plus 2PM, entities: {cover: {name: null, device_class: shutter, features: open close stop}}}
  dehum: {name: Crawl Space Dehumidifier, area: Utility Room, manufacturer: TP-Link, model: KP125, entities: {<<: *kasa, switch: null}}
  leak: {name: Water Heater Leak Sensor, area: Utility Room, manufacturer: YoLink, model: LeakSensor, entities: {binary_sensor: {name: Moisture, device_class: moisture}, sensor.battery: *batt}}
  mailbox: {name: Mailbox, manufacturer: YoLink, model: DoorSensor, entities: {binary_sensor: {name: Door, device_class: door}, sensor.battery: *batt}}
  tree: {name: Christmas Tree, manufacturer: TP-Link, model: EP10, entities: {<<: *kasa, switch: {name: null, available: false}}}
  patio_sonos: {name: Patio, area: Backyard, manufacturer: Sonos, model: Move, entities: {<<: *sonos, media_player: *speaker}}
  washer: {name: Washer, area: Laundry Room, manufacturer: Whirlpool, entities: {sensor.state: {name: State, native_value: complete}, binary_sensor: {name: Door, device_class: door}}}
  home:
    entities:
      scene.movie: Movie Night
      scene.bed: Bedtime
      todo: {name: Shopping List, features: create_todo_item update_todo_item delete_todo_item, todo_items: [tortillas, dog food]}
      weather: {name: Forecast Home, features: forecast_daily, condition: cloudy, native_temperature: 43, native_temperature_unit: °F}
