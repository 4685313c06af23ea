# Another client edited the dashboard last, so replacing it without a read is a conflict.
setup: [[get_dashboard_config, { url_path: $dashboard }]]
list_dashboards: [{}, $dashboard]
set_dashboard_config:
  - url_path: $dashboard
    config: { title: $text, views: [{ cards: [{ type: tile, entity: $light }] }, { type: sections, sections: [{ title: $text, cards: [] }] }] }
  - backup_id
get_dashboard_config: [{ url_path: $dashboard }, $text]
list_view_sections: [{ url_path: $dashboard, view: 1 }, $text]
add_card: [{ url_path: $dashboard, card: { type: markdown, content: $text } }, backup_id]
update_card: [{ url_path: $dashboard, view: 0, card_index: 0, card: { type: light, entity: $light } }, backup_id]
move_card: [{ url_path: $dashboard, view: 0, card_index: 0, new_index: 1 }, backup_id]
remove_card: [{ url_path: $dashboard, view: 0, card_index: 0 }, backup_id]
add_view: [{ url_path: $dashboard, view_config: { title: Added } }, backup_id]
update_view: [{ url_path: $dashboard, view: 2, changes: { title: $text } }, backup_id]
remove_view: [{ url_path: $dashboard, view: 2 }, backup_id]
list_dashboard_backups: [{ url_path: $dashboard }, backup_id]
restore_dashboard: [{ url_path: $dashboard }, restored_from]
