# The public interface of hass-mcp 0.6.1 (voska/hass-mcp), as its server lists it.
tools:
  get_version: {}
  get_entity:
    entity_id: {types: [string], required: true}
    fields: {types: [array], required: false}
    detailed: {types: [boolean], required: false, default: false}
  entity_action:
    entity_id: {types: [string], required: true}
    action: {types: [string], required: true}
    params: {types: [object], required: false}
  list_entities:
    domain: {types: [string], required: false}
    search_query: {types: [string], required: false}
    limit: {types: [integer], required: false, default: 100}
    fields: {types: [array], required: false}
    detailed: {types: [boolean], required: false, default: false}
  get_entities_by_area:
    area: {types: [string], required: true}
    domain: {types: [string], required: false}
    lean: {types: [boolean], required: false, default: true}
  search_entities_tool:
    query: {types: [string], required: true}
    limit: {types: [integer], required: false, default: 20}
  domain_summary_tool:
    domain: {types: [string], required: true}
    example_limit: {types: [integer], required: false, default: 3}
  system_overview: {}
  list_automations: {}
  restart_ha: {}
  call_service_tool:
    domain: {types: [string], required: true}
    service: {types: [string], required: true}
    data: {types: [object], required: false}
  list_dashboards: {}
  get_dashboard_config:
    url_path: {types: [string], required: false}
  set_dashboard_config:
    url_path: {types: [string], required: false}
    config: {types: [object], required: false}
    dry_run: {types: [boolean], required: false, default: false}
  add_card:
    url_path: {types: [string], required: false}
    view: {types: [integer, string], required: false, default: 0}
    card: {types: [object], required: false}
    position: {types: [integer], required: false}
    section: {types: [integer, string], required: false}
    dry_run: {types: [boolean], required: false, default: false}
  update_card:
    url_path: {types: [string], required: false}
    view: {types: [integer, string], required: false, default: 0}
    card_index: {types: [integer], required: false, default: 0}
    card: {types: [object], required: false}
    section: {types: [integer, string], required: false}
    dry_run: {types: [boolean], required: false, default: false}
  remove_card:
    url_path: {types: [string], required: false}
    view: {types: [integer, string], required: false, default: 0}
    card_index: {types: [integer], required: false, default: 0}
    section: {types: [integer, string], required: false}
    dry_run: {types: [boolean], required: false, default: false}
  move_card:
    url_path: {types: [string], required: false}
    view: {types: [integer, string], required: false, default: 0}
    card_index: {types: [integer], required: false, default: 0}
    new_index: {types: [integer], required: false, default: 0}
    section: {types: [integer, string], required: false}
    dry_run: {types: [boolean], required: false, default: false}
  list_view_sections:
    url_path: {types: [string], required: false}
    view: {types: [integer, string], required: false, default: 0}
  add_view:
    url_path: {types: [string], required: false}
    view_config: {types: [object], required: false}
    position: {types: [integer], required: false}
    dry_run: {types: [boolean], required: false, default: false}
  remove_view:
    url_path: {types: [string], required: false}
    view: {types: [integer, string], required: false, default: 0}
    dry_run: {types: [boolean], required: false, default: false}
  update_view:
    url_path: {types: [string], required: false}
    view: {types: [integer, string], required: false, default: 0}
    changes: {types: [object], required: false}
    dry_run: {types: [boolean], required: false, default: false}
  list_dashboard_backups:
    url_path: {types: [string], required: false}
  restore_dashboard:
    url_path: {types: [string], required: false}
    backup_id: {types: [string], required: false}
    dry_run: {types: [boolean], required: false, default: false}
  get_history:
    entity_id: {types: [string], required: true}
    hours: {types: [integer], required: false, default: 24}
  get_history_range:
    entity_id: {types: [string], required: true}
    start_time: {types: [string], required: true}
    end_time: {types: [string], required: false}
  get_statistics:
    entity_id: {types: [string], required: true}
    hours: {types: [integer], required: false, default: 24}
    period: {types: [string], required: false, default: hour}
  get_statistics_range:
    entity_id: {types: [string], required: true}
    start_time: {types: [string], required: true}
    end_time: {types: [string], required: false}
    period: {types: [string], required: false, default: hour}
  get_error_log:
    level: {types: [string], required: false}
    integration: {types: [string], required: false}
    search_term: {types: [string], required: false}
    lines: {types: [integer], required: false}
prompts:  # argument: whether it is required
  create_automation: {trigger_type: true, entity_id: false}
  debug_automation: {automation_id: true}
  troubleshoot_entity: {entity_id: true}
  routine_optimizer: {}
  automation_health_check: {}
  entity_naming_consistency: {}
  dashboard_layout_generator: {}
resources:
  "hass://entities": get_all_entities_resource
  "hass://entities/{entity_id}": get_entity_resource
  "hass://search/{query}/{limit}": search_entities_resource_with_limit
  "hass://entities/{entity_id}/detailed": get_entity_resource_detailed
  "hass://entities/domain/{domain}": list_states_by_domain_resource
