configure_integration:
  - { action: disable, domain: test_home }
  - { action: diagnostics, domain: test_home }
  - { action: add, domain: random, data: { type: binary_sensor, name: Planted } }
  - { action: ignore_repair, repair_id: test_home/leaky_roof }
