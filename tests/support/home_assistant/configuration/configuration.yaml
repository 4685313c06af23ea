homeassistant:
  packages: !include_dir_named packages

recorder:
  commit_interval: 0
backup:
config:
conversation:
energy:
frontend:
history:
logbook:
repairs:
search:
sun:
system_log:

automation: !include automations.yaml
script: !include scripts.yaml
scene: !include scenes.yaml

lovelace:
  dashboards:
    yaml-board:
      mode: yaml
      title: YAML Board
      filename: yaml_board.yaml

input_boolean:
  guest_mode: { name: 访客模式 }
input_button:
  doorbell: { name: Türklingel }
input_datetime:
  wake_up: { name: Wake-up Time, has_time: true, initial: "07:00:00" }
input_number:
  target_humidity: { name: 目标湿度, min: 0, max: 100, initial: 50, unit_of_measurement: "%" }
input_select:
  house_mode: { name: 家庭模式, options: [在家, 离家, 睡眠] }
input_text:
  note: { name: Notiz, initial: "" }
counter:
  coffees: { name: Coffees }
timer:
  tea: { name: 泡茶计时器, duration: "00:03:00" }
schedule:
  heating: { name: Heizplan, monday: [{ from: "06:00:00", to: "08:00:00" }] }
zone:
  - { name: Office, latitude: 31.24, longitude: 121.5, radius: 100 }

group:
  night_devices: { name: Night Devices, entities: [light.porch, switch.server_rack] }
light:
  - platform: group
    name: Outdoor Lights
    unique_id: outdoor_lights
    entities: [light.porch, light.security_flood]
template:
  - sensor:
      - name: Bedroom Fahrenheit
        unique_id: bedroom_fahrenheit
        state: "{{ states('sensor.wo_shi_temperature') | float(0) * 1.8 + 32 }}"
