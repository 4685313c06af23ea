get_history: [{ entity_id: $history, hours: 1 }, states]
get_history_range: [{ entity_id: $history, start_time: yesterday }, states]
get_statistics: [{ entity_id: $meter }, kWh]
get_statistics_range: [{ entity_id: $meter, start_time: $month_ago, period: day }, kWh]
get_logbook: [{ entity_id: $light }, $name]
setup:
  - [save_config, { kind: energy, id: energy, config: { energy_sources: [{ type: grid, stat_energy_from: $meter }] } }]
get_energy: [{ period: last 7 days }, grid_import]
