backtest_automation:
  - { automation: automation.fan_when_hot }
  - { config: { triggers: [{ trigger: state, entity_id: [switch.nas, text.wifi_password] }] } }
