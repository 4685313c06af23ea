undo_action: [{}]
add_alias:
  - { name: NAS, alias: Storage }
  - { name: switch.server_rack, alias: Rack }
  - { name: Porch Light, alias: Security Floodlight }
  - { name: Safe, alias: Piggy Bank }
