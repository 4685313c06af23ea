good_night:
  alias: 晚安模式
  sequence: [{ action: light.turn_off, target: { entity_id: light.ke_ting_floor_lamp } }]
long_running:
  alias: Water the Garden
  mode: parallel
  sequence:
    - { action: counter.increment, target: { entity_id: counter.coffees } }
    - { wait_for_trigger: [{ trigger: event, event_type: test_finish_script }], timeout: 120 }
greet:
  alias: Begrüßung
  fields:
    who: { required: true, selector: { text: } }
  sequence:
    - variables: { reply: { greeting: "Hallo {{ who }}" } }
    - { stop: done, response_variable: reply }
unlock_everything:
  alias: Unlock Everything
  sequence: [{ action: lock.unlock, target: { entity_id: lock.back_door } }]
