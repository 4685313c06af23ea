# Model-written from the naming rules of Homematic IP Cloud, FRITZ!SmartHome, tado, Shelly, IKEA over Matter, Bosch Smart Home, Nuki, KNX,
# Overkiz, Home Connect and Denon. A maisonette in January: Sabine and Thorsten, with Emil (9). The builder's KNX entities have no device
# and keep the electrician's abbreviations. A tado zone is a device with the room's name. A null name is the device's name.
settings: {language: de, country: DE, time_zone: Europe/Berlin, unit_system: metric}
floors:  # Kellerabteil and Tiefgarage are on no floor
  Untere Ebene: [Diele, Wohnzimmer, Küche, Badezimmer, Abstellraum, Balkon]
  Dachgeschoss: [Elternschlafzimmer, Emils Zimmer, Arbeitszimmer, Duschbad, Galerie]
templates:
  - &dim {name: null, supported_color_modes: [brightness], color_mode: brightness, brightness: 170}
  - &white {name: null, supported_color_modes: [color_temp], color_mode: color_temp, brightness: 170, min_color_temp_kelvin: 2200}
  - &color {name: null, supported_color_modes: [color_temp, hs], color_mode: color_temp, brightness: 170, min_color_temp_kelvin: 2200}
  - &temp {name: Temperatur, device_class: temperature, native_unit_of_measurement: °C, state_class: measurement}
  - &hum {name: Luftfeuchtigkeit, device_class: humidity, native_unit_of_measurement: "%", state_class: measurement}
  - &batt {name: Batterie, device_class: battery, native_unit_of_measurement: "%", entity_category: diagnostic, native_value: 74}
  - &low {name: Batterie, device_class: battery, entity_category: diagnostic}
  - &watt {name: Leistung, device_class: power, native_unit_of_measurement: W, state_class: measurement}
  - &matter
    button.identify: {name: Identifizieren, device_class: identify, entity_category: diagnostic}
    select.power_on: {name: Einschaltverhalten, entity_category: config, options: ["on", "off", previous], current_option: previous}
  - &dect
    sensor.temp: {<<: *temp, entity_category: diagnostic, native_value: 26.5}
    sensor.power: *watt
    binary_sensor.keys: {name: Tastensperre am Gerät, device_class: lock, entity_category: diagnostic}
  - &shelly
    sensor.chip: {<<: *temp, name: Gerätetemperatur, entity_category: diagnostic, native_value: 51.2}
    button.restart: {name: Neu starten, device_class: restart, entity_category: config}
  - &zone {name: null, features: target_temperature preset_mode turn_on turn_off, hvac_modes: ["off", auto, heat], hvac_mode: auto, preset_modes: [away, home, auto], preset_mode: home,
    min_temp: 5, max_temp: 25, target_temperature_step: 0.1}
  - &tado
    sensor.heating: {name: Heizung, native_unit_of_measurement: "%", native_value: 28}
    binary_sensor.overlay: {name: Overlay, device_class: power}
    switch.childlock: Kindersicherung
  - &comet {name: null, features: target_temperature preset_mode turn_on turn_off, hvac_modes: [heat, "off"], hvac_mode: heat, preset_modes: [eco, comfort, boost], preset_mode: comfort,
    min_temp: 8, max_temp: 28, target_temperature_step: 0.5}
  - &shutter {name: null, device_class: shutter, current_cover_position: 100}

devices:
  knx:
    entities:
      light.diele: {name: Diele Einbaustrahler, is_on: true, registry: {area: Diele}}
      light.wohnen: {<<: *dim, name: Wohnen Decke, is_on: true, registry: {area: Wohnzimmer}}
      light.essen: {<<: *dim, name: Essplatz Pendelleuchte, registry: {area: Wohnzimmer}}
      light.wand: {name: Wohnen Wandleuchten, registry: {area: Wohnzimmer}}
      light.kueche: {name: KÜ Deckenspots, is_on: true, registry: {area: Küche}}
      light.bad: {name: Bad Decke, registry: {area: Badezimmer}}
      light.spiegel: {name: Bad Spiegelschrank, registry: {area: Badezimmer}}
      light.abstell: {name: Abstellraum Licht, is_on: true}
      light.treppe: {name: Treppe Stufenbeleuchtung, is_on: true, registry: {area: Galerie}}
      light.balkon: {name: Balkon Außenleuchte, registry: {area: Balkon}}
      switch.luefter: {name: Bad Lüfter, registry: {area: Badezimmer}}
      switch.steckdose: {name: Balkon Steckdose schaltbar, registry: {area: Balkon}}
      switch.oeffner: {name: Türöffner Hauseingang, registry: {area: Diele}}
      switch.herd: {name: Herdfreigabe, is_on: true, registry: {area: Küche}}
      switch.sperre: {name: Beschattung Automatik Sperre, registry: {area: Wohnzimmer}}
      cover.sued: {name: Wohnen Jalousie Süd, device_class: blind, current_cover_position: 100, current_cover_tilt_position: 100, features: open close stop set_position set_tilt_position, registry: {area: Wohnzimmer}}
      cover.west: {name: Wohnen Jalousie West, device_class: blind, current_cover_position: 100, current_cover_tilt_position: 100, features: open close stop set_position set_tilt_position, registry: {area: Wohnzimmer}}
      cover.kueche: {name: KÜ Rollladen, current_cover_position: 100, registry: {area: Küche}}
      sensor.wind: {name: Wetterstation Wind, device_class: wind_speed, native_unit_of_measurement: km/h, native_value: 14}
      scene.essen: Abendessen
  # Diele
  nuki: {name: Wohnungstür, area: Diele, manufacturer: Nuki Home Solutions GmbH, model: Smart Lock 4.0 Pro,
    entities: {lock: {name: null, registry: {exposed: true}}, binary_sensor: {name: null, device_class: door}, sensor.battery: {<<: *batt, native_value: 57}}}
  opener: {name: Opener, area: Diele, manufacturer: Nuki Home Solutions GmbH, model: Opener, entities: {lock: {name: null, registry: {exposed: true}}, binary_sensor.ring: Klingeln}}
  fritz: {name: FRITZ!Box 6690 Cable, area: Diele, manufacturer: AVM, model: FRITZ!Box 6690 Cable,
    entities: {switch.gast: {name: Wi-Fi Gastzugang, entity_category: config, registry: {exposed: true}}, switch.wlan: {name: Wi-Fi FRITZ!Box 6690, entity_category: config, is_on: true, registry: {exposed: true}}, button.reconnect: {name: Neu verbinden, entity_category: config}}}
  # Wohnzimmer
  wz_tado: {name: Wohnzimmer, area: Wohnzimmer, manufacturer: Tado, model: HEATING,
    entities: {<<: *tado, climate: {<<: *zone, native_target_temperature: 21, native_current_temperature: 20.6, duplicate_of: climate.wz_homekit}, sensor.temp: {<<: *temp, native_value: 20.6}, sensor.hum: {<<: *hum, native_value: 46}}}
  wz_homekit: {name: tado Smart Thermostat RU2841937664, area: Wohnzimmer, manufacturer: tado, model: RU02,  # HomeKit's copy of it
    entities: {climate: {<<: *zone, features: target_temperature turn_on turn_off, native_target_temperature: 21, native_current_temperature: 20.6, duplicate_of: climate.wz_tado}}}
  wz_lese: {name: Leselampe, area: Wohnzimmer, manufacturer: IKEA of Sweden, model: KAJPLATS E27 CWS, entities: {<<: *matter, light: {<<: *color, is_on: true}}}
  wz_vitrine: {name: Vitrinenbeleuchtung, area: Wohnzimmer, manufacturer: IKEA of Sweden, model: GRILLPLATS Plug, entities: {<<: *matter, switch: {name: null, device_class: outlet}}}
  wz_stern: {name: Herrnhuter Stern, area: Wohnzimmer, manufacturer: AVM, model: FRITZ!DECT 200, entities: {<<: *dect, switch: null}}
  wz_aquarium: {name: Aquarium Filter, area: Wohnzimmer, manufacturer: AVM, model: FRITZ!DECT 200, entities: {<<: *dect, switch: {name: null, is_on: true}}}
  tv: {name: Samsung Q80 Series (55), area: Wohnzimmer, manufacturer: Samsung, model: GQ55Q80T,
    entities: {media_player: {name: null, device_class: tv, state: "on", source: TV, source_list: [TV, HDMI], features: turn_on turn_off play pause volume_set volume_step volume_mute select_source}}}
  tv_dlna: {name: "[TV] Samsung Q80 Series (55)", manufacturer: Samsung Electronics, model: GQ55Q80T, entities: {media_player: {name: null, available: false, features: play pause volume_set}}}
  avr: {name: Denon AVR-X1700H, area: Wohnzimmer, manufacturer: Denon, model: AVR-X1700H,
    entities: {media_player: {name: null, device_class: receiver, state: "off", source: TV Audio, source_list: [TV Audio, Phono, Tuner, Bluetooth], features: turn_on turn_off volume_set volume_step volume_mute select_source, registry: {aliases: [Stereoanlage]}}}}
  wz_tuer: {name: Balkontür, area: Wohnzimmer, manufacturer: eQ-3, model: HmIP-SRH, entities: {binary_sensor: {name: null, device_class: door}, binary_sensor.battery: *low}}
  wz_luft: {name: Twinguard, area: Wohnzimmer, manufacturer: BOSCH, model: TWINGUARD,
    entities: {sensor.temp: {<<: *temp, native_value: 20.9}, sensor.purity: {name: Luftreinheit, native_unit_of_measurement: ppm, native_value: 820, registry: {exposed: true}}, switch.heartbeat: {name: Herzschlag, entity_category: config, is_on: true}}}
  robot: {name: Staubi, area: Wohnzimmer, manufacturer: Ecovacs, model: DEEBOT N20,
    entities: {vacuum: {name: null, features: state start pause stop return_home fan_speed clean_area, fan_speed_list: [quiet, normal, max], fan_speed: normal}, sensor.battery: *batt}}
  # Küche
  ku_unter: {name: Unterschrankleuchte, area: Küche, manufacturer: IKEA of Sweden, model: TRADFRI Driver 10W, entities: {<<: *matter, light: *dim}}
  ku_radio: {name: Küchenradio, area: Küche, manufacturer: Frontier Silicon, model: DIGITRADIO 371,
    entities: {media_player: {name: null, state: playing, media_title: Deutschlandfunk, features: turn_on turn_off play pause next_track volume_set volume_step volume_mute}}}
  ku_kocher: {name: Wasserkocher, area: Küche, manufacturer: BOSCH, model: PLUG_COMPACT, entities: {switch: {name: null, device_class: outlet}, sensor.power: *watt, switch.routing: {name: Reichweitenverlängerung, entity_category: config, is_on: true}}}
  ku_kuehl: {name: Kühl-Gefrier-Kombi, area: Küche, manufacturer: BOSCH, model: PLUG_COMPACT, entities: {switch: {name: null, device_class: outlet, is_on: true}, sensor.power: {<<: *watt, native_value: 42}}}
  haube: {name: Dunstabzugshaube, area: Küche, manufacturer: NEFF, model: D65IFN1S0, entities: {switch.power: Einschalter, light: {<<: *dim, name: Funktionslicht}, button.stop: Programm stoppen}}
  ofen: {name: Backofen, area: Küche, manufacturer: NEFF, model: B64CS71G0,
    entities: {switch.power: {name: Einschalter, is_on: true}, switch.fast: Schnellaufheizen, switch.childlock: Kindersicherung, sensor.temp: {<<: *temp, name: Aktuelle Garraumtemperatur, native_value: 176}}}
  ku_fenster: {name: Küchenfenster, area: Küche, manufacturer: BOSCH, model: SWD2, entities: {binary_sensor: {name: null, device_class: window, is_on: true}, binary_sensor.battery: *low}}
  # Badezimmer, Abstellraum, Balkon
  bad_tado: {name: Bad unten, area: Badezimmer, manufacturer: Tado, model: HEATING,
    entities: {<<: *tado, climate: {<<: *zone, native_target_temperature: 22, native_current_temperature: 21.7}, sensor.temp: {<<: *temp, native_value: 21.7}, sensor.hum: {<<: *hum, native_value: 68}}}
  bad_handtuch: {name: Handtuchheizung, area: Badezimmer, manufacturer: Shelly, model: Shelly Plug S Gen3, entities: {<<: *shelly, switch: null, sensor.power: *watt}}
  wama: {name: Waschtrockner, area: Abstellraum, manufacturer: Siemens, model: WN54G2A40,
    entities: {switch.power: {name: Einschalter, is_on: true}, switch.childlock: Kindersicherung, sensor.progress: {name: Programm-Fortschritt, native_unit_of_measurement: "%", native_value: 63, registry: {exposed: true}}}}
  wasser: {name: Hauptwasserhahn, area: Abstellraum, manufacturer: Shelly, model: FrankEver Smart Water Valve, entities: {valve: {name: null, device_class: water, is_closed: false, registry: {exposed: true}}}}
  server: {name: Netzwerkschrank, area: Abstellraum, manufacturer: eQ-3, model: HmIP-PSM-2, entities: {switch: {name: null, is_on: true}, sensor.power: {<<: *watt, native_value: 37}}}
  zirku: {name: Zirkulationspumpe, area: Abstellraum, manufacturer: eQ-3, model: HmIP-PS-2, entities: {switch: {name: null, is_on: true}}}
  warm: {name: Warmwasser, area: Abstellraum, manufacturer: Tado, model: HOT_WATER, entities: {water_heater: {name: null, features: target_temperature, native_target_temperature: 52, min_temp: 30, max_temp: 65}}}
  markise: {name: Sonnensegel, area: Balkon, manufacturer: Somfy, model: Awning, entities: {cover: {name: null, device_class: awning}, button.my: Meine Position, button.identify: {name: Identifizieren, entity_category: diagnostic}}}
  solar: {name: Balkonkraftwerk, area: Balkon, manufacturer: AVM, model: FRITZ!DECT 210,
    entities: {<<: *dect, switch: {name: null, is_on: true}, sensor.power: {<<: *watt, native_value: 134, registry: {exposed: true}}}}
  tropf: {name: Bewässerung Blumenkästen, area: Balkon, manufacturer: eQ-3, model: HmIP-WSM, entities: {valve: {name: null, device_class: water, registry: {exposed: true}}}}
  aussen: {name: Außensensor, area: Balkon, manufacturer: eQ-3, model: HmIP-STHO, entities: {sensor.temp: {<<: *temp, native_value: -1.4}, sensor.hum: {<<: *hum, native_value: 87}, binary_sensor.battery: *low}}
  # Elternschlafzimmer
  sz_decke: {name: Schaltaktor für Markenschalter, area: Elternschlafzimmer, manufacturer: eQ-3, model: HmIP-BSM, entities: {light: null, sensor.power: *watt}}
  sz_sabine: {name: Bettlampe Sabine, area: Elternschlafzimmer, manufacturer: IKEA of Sweden, model: KAJPLATS E14 WS, entities: {<<: *matter, light: *white}}
  sz_thorsten: {name: Bettlampe Thorsten, area: Elternschlafzimmer, manufacturer: IKEA of Sweden, model: KAJPLATS E14 WS, entities: {<<: *matter, light: *white}}
  sz_rollo: {name: Dachfensterrollladen Eltern, area: Elternschlafzimmer, manufacturer: VELUX, model: RollerShutter, entities: {cover: *shutter, button.identify: {name: Identifizieren, entity_category: diagnostic}}}
  sz_fenster: {name: Dachfenster Eltern, area: Elternschlafzimmer, manufacturer: VELUX, model: Window, entities: {cover: {name: null, device_class: window}}}
  sz_hk: {name: "FRITZ!DECT 301 #1", area: Elternschlafzimmer, manufacturer: AVM, model: FRITZ!DECT 301,
    entities: {climate: {<<: *comet, native_target_temperature: 17, native_current_temperature: 17.5}, sensor.comfort: {<<: *temp, name: Komfort-Temperatur, entity_category: diagnostic, native_value: 19}, sensor.eco: {<<: *temp, name: Eco-Temperatur, entity_category: diagnostic, native_value: 16}, sensor.battery: *batt}}
  sz_venti: {name: Deckenventilator, area: Elternschlafzimmer, manufacturer: Tuya, model: Ceiling fan, entities: {fan: {name: null, features: turn_on turn_off set_speed}}}
  # Emils Zimmer
  em_decke: {name: Emil Deckenleuchte, area: Emils Zimmer, manufacturer: BOSCH, model: MICROMODULE_LIGHT_ATTACHED, entities: {switch: {name: null, is_on: true}, switch.childlock: {name: Kindersicherung, entity_category: config}}}
  em_himmel: {name: Sternenhimmel, area: Emils Zimmer, manufacturer: IKEA of Sweden, model: ORMANÄS LED Strip, entities: {<<: *matter, light: *color}}
  em_rollo: {name: Verdunklungsrollo, area: Emils Zimmer, manufacturer: IKEA of Sweden, model: FYRTUR block-out roller blind, entities: {cover: {<<: *shutter, device_class: shade}, sensor.battery: *batt}}
  em_hk: {name: Raumklima Emil, area: Emils Zimmer, manufacturer: BOSCH, model: ROOM_CLIMATE_CONTROL, entities: {climate: {<<: *comet, native_target_temperature: 20, native_current_temperature: 19.3}}}
  em_trv: {name: Heizkörper-Thermostat II, area: Emils Zimmer, manufacturer: BOSCH, model: TRV_GEN2, entities: {sensor.temp: {<<: *temp, native_value: 19.3}, switch.childlock: {name: Kindersicherung, entity_category: config}, switch.silent: {name: Flüstermodus, entity_category: config}}}
  em_terra: {name: Terrarium Heizmatte, area: Emils Zimmer, manufacturer: AVM, model: FRITZ!DECT 200, entities: {<<: *dect, switch: {name: null, is_on: true}}}
  # Arbeitszimmer, Duschbad, Galerie
  az_decke: {name: shellydimmerg3-84fce63a91d0, area: Arbeitszimmer, manufacturer: Shelly, model: Shelly Dimmer Gen3, entities: {<<: *shelly, light: {<<: *dim, is_on: true}}}
  az_tisch: {name: Tischleuchte, area: Arbeitszimmer, manufacturer: AVM, model: FRITZ!DECT 500, entities: {light: *color}}
  az_alt: {name: Tischleuchte, area: Arbeitszimmer, manufacturer: IKEA of Sweden, model: TRADFRI bulb E27, entities: {light: {<<: *white, available: false}}}
  az_hk: {name: Thermostat Arbeitszimmer, area: Arbeitszimmer, manufacturer: AVM, model: FRITZ!DECT 302,
    entities: {climate: {<<: *comet, native_target_temperature: 19, native_current_temperature: 18.5}, binary_sensor.window: {name: Offenes Fenster erkannt, entity_category: diagnostic}, sensor.battery: *batt}}
  az_leiste: {name: Steckdosenleiste, area: Arbeitszimmer, manufacturer: Shelly, model: Shelly Power Strip Gen4,
    entities: {switch.monitor: {name: Bildschirme, is_on: true}, switch.drucker: Laserdrucker, switch.nas: {name: DiskStation, is_on: true}, switch.vier: Output 3}}
  az_plissee: {name: Plissee, area: Arbeitszimmer, manufacturer: Somfy, model: Screen, entities: {cover: {<<: *shutter, device_class: blind}, button.my: Meine Position}}
  du_licht: {name: Licht Duschbad, area: Duschbad, manufacturer: Shelly, model: Shelly 1 Mini Gen3, entities: {<<: *shelly, switch: null}}
  du_boden: {name: Fußbodenheizung Duschbad, area: Duschbad, manufacturer: eQ-3, model: HmIP-Heating-Group,
    entities: {climate: {<<: *comet, hvac_modes: [auto, heat], features: target_temperature preset_mode, preset_modes: [boost, none], preset_mode: none, native_target_temperature: 22, native_current_temperature: 21.2}}}
  du_trocken: {name: Luftentfeuchter, area: Duschbad, manufacturer: Comfee, model: MDDF-20DEN7, entities: {humidifier: {name: null, device_class: dehumidifier, target_humidity: 55}}}
  ga_kamera: {name: Eyes Innenkamera, area: Galerie, manufacturer: BOSCH, model: CAMERA_360, entities: {switch: {name: null, is_on: true}, switch.notify: {name: Benachrichtigungen, entity_category: config, is_on: true}}}
  # Kellerabteil, Tiefgarage: the gate's receiver reports itself as a roller shutter
  ke_licht: {name: Kellerlampe, area: Kellerabteil, manufacturer: eQ-3, model: HmIP-FSM, entities: {switch: {name: null, is_on: true}}}
  ke_tk: {name: Tiefkühler, area: Kellerabteil, manufacturer: eQ-3, model: HmIP-PSM-2, entities: {switch: {name: null, is_on: true}, sensor.power: {<<: *watt, native_value: 61}}}
  tor: {name: Rolltor, area: Tiefgarage, manufacturer: Somfy, model: RollerShutter, entities: {cover: {name: null, device_class: shutter, features: open close stop}}}
  rad: {name: E-Bike Ladegerät, area: Tiefgarage, manufacturer: Shelly, model: Shelly Outdoor Plug S Gen3, entities: {<<: *shelly, switch: null}}
  # No area
  hmip: {name: Access Point, manufacturer: eQ-3, model: HmIP-HAP, entities: {binary_sensor: {name: Cloud-Verbindung, device_class: connectivity, is_on: true}}}
  tado_home: {name: Zuhause, manufacturer: Tado, model: Home, entities: {sensor.outside: {<<: *temp, name: Außentemperatur, native_value: -1.1}, sensor.solar: {name: Solarprozentsatz, native_unit_of_measurement: "%", native_value: 6}}}
  bosch: {name: Smart Home Controller II, manufacturer: BOSCH, model: SmartHomeController, entities: {switch.presence: Anwesenheitssimulation}}
  wohnung:
    entities:
      cover.alle: {name: Alle Behänge, current_cover_position: 75, members: [cover.knx_kueche, cover.sz_rollo, cover.em_rollo, cover.tor], extra_state_attributes: {entity_id: [cover.knx_kueche, cover.sz_rollo, cover.em_rollo, cover.tor]}}
      scene.tv: Fernsehabend
      scene.morgen: Guten Morgen
      scene.gemuetlich: Gemütlich
      todo: {name: Einkaufszettel, todo_items: []}
      weather: {name: DWD Leipzig, features: forecast_daily, condition: snowy, native_temperature: -1, native_temperature_unit: °C, humidity: 89, registry: {exposed: true}}
